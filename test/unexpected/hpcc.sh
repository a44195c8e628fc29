#!/bin/bash
# HPC Challenge verifies its results on four ranks under track.
# shellcheck source=test/lib.sh
. "$SRC/test/lib.sh"

command -v hpcc >/dev/null || skip "hpcc is not installed"

sed 's/^1\( *P\)$/2\1/' "$SRC/bench/hpccinf.txt" >hpccinf.txt
mpi_launcher openmpi
FI_HOOK=profile FI_PROFILE_UNEXPECTED=track FI_PROFILE_DIR=records \
	"${MPIRUN[@]}" -n 4 hpcc

for line in Success=1 CommWorldProcs=4 HPL_nprow=2 MPIRandomAccess_Errors=0; do
	grep -qx "$line" hpccoutf.txt || fail "hpcc did not report $line"
done
lacks hpcc '\<FAILED\>' hpccoutf.txt
expect "ranks that claimed messages" 4 "$(fi_prof report --json records |
	jq '[.processes[].unexpected | select(.method == "claim" and .total > 0)] |
		length')"
