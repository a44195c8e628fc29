/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The steps of diagnose(), and what they share. */
#ifndef DIAGNOSIS_INTERNAL_H
#define DIAGNOSIS_INTERNAL_H

#include "diagnosis/diagnosis.h"

/* activity.c */
void judge_activity(struct diagnosis *diagnosis);

/* waits.c */
void link_waits(struct diagnosis *diagnosis);

/* The receive that the peer of a send has posted for it, or NULL. */
const struct entry *matching_receive(const struct diagnosis *diagnosis,
				     const struct node *sender,
				     const struct entry *send);

/* What a node is blocked on receiving from one process, or from anyone. */
const struct entry *wait_for_message(const struct node *node,
				     const struct entry *message);

/* An untagged receive from anyone may be a buffer that is always posted. */
static inline bool is_buffer(const struct entry *wait)
{
	return is_wildcard(wait) && wait->tag == REC_UNTAGGED;
}

/* findings.c */
struct finding *add_finding(struct diagnosis *diagnosis,
			    enum finding_kind kind);
void blame(struct finding *finding, const struct process *process);

/* Adds a sentence, with a capital. */
printf_like(2, 3) void add_sentence(char **text, const char *format, ...);

/* "rank 1 has waited 4.0 s for tag 7 from rank 2" */
struct phrase waited_phrase(const struct diagnosis *diagnosis,
			    const struct node *node, const struct entry *wait);

/* Gives those that have no cause the cause of a node that they wait for. */
void spread_causes(struct diagnosis *diagnosis);

/* The same, from some nodes only. */
void explain_those_behind(const struct nodes *explained);

static inline bool is_unexplained(const struct node *node)
{
	return node->activity == WAITING && !node->finding && !node->blind;
}

static inline struct node *node_of(const struct diagnosis *diagnosis,
				   const struct process *process)
{
	return process ? &diagnosis->nodes[process->index] : NULL;
}

/* Each adds findings, and sets them as the cause of the nodes they explain. */
void find_held_messages(struct diagnosis *diagnosis); /* messages.c */
void find_absent_peers(struct diagnosis *diagnosis);  /* peers.c */
void find_absent_senders(struct diagnosis *diagnosis);
void find_empty_pollers(struct diagnosis *diagnosis);
void find_finished_senders(struct diagnosis *diagnosis);
void find_skipped_collectives(struct diagnosis *diagnosis); /* collectives.c */
void find_lost_sends(struct diagnosis *diagnosis);	    /* stuck.c */
void find_untaken_sends(struct diagnosis *diagnosis);
void find_errors(struct diagnosis *diagnosis);
void find_cycles(struct diagnosis *diagnosis); /* cycles.c */
void find_floods(struct diagnosis *diagnosis); /* flood.c */

/* Says so where a rank at fault cannot post because its queue is full. */
void note_full_queues(struct diagnosis *diagnosis);

/* If the nodes of a cycle are in different collectives, says so. */
bool explain_mixed_collectives(struct diagnosis *diagnosis,
			       const struct nodes *cycle);

/* Adds a sentence if what a wait is for has come, but from another rank. */
void hint_at_other_source(const struct diagnosis *diagnosis,
			  const struct node *node, const struct entry *wait,
			  struct finding *finding);

/* The messages that have come to a process: those seen, then those inferred. */
struct entries waiting_messages(const struct diagnosis *diagnosis,
				const struct node *node);

#endif
