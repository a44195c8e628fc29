# shellcheck shell=bash
# shellcheck source=test/lib.sh
. "$SRC/test/lib.sh"

use_mock
export FI_HOOK=profile

cases() {
	"$BUILD/test/mock/run_cases" "$@"
}

# run CASE: it must pass. Leaves its standard error in the file stderr.
run() {
	cases "$1" 2>&1 >/dev/null | cat >stderr || fail "$1: $(cat stderr)"
}

# expect_warning PATTERN: the hook gave this one warning.
expect_warning() {
	expect "warnings in $(cat stderr)" 1 \
		"$(grep '^fi_profile: ' stderr | grep -Evc '^fi_profile: (pid|rank) ')"
	grep -q "^fi_profile: .*$1" stderr || fail "no '$1' in: $(cat stderr)"
}

# expect_report FILE COUNT: it holds one report, of this many sends.
expect_report() {
	expect "reports in $(cat "$1")" 1 "$(grep -Ec "^ *tsend +$2 " "$1")"
}
