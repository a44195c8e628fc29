/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* An unexpected queue that is very deep, or keeps growing. */
#include "diagnosis/internal.h"

#define DEEP 1000
#define WORTH_WATCHING 100
#define LEAST_GROWTH 10

/* Messages to one process, by its senders' records. */
struct backlog {
	uint64_t sent, unreceived;
	uint64_t depth; /* less those that a posted receive will take */
	double rate;	/* sent per nanosecond, by those that may still send */
};

static struct backlog backlog_of(const struct ledger *ledger,
				 const struct process *process)
{
	const struct account *account = &ledger->accounts[process->index];
	uint64_t posted =
		process->snapshot->totals.counters[COUNTER_RX_PENDING];
	struct backlog backlog = { 0 };
	struct flow **flow;

	if (account->verdict.quality == REC_ABSENT)
		return backlog;
	backlog.unreceived = account->unreceived.messages;
	backlog.depth = account->unreceived.messages -
			MIN(account->unreceived.messages, posted);
	array_for_each(flow, account->incoming) {
		backlog.sent += (*flow)->sent.messages;
		if (!process_has_ended((*flow)->from))
			backlog.rate +=
				(double) (*flow)->sent.messages /
				(double) (process_lifetime((*flow)->from) + 1);
	}
	return backlog;
}

bool may_be_flooding(const struct scene *scene)
{
	const struct process *process;

	array_for_each(process, scene->job->processes) {
		struct backlog backlog = backlog_of(scene->ledger, process);

		if (backlog.depth >= WORTH_WATCHING && backlog.rate > 0)
			return true;
	}
	return false;
}

struct flood {
	uint64_t depth, growth;
	bool inferred;
};

/* Records are read one after another, and messages are sent meanwhile. */
static uint64_t skew(const struct job *job, double rate)
{
	return (uint64_t) MIN(2 * rate * (double) job->reading_ns, 1e18);
}

static bool has_old_message(const struct diagnosis *diagnosis,
			    const struct process *process)
{
	const struct rec_message *message;
	const struct snap_object *endpoint;

	array_for_each(endpoint, process->snapshot->objects)
		array_for_each(message, endpoint->messages)
			if (elapsed(message->seen_ns, process->now_ns) >=
			    diagnosis->inquiry->stall_ns)
				return true;
	return false;
}

static const struct process *same_process(const struct job *earlier,
					  const struct process *process)
{
	const struct process *before;

	if (!earlier || process->index >= earlier->processes.count)
		return NULL;
	before = &earlier->processes.at[process->index];
	return before->header->pid == process->header->pid &&
			       before->header->opened_ns ==
				       process->header->opened_ns
		       ? before
		       : NULL;
}

/* A burst that is gone a moment later is no flood. */
static struct flood compare_looks(const struct diagnosis *diagnosis,
				  const struct process *process,
				  struct backlog before, struct backlog now)
{
	const struct job *job = diagnosis->scene->job;
	const struct job *earlier = diagnosis->inquiry->earlier;
	uint64_t sent = now.sent - MIN(now.sent, before.sent);
	uint64_t growth = now.depth - MIN(now.depth, before.depth);
	double rate = (double) sent /
		      (double) (elapsed(earlier->read_ns, job->read_ns) + 1);
	uint64_t doubt = MAX(skew(job, rate), skew(earlier, rate));
	uint64_t least = MIN(before.depth, now.depth);

	if (least >= WORTH_WATCHING + doubt &&
	    growth >= LEAST_GROWTH + 2 * doubt &&
	    (growth > sent / 2 || has_old_message(diagnosis, process)))
		return (struct flood){ now.unreceived, growth, true };
	return (struct flood){ least >= DEEP + doubt ? now.unreceived : 0, 0,
			       true };
}

static struct flood measure(const struct diagnosis *diagnosis,
			    const struct ledger *earlier,
			    const struct node *node)
{
	const struct process *process = node->process;
	const struct process *before =
		same_process(diagnosis->inquiry->earlier, process);
	struct backlog now = backlog_of(diagnosis->scene->ledger, process);
	const struct totals *totals = &process->snapshot->totals;
	uint64_t seen = totals_waiting(totals).operations;
	struct flood flood = { .inferred = true };

	if (earlier && before)
		flood = compare_looks(diagnosis, process,
				      backlog_of(earlier, before), now);
	else if (now.depth >= DEEP + skew(diagnosis->scene->job, now.rate))
		flood.depth = now.unreceived;
	/* One that computes may yet take it all, unless there is no end to it.
	 */
	if (node->activity == IDLE && (!flood.growth || flood.depth < DEEP))
		flood = (struct flood){ 0 };
	if ((seen >= DEEP && (!flood.depth || seen >= flood.depth / 2)) ||
	    (flood.growth && seen >= flood.depth / 2))
		return (struct flood){ seen, flood.growth, false };
	return flood;
}

static const struct fold *largest(const struct folds *folds,
				  const struct process *sender)
{
	const struct fold *fold, *best = NULL;

	array_for_each(fold, *folds)
		if ((!sender || fold->first->peer == sender) &&
		    (!sender || fold->first->has_tag) &&
		    (!best || fold->count > best->count))
			best = fold;
	return best;
}

static struct phrase tags_phrase(const struct layout *layout,
				 const struct fold *fold)
{
	if (!fold || !fold->first->has_tag)
		return phrase_printf("tags that the ledger cannot name");
	if (fold->first->tag == fold->last->tag)
		return tag_phrase(layout, fold->first->tag, 0);
	return phrase_printf("tag %s to %s",
			     tag_label(layout, fold->first->tag, 0).text,
			     tag_phrase(layout, fold->last->tag, 0).text);
}

static void add_flood(struct diagnosis *diagnosis, const struct node *node,
		      struct flood flood)
{
	struct finding *finding = add_finding(diagnosis, FLOOD);
	struct entries messages = waiting_messages(diagnosis, node);
	struct folds folds = fold_entries(&messages);
	const struct fold *most = largest(&folds, NULL);
	struct phrase growth = { "" };

	finding->inferred = flood.inferred;
	blame(finding, node->process);
	if (flood.growth)
		growth = phrase_printf(
			", %s more than %s ago",
			format_count(flood.growth).text,
			format_duration(
				elapsed(diagnosis->inquiry->earlier->read_ns,
					diagnosis->scene->job->read_ns))
				.text);
	add_sentence(&finding->text, "%s has %s %s%s",
		     process_name(node->process).text,
		     format_count(flood.depth).text,
		     flood.inferred ? "messages that it has not received "
				      "(inferred from the senders' records)"
				    : "unexpected messages",
		     growth.text);
	if (most) {
		const struct process *sender = most->first->peer;

		blame(finding, sender);
		add_sentence(
			&finding->text, "the most are from %s, with %s",
			entry_peer(node->process, most->first).text,
			tags_phrase(diagnosis->scene->layout,
				    sender ? largest(&folds, sender) : most)
				.text);
	}
	add_sentence(&finding->advice,
		     "post the receives earlier, or hold the sender back with "
		     "an occasional synchronous send");
	free(folds.at);
	free(messages.at);
}

void find_floods(struct diagnosis *diagnosis)
{
	const struct job *job = diagnosis->inquiry->earlier;
	struct ledger *earlier = job ? ledger_new(job) : NULL;
	struct node *node;

	for_each_node(node, diagnosis) {
		struct flood flood = measure(diagnosis, earlier, node);

		if (flood.depth)
			add_flood(diagnosis, node, flood);
	}
	if (earlier)
		ledger_free(earlier);
}
