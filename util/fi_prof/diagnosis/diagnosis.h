/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Why a job hangs: who waits for whom, and the cause. It prints nothing. */
#ifndef DIAGNOSIS_DIAGNOSIS_H
#define DIAGNOSIS_DIAGNOSIS_H

#include "analysis/queues.h"

#define DEFAULT_STALL_NS (3 * NS_PER_S)

/* Of several that explain one wait, the first is given. */
enum finding_kind {
	PROVIDER_LIMIT,
	TAG_MISMATCH,
	PEER_GONE,
	PEER_IDLE,
	COLLECTIVE_MISMATCH,
	CYCLE,
	STUCK_SEND,
	FLOOD,
	ERROR_COMPLETIONS,
	FINDING_KINDS,
};

extern const char *const finding_names[FINDING_KINDS];

/* Its texts are safe to print. */
struct finding {
	enum finding_kind kind;
	struct group culprits;
	struct group waiting; /* those that merely wait behind them */
	char *text;
	char *advice;
	bool inferred; /* from the senders' records, not seen in a queue */
	/* It may clear by itself, so it follows those that will not. */
	bool tentative;
	size_t number;
};

enum activity {
	ACTIVE,	 /* or not yet known to be anything else */
	WAITING, /* it polls, or sleeps in a wait, and nothing happens */
	IDLE,
	GONE,
};

struct node;

struct nodes {
	struct node **at;
	size_t count;
};

struct node {
	const struct process *process; /* NULL for "anyone" */
	enum activity activity;
	uint64_t stalled_ns; /* since its last post or completion */
	uint64_t silent_ns;  /* since that or its last poll */
	/* If it is waiting: its operations, and those that it is blocked on. */
	struct entries operations, waits;
	struct nodes awaits, awaited_by;

	struct finding *finding; /* that explains why it waits */
	bool blind; /* it waits for something that the records do not show */
	size_t visit;
};

struct inquiry {
	uint64_t stall_ns;
	/* Only progress by these ranks counts, unless there are none. */
	struct ranges ranks;
	/* The same job a moment ago, which shows growth. May be NULL. */
	const struct job *earlier;
};

struct diagnosis {
	const struct scene *scene;
	const struct inquiry *inquiry;
	struct node *nodes;  /* by the process's index */
	struct node *anyone; /* what a wildcard receive waits for */
	bool live;	     /* some process is known to be running */
	bool stalled;
	uint64_t stalled_ns;		  /* since any progress at all */
	ARRAY(struct finding *) findings; /* the cause first */
	size_t visits;
};

/* The arguments must outlive the result. */
struct diagnosis *diagnose(const struct scene *scene,
			   const struct inquiry *inquiry);
void diagnosis_free(struct diagnosis *diagnosis);

/* Whether an earlier look at the job could change the findings. */
bool may_be_flooding(const struct scene *scene);

/* Whether the job moves, and what keeps a stall from having a finding. */
char *diagnosis_summary(const struct diagnosis *diagnosis);

/* "for tag 7 from rank 2", "in MPI_Barrier for rank 0" */
struct phrase wait_phrase(const struct diagnosis *diagnosis,
			  const struct node *node, const struct entry *wait);

/* The node that a wait is for: a process's, anyone, or NULL if it is unseen. */
struct node *awaited(const struct diagnosis *diagnosis,
		     const struct entry *wait);

#define for_each_node(node, diagnosis)                                  \
	for ((node) = (diagnosis)->nodes; (node) < (diagnosis)->anyone; \
	     (node)++)

#endif
