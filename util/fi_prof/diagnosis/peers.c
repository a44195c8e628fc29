/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Waits for a process that has ended, or that is doing something else. */
#include "diagnosis/internal.h"

/* Why a process does not answer. A wildcard looks for them in this order. */
enum absence {
	KILLED,
	EXITED,
	STOPPED,
	SILENT,
	SILENT_OR_KILLED,
	CLOSED,
	POLLS_FOR_NOTHING,
	ABSENCES,
};

static const struct {
	enum finding_kind kind;
	bool tentative;
	const char *singular, *plural; /* each is followed by a duration */
	const char *remark, *advice;
} absences[ABSENCES] = {
	[KILLED] = { PEER_GONE, false,
		     "was killed or crashed, and has been silent for",
		     "were killed or crashed, and have been silent for", NULL,
		     "look for its core file, its last output, and the "
		     "kernel's out-of-memory messages" },
	[EXITED] = { PEER_GONE, false,
		     "exited with libfabric open, and has been silent for",
		     "exited with libfabric open, and have been silent for",
		     NULL, "find out why it left early, from its last output" },
	[CLOSED] = { PEER_GONE, false,
		     "closed libfabric, as MPI_Finalize does, and has been "
		     "silent for",
		     "closed libfabric, as MPI_Finalize does, and have been "
		     "silent for",
		     NULL, "look for the call that it skipped" },
	[STOPPED] = { PEER_IDLE, false, "is stopped, and has not polled for",
		      "are stopped, and have not polled for", NULL,
		      "continue it with 'kill -CONT', or in its debugger" },
	[SILENT] = { PEER_IDLE, true, "has not polled for",
		     "have not polled for",
		     "may only be computing, or be blocked outside libfabric",
		     "look at its stack, as with 'gdb -p PID -batch -ex bt'" },
	[SILENT_OR_KILLED] = { PEER_IDLE, true,
			       "was idle or killed: it did not poll for the "
			       "last",
			       "were idle or killed: they did not poll for the "
			       "last",
			       "may only have been computing",
			       "look at its last output, and for a core file" },
	[POLLS_FOR_NOTHING] = { PEER_IDLE, true,
				"polls, but has had nothing to wait for in "
				"libfabric for",
				"poll, but have had nothing to wait for in "
				"libfabric for",
				"may be in MPI_Finalize, or only be computing",
				"look for the call that it skipped" },
};

/* One finding for all that are absent in the same way. */
struct absentees {
	struct finding *finding;
	const struct node *waiter; /* the first, as an example */
	const struct entry *wait;
	uint64_t silent_ns;
};

struct search {
	struct diagnosis *diagnosis;
	struct absentees found[ABSENCES];
	bool *blamed; /* by the process's index */
};

static enum absence absence_of(const struct node *node)
{
	enum process_state state = node->process->state;

	if (node->activity == GONE)
		return state == PROCESS_KILLED	 ? KILLED
		       : state == PROCESS_EXITED ? EXITED
						 : CLOSED;
	if (node->activity == IDLE)
		return state == PROCESS_STOPPED	  ? STOPPED
		       : state == PROCESS_RUNNING ? SILENT
						  : SILENT_OR_KILLED;
	if (node->activity == WAITING &&
	    (!node->waits.count ||
	     (node->waits.count == 1 && is_buffer(node->waits.at))))
		return POLLS_FOR_NOTHING;
	return ABSENCES;
}

static void note(struct search *search, struct node *waiter,
		 const struct entry *wait, const struct node *absent)
{
	enum absence absence = absence_of(absent);
	struct absentees *found = &search->found[absence];

	if (!found->finding)
		*found =
			(struct absentees){ add_finding(search->diagnosis,
							absences[absence].kind),
					    waiter, wait, UINT64_MAX };
	/* A rank in a collective only follows the one that shows the cause. */
	if (found->wait->mpi.role == ROLE_COLLECTIVE &&
	    wait->mpi.role != ROLE_COLLECTIVE) {
		found->waiter = waiter;
		found->wait = wait;
	}
	if (!search->blamed[absent->process->index])
		blame(found->finding, absent->process);
	search->blamed[absent->process->index] = true;
	found->silent_ns = MIN(found->silent_ns, absence == POLLS_FOR_NOTHING
							 ? absent->stalled_ns
							 : absent->silent_ns);
	if (!waiter->finding || found->finding->kind < waiter->finding->kind)
		waiter->finding = found->finding;
}

static void describe(const struct diagnosis *diagnosis, enum absence absence,
		     const struct absentees *found)
{
	struct finding *finding = found->finding;
	bool one = finding->culprits.count == 1;
	const struct process *first;

	group_sort(&finding->culprits);
	first = finding->culprits.at[0];
	finding->tentative = absences[absence].tentative;
	add_sentence(
		&finding->text, "%s %s %s", group_name(&finding->culprits).text,
		one ? absences[absence].singular : absences[absence].plural,
		format_duration(found->silent_ns).text);
	if (absences[absence].remark)
		add_sentence(&finding->text, "%s %s", one ? "it" : "they",
			     absences[absence].remark);
	add_sentence(&finding->text, "%s",
		     waited_phrase(diagnosis, found->waiter, found->wait).text);
	hint_at_other_source(diagnosis, found->waiter, found->wait, finding);
	if (process_has_rank(first))
		add_sentence(&finding->advice, "%s %s pid %u on %s",
			     process_name(first).text,
			     process_has_ended(first) ? "was" : "is",
			     first->header->pid,
			     format_text(first->header->host).text);
	add_sentence(&finding->advice, "%s", absences[absence].advice);
}

static struct search start_search(struct diagnosis *diagnosis)
{
	return (struct search){
		.diagnosis = diagnosis,
		.blamed = xcalloc(diagnosis->scene->job->processes.count,
				  sizeof(bool)),
	};
}

static void finish_search(struct search *search)
{
	for (enum absence absence = 0; absence < ABSENCES; absence++)
		if (search->found[absence].finding)
			describe(search->diagnosis, absence,
				 &search->found[absence]);
	free(search->blamed);
}

static void note_named_peers(struct search *search, struct node *node,
			     enum absence first, enum absence last)
{
	const struct entry *wait;

	array_for_each(wait, node->waits) {
		const struct node *peer =
			node_of(search->diagnosis, wait->peer);

		if (peer && absence_of(peer) >= first &&
		    absence_of(peer) <= last)
			note(search, node, wait, peer);
	}
}

/* A buffer that is always posted waits for nobody, unless a peer has failed. */
static void note_wildcards(struct search *search, enum absence absence)
{
	struct diagnosis *diagnosis = search->diagnosis;
	struct nodes absent = { 0 };
	const struct entry *wait;
	struct node *node, **each;
	bool all_noted = false;

	for_each_node(node, diagnosis)
		if (absence_of(node) == absence)
			ARRAY_PUSH(absent, node);
	for_each_node(node, diagnosis) {
		array_for_each(wait, node->waits) {
			if (!is_unexplained(node) ||
			    awaited(diagnosis, wait) != diagnosis->anyone ||
			    (is_buffer(wait) && absence > STOPPED))
				continue;
			array_for_each(each, absent) {
				note(search, node, wait, *each);
				if (all_noted)
					break;
			}
			all_noted = true;
		}
	}
	free(absent.at);
}

void find_absent_peers(struct diagnosis *diagnosis)
{
	struct search search = start_search(diagnosis);
	struct node *node;

	for_each_node(node, diagnosis)
		if (!node->finding)
			note_named_peers(&search, node, KILLED, CLOSED);
	finish_search(&search);
}

void find_absent_senders(struct diagnosis *diagnosis)
{
	struct search search = start_search(diagnosis);

	for (enum absence absence = KILLED; absence <= SILENT_OR_KILLED;
	     absence++)
		note_wildcards(&search, absence);
	finish_search(&search);
}

/* One that is already blamed needs no finding of its own. */
static void adopt_culprits(struct diagnosis *diagnosis)
{
	const struct process **culprit;
	struct finding **finding;

	array_for_each(finding, diagnosis->findings) {
		array_for_each(culprit, (*finding)->culprits) {
			struct node *node = node_of(diagnosis, *culprit);

			if (is_unexplained(node) && !node->awaits.count)
				node->finding = *finding;
		}
	}
	spread_causes(diagnosis);
}

void find_empty_pollers(struct diagnosis *diagnosis)
{
	struct search search = start_search(diagnosis);
	struct node *node;

	adopt_culprits(diagnosis);
	for_each_node(node, diagnosis)
		if (is_unexplained(node))
			note_named_peers(&search, node, POLLS_FOR_NOTHING,
					 POLLS_FOR_NOTHING);
	finish_search(&search);
}

void find_finished_senders(struct diagnosis *diagnosis)
{
	struct search search = start_search(diagnosis);

	note_wildcards(&search, CLOSED);
	note_wildcards(&search, POLLS_FOR_NOTHING);
	finish_search(&search);
}
