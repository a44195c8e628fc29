# shellcheck shell=bash
# shellcheck source=test/lib.sh
. "$SRC/test/lib.sh"

export FI_HOOK=profile FI_PROFILE_REPORT=off

# on PROVIDER CASE...: runs the cases at both levels.
on() {
	local level

	for level in full counts; do
		echo "== $1, level $level, hooks $FI_HOOK"
		TEST_PROVIDER=$1 FI_PROFILE_LEVEL=$level \
			"$BUILD/test/provider/run_cases" "${@:2}"
	done
}

# What libfabric 1.17 and 2.x can both do.
on_each_provider() {
	on 'tcp;ofi_rxm' messages rma atomics collective
	on 'udp;ofi_rxd' messages rma atomics
	on shm messages rma atomics
	on sockets messages rma atomics connections scalable_endpoint triggered_send
	# sockets never frees an alias.
	ASAN_OPTIONS=detect_leaks=0 on sockets alias
	on tcp connections
}
