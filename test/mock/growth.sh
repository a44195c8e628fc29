#!/bin/bash
# The record's size follows what is in use.
# shellcheck source=test/mock/lib.sh
. "$SRC/test/mock/lib.sh"

FI_PROFILE_REPORT=off cases growth
