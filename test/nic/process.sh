#!/bin/bash
# What one process learns of its NICs: variables, lists and the report at close.
# shellcheck source=test/lib.sh
. "$SRC/test/lib.sh"
# shellcheck source=test/nic/machine.sh
. "$SRC/test/nic/machine.sh"

# client STEP...: on the second socket, into out and report.
client() {
	taskset -c "$CPU_B" "$BUILD/test/nic/client" "$@" >out 2>report ||
		fail "client $*: $(cat report)"
}

# printed LINE...
printed() {
	printf '%s\n' "$@" | diff - out || fail "from line ${BASH_LINENO[0]}"
}

use_mock
export FI_HOOK=profile FI_PROVIDER=mock
two_sockets machine
add_sensors
enter_machine
remedy="bind to CPUs $CPU_A,1000-1001, or use mlx5_2"
counters=machine/sys/class/infiniband/mlx5_0/ports/1/counters

# fid_nic comes first, then the domain's name, then its address.
client domain=mlx5_2 bus=4 open var=nic.{name,pci} close
printed "nic.name mlx5_0" "nic.pci 0000:04:00.0"
client domain=mlx5_2 nic=ens1 bus=0 open var=nic.{name,pci} close
printed "nic.name ens1" "nic.pci 0000:05:00.1"
client bus=99 open var=nic.{pci,locality} close
printed "nic.pci 0000:99:00.0" \
	"nic.locality absent (the topology has no NIC at its PCI address)"
ip link add name bond0.7 type veth peer name other
ip address add 192.0.2.1/24 dev bond0.7
client domain=mlx5_2-dgram source=192.0.2.1 open var=nic.name close
printed "nic.name mlx5_2"
client source=192.0.2.1 open var=nic.{count,interface} nics close
printed "nic.count 2" "nic.interface bond0.7" \
	"ens0|bond0.7|0000:05:00.0|locality 3|package 0|nodes 0x00000001|25000 Mb/s|${remedy/mlx5_2/enP2s0}|" \
	"ens1|bond0.7|0000:05:00.1|locality 3|package 0|nodes 0x00000001|25000 Mb/s|${remedy/mlx5_2/enP2s0}|"
says report "NIC ens1 under bond0.7 at 0000:05:00.1, NUMA node 0, far"

client source=127.0.0.2 open var=nic.{count,name} nics close
printed "nic.count 0" "nic.name absent (loopback has no device)"
says report "NIC loopback has no device (domain mock0)"
client open var=nic.count close
printed "nic.count absent (unknown: no device has the domain's name or its address)"
FI_PROFILE_LEVEL=counts client domain=mlx5_0 open var=nic.name close
printed "nic.name absent (FI_PROFILE_LEVEL is counts)"

# The sets are hwloc's, and the verdict follows the binding.
client domain=mlx5_0 open var=nic.{cpuset,nodeset} var=process.cpuset close
expect sets "$(hwloc-calc os=mlx5_0) $(hwloc-calc --no os=mlx5_0) $(hwloc-calc --pi "pu:$CPU_B")" \
	"$(cut -d' ' -f2 out | xargs -n1 hwloc-calc | xargs)"
client domain=mlx5_0 open var=nic.{locality,remedy} bind="$CPU_A" \
	var=nic.{locality,remedy} close
printed "nic.locality far" "nic.remedy $remedy" "nic.locality near" \
	"nic.remedy absent (the NIC is not known to be far)"
client domain=mlx5_2 open bind="$CPU_A" close
says report "NIC mlx5_2 at 0000:84:00.0, NUMA node 1, far: this process runs on CPUs $CPU_A; bind to CPUs $CPU_B,1002-1003, or use mlx5_0"

with_verbs client domain=mlx5_0 open var=nic.{package,pcie_megabytes,firmware,guid} \
	var=nic.port.{state,link_layer,megabits,mtu} var=nic.temperature \
	var=node.{cpu_temperature,fan_rpm} close
printed "nic.package 0" "nic.pcie_megabytes 31508" "nic.firmware 20.39.1002" \
	"nic.guid $(printf %u 0xb8599f0300d4e5f6)" "nic.port.state active" \
	"nic.port.link_layer InfiniBand" "nic.port.megabits 200000" \
	"nic.port.mtu 4096" "nic.temperature 73000" \
	"node.cpu_temperature 61500" "node.fan_rpm 1200"
lacks "what verbs has left" "mock verbs" report

client domain=mlx5_0 open \
	sh="echo 356 >$counters/port_xmit_data; echo 255 >$counters/link_downed" \
	var=nic.{tx,rx}_bytes counters reset \
	sh="echo 360 >$counters/port_xmit_data; echo 25 >$counters/port_rcv_data" \
	var=nic.{tx,rx}_bytes close
printed "nic.tx_bytes 1024" "nic.rx_bytes 0" \
	"NIC 0 port 1 counters/link_downed 155 events|concern 1|state 2" \
	"NIC 0 port 1 counters/port_xmit_data 1024 bytes|concern 0|state 0" \
	"nic.tx_bytes 16" "nic.rx_bytes 100 (the counter was reset)"
says report "wire, host-wide 1.0 KiB out, at least 100 B (reset) in; port 1 link_downed at least 155 events (saturated)"

FI_PROFILE_STALL=0.001 client domain=mlx5_0 open race=bond0 close
says report "NIC ens1 under bond0"

# Slingshot, which hwloc does not name
pci 0000:86:00.0 0200 17db:0501 "$CPU_B" 1002 1003
device cxi cxi0 0000:86:00.0
octets=$DEVICE/device/telemetry/hni_sts_tx_ok_octets
put "$octets" 5000@1700000000.000000001
client domain=cxi0 open sh="echo 5700@1700000001.5 >$octets" \
	var=nic.{locality,tx_bytes,rx_bytes} close
printed "nic.locality near" "nic.tx_bytes 700" \
	"nic.rx_bytes absent (the NIC's counters cannot be read)"

# The application runs on, whatever is broken.
echo '<topology' >broken.xml
HWLOC_XMLFILE=broken.xml client domain=mlx5_0 open send=1 var=nic.pci close
printed "nic.pci 0000:04:00.0"
says report "locality unknown: HWLOC_XMLFILE is no topology that hwloc reads"
preloading other_hwloc client domain=mlx5_0 open send=1 close
says report "locality unknown: this process has hwloc 1.11"

# A forked child starts afresh, and exit without closing takes a last reading.
ASAN_OPTIONS=detect_leaks=0 client domain=mlx5_0 open fork domain=mlx5_2 open send=1 \
	sh="echo 460 >$counters/port_xmit_data"
expect "NICs reported" "mlx5_2 mlx5_0" "$(awk '$1 == "NIC" { print $2 }' report | xargs)"
says report "wire, host-wide 400 B out"
expect "files left" "" "$(ls /dev/shm)"
