#!/bin/bash
# What it costs to load the hook, and to open and close one domain. The mock
# provider borrows a NIC's name, so nothing is sent.
# shellcheck source=test/lib.sh
. "$SRC/test/lib.sh"
# shellcheck source=test/nic/machine.sh
. "$SRC/test/nic/machine.sh"

RUNS=11
client=$BUILD/test/nic/client

# median COLUMN: of the laps, in milliseconds.
median() {
	cut -d' ' -f"$1" laps | sort -n | awk '{ ms[NR] = $1 / 1000 } END {
		printf "%.1f (%.1f to %.1f)", ms[(NR + 1) / 2], ms[1], ms[NR] }'
}

# measure TITLE STEP...
measure() {
	local run

	for ((run = 0; run < RUNS; run++)); do
		"$client" lap "${@:2}" lap
	done >laps
	printf '  %-40s %-22s %s\n' "$1" "$(median 1)" "$(median 2)"
}

# measure_ranks TITLE DOMAIN
measure_ranks() {
	rm -f ready finished
	measure "$1, first rank" "domain=$2" open close
	"$client" "domain=$2" open sh='touch ready' sleep-until=finished close &
	await test -e ready
	measure "$1, later ranks" "domain=$2" open close
	touch finished
	wait
}

use_mock
export FI_PROVIDER=mock FI_PROFILE_REPORT=off
printf '\n%-42s %-22s %s\n' "Start-up (ceiling: 20 ms)" "ms elapsed" "ms on a CPU"
FI_PROVIDER_PATH=$BUILD/test/mock/.libs measure "loading the plug-in" \
	"load=$BUILD/prov/hook/profile/.libs/libhook_profile-fi.so"
measure "no hook" domain=lo open close
export FI_HOOK=profile
measure loopback domain=lo open close
nic=$(fi_prof nic --json | jq -r '.nics[0].name // empty')
[ -z "$nic" ] || measure_ranks "this machine's $nic" "$nic"

two_sockets large
package 2 {100..227}
package 3 {228..355}
numa_node 2 {100..227}
numa_node 3 {228..355}
enter_machine
measure_ranks "262 made-up CPUs" mlx5_0
