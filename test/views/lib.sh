# shellcheck shell=bash
# What the tests of the views share, after test/lib.sh.

# wait_for COMMAND...: until it succeeds, for at most PATIENCE seconds.
wait_for() {
	local deadline=$((SECONDS + ${PATIENCE:-120}))

	until "$@"; do
		((SECONDS < deadline)) ||
			fail "never happened: $*"$'\n'"$(cat screen 2>/dev/null)"
		sleep 0.1
	done
}

# contains WHAT TEXT FILE
contains() {
	grep -qF -- "$2" "$3" || fail "$1: no '$2' in: $(head -c 4000 "$3")"
}

# refused CAUSE COMMAND...: it must exit with status 2 and name the cause.
refused() {
	local cause=$1 status=0
	shift

	"$@" >refusal 2>&1 || status=$?
	expect "status of $*" 2 "$status"
	contains "$*" "$cause" refusal
}

prepare_jobs() {
	mpi_build openmpi "$SRC/test/views/job.c"
	mpi_launcher openmpi
	MPIRUN+=(--mca mpi_yield_when_idle 1 -x FI_HOOK=profile
		-x FI_PROFILE_REPORT=off)
	JOB=./job
}

# Later jobs use ens0 of a made-up machine, from which odd ranks are far.
use_made_up_nic() {
	# shellcheck source=test/nic/machine.sh
	. "$SRC/test/nic/machine.sh"
	two_sockets machine
	record_machine machine.xml
	ip link add name ens0 type veth peer name other
	ip address add 192.0.2.1/24 dev ens0
	ip link set other up
	ip link set ens0 up
	cat >placed <<END
#!/bin/sh
export HWLOC_XMLFILE=$PWD/machine.xml HWLOC_THISSYSTEM=1 FI_TCP_IFACE=ens0
exec taskset -c \$((PMIX_RANK % 2 ? $CPU_B : $CPU_A)) ./job "\$@"
END
	chmod +x placed
	JOB=./placed
}

# ended_job DIRECTORY RANKS [ARGUMENT...]
ended_job() {
	FI_PROFILE_DIR=$PWD/$1 "${MPIRUN[@]}" -n "$2" "$JOB" end "${@:3}"
}

# start_job RANKS hang|busy [ARGUMENT...]: returns once it has come that far.
start_job() {
	rm -f ready.*
	"${MPIRUN[@]}" -n "$1" "$JOB" "${@:2}" &
	LAUNCHER=$!
	await_ranks "$1"
}

await_ranks() {
	for ((rank = 0; rank < $1; rank++)); do
		wait_for test -e "ready.$rank"
	done
}

stop_job() {
	kill "$LAUNCHER"
	wait "$LAUNCHER" || true
}

# pid_of_rank RANK [TARGET]
pid_of_rank() {
	fi_prof report --json "${2:-$LAUNCHER}" |
		jq ".processes[] | select(.rank == $1).pid"
}

# has_findings TARGET
has_findings() {
	{ fi_prof why --json "$1" || true; } | jq -e '.findings != []' >/dev/null
}

# A terminal of the test's own, whatever the user's settings are.
terminal() {
	LC_ALL=C.UTF-8 tmux -S "$SCRATCH/tmux" -f /dev/null "$@"
}

# open_terminal COLUMNS LINES SHELL-COMMAND: it stays open after the command.
open_terminal() {
	terminal kill-session -t view 2>/dev/null || terminal new-session -d cat
	terminal new-session -d -s view -x "$1" -y "$2" \
		bash -c "$3; echo status \$?; exec cat"
}

press() {
	terminal send-keys -t view "$@"
}

# shows PATTERN: leaves the terminal's text in the file screen.
shows() {
	terminal capture-pane -p -t view >screen
	grep -qE -- "$1" screen
}

# browse PAGE EXPRESSION...: the value of each, as a line of JSON.
browse() {
	python3 "$SRC/test/views/browse.py" "$@"
}
