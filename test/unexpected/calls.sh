#!/bin/bash
# The calls that the hook adds in each mode, as a provider sees them.
# shellcheck source=test/lib.sh
. "$SRC/test/lib.sh"

use_mock

# spy MODE TRY WANTED
spy() {
	echo "$*"
	FI_HOOK=profile FI_PROFILE_REPORT=off FI_PROFILE_UNEXPECTED=$1 \
		FI_PROFILE_TRY=$2 "$BUILD/test/unexpected/spy" "$3"
}

spy off mock:claim nothing
spy sample '' nothing
spy track '' nothing
spy track other:claim nothing
spy sample mock:claim peeks
spy track mock:peek peeks
spy track mock:claim claims
spy track efa:claim discards 2>err
contains "a failed close" "had been discarded" err
