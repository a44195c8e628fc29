#!/bin/bash
# The system's libfabric counts exactly on each of its software providers.
# shellcheck source=test/provider/lib.sh
. "$SRC/test/provider/lib.sh"

on_each_provider
# net leaks a few bytes of its own with each connection.
ASAN_OPTIONS=detect_leaks=0 \
	on net a_progress_threads_connections_are_not_the_applications
