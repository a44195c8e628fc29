#!/bin/bash
# An MPI job in which two ranks each send 2,000 early messages.
# shellcheck source=test/lib.sh
. "$SRC/test/lib.sh"

# check openmpi|mpich PROVIDER
check() {
	local peak quality count

	echo "$*"
	mpi_launcher "$@"
	rm -rf records
	FI_HOOK=profile FI_PROFILE_UNEXPECTED=track FI_PROFILE_DIR=records \
		"${MPIRUN[@]}" -n 3 ./flood
	fi_prof report --json records >report.json
	read -r peak quality count < <(jq -r '.processes[] | select(.rank == 0) |
		.unexpected | "\(.peak) \(.quality) \(.count)"' report.json)
	echo "peak $peak"
	((peak >= 4000 && peak <= 4010)) || fail "the peak is $peak"
	expect quality exact "$quality"
	expect "messages left" 0 "$count"
}

mpi_build openmpi "$SRC/test/unexpected/flood.c"
check openmpi 'tcp;ofi_rxm'
need_libfabric2
on_libfabric2 check openmpi 'tcp;ofi_rxm'

mpi_build mpich "$SRC/test/unexpected/flood.c"
check mpich 'tcp;ofi_rxm'
check mpich shm
# By default tcp stops reading a peer at 65, and this job hangs with no hook.
FI_TCP_MAX_SAVED=4096 check mpich tcp
