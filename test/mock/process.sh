#!/bin/bash
# Forks and exits at any moment do no harm, and the report is still made.
# shellcheck source=test/mock/lib.sh
. "$SRC/test/mock/lib.sh"

FI_PROFILE_REPORT=/dev/null cases process
FI_PROFILE_REPORT=/dev/null FI_PROFILE_DIR=records cases process
