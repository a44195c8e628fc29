#!/bin/bash
# What the views say of states that are hard to bring about.
# shellcheck source=test/lib.sh
. "$SRC/test/lib.sh"

"$BUILD/test/hang/generate" job 4 mismatch
ulimit -t 30
"$BUILD/test/cli/figures"
