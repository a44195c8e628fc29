#!/bin/bash
# The header stands alone and keeps its ABI; a client built on it passes.
# shellcheck source=test/api/lib.sh
. "$SRC/test/api/lib.sh"

check_header -I"$SRC/include"
cc -E -dM -I"$SRC/include" alone.c >macros
grep -qx '#define FI_PROFILE_EXT_OPS "fi_profile_ext_ops"' macros ||
	fail "the extension's name has changed"

need_libfabric2
build_standard -I"$SRC/include"
run_standard
