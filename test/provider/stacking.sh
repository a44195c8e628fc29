#!/bin/bash
# The counts are the same above and beneath libfabric's own hooks.
# shellcheck source=test/provider/lib.sh
. "$SRC/test/provider/lib.sh"

# stack HOOK PROVIDER CASE...
stack() {
	FI_HOOK="profile;$1" on "${@:2}"
	FI_HOOK="$1;profile" on "${@:2}"
}

stack_each() {
	stack noop 'tcp;ofi_rxm' messages
	# Where the CPU's counters cannot be read, perf leaks and is left out.
	ASAN_OPTIONS=detect_leaks=0 stack perf shm the_tagged_table
	# debug itself refuses most calls, threading models and layered providers.
	TEST_THREAD_DOMAIN=1 stack debug shm a_peer_leads_to_its_endpoint \
		inner_objects_and_protocols_do_not_count
}

stack_each
need_libfabric2
on_libfabric2 stack_each
