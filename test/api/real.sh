#!/bin/bash
# Pending operations and connections, on real providers.
# shellcheck source=test/api/lib.sh
. "$SRC/test/api/lib.sh"

for provider in 'tcp;ofi_rxm' shm sockets; do
	on "$provider" real
done
on tcp connected

need_libfabric2
for provider in tcp 'tcp;ofi_rxm' shm sockets; do
	on_libfabric2 on "$provider" real
done
on_libfabric2 on tcp connected
