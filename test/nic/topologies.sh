#!/bin/bash
# fi_prof nic agrees with hwloc-calc and hwloc-info on every NIC of a machine.
# usage: topologies.sh [XML...], by absolute path; by default made-up machines.
# shellcheck source=test/lib.sh
. "$SRC/test/lib.sh"
# shellcheck source=test/nic/machine.sh
. "$SRC/test/nic/machine.sh"

# nodes_of XML LOCATION
nodes_of() {
	hwloc-calc --disallowed -i "$1" --po --nodeset -I numa "$2" | tr , '\n' |
		sort -n | paste -sd,
}

# what_hwloc_says XML NAME BINDING: as jq's @tsv has it.
what_hwloc_says() {
	local from=(--disallowed -i "$1") pci nodes inside outside locality=unbound

	pci=$(hwloc-info "${from[@]}" --ancestor pci "os=$2" |
		sed -n 's/.*attr PCI bus id = //p')
	nodes=$(nodes_of "$1" "os=$2")
	inside=$(hwloc-calc "${from[@]}" "$3" "xos=$2")
	outside=$(hwloc-calc "${from[@]}" "$3" "~os=$2")
	[ "$inside" != 0x0 ] || locality=far
	[ "$outside" != 0x0 ] || locality=near
	printf '%s\t%s\t%s\t%s\n' "$2" "$pci" "$nodes" "$locality"
}

# listed CPUS: what fi_prof says, sorted.
listed() {
	taskset -c "$1" fi_prof nic --json | jq -r '.nics[] |
		[.name, .pci, (.numa_nodes | join(",")), .locality] | @tsv' | sort
}

# agrees XML: leaves hwloc's answers in wanted.CPUS.
agrees() {
	local cpus binding name names

	names=$(lstopo-no-graphics --disallowed -i "$1" --only osdev |
		sed -nE 's/^ *(Net|OpenFabrics).* "(.*)"$/\2/p' | sort)
	[ -n "$names" ] || fail "$1 has no NIC"
	for cpus in "$CPU_A" "$CPU_B" "$CPU_A,$CPU_B"; do
		binding=$(taskset -c "$cpus" hwloc-bind --get)
		for name in $names; do
			what_hwloc_says "$1" "$name" "$binding"
		done >"wanted.$cpus"
		HWLOC_XMLFILE=$1 HWLOC_THISSYSTEM=1 listed "$cpus" |
			diff "wanted.$cpus" - || fail "$1 from CPUs $cpus"
	done
	echo "${1##*/}: $(wc -w <<<"$names") NICs agree"
}

# functions_agree XML: by PCI address, which also finds those with no name.
functions_agree() {
	local address addresses count=0

	lstopo-no-graphics -v --no-collapse -i "$1" >functions
	addresses=$(sed -nE 's/.*busid=([^ ]*) .*class=(02|0c06).*/\1/p' functions)
	for address in $addresses; do
		# hwloc-calc would take the first of several with one address.
		[ "$(grep -c "busid=$address" functions)" -eq 1 ] || continue
		HWLOC_XMLFILE=$1 fi_prof nic --json "$address" >out
		json "$address" out '.nics[0] | [.pci, .numa_nodes]' \
			"[\"$address\",[$(nodes_of "$1" "pci=$address")]]"
		count=$((count + 1))
	done
	[ "$count" -gt 0 ] || fail "$1 has no network function"
	echo "${1##*/}: $count PCI functions agree"
}

# The tree in $ROOT, both recorded and discovered.
machine_agrees() {
	record_machine "$ROOT.xml"
	agrees "$ROOT.xml"
	(
		enter_machine
		listed "$CPU_A" | diff "wanted.$CPU_A" - || fail "$ROOT, discovered"
	)
}

if [ $# -gt 0 ]; then
	for xml; do
		agrees "$xml"
		functions_agree "$xml"
	done
	exit
fi

two_sockets plain
machine_agrees
expect verdicts "far near unbound" "$(cut -f4 wanted.* | sort -u | xargs)"

# NUMA node 2 spans two packages, and node 3 is memory with no CPU at all.
ROOT=$PWD/odd
package 0 "$CPU_A" 1000 1001 1002
package 1 "$CPU_B" 1003
package 2 1004 1005
numa_node 0 "$CPU_A" 1000 1001 1002
numa_node 2 "$CPU_B" 1003 1004 1005
numa_node 3
pci 0000:01:00.0 0207 15b3:101b "$CPU_A" 1000
pci 0001:02:00.0 0207 15b3:101b "$CPU_B" 1003 1004 1005
pci 0001:02:00.1 0207 15b3:101c "$CPU_B" 1003 1004 1005
rdma mlx5_0 0000:01:00.0
rdma mlx5_1 0001:02:00.0
machine_agrees
functions_agree odd.xml
for name in mlx5_0 mlx5_1; do
	hwloc-info -i odd.xml --ancestors "os=$name" >ancestors
	contains "above $name" 'type = Group' ancestors
done
HWLOC_XMLFILE=odd.xml fi_prof nic --json >out
json packages out '[.nics[] | [.package, .cpus]]' \
	"[[0,\"$CPU_A,1000\"],[null,\"$CPU_B,1003-1005\"]]"
