#!/bin/bash
# Ten loadings of libfabric share one record.
# shellcheck source=test/mock/lib.sh
. "$SRC/test/mock/lib.sh"

reload() {
	FI_PROVIDER=sockets FI_PROFILE_DIR=$1 "$BUILD/test/faults/reload" 2>stderr ||
		fail "$(cat stderr)"
	expect "standard error" "" "$(cat stderr)"
	expect "registrations" '[10]' \
		"$(query "$1" '[.processes[].ops.mr_reg.count]')"
}

reload records1
need_libfabric2
on_libfabric2 reload records2
