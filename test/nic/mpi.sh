#!/bin/bash
# A four-rank MPI job on two sockets: a real interface stands in for the NIC.
# shellcheck source=test/lib.sh
. "$SRC/test/lib.sh"
# shellcheck source=test/nic/machine.sh
. "$SRC/test/nic/machine.sh"

two_sockets machine
record_machine machine.xml
ip link add name ens0 type veth peer name other
ip address add 192.0.2.1/24 dev ens0
ip link set other up
ip link set ens0 up

# Odd ranks go to the second socket. The launcher keeps to the real topology.
cat >place <<END
#!/bin/bash
cpus=($CPU_A $CPU_B)
rank=\${PMI_RANK-\$PMIX_RANK}
export HWLOC_XMLFILE=$PWD/machine.xml HWLOC_THISSYSTEM=1
export FI_HOOK=profile FI_TCP_IFACE=ens0 FI_PROFILE_REPORT=report.%r
exec taskset -c "\${cpus[rank % 2]}" ./ring
END
chmod +x place
remedy="bind to CPUs $CPU_A,1000-1001, or use enP2s0 with FI_TCP_IFACE=enP2s0"

for mpi in openmpi mpich; do
	rm -f report.*
	mpi_build "$mpi" "$SRC/examples/ring.c"
	mpi_launcher "$mpi"
	FI_PROFILE_DIR=$mpi "${MPIRUN[@]}" -n 4 ./place
	fi_prof report --json "$mpi" >out
	fi_prof report "$mpi" >text
	json "$mpi" out '[.placement.far[] | [.nic, .ranks, .remedy.text]]' \
		"[[\"ens0\",[1,3],\"$remedy\"]]"
	says text "ens0 0000:05:00.0 0 ranks 0-3 2 far, 2 near"
	says text "Far: ranks 1,3 from ens0; $remedy"
	says report.2 "NIC ens0 at 0000:05:00.0, NUMA node 0, near"
	says report.3 "far: this process runs on CPUs $CPU_B; $remedy"
done
