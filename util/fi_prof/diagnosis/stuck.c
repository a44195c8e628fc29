/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Sends that get nowhere although their peer polls, and error completions. */
#include "analysis/sends.h"
#include "diagnosis/internal.h"

static const char check_network[] =
	"check that the hosts can reach each other, and run with "
	"FI_LOG_LEVEL=warn";

static struct finding *add_stuck(struct diagnosis *diagnosis, struct node *node,
				 const struct process *from,
				 const struct process *to,
				 const struct entry *wait)
{
	struct finding *finding = add_finding(diagnosis, STUCK_SEND);

	node->finding = finding;
	blame(finding, from);
	blame(finding, to);
	add_sentence(&finding->text, "%s",
		     waited_phrase(diagnosis, node, wait).text);
	return finding;
}

static bool is_waiting(const struct diagnosis *diagnosis,
		       const struct process *process)
{
	return process && node_of(diagnosis, process)->activity == WAITING;
}

/* What the peer's application has not done is no cause of these. */
static const char *transport_fault(const struct diagnosis *diagnosis,
				   const struct node *node,
				   const struct entry *send)
{
	if (send->queue != PENDING_SENDS || !is_waiting(diagnosis, send->peer))
		return NULL;
	if (call_descs[send->call].direction != DIRECTION_SEND)
		return "polls, which is all that this needs";
	if (send->status == ENTRY_REFUSED &&
	    !ledger_flow(diagnosis->scene->ledger, node->process, send->peer))
		return "polls, but no send to it has ever been accepted";
	if (send->status != ENTRY_REFUSED &&
	    matching_receive(diagnosis, node, send))
		return "polls, and has posted the matching receive";
	return NULL;
}

static void explain_sender(struct diagnosis *diagnosis, struct node *node)
{
	const struct entry *wait;

	array_for_each(wait, node->waits) {
		const char *fault = transport_fault(diagnosis, node, wait);
		struct finding *finding;

		if (!fault)
			continue;
		finding = add_stuck(diagnosis, node, node->process, wait->peer,
				    wait);
		add_sentence(&finding->text, "%s %s",
			     process_name(wait->peer).text, fault);
		add_sentence(&finding->advice, check_network);
		return;
	}
}

/* An injected send is never pending, but the ledger knows of it. */
static void explain_receiver(struct diagnosis *diagnosis, struct node *node)
{
	struct entries messages = { 0 };
	const struct entry *message;

	infer_messages(diagnosis->scene, node->process, &messages);
	array_for_each(message, messages) {
		const struct entry *wait = wait_for_message(node, message);
		struct finding *finding;

		if (!wait || !message->has_tag ||
		    !tag_matches(wait, message->tag) ||
		    !is_waiting(diagnosis, message->peer))
			continue;
		finding = add_stuck(diagnosis, node, message->peer,
				    node->process, wait);
		finding->inferred = true;
		add_sentence(&finding->text,
			     "%s has sent it and polls, but it has not arrived "
			     "(inferred from the sender's record)",
			     process_name(message->peer).text);
		add_sentence(&finding->advice, check_network);
		break;
	}
	free(messages.at);
}

void find_lost_sends(struct diagnosis *diagnosis)
{
	struct node *node;

	for_each_node(node, diagnosis)
		if (is_unexplained(node))
			explain_sender(diagnosis, node);
	spread_causes(diagnosis);
	for_each_node(node, diagnosis)
		if (is_unexplained(node) && node->waits.count)
			explain_receiver(diagnosis, node);
}

void find_untaken_sends(struct diagnosis *diagnosis)
{
	const struct entry *wait;
	struct node *node;

	for_each_node(node, diagnosis) {
		array_for_each(wait, node->waits) {
			const struct node *peer =
				node_of(diagnosis, wait->peer);
			struct finding *finding;

			if (!is_unexplained(node) ||
			    wait->queue != PENDING_SENDS ||
			    (peer &&
			     (peer->activity != WAITING || peer->awaits.count)))
				continue;
			finding = add_stuck(diagnosis, node, node->process,
					    wait->peer, wait);
			finding->tentative = !peer;
			add_sentence(&finding->text,
				     peer ? "%s polls, but has posted no "
					    "receive for it"
					  : "there is no record of %s",
				     entry_peer(node->process, wait).text);
			add_sentence(
				&finding->advice,
				peer ? "look for the receive that the peer "
				       "skipped"
				     : "check that the peer is running and "
				       "can be reached");
		}
	}
}

static bool is_fault(enum error_id error)
{
	return error != ERROR_ENOMSG && error != ERROR_ECANCELED;
}

/* Empty if the history no longer holds any. */
static struct phrase latest_fault(const struct scene *scene,
				  const struct process *process)
{
	const struct rec_op *op, *latest = NULL;
	const struct snap_object *endpoint;

	array_for_each(endpoint, process->snapshot->objects)
		array_for_each(op, endpoint->history)
			if (op->state == REC_OP_FAILED && is_fault(op->error) &&
			    (!latest || op->time_ns >= latest->time_ns))
				latest = op;
	if (!latest)
		return (struct phrase){ "" };
	endpoint = snapshot_object(process->snapshot, latest->endpoint);
	return phrase_printf(
		", the latest in an fi_%s with %s and peer %s",
		call_descs[latest->call].name,
		tag_phrase(scene->layout, op_tag(latest), 0).text,
		peer_name(scene->job, process, endpoint, latest->peer).text);
}

static void describe_errors(const struct diagnosis *diagnosis,
			    struct finding *finding)
{
	const struct process *process = finding->culprits.at[0];
	const uint64_t *errors = process->snapshot->totals.errors;
	struct phrase latest = latest_fault(diagnosis->scene, process);
	char *list = NULL;

	for (enum error_id error = 0; error < ERRORS; error++)
		if (is_fault(error) && errors[error])
			append_text(&list, "%s%s %s", list ? ", " : "",
				    format_count(errors[error]).text,
				    error_descs[error].name);
	add_sentence(&finding->text,
		     "%s read error completions before the stall of %s",
		     group_name(&finding->culprits).text,
		     format_duration(diagnosis->stalled_ns).text);
	add_sentence(&finding->text, "%s had %s%s", process_name(process).text,
		     list, latest.text);
	add_sentence(&finding->advice, "check that the program handles them%s",
		     errors[ERROR_ETRUNC]
			     ? "; a truncation means that a message was longer "
			       "than its receive buffer"
			     : ", and run with FI_LOG_LEVEL=warn");
	free(list);
}

static bool awaits_no_waiter(const struct node *node)
{
	struct node **peer;

	array_for_each(peer, node->awaits)
		if ((*peer)->awaits.count)
			return false;
	return true;
}

/* Errors explain a wait of the process that read them, if nothing else can. */
void find_errors(struct diagnosis *diagnosis)
{
	struct finding *finding = NULL;
	bool blocked = false, computing = false, explains = false;
	struct node *node;

	for_each_node(node, diagnosis) {
		blocked |= node->waits.count > 0;
		computing |= node->activity == IDLE || node->activity == ACTIVE;
	}
	for_each_node(node, diagnosis) {
		if (!totals_faults(&node->process->snapshot->totals) ||
		    (!blocked && (computing || node->activity != WAITING)))
			continue;
		finding = finding ?: add_finding(diagnosis, ERROR_COMPLETIONS);
		blame(finding, node->process);
		if (!is_unexplained(node) || !awaits_no_waiter(node))
			continue;
		node->finding = finding;
		explains = true;
	}
	if (!finding)
		return;
	finding->tentative = !explains;
	describe_errors(diagnosis, finding);
}

static void note_refusal(const struct node *node, enum queue_kind queue,
			 struct finding *finding)
{
	bool sends = queue == PENDING_SENDS;
	const struct entry *entry;

	array_for_each(entry, node->operations) {
		const uint64_t *counters = entry->endpoint->counters;
		uint64_t pending = counters[sends ? COUNTER_TX_PENDING
						  : COUNTER_RX_PENDING];
		uint64_t size =
			counters[sends ? COUNTER_TX_SIZE : COUNTER_RX_SIZE];

		if (entry->queue != queue || entry->status != ENTRY_REFUSED ||
		    !pending)
			continue;
		add_sentence(&finding->text,
			     "%s gets -FI_EAGAIN for another %s, with %s "
			     "pending in a queue of %s",
			     process_name(node->process).text,
			     sends ? "send" : "receive",
			     format_count(pending).text,
			     size ? format_count(size).text : "unknown size");
		return;
	}
}

void note_full_queues(struct diagnosis *diagnosis)
{
	struct finding **each;

	array_for_each(each, diagnosis->findings) {
		const struct group *culprits = &(*each)->culprits;

		for (size_t i = 0; i < MIN(culprits->count, 2); i++) {
			const struct node *node =
				node_of(diagnosis, culprits->at[i]);

			note_refusal(node, PENDING_SENDS, *each);
			note_refusal(node, PENDING_RECEIVES, *each);
		}
	}
}
