#!/bin/bash
# why and queues on generated jobs: many hosts, missing records, many ranks.
# shellcheck source=test/lib.sh
. "$SRC/test/lib.sh"
# shellcheck source=test/hang/lib.sh
. "$SRC/test/hang/lib.sh"

generate() {
	rm -rf job
	"$BUILD/test/hang/generate" job "$@"
}

# The fault is at rank 100 of 200, on four hosts whose clocks disagree.
generate 200 mismatch
expect "mismatch" "tag-mismatch 100,99" "$(first_finding)"
expect "status with a finding" 1 "$(status fi_prof why job)"
grep -q 'Waiting behind it: ranks 0-98,101-199$' out || fail "not folded"
grep -q 'waited 60.0 s' out || fail "no duration"
expect "a longer stall than there was" 0 "$(status fi_prof why --stall 61 job)"
expect "a stall in other words" "tag-mismatch 100,99" \
	"$(first_finding --stall ' 500MS ')"
expect "raw tags" "tag-mismatch" \
	"$(first_finding --layout ' Raw ' | cut -d' ' -f1)"

status fi_prof why --dot job >/dev/null
dot -Tplain out >graph || fail "Graphviz refuses the graph"
expect "nodes in the graph" 3 "$(grep -c '^node ' graph)"
grep -q '^edge n100 n99 .*"tag 8"' graph || fail "no edge for the wait"

rm job/00000{10..19}.fiprof job/0000199.fiprof
expect "missing records" "tag-mismatch 100,99" "$(first_finding)"
status fi_prof why --json job >/dev/null
expect "missing ranks" "[[10,19],[199,199]]" "$(jq -c .missing_ranks out)"

generate 200 mismatch ledger
expect "mismatch from the ledger" "tag-mismatch 100,99" "$(first_finding)"
status fi_prof why --json job >/dev/null
expect "its quality" inferred "$(jq -r '.findings[0].quality' out)"
jq -r '.findings[0].text' out | grep -q 'sent tag 9' || fail "tag not named"

generate 200 idle
expect "idle" "peer-idle 100" "$(first_finding)"
rm job/0000100.fiprof
expect "status without the culprit's record" 0 "$(status fi_prof why job)"
tr '\n' ' ' <out | grep -q 'no record of rank 100' || fail "not said: $(<out)"

# The culprit is alone on its host, with nobody's clock to compare.
generate 129 idle
rm job/00000{65..99}.fiprof job/00001{00..27}.fiprof
expect "idle on a host of its own" "peer-idle 64" "$(first_finding)"

generate 200 cycle
expect "cycle" "cycle $(seq -s, 0 199)" "$(first_finding)"
rm job/0000007.fiprof
expect "a cycle that the records do not close" none "$(first_finding)"

generate 200 healthy
expect "status of a healthy job" 0 "$(status fi_prof why --stall 1ms job)"

generate 6 mismatch
entries() {
	fi_prof queues --json "$@" job |
		jq -c '[.processes[] | .rank as $rank |
			(.receives + .unexpected)[] | [$rank, .peer, .tag]]'
}
expect "filters" "[[3,2,8],[3,2,9],[3,2,-16]]" "$(entries --rank 3 --peer 2)"
expect "a list of ranks" "[[1,3,-16],[5,3,-16]]" \
	"$(entries --rank ' 5, 0-1' --peer 3)"
for bad in "queues --rank 9" "queues --rank 3-1" "queues --peer x" \
	"queues --layout lam" "why --stall 0" "why --stall soon" \
	"why --json --dot" "why --rank 9"; do
	# shellcheck disable=SC2086 # the command's words
	expect "status of $bad" 2 "$(status fi_prof $bad job)"
	[ -s err ] || fail "$bad: no cause"
done
