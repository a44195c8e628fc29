#!/bin/bash
# Other ways for an MPICH job to hang.
# shellcheck source=test/lib.sh
. "$SRC/test/lib.sh"
# shellcheck source=test/hang/lib.sh
. "$SRC/test/hang/lib.sh"

use_mpi mpich
diagnoses "tag-mismatch 1,0" wrong_tag_synchronous
diagnoses "tag-mismatch 1,0" wrong_tag_probe "in a probe"
diagnoses "peer-idle 0" computes_with_leftovers
diagnoses "collective-mismatch 0" skipped_broadcast
RANKS=8 diagnoses "collective-mismatch 3" skipped_reduction
diagnoses "cycle 0,1,2,3" all_receive

# On rxm the source is in the tag.
use_mpi mpich 'tcp;ofi_rxm'
diagnoses "tag-mismatch 2,3" "wrong_tag split" "tag 8 on .* from rank 3"
