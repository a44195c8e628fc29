#!/bin/bash
# The error and stall events.
# shellcheck source=test/api/lib.sh
. "$SRC/test/api/lib.sh"

use_mock
FI_PROFILE_STALL=0.05 run_cases events
