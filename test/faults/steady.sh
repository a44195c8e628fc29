#!/bin/bash
# The steady-state data path makes no allocation and no system call.
# shellcheck source=test/mock/lib.sh
. "$SRC/test/mock/lib.sh"

# The hook then samples the mock's queue, as it does a real provider's.
export FI_PROFILE_TRY=mock:peek FI_PROFILE_DIR=records
at_both_levels "$BUILD/test/faults/run_cases" steady
