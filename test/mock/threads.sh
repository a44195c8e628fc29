#!/bin/bash
# Millions of sends from several threads lose no count.
# shellcheck source=test/mock/lib.sh
. "$SRC/test/mock/lib.sh"

at_both_levels cases threads
