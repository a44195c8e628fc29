#!/bin/bash
# The method that each provider gets, which no setting makes unsafe.
# shellcheck source=test/lib.sh
. "$SRC/test/lib.sh"
# shellcheck source=test/unexpected/providers.sh
. "$SRC/test/unexpected/providers.sh"

export FI_PROFILE_UNEXPECTED=track

check() {
	FI_PROFILE_TRY=$PROVIDER:claim run_cases methods
}

each_row check

# With segmentation, 1.17 rxm shows each segment as a message.
MAJOR=1 PROVIDER='tcp;ofi_rxm' METHOD=ledger
FI_OFI_RXM_ENABLE_DYN_RBUF=0 FI_OFI_RXM_SAR_LIMIT=262144 check
