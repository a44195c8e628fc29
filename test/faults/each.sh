#!/bin/bash
# Fails each allocation and file operation of the plug-in in turn.
# shellcheck source=test/mock/lib.sh
. "$SRC/test/mock/lib.sh"

faults=$BUILD/test/faults/run_cases
# A search for leaks would take far longer than each of these many runs.
export FI_PROFILE_REPORT=report ASAN_OPTIONS=detect_leaks=0
"$faults" on_the_mock
FI_PROFILE_DIR=records/nested "$faults" on_the_mock
TEST_PROVIDER='tcp;ofi_rxm' FI_PROFILE_UNEXPECTED=track \
	"$faults" on_a_real_provider
