#!/bin/bash
# Under both MPIs, only unmatched receives are pending.
# shellcheck source=test/api/lib.sh
. "$SRC/test/api/lib.sh"

# pending_under openmpi|mpich PROVIDER...
pending_under() {
	local mpi=$1
	shift

	mpi_build "$mpi" "$SRC/test/api/mpi.c" -D_GNU_SOURCE \
		-I"$SRC"/{include,lib,test} \
		"$BUILD"/test/api/.libs/libclient.a -lfabric
	for provider; do
		mpi_launcher "$mpi" "$provider"
		show "${MPIRUN[@]}" -n 2 ./mpi
	done
	FI_PROFILE_UNEXPECTED=track show "${MPIRUN[@]}" -n 2 ./mpi
}

pending_under openmpi 'tcp;ofi_rxm'
pending_under mpich shm tcp
