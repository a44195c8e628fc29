/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Processes that wait for one another, and for nothing else. */
#include "diagnosis/internal.h"

#define WAITS_DESCRIBED 4

static const struct entry *point_to_point_wait(const struct node *node)
{
	const struct entry *wait;

	array_for_each(wait, node->waits)
		if (wait->mpi.role != ROLE_COLLECTIVE && !is_buffer(wait))
			return wait;
	return NULL;
}

/*
 * A collective draws bystanders into the cycle. At fault are those that wait
 * outside it, and those that they wait for.
 */
static void blame_cycle(struct finding *finding, const struct nodes *cycle)
{
	struct node **each, **peer;

	array_for_each(each, *cycle) {
		if (!point_to_point_wait(*each))
			continue;
		blame(finding, (*each)->process);
		array_for_each(peer, (*each)->awaits)
			blame(finding, (*peer)->process);
	}
	if (!finding->culprits.count)
		array_for_each(each, *cycle)
			blame(finding, (*each)->process);
	group_sort(&finding->culprits);
}

static const char *advise(const struct diagnosis *diagnosis,
			  const struct group *culprits)
{
	size_t sends = 0, receives = 0;
	const struct process **each;

	array_for_each(each, *culprits) {
		const struct entry *wait =
			point_to_point_wait(node_of(diagnosis, *each));

		sends += wait && wait->queue == PENDING_SENDS;
		receives += wait && wait->queue == PENDING_RECEIVES;
	}
	if (!sends && !receives)
		return "check that every rank gives the collective the same "
		       "root and counts";
	if (sends == culprits->count)
		return "post the receives before the sends, or use "
		       "MPI_Sendrecv: a large or synchronous send waits for "
		       "its "
		       "receive";
	if (receives == culprits->count && receives > 1)
		return "let one of them send first, or use MPI_Sendrecv";
	return "look for the call that one of them skipped, or makes too late";
}

static void describe(const struct diagnosis *diagnosis, struct finding *finding)
{
	const struct group *culprits = &finding->culprits;
	char *waits = NULL;

	for (size_t i = 0; i < MIN(culprits->count, WAITS_DESCRIBED); i++) {
		const struct node *node = node_of(diagnosis, culprits->at[i]);

		append_text(
			&waits, "%s%s %s", i ? "; " : "",
			process_name(node->process).text,
			wait_phrase(diagnosis, node,
				    point_to_point_wait(node) ?: node->waits.at)
				.text);
	}
	add_sentence(&finding->text, "%s %s for %s: %s%s",
		     group_name(culprits).text,
		     culprits->count == 1
			     ? "has waited for itself, or for those that wait "
			       "for it,"
			     : "have waited for one another",
		     format_duration(diagnosis->stalled_ns).text, waits,
		     culprits->count > WAITS_DESCRIBED ? "; and so on" : "");
	for (size_t i = 0; i < MIN(culprits->count, WAITS_DESCRIBED); i++) {
		const struct node *node = node_of(diagnosis, culprits->at[i]);

		hint_at_other_source(diagnosis, node, node->waits.at, finding);
	}
	add_sentence(&finding->advice, "%s", advise(diagnosis, culprits));
	free(waits);
}

static void explain_cycle(struct diagnosis *diagnosis,
			  const struct nodes *cycle)
{
	struct finding *finding;
	struct node **each;

	if (explain_mixed_collectives(diagnosis, cycle))
		return;
	finding = add_finding(diagnosis, CYCLE);
	blame_cycle(finding, cycle);
	describe(diagnosis, finding);
	array_for_each(each, *cycle)
		(*each)->finding = finding;
	explain_those_behind(cycle);
}

enum heading {
	AHEAD,
	BEHIND
};

/* A sweep backwards passes over what earlier ones reached. */
static struct nodes reach(struct diagnosis *diagnosis, struct node *start,
			  enum heading heading)
{
	struct nodes found = { 0 };
	struct node **next;

	start->visit = ++diagnosis->visits;
	ARRAY_PUSH(found, start);
	for (size_t i = 0; i < found.count; i++) {
		const struct node *node = found.at[i];
		const struct nodes *edges =
			heading == AHEAD ? &node->awaits : &node->awaited_by;

		array_for_each(next, *edges) {
			if (!is_unexplained(*next) ||
			    (*next)->visit == start->visit ||
			    (heading == BEHIND && (*next)->visit))
				continue;
			(*next)->visit = start->visit;
			ARRAY_PUSH(found, *next);
		}
	}
	return found;
}

/* A wildcard also waits for those that have ended, or wait for nothing. */
static bool is_closed(const struct nodes *ahead)
{
	struct node **each, **peer;

	array_for_each(each, *ahead)
		array_for_each(peer, (*each)->awaits)
			if (!is_unexplained(*peer) || !(*peer)->awaits.count)
				return false;
	return true;
}

/*
 * Sweeping backwards from each node that no sweep has reached, the last start
 * is in a strongly connected component that waits for no other. So is each
 * earlier start that does not wait for a later one.
 */
void find_cycles(struct diagnosis *diagnosis)
{
	struct nodes starts = { 0 };
	struct node *node;

	for_each_node(node, diagnosis) {
		if (!is_unexplained(node) || node->visit)
			continue;
		ARRAY_PUSH(starts, node);
		free(reach(diagnosis, node, BEHIND).at);
	}
	while (starts.count) {
		struct nodes ahead;

		node = starts.at[--starts.count];
		if (!is_unexplained(node) || !node->awaits.count)
			continue;
		ahead = reach(diagnosis, node, AHEAD);
		if (is_closed(&ahead)) {
			explain_cycle(diagnosis, &ahead);
		} else {
			find_finished_senders(diagnosis);
			spread_causes(diagnosis);
		}
		free(ahead.at);
	}
	free(starts.at);
}
