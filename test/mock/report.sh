#!/bin/bash
# The report comes once, whole, and where it is asked for.
# shellcheck source=test/mock/lib.sh
. "$SRC/test/mock/lib.sh"

run sends_100_and_closes
expect_report stderr 100
grep -Eq 'tsend +100 +2.3 KiB' stderr || fail "no human units: $(cat stderr)"
lacks "what was not used" 'atomic|inject|left open' stderr
[ "$(wc -l <stderr)" -le 24 ] || fail "it is longer than a screen"

run sends_100_and_exits
expect_report stderr 100
grep -q 'left open.*endpoint' stderr || fail "nothing left open: $(cat stderr)"

ASAN_OPTIONS=detect_leaks=0 strace -f -e trace=write,writev -o trace \
	"$BUILD/test/mock/run_cases" sends_100_and_closes 2>/dev/null
expect "writes to standard error" 1 "$(grep -Ec 'writev?\(2,' trace)"

FI_PROFILE_REPORT=off run sends_100_and_closes
expect "standard error" "" "$(cat stderr)"

PMI_RANK=12 FI_PROFILE_REPORT=%h.%r.%p.txt FI_PROFILE_DIR=records \
	run sends_100_and_closes
expect "standard error" "" "$(cat stderr)"
expect_report "$(uname -n).12.$(query records '.processes[0].pid').txt" 100

FI_PROFILE_REPORT=absent/report run sends_100_and_closes
expect_warning 'absent/report (No such file or directory)'
expect_report stderr 100

mkfifo unread
FI_PROFILE_REPORT=unread run sends_100_and_closes
expect_report stderr 100

# A pipe whose reader has gone must raise no SIGPIPE.
exec {reader}<>unread
exec {writer}>unread {reader}<&-
env --default-signal=PIPE "$BUILD/test/mock/run_cases" sends_100_and_closes \
	2>&"$writer"

FI_HOOK='' run sends_100_and_closes
expect "standard error without FI_HOOK" "" "$(cat stderr)"
FI_HOOK='profile;profile' run sends_100_and_closes
expect_report stderr 100
