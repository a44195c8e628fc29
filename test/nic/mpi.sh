#!/bin/bash
# A four-rank MPI job on two sockets: a real interface stands in for the NIC.
# shellcheck source=test/lib.sh
. "$SRC/test/lib.sh"
# shellcheck source=test/nic/machine.sh
. "$SRC/test/nic/machine.sh"

place_on_ens0 ./ring
remedy="bind to CPUs $CPU_A,1000-1001, or use enP2s0 with FI_TCP_IFACE=enP2s0"

for mpi in openmpi mpich; do
	rm -f report.*
	mpi_build "$mpi" "$SRC/examples/ring.c"
	mpi_launcher "$mpi"
	FI_HOOK=profile FI_PROFILE_REPORT=report.%r FI_PROFILE_DIR=$mpi \
		"${MPIRUN[@]}" -n 4 ./placed
	fi_prof report --json "$mpi" >out
	fi_prof report "$mpi" >text
	json "$mpi" out '[.placement.far[] | [.nic, .ranks, .remedy.text]]' \
		"[[\"ens0\",[1,3],\"$remedy\"]]"
	says text "ens0 0000:05:00.0 0 ranks 0-3 2 far, 2 near"
	says text "Far: ranks 1,3 from ens0; $remedy"
	says report.2 "NIC ens0 at 0000:05:00.0, NUMA node 0, near"
	says report.3 "far: this process runs on CPUs $CPU_B; $remedy"
done
