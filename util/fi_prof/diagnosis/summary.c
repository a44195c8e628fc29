/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The state of the whole job, in a few sentences. */
#include "diagnosis/internal.h"

struct roll {
	struct group counting; /* at level counts */
	struct group blocked;  /* waiting for an operation */
	struct group blind, killed;
	size_t unended, polling;
	uint64_t blocked_ns;
	const struct node *first_blind;
};

static struct roll call_roll(const struct diagnosis *diagnosis)
{
	struct roll roll = { .blocked_ns = UINT64_MAX };
	const struct node *node;

	for_each_node(node, diagnosis) {
		if (node->process->header->level != REC_LEVEL_FULL)
			ARRAY_PUSH(roll.counting, node->process);
		if (node->process->state == PROCESS_KILLED)
			ARRAY_PUSH(roll.killed, node->process);
		roll.unended += !process_has_ended(node->process);
		roll.polling += node->activity == WAITING;
		if (!node->waits.count || is_buffer(node->waits.at))
			continue;
		ARRAY_PUSH(roll.blocked, node->process);
		roll.blocked_ns = MIN(roll.blocked_ns, node->stalled_ns);
		if (!node->blind)
			continue;
		ARRAY_PUSH(roll.blind, node->process);
		if (!roll.first_blind || !awaited(diagnosis, node->waits.at))
			roll.first_blind = node;
	}
	return roll;
}

static void describe_stall(const struct diagnosis *diagnosis,
			   const struct roll *roll, char **text)
{
	add_sentence(text,
		     diagnosis->live ? "no progress for %s"
				     : "no progress for %s, as of the job's "
				       "last sign of life",
		     format_duration(diagnosis->stalled_ns).text);
	if (roll->first_blind)
		add_sentence(text,
			     "the records do not show what holds up %s: %s",
			     group_name(&roll->blind).text,
			     waited_phrase(diagnosis, roll->first_blind,
					   roll->first_blind->waits.at)
				     .text);
	if (!roll->blocked.count && !diagnosis->findings.count)
		add_sentence(
			text, "no process waits for a libfabric operation: %s",
			roll->polling ? "those that poll have nothing pending"
				      : "none is polling, so all are "
					"computing or blocked elsewhere");
}

static void describe_progress(const struct diagnosis *diagnosis,
			      const struct roll *roll, char **text)
{
	struct label stall = format_duration(diagnosis->inquiry->stall_ns);

	if (diagnosis->stalled_ns >= diagnosis->inquiry->stall_ns)
		add_sentence(text,
			     "nothing has completed for %s, but a transfer is "
			     "under way that may take longer",
			     format_duration(diagnosis->stalled_ns).text);
	else if (diagnosis->live)
		add_sentence(text, "the job has made progress in the last %s",
			     stall.text);
	else
		add_sentence(text,
			     "the job made progress within %s of its last sign "
			     "of life",
			     stall.text);
	if (roll->blocked.count &&
	    diagnosis->stalled_ns < diagnosis->inquiry->stall_ns)
		add_sentence(
			text,
			"meanwhile %s waited for %s or more; --rank judges "
			"part of a job by itself",
			group_name(&roll->blocked).text,
			format_duration(roll->blocked_ns).text);
}

char *diagnosis_summary(const struct diagnosis *diagnosis)
{
	const struct ranges *missing = &diagnosis->scene->ledger->missing;
	struct roll roll = call_roll(diagnosis);
	char *text = NULL;

	if (!roll.unended && !roll.polling)
		add_sentence(&text,
			     "the job has ended, and was not waiting when "
			     "it did");
	else if (diagnosis->stalled)
		describe_stall(diagnosis, &roll, &text);
	else if (roll.counting.count < diagnosis->scene->job->processes.count)
		describe_progress(diagnosis, &roll, &text);
	if (roll.killed.count && !diagnosis->findings.count)
		add_sentence(&text, "killed or crashed: %s",
			     group_name(&roll.killed).text);
	if (missing->count)
		add_sentence(&text, "there is no record of %s",
			     ranges_name(missing).text);
	if (roll.counting.count)
		add_sentence(&text,
			     "FI_PROFILE_LEVEL=counts hides the waits of %s",
			     group_name(&roll.counting).text);
	free(roll.counting.at);
	free(roll.blocked.at);
	free(roll.blind.at);
	free(roll.killed.at);
	return text;
}
