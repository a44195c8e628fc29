# Each kind of finding, from a real MPICH job on libfabric 2.x.
# shellcheck source=test/lib.sh
. "$SRC/test/lib.sh"
# shellcheck source=test/hang/lib.sh
. "$SRC/test/hang/lib.sh"

use_mpi mpich
diagnoses_common_kinds
diagnoses "provider-limit 2,3" "behind_early_messages split" \
	"has sent it.*Set FI_TCP_MAX_SAVED to 10[12] "

# The advice must work.
FI_TCP_MAX_SAVED=102 start_job behind_early_messages
wait "$LAUNCHER" || fail "it did not finish with the limit raised"
