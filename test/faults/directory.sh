#!/bin/bash
# Records go in private files that replace nothing.
# shellcheck source=test/mock/lib.sh
. "$SRC/test/mock/lib.sh"

umask 0
FI_PROFILE_DIR=a/b/c run sends_100_and_closes
expect "standard error" "" "$(cat stderr)"
expect "mode" 600 "$(stat -c %a a/b/c/*.fiprof)"
expect "host and command" "$(uname -n) true" "$(query a/b/c '.processes[0] |
	"\(.host) \(.command | endswith("run_cases sends_100_and_closes"))"')"

touch file
FI_PROFILE_DIR=./file run sends_100_and_closes
expect_warning 'file (Not a directory)'
expect_report stderr 100

mkdir -m 555 theirs
FI_PROFILE_DIR=theirs setpriv --bounding-set -dac_override \
	"$BUILD/test/mock/run_cases" sends_100_and_closes 2>stderr
expect_warning 'theirs (Permission denied)'

# Each new pid namespace gives the process the same pid.
same_pid() {
	FI_PROFILE_DIR=shared unshare --pid --fork --mount-proc \
		"$BUILD/test/mock/run_cases" sends_100_and_closes
}

same_pid
first=$(echo shared/*)
mv "$first" kept
echo precious >victim
ln -s "$PWD/victim" "$first"
ln -s "$PWD/absent" "${first%.*.fiprof}.XXXXXX.fiprof"
echo precious >"${first%.*.fiprof}.fiprof"
same_pid
same_pid
expect "records of one pid" 2 "$(find "${first%.*.fiprof}".*.fiprof -type f | wc -l)"
expect "other files" 'precious precious' "$(cat victim "${first%.*.fiprof}.fiprof" | xargs)"
[ ! -e absent ] || fail "a link was followed"
