#!/bin/bash
# Real traffic over a veth pair between two network namespaces.
# shellcheck source=test/lib.sh
. "$SRC/test/lib.sh"
# shellcheck source=test/nic/machine.sh
. "$SRC/test/nic/machine.sh"

SIZE=65536
ROUNDS=100

in_own_namespace() {
	[ "$(readlink "/proc/$1/ns/net")" != "$(readlink /proc/self/ns/net)" ]
}

kernel_count() {
	"${@:2}" ip -json -stats link show "$1" | jq '.[0].stats64.tx.bytes'
}

# One end has a sysfs of its own. The other sees one that lacks its interface.
unshare --net sleep infinity &
holder=$!
await in_own_namespace "$holder"
beyond=(nsenter --net --target "$holder")
mount -t sysfs none /sys
ip link add name here type veth peer name there netns "$holder"
ip address add 192.0.2.1/24 dev here
ip link set here up
"${beyond[@]}" ip address add 192.0.2.2/24 dev there
"${beyond[@]}" ip link set there up
await grep -qx up /sys/class/net/here/operstate

export FI_HOOK=profile FI_PROFILE_DIR=records FI_PROFILE_REPORT=report.%r FI_PROFILE_RUN=pair
pingpong=(fi_pingpong -p tcp -e rdm -S "$SIZE" -I "$ROUNDS")
PMI_RANK=0 "${pingpong[@]}" -d here &
server=$!
await pingpong_listens
PMI_RANK=1 "${beyond[@]}" "${pingpong[@]}" -d there 192.0.2.1
wait "$server"

fi_prof report --json records >out
json interfaces out '[.placement.hosts[].nics[] | [.name, .pci, .ranks]]' \
	'[["here",null,[0]],["there",null,[1]]]'
says report.0 "NIC here, locality unknown: no PCI device is behind it"
says report.1 "NIC there, locality unknown: sysfs does not show this network namespace"
totals=("$(kernel_count here)" "$(kernel_count there "${beyond[@]}")")
for end in 0 1; do
	read -r sent wire < <(jq -r ".placement.hosts[0].nics[$end] |
		[.sent_bytes, .wire.tx_bytes.change] | @tsv" out)
	echo "end $end: sent $sent, wire $wire, kernel ${totals[end]}"
	((SIZE * ROUNDS <= sent && sent < SIZE * (ROUNDS + 1))) || fail "sent bytes"
	((sent <= wire && wire <= totals[end])) || fail "wire bytes"
done
