#!/bin/bash
# Pending operations and connections, on real providers.
# shellcheck source=test/api/lib.sh
. "$SRC/test/api/lib.sh"

for provider in 'tcp;ofi_rxm' shm sockets; do
	show real "$provider"
done
show connected

need_libfabric2
for provider in tcp 'tcp;ofi_rxm' shm sockets; do
	show on_libfabric2 real "$provider"
done
show on_libfabric2 connected
