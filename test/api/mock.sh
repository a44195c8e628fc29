#!/bin/bash
# Handles, bad input and pending operations, on the mock provider.
# shellcheck source=test/api/lib.sh
. "$SRC/test/api/lib.sh"

use_mock
show handles
show input
FI_PROFILE_LEVEL=counts show input
show pending
FI_PROFILE_MAX_PENDING=100 show pending
