#!/bin/bash
# Pending operations agree with a model. SEED and SEEDS choose other runs.
# shellcheck source=test/api/lib.sh
. "$SRC/test/api/lib.sh"

use_mock
model "${SEED:-1}" "${SEEDS:-10}"
