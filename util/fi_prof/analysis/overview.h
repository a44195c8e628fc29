/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What a report says of a job, apart from how it is shown. */
#ifndef ANALYSIS_OVERVIEW_H
#define ANALYSIS_OVERVIEW_H

#include "job/ledger.h"

enum metric_id {
#define METRIC(id, ...) METRIC_##id,
#include "analysis/metrics.def"
#undef METRIC
	METRICS,
};

struct metric_desc {
	const char *key;
	const char *label;
	enum value_unit unit;
	bool adds;
};

extern const struct metric_desc metric_descs[METRICS];

/* The value means nothing if the verdict is REC_ABSENT. */
struct figure {
	uint64_t value;
	struct verdict verdict;
};

static inline bool is_known(struct verdict verdict)
{
	return verdict.quality != REC_ABSENT;
}

struct figure counter_figure(const struct totals *totals,
			     enum counter_id counter);

/* Microseconds since a live process last posted or completed anything. */
struct figure idle_figure(const struct process *process);

/* One metric over the processes that have it, as exact as the worst of them. */
struct spread {
	size_t known;
	uint64_t total, min, max;
	double mean;
	const struct process *min_holder, *max_holder;
	struct verdict verdict;
};

struct overview {
	const struct job *job;
	struct ledger *ledger;
	struct totals totals; /* every series, over all processes */
	struct spread spreads[METRICS];
	struct group endings[PROCESS_STATES];
	size_t hosts;
};

/* It points into the job, which must outlive it. */
struct overview *overview_new(const struct job *job);
void overview_free(struct overview *overview);

struct figure overview_figure(const struct overview *overview,
			      const struct process *process,
			      enum metric_id metric);

/* For the whole job: the total of a metric that adds, or else its largest. */
struct figure overview_total(const struct overview *overview,
			     enum metric_id metric);

/* Whether any process sent, received, read or wrote anything. */
bool overview_has_traffic(const struct overview *overview);

/* Whether any process made this call, even in vain. */
bool overview_uses(const struct overview *overview, enum call_id call);

/* Fills buckets with the sizes of all messages sent and all RMA and atomics. */
void overview_sizes(const struct overview *overview,
		    uint64_t buckets[REC_SIZE_BUCKETS]);

/* The senders or tags that a process had most unexpected messages from. */
#define LARGEST_WAITERS 5

struct waiter {
	const struct snap_object *endpoint;
	const struct rec_peer *entry;
};

/* The table is REC_WAITED_BY_PEER or _BY_TAG. Returns how many there are. */
size_t largest_waiters(const struct process *process, enum rec_table table,
		       struct waiter largest[LARGEST_WAITERS]);

#endif
