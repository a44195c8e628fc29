#!/bin/bash
# No snapshot holds part of an operation.
# shellcheck source=test/api/lib.sh
. "$SRC/test/api/lib.sh"

use_mock
count=100000
[ -z "$SANITIZE" ] || count=2000
show snapshots mock safe "$count"
show snapshots mock domain $((count / 10))
show snapshots shm domain "$count"
show snapshots 'tcp;ofi_rxm' safe $((count / 10))
