/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What each process is doing, and whether the job as a whole has stalled. */
#include "diagnosis/internal.h"

/* A process that polled this recently is polling. */
#define POLLING_NS NS_PER_S

static enum activity of_ended(const struct diagnosis *diagnosis,
			      const struct node *node, uint64_t ended_ns)
{
	const struct process *process = node->process;
	uint64_t stall = diagnosis->inquiry->stall_ns;

	/* A signal that ends the whole job may make some of it call exit(). */
	if (diagnosis->live || ended_ns >= POLLING_NS)
		return GONE;
	if (node->silent_ns >= stall)
		return IDLE;
	return process->state == PROCESS_EXITED && node->stalled_ns >= stall
		       ? WAITING
		       : GONE;
}

static enum activity of_unended(const struct diagnosis *diagnosis,
				const struct node *node)
{
	enum process_state state = node->process->state;
	uint64_t stall = diagnosis->inquiry->stall_ns;

	if (diagnosis->live && state == PROCESS_STOPPED)
		return IDLE;
	if (diagnosis->live && state == PROCESS_KILLED &&
	    node->silent_ns >= stall)
		return GONE;
	if (node->stalled_ns < stall)
		return ACTIVE;
	if (snapshot_sleeping(node->process->snapshot) ||
	    node->silent_ns < MIN(POLLING_NS, stall / 2))
		return WAITING;
	/* A launcher takes a while to kill every rank. */
	if (state != PROCESS_RUNNING &&
	    node->silent_ns < MAX(stall, POLLING_NS) &&
	    node->stalled_ns - node->silent_ns >= stall)
		return WAITING;
	return node->silent_ns >= stall ? IDLE : ACTIVE;
}

/* Times count back from the instant that is judged, rewind_ns ago. */
static void judge_node(const struct diagnosis *diagnosis, struct node *node,
		       uint64_t rewind_ns)
{
	const struct process *process = node->process;
	uint64_t now = process->now_ns - rewind_ns;

	node->stalled_ns = elapsed(process->progress_ns, now);
	node->silent_ns = MIN(node->stalled_ns, elapsed(process->poll_ns, now));
	if (process->header->level != REC_LEVEL_FULL)
		node->activity = ACTIVE;
	else if (process->header->state != REC_RUNNING)
		node->activity =
			of_ended(diagnosis, node,
				 elapsed(process->header->ended_ns, now));
	else
		node->activity = of_unended(diagnosis, node);
}

static bool is_judged(const struct diagnosis *diagnosis,
		      const struct process *process)
{
	const struct ranges *ranks = &diagnosis->inquiry->ranks;

	return process->header->level == REC_LEVEL_FULL &&
	       (!ranks->count || ranges_have(ranks, process->header->rank));
}

/* A job with nothing running is judged as of its last sign of life. */
void judge_activity(struct diagnosis *diagnosis)
{
	uint64_t rewind_ns = UINT64_MAX, least = UINT64_MAX;
	struct node *node;

	for_each_node(node, diagnosis) {
		const struct process *process = node->process;

		diagnosis->live |= process->state == PROCESS_RUNNING;
		rewind_ns = MIN(rewind_ns, elapsed(process_last_seen(process),
						   process->now_ns));
	}
	for_each_node(node, diagnosis) {
		judge_node(diagnosis, node, diagnosis->live ? 0 : rewind_ns);
		if (is_judged(diagnosis, node->process))
			least = MIN(least, node->stalled_ns);
	}
	diagnosis->stalled_ns = least == UINT64_MAX ? 0 : least;
	diagnosis->stalled =
		diagnosis->stalled_ns >= diagnosis->inquiry->stall_ns;
}
