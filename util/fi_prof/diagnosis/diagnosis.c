/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "diagnosis/internal.h"

/* A wait for what cannot be judged is no part of a deadlock. */
static void mark_blind(struct diagnosis *diagnosis)
{
	const struct scene *scene = diagnosis->scene;
	const struct entry *wait;
	struct node *node;

	if (is_unexplained(diagnosis->anyone) &&
	    (scene->ledger->missing.count || scene->job->unreadable ||
	     scene->job->processes.count == 1))
		diagnosis->anyone->blind = true;
	for_each_node(node, diagnosis) {
		node->blind = node->activity == ACTIVE;
		array_for_each(wait, node->waits)
			node->blind |=
				!node->finding && !awaited(diagnosis, wait);
	}
}

/* A sender that waits for an absent rank has not come to its send yet. */
static void doubt_mismatches(struct diagnosis *diagnosis)
{
	struct finding **each;

	array_for_each(each, diagnosis->findings) {
		const struct group *culprits = &(*each)->culprits;
		const struct node *sender;

		if ((*each)->kind != TAG_MISMATCH || culprits->count < 2)
			continue;
		sender = node_of(diagnosis, culprits->at[1]);
		if (!sender->finding || !sender->waits.count ||
		    sender->waits.at[0].mpi.role == ROLE_COLLECTIVE ||
		    (sender->finding->kind != PEER_GONE &&
		     sender->finding->kind != PEER_IDLE))
			continue;
		(*each)->tentative = true;
		add_sentence(&(*each)->text,
			     "%s is held up itself, so it may yet send what is "
			     "awaited",
			     process_name(sender->process).text);
	}
}

/* After each step, those that wait behind a cause are explained too. */
static void (*const steps[])(struct diagnosis *diagnosis) = {
	find_absent_peers,  find_absent_senders,
	find_lost_sends,    find_skipped_collectives,
	find_untaken_sends, mark_blind,
	find_errors,	    find_empty_pollers,
	find_cycles,
};

/* What will not clear by itself comes first, and what may be harmless last. */
static int precedence(const struct finding *finding)
{
	if (finding->kind == FLOOD)
		return 3;
	if (!finding->tentative)
		return 0;
	return finding->kind == PEER_IDLE ? 1 : 2;
}

static int by_precedence(const void *left, const void *right)
{
	const struct finding *one = *(struct finding *const *) left;
	const struct finding *other = *(struct finding *const *) right;

	return COMPARE(precedence(one), precedence(other))
		       ?: COMPARE(one->kind, other->kind)
		       ?: COMPARE(one->number, other->number);
}

static void list_waiting(struct diagnosis *diagnosis)
{
	size_t mark = ++diagnosis->visits;
	const struct process **culprit;
	struct finding **finding;
	struct node *node;

	array_for_each(finding, diagnosis->findings)
		array_for_each(culprit, (*finding)->culprits)
			if (node_of(diagnosis, *culprit)->finding == *finding)
				node_of(diagnosis, *culprit)->visit = mark;
	for_each_node(node, diagnosis)
		if (node->finding && node->visit != mark)
			ARRAY_PUSH(node->finding->waiting, node->process);
}

struct diagnosis *diagnose(const struct scene *scene,
			   const struct inquiry *inquiry)
{
	struct diagnosis *diagnosis = xcalloc(1, sizeof(*diagnosis));
	size_t count = scene->job->processes.count;

	diagnosis->scene = scene;
	diagnosis->inquiry = inquiry;
	diagnosis->nodes = xcalloc(count + 1, sizeof(struct node));
	for (size_t i = 0; i < count; i++)
		diagnosis->nodes[i].process = &scene->job->processes.at[i];
	diagnosis->anyone = &diagnosis->nodes[count];
	diagnosis->anyone->activity = WAITING;

	judge_activity(diagnosis);
	link_waits(diagnosis);
	if (diagnosis->stalled) {
		find_held_messages(diagnosis);
		for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
			steps[i](diagnosis);
			spread_causes(diagnosis);
		}
		doubt_mismatches(diagnosis);
		note_full_queues(diagnosis);
	}
	find_floods(diagnosis);
	list_waiting(diagnosis);
	ARRAY_SORT(diagnosis->findings, by_precedence);
	return diagnosis;
}

void diagnosis_free(struct diagnosis *diagnosis)
{
	struct finding **finding;

	array_for_each(finding, diagnosis->findings) {
		free((*finding)->culprits.at);
		free((*finding)->waiting.at);
		free((*finding)->text);
		free((*finding)->advice);
		free(*finding);
	}
	for (struct node *node = diagnosis->nodes; node <= diagnosis->anyone;
	     node++) {
		free(node->operations.at);
		free(node->waits.at);
		free(node->awaits.at);
		free(node->awaited_by.at);
	}
	free(diagnosis->findings.at);
	free(diagnosis->nodes);
	free(diagnosis);
}
