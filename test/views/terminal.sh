#!/bin/bash
# Completion, colour and progress, as a person at a terminal meets them.
# shellcheck source=test/lib.sh
. "$SRC/test/lib.sh"
# shellcheck source=test/views/lib.sh
. "$SRC/test/views/lib.sh"

# completes TYPED PATTERN
completes() {
	press C-u C-l
	press -l "$1"
	press Tab Tab
	await shows "$2"
}

# raw SHELL-COMMAND: all that it writes to a terminal, in the file raw.
raw() {
	TERM=xterm script --quiet --command "$1" /dev/null >raw </dev/null
}

"$BUILD/test/hang/generate" records 4 mismatch
touch recipe
open_terminal 100 20 "PS1='$ ' INPUTRC=/dev/null bash --noprofile --norc"
press -l ". '$SRC/util/fi_prof/completion/fi_prof'; echo \$((6 * 7))"
press Enter
await shows ^42
completes "fi_prof " "check +help +queues"
completes "fi_prof qu" "fi_prof queues"
completes "fi_prof help ex" "help export"
completes "fi_prof report --ht" "report --html"
completes "fi_prof why reco" "why records/"
completes "fi_prof save -o rec" "save -o records/"
completes "fi_prof top --sort un" "sort unexpected"
completes "fi_prof run --level=co" "level=counts"
completes "fi_prof queues --layout ra" "layout raw"
completes "fi_prof run -o out --level full -- mpirun.op" "mpirun.openmpi"
completes "fi_prof run -q cat reci" "cat recipe"
terminal kill-server

unset NO_COLOR
raw "fi_prof report records"
contains "colour on a terminal" $'\e[1m' raw
for setting in NO_COLOR=1 TERM=dumb; do
	raw "$setting fi_prof report records; $setting fi_prof why records"
	contains "the report" "4 processes" raw
	lacks "with $setting" $'\e' raw
done
TERM=xterm fi_prof report records | cat >piped
lacks "in a pipe" $'\e' piped

# strace stands in for a slow file system.
slowly="strace -o /dev/null -e inject=pread64:delay_exit=80ms -P"
slowly="env ASAN_OPTIONS=detect_leaks=0 $slowly $(echo records/* | sed 's/ / -P /g')"
raw "$slowly fi_prof report records"
grep -qP '\rReading records: \d of 4' raw || fail "no progress: $(cat raw)"
grep -qP '\r +\r' raw || fail "the progress line was left"
$slowly fi_prof report records >out 2>&1
lacks "without a terminal" Reading out
