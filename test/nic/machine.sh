# shellcheck shell=bash
# Makes up machines: sysfs trees that hwloc discovers under HWLOC_FSROOT.
# Every function writes to the tree in $ROOT.

# Two CPUs that the test may really run on, so that a binding means something.
read -r CPU_A CPU_B _ < <(taskset -cp $$ | sed 's/.*: //' | tr , '\n' |
	awk -F- '{ for (i = $1; i <= $NF; i++) printf "%d ", i } END { print "" }')
[ -n "$CPU_B" ] || skip "needs two CPUs"

# put FILE TEXT
put() {
	[ -d "${1%/*}" ] || mkdir -p "${1%/*}"
	printf '%s\n' "$2" >"$1"
}

# mask CPU...: sets MASK to the set as sysfs writes it.
mask() {
	local words=() cpu word

	for cpu; do
		((words[cpu / 32] |= 1 << cpu % 32))
	done
	MASK=
	for ((word = 31; word >= 0; word--)); do
		printf -v MASK '%s%08x,' "$MASK" "${words[word]-0}"
	done
	MASK=${MASK%,}
}

# package ID CPU...
package() {
	local id=$1 cpu all topology
	shift

	mask "$@"
	all=$MASK
	mkdir -p "$ROOT/proc"
	for cpu; do
		topology=$ROOT/sys/devices/system/cpu/cpu$cpu/topology
		mask "$cpu"
		put "$topology/core_cpus" "$MASK"
		put "$topology/core_id" "$cpu"
		put "$topology/package_cpus" "$all"
		put "$topology/physical_package_id" "$id"
	done
}

# numa_node ID CPU...
numa_node() {
	local node=$ROOT/sys/devices/system/node/node$1

	put "$node/meminfo" "Node $1 MemTotal: 1048576 kB"
	shift
	mask "$@"
	put "$node/cpumap" "$MASK"
}

# pci_directory ADDRESS
pci_directory() {
	echo "$ROOT/sys/devices/pci${1%:*}/$1"
}

# pci ADDRESS CLASS VENDOR:DEVICE CPU...: a function with a PCIe 4 x16 link.
pci() {
	local address=$1 function
	function=$(pci_directory "$1")

	put "$function/class" "0x${2}00"
	put "$function/vendor" "0x${3%:*}"
	put "$function/device" "0x${3#*:}"
	put "$function/current_link_speed" '16.0 GT/s PCIe'
	put "$function/current_link_width" 16
	shift 3
	mask "$@"
	put "$function/local_cpus" "$MASK"
	mkdir -p "$ROOT/sys/bus/pci/devices"
	ln -sr "$function" "$ROOT/sys/bus/pci/devices/$address"
}

# device CLASS NAME [ADDRESS]: sets DEVICE to its new directory.
device() {
	DEVICE=$ROOT/sys/devices/virtual/$1/$2
	[ -z "${3-}" ] || DEVICE=$(pci_directory "$3")/$1/$2
	mkdir -p "$DEVICE" "$ROOT/sys/class/$1"
	ln -sr "$DEVICE" "$ROOT/sys/class/$1/$2"
	[ -z "${3-}" ] || ln -s "../../../$3" "$DEVICE/device"
}

# netdev NAME [ADDRESS]
netdev() {
	local counter

	device net "$@"
	put "$DEVICE/type" 1
	put "$DEVICE/operstate" up
	put "$DEVICE/mtu" 9000
	put "$DEVICE/speed" 25000
	for counter in tx_bytes rx_bytes rx_dropped; do
		put "$DEVICE/statistics/$counter" 1000
	done
}

# stack NAME MEMBER...: a bond, or a VLAN on one.
stack() {
	local name=$1 member
	shift

	netdev "$name"
	for member; do
		ln -sr "$ROOT/sys/class/net/$member" "$DEVICE/lower_$member"
		ln -sr "$DEVICE" "$ROOT/sys/class/net/$member/master"
	done
}

# rdma NAME ADDRESS [STATE]
rdma() {
	local counter

	device infiniband "$1" "$2"
	put "$DEVICE/ports/1/state" "${3:-4: ACTIVE}"
	put "$DEVICE/ports/1/link_layer" InfiniBand
	for counter in port_xmit_data port_rcv_data port_xmit_wait \
		port_xmit_discards symbol_error link_downed; do
		put "$DEVICE/ports/1/counters/$counter" 100
	done
	for counter in lifespan out_of_buffer packet_seq_err rx_write_requests; do
		put "$DEVICE/ports/1/hw_counters/$counter" 10
	done
}

# two_sockets DIRECTORY: CPU_A is on the first, and CPU_B on the second.
two_sockets() {
	local first=("$CPU_A" 1000 1001) second=("$CPU_B" 1002 1003)

	ROOT=$PWD/$1
	package 0 "${first[@]}"
	package 1 "${second[@]}"
	numa_node 0 "${first[@]}"
	numa_node 1 "${second[@]}"
	pci 0000:04:00.0 0207 15b3:101b "${first[@]}"
	pci 0000:05:00.0 0200 8086:1593 "${first[@]}"
	pci 0000:05:00.1 0200 8086:1593 "${first[@]}"
	pci 0000:83:00.0 0207 15b3:101b "${second[@]}"
	pci 0000:84:00.0 0207 15b3:101b "${second[@]}"
	pci 0000:85:00.0 0200 8086:1593 "${second[@]}"
	rdma mlx5_0 0000:04:00.0
	rdma mlx5_1 0000:83:00.0 '1: DOWN'
	rdma mlx5_2 0000:84:00.0
	netdev ib0 0000:04:00.0
	netdev ens0 0000:05:00.0
	netdev ens1 0000:05:00.1
	netdev enP2s0 0000:85:00.0
	stack bond0 ens0 ens1
	stack bond0.7 bond0
}

# Two packages, a disk that is hotter than they are, a fan, and mlx5_0.
add_sensors() {
	local hwmon=$ROOT/sys/class/hwmon/hwmon

	put "${hwmon}0/name" coretemp
	put "${hwmon}0/temp1_input" 54000
	put "${hwmon}1/name" coretemp
	put "${hwmon}1/temp1_input" 61500
	put "${hwmon}2/name" nvme
	put "${hwmon}2/temp1_input" 80000
	put "${hwmon}3/name" nct6775
	put "${hwmon}3/fan1_input" 1200
	put "$(pci_directory 0000:04:00.0)/hwmon/hwmon4/temp1_input" 73000
}

# preloading LIBRARY COMMAND...
preloading() {
	LD_PRELOAD=$BUILD/test/nic/.libs/$1.so \
		ASAN_OPTIONS=verify_asan_link_order=0 "${@:2}"
}

# with_verbs COMMAND...
with_verbs() {
	preloading mock_verbs "$@"
}

# Makes the tree in $ROOT the machine that everything runs on.
enter_machine() {
	export HWLOC_FSROOT=$ROOT HWLOC_THISSYSTEM=1 HWLOC_COMPONENTS=-x86,-pci
}

# record_machine FILE: saves it as hwloc's XML.
record_machine() {
	(
		enter_machine
		lstopo-no-graphics --disallowed --of xml "$1"
	)
}

# place_on_ens0 PROGRAM: ./placed runs it as a rank on two sockets, the odd ranks
# far from ens0, which a real interface plays. A launcher keeps the real topology.
place_on_ens0() {
	two_sockets machine
	record_machine machine.xml
	ip link add name ens0 type veth peer name other
	ip address add 192.0.2.1/24 dev ens0
	ip link set other up
	ip link set ens0 up
	cat >placed <<END
#!/bin/sh
export HWLOC_XMLFILE=$PWD/machine.xml HWLOC_THISSYSTEM=1 FI_TCP_IFACE=ens0
exec taskset -c \$((\${PMI_RANK-\$PMIX_RANK} % 2 ? $CPU_B : $CPU_A)) $1 "\$@"
END
	chmod +x placed
}

# wait_for_each PID...: unlike wait, it fails if any of them does.
wait_for_each() {
	local pid

	for pid; do
		wait "$pid" || fail "process $pid ended with status $?"
	done
}

# json WHAT FILE FILTER WANTED
json() {
	expect "$1" "$4" "$(jq -c "$3" "$2")"
}

# says FILE TEXT: whatever the line breaks and column widths.
says() {
	tr -s ' \n' ' ' <"$1" | grep -qF -- "$2" ||
		fail "'$2' is not in:"$'\n'"$(cat "$1")"
}
