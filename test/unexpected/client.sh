#!/bin/bash
# The variables and events of the unexpected queue, as a client sees them.
# shellcheck source=test/lib.sh
. "$SRC/test/lib.sh"
# shellcheck source=test/unexpected/providers.sh
. "$SRC/test/unexpected/providers.sh"

check() {
	case $METHOD in
	claim)
		run_cases forty_messages reading_tracks
		;;
	peek)
		# net cannot take a sender's last tag first.
		[ "$PROVIDER" = net ] ||
			FI_PROFILE_UNEXPECTED=track run_cases forty_messages
		;;
	ledger)
		FI_PROFILE_UNEXPECTED=track run_cases forty_messages \
			nothing_to_read
		;;
	esac
	[ "$PROVIDER" = net ] ||
		FI_PROFILE_UNEXPECTED=off run_cases nothing_to_read
}

each_row check
