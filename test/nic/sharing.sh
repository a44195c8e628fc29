#!/bin/bash
# The ranks of a host discover its topology once, and never on the data path.
# usage: sharing.sh [RANKS]
# shellcheck source=test/lib.sh
. "$SRC/test/lib.sh"
# shellcheck source=test/nic/machine.sh
. "$SRC/test/nic/machine.sh"

RANKS=${1:-16}
client=$BUILD/test/nic/client
shared=/dev/shm/fi_profile.$(id -u).topology

# discoveries COMMAND...: how many hwloc announced. The output goes to out.
discoveries() {
	"$@" >out 2>log
	grep -c 'Final list of enabled discovery components' log || true
}

all_ranks() {
	for ((rank = 0; rank < RANKS; rank++)); do
		"$client" domain=mlx5_0 open var=nic.package sh="touch open.$rank" \
			sleep-until=go close &
		pids[rank]=$!
	done
	for ((rank = 0; rank < RANKS; rank++)); do
		await test -e "open.$rank"
	done
	touch go
	wait_for_each "${pids[@]}"
}

use_mock
export FI_HOOK=profile FI_PROVIDER=mock FI_PROFILE_REPORT=off
two_sockets machine
enter_machine
export HWLOC_COMPONENTS_VERBOSE=1

expect "discoveries for loopback" 0 \
	"$(discoveries "$client" source=127.0.0.1 open close)"
expect "discoveries by $RANKS ranks" 1 "$(discoveries all_ranks)"
expect "ranks that know" "$RANKS" "$(grep -c '^nic.package 0$' out)"
expect "files left" "" "$(ls /dev/shm)"

strace -f -e trace=openat -o trace "$client" domain=mlx5_0 open \
	sh='touch before' send={1..500} sh='touch after' close 2>log
contains "the calls" machine/sys trace
sed -n '/"before"/,/"after"/p' trace >sending
lacks "while sending" machine/sys sending

knows() {
	local answer

	answer=$("$client" domain=mlx5_0 open var=nic.package close) ||
		fail "$1: status $?"
	expect "$1" "nic.package 0" "$answer"
}

"$client" domain=mlx5_0 open sh='touch written' sleep-until=read close 2>log &
await test -e written
knows "a reader"
[ -s "$shared" ] || fail "a reader removed the answer of a writer that lives"
touch read
wait $!

# What a killed process left is used, but not for another machine.
"$client" domain=mlx5_0 open die 2>/dev/null || true
cp "$shared" answer
two_sockets swapped
mask "$CPU_B" 1002 1003
put "$(pci_directory 0000:04:00.0)/local_cpus" "$MASK"
expect "another machine" "nic.package 1" \
	"$(HWLOC_FSROOT=$ROOT "$client" domain=mlx5_0 open var=nic.package close)"

install -m 600 answer "$shared"
expect "discoveries with an answer at hand" 0 \
	"$(discoveries "$client" domain=mlx5_0 open close)"
expect "files left after its writer was killed" "" "$(ls /dev/shm)"
install -m 600 answer "$shared"
touch -d '2 minutes ago' "$shared"
expect "discoveries with an old answer" 1 \
	"$(discoveries "$client" domain=mlx5_0 open close)"

install -m 600 answer "$shared"
truncate -s 1000 "$shared"
knows "an answer cut short"
# This shell holds the lock, as a rank that is stopped in a debugger would.
(
	umask 077
	exec 9>"$shared"
	flock 9
	knows "a lock that is never released"
)
echo mine >precious
ln -sf "$PWD/precious" "$shared"
knows "a link in the answer's place"
expect "the link's target" mine "$(cat precious)"
rm "$shared"
(
	ulimit -f 1
	knows "a limit on file sizes"
) 2>&1 | cat
