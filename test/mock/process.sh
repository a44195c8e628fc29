#!/bin/bash
# Forks and exits at any moment do no harm, and the report is still made.
# shellcheck source=test/mock/lib.sh
. "$SRC/test/mock/lib.sh"

chosen=(process)
# A child can inherit ASan's own locks held, and what it inherits looks leaked.
if [ -n "$SANITIZE" ]; then
	export ASAN_OPTIONS=detect_leaks=0
	chosen=(a_child_never_writes_to_its_parents_record
		an_exit_{beside_busy_threads,inside_a_call}_is_clean)
fi

export FI_PROFILE_REPORT=/dev/null
cases "${chosen[@]}"
FI_PROFILE_DIR=records cases "${chosen[@]}"
