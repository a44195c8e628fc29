#!/bin/bash
# An unmodified MPI ring gives the bytes that its source says, rank by rank.
# shellcheck source=test/lib.sh
. "$SRC/test/lib.sh"

# run_ring LAPS: leaves the tool's report in LAPS.json.
run_ring() {
	rm -rf records
	FI_HOOK=profile FI_PROFILE_DIR=records FI_PROFILE_REPORT=stderr \
		"${MPIRUN[@]}" -n 3 ./ring "$1" 2>&1 | tee output
	expect "reports" 3 "$(grep -c '^fi_profile: rank ' output)"
	fi_prof report --json records >"$1.json"
	expect "states" '["closed"]' \
		"$(jq -c '[.processes[].state] | unique' "$1.json")"
}

# beyond_mpis_own FIELD: from each rank to each, less a job with no laps.
beyond_mpis_own() {
	jq -sc --arg field "$1" '
		def sent($from; $to): [.processes[] | select(.rank == $from) |
			.peers[] | select(.rank == $to)[$field]] | add // 0;
		[range(3) as $from | [range(3) as $to |
			map(sent($from; $to)) | .[0] - .[1]]]' 100.json 0.json
}

for library in openmpi mpich; do
	mpi_build $library "$SRC/examples/ring.c"
	mpi_launcher $library
	run_ring 0
	run_ring 100
	expect "$library: messages" '[[0,100,0],[0,0,100],[100,0,0]]' \
		"$(beyond_mpis_own sent_msgs)"
	expect "$library: bytes" '[[0,100000,0],[0,0,200000],[300000,0,0]]' \
		"$(beyond_mpis_own sent_bytes)"
done
