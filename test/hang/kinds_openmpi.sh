#!/bin/bash
# Each kind of finding, from a real Open MPI job.
# shellcheck source=test/lib.sh
. "$SRC/test/lib.sh"
# shellcheck source=test/hang/lib.sh
. "$SRC/test/hang/lib.sh"

use_mpi openmpi
diagnoses_common_kinds
