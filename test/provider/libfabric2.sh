#!/bin/bash
# The same binaries do so on libfabric 2.x.
# shellcheck source=test/provider/lib.sh
. "$SRC/test/provider/lib.sh"

need_libfabric2
on_libfabric2 on_each_provider
on_libfabric2 on tcp messages rma multiplexed_domain
