#!/bin/bash
# However a job ends, every rank's record is whole.
# shellcheck source=test/lib.sh
. "$SRC/test/lib.sh"

ulimit -c 0

# end_by LIBRARY ENDING STATES
end_by() {
	echo "== $*"
	FI_HOOK=profile FI_PROFILE_DIR=$1-$2 "${MPIRUN[@]}" -n 3 ./ending "$2" || true
	fi_prof report --json "$1-$2" >json
	# MPI's own messages add a few bytes.
	expect "ranks and kilobytes" '[[0,10],[1,10],[2,10]]' "$(jq -c '[.processes[] |
		[.rank, ([.peers[].sent_bytes] | add / 1000 | floor)]] | sort' json)"
	expect "rank 1's state is $3" true "$(jq --arg wanted "$3" '.processes[] |
		select(.rank == 1).state | test($wanted)' json)"
}

for library in openmpi mpich; do
	mpi_build $library "$SRC/test/mpi/ending.c"
	mpi_launcher $library
	end_by $library abort 'killed|exited'
	end_by $library kill killed
	end_by $library segv killed
	end_by $library return exited
done
