#!/bin/bash
# Handles, bad input and pending operations, on the mock provider.
# shellcheck source=test/api/lib.sh
. "$SRC/test/api/lib.sh"

use_mock
show handles
show input
FI_PROFILE_LEVEL=counts show input
show pending
show record

FI_PROFILE_REPORT=$PWD/report FI_PROFILE_MAX_PENDING=100 pending
for line in 'dropped detail +30 receives' 'peak 100 of 1,024 \(lower-bound' \
	'took +median .*sampled'; do
	grep -E "$line" report || fail "the report lacks '$line'"
done
