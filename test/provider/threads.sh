#!/bin/bash
# Threads lose no count on real providers.
# shellcheck source=test/provider/lib.sh
. "$SRC/test/provider/lib.sh"

on 'tcp;ofi_rxm' threads
need_libfabric2
on_libfabric2 on shm threads
