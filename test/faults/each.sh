#!/bin/bash
# Fails each allocation and file operation of the plug-in in turn.
# shellcheck source=test/mock/lib.sh
. "$SRC/test/mock/lib.sh"

faults=$BUILD/test/faults/run_cases
export FI_PROFILE_REPORT=report
"$faults" on_the_mock
FI_PROFILE_DIR=records/nested "$faults" on_the_mock
TEST_PROVIDER='tcp;ofi_rxm' FI_PROFILE_UNEXPECTED=track \
	"$faults" on_a_real_provider
