#!/bin/bash
# The same client, built on libfabric's own header, and on ours over that.
# shellcheck source=test/api/lib.sh
. "$SRC/test/api/lib.sh"

need_headers
need_libfabric2
check_header -isystem "$LIBFABRIC2_HEADERS" -I"$SRC/include"
build_standard -isystem "$LIBFABRIC2_HEADERS" -DLIBFABRIC_HEADER
run_standard
build_standard -isystem "$LIBFABRIC2_HEADERS" -I"$SRC/include"
run_standard
