#!/bin/bash
# Every call and object, and what hardware providers do to their tables.
# shellcheck source=test/mock/lib.sh
. "$SRC/test/mock/lib.sh"

at_both_levels cases addresses calls completions objects swaps tables
need_libfabric2
on_libfabric2 at_both_levels cases addresses calls completions objects swaps tables
