#!/bin/bash
# The same causes where the hook never looks at the unexpected queue.
# shellcheck source=test/lib.sh
. "$SRC/test/lib.sh"
# shellcheck source=test/hang/lib.sh
. "$SRC/test/hang/lib.sh"

export FI_PROFILE_UNEXPECTED=off

for mpi in openmpi mpich; do
	use_mpi $mpi
	diagnoses "tag-mismatch 2,3" "lost_long_ago split" "sent tag 7.* inferred$"
	diagnoses "tag-mismatch 1,0" lost_among_wildcards "sent tag 7.* inferred$"
	diagnoses "cycle 0,1" both_receive
	diagnoses "peer-idle 0" computes
done
