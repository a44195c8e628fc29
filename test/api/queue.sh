#!/bin/bash
# The variables and events of the unexpected queue.
# shellcheck source=test/api/lib.sh
. "$SRC/test/api/lib.sh"

show queue 'tcp;ofi_rxm' claim
show queue sockets claim
show queue 'udp;ofi_rxd' peek
show queue shm blind
FI_PROFILE_UNEXPECTED=off show queue 'tcp;ofi_rxm' blind
FI_PROFILE_LEVEL=counts show queue 'tcp;ofi_rxm' blind

need_libfabric2
for provider in tcp 'tcp;ofi_rxm' shm sockets; do
	show on_libfabric2 queue "$provider" claim
done
show on_libfabric2 queue 'udp;ofi_rxd' peek
