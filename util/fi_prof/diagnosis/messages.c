/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Waits for a message that is held behind a limit, or came with another tag. */
#include <inttypes.h>

#include "analysis/sends.h"
#include "diagnosis/internal.h"

struct entries waiting_messages(const struct diagnosis *diagnosis,
				const struct node *node)
{
	struct entries messages = { 0 };

	list_seen_messages(diagnosis->scene, node->process, &messages);
	infer_messages(diagnosis->scene, node->process, &messages);
	return messages;
}

enum evidence {
	NOT_SENT,
	PERHAPS_SENT,
	SENT
};

/* The provider has not read the sender's latest messages, so many of them. */
static enum evidence was_sent(const struct diagnosis *diagnosis,
			      const struct flow *flow, const struct entry *wait,
			      uint64_t unread, const struct entries *messages)
{
	struct sends sends = recent_sends(diagnosis->scene->job, flow);
	const struct entry *message;
	bool unnamed = false;

	for (size_t i = 0; i < MIN(sends.count, unread); i++)
		if (tag_matches(wait, op_tag(sends.at[i])))
			return SENT;
	if (tag_matches(wait, flow->last_tag))
		return SENT;
	array_for_each(message, *messages) {
		if (message->status != ENTRY_INFERRED ||
		    (message->peer && message->peer != flow->from))
			continue;
		if (message->has_tag && tag_matches(wait, message->tag))
			return SENT;
		unnamed |= !message->has_tag;
	}
	return unnamed && unread > sends.count ? PERHAPS_SENT : NOT_SENT;
}

/* Of so many messages from one sender, not all have been received. */
struct blockage {
	const struct entry *wait;
	const struct process *sender; /* NULL without its record */
	uint64_t messages;
	enum evidence evidence;
};

static void add_limit(struct diagnosis *diagnosis, struct node *node,
		      struct blockage blockage)
{
	const struct rec_object *rec = &blockage.wait->endpoint->rec;
	struct phrase setting = format_text(rec->unexpected.limit_setting);
	struct finding *finding = add_finding(diagnosis, PROVIDER_LIMIT);

	node->finding = finding;
	finding->inferred = blockage.evidence != SENT;
	blame(finding, node->process);
	blame(finding, blockage.sender);
	add_sentence(&finding->text, "%s",
		     waited_phrase(diagnosis, node, blockage.wait).text);
	add_sentence(
		&finding->text,
		"%s %s it, but it is among %s%s messages not yet received, "
		"and %s stops reading a peer after %s unexpected ones (%s)",
		blockage.sender ? process_name(blockage.sender).text
				: "the peer",
		finding->inferred ? "may have sent" : "has sent",
		blockage.sender ? "" : "more than ",
		format_count(blockage.messages).text,
		format_text(rec->provider).text,
		format_count(rec->unexpected.peer_limit).text, setting.text);
	add_sentence(&finding->advice,
		     "set %s to %s%" PRIu64
		     "%s, or receive the earlier messages first",
		     setting.text, blockage.sender ? "" : "well above ",
		     blockage.messages, blockage.sender ? " or more" : "");
}

/* A sender that has exited leaves no record unless there is a directory. */
static bool explain_by_full_queue(struct diagnosis *diagnosis,
				  struct node *node,
				  const struct entries *messages)
{
	const struct entry *message, *wait = node->waits.at;
	uint64_t limit = wait->endpoint->rec.unexpected.peer_limit, count = 0;

	if (!limit || wait->queue != PENDING_RECEIVES ||
	    awaited(diagnosis, wait))
		return false;
	array_for_each(message, *messages)
		count += wait_for_message(node, message) == wait;
	if (count >= limit)
		add_limit(diagnosis, node,
			  (struct blockage){ wait, NULL, count, PERHAPS_SENT });
	return count >= limit;
}

static bool explain_by_limit(struct diagnosis *diagnosis, struct node *node,
			     const struct entries *messages)
{
	const struct account *account =
		&diagnosis->scene->ledger->accounts[node->process->index];
	struct flow **each;

	if (account->verdict.quality == REC_ABSENT)
		return false;
	array_for_each(each, account->incoming) {
		uint64_t owed = MIN((*each)->unreceived.messages,
				    account->unreceived.messages);
		const struct entry *wait = wait_for_message(
			node, &(struct entry){ .peer = (*each)->from });
		uint64_t limit =
			wait ? wait->endpoint->rec.unexpected.peer_limit : 0;
		enum evidence evidence;

		if (!limit || owed <= limit || is_buffer(wait))
			continue;
		evidence = was_sent(diagnosis, *each, wait, owed - limit,
				    messages);
		if (evidence == SENT ||
		    (evidence == PERHAPS_SENT && (*each)->unreceived_known)) {
			add_limit(diagnosis, node,
				  (struct blockage){ wait, (*each)->from, owed,
						     evidence });
			return true;
		}
	}
	return false;
}

static bool is_users(const struct entry *entry)
{
	return entry->mpi.role == ROLE_USER ||
	       (entry->mpi.role == ROLE_RAW && entry->tag != REC_UNTAGGED);
}

/* A sample can outlast the message, which the ledger then knows is gone. */
static bool is_stale(const struct diagnosis *diagnosis, const struct node *node,
		     const struct entry *message)
{
	const struct flow *flow =
		message->peer ? ledger_flow(diagnosis->scene->ledger,
					    message->peer, node->process)
			      : NULL;

	return flow && flow->unreceived_known && !flow->unreceived.messages;
}

/* A wildcard may be meant for any rank that is still computing. */
static bool others_may_send(const struct diagnosis *diagnosis, size_t computing,
			    const struct entry *message)
{
	const struct node *sender = node_of(diagnosis, message->peer);

	return computing > (sender && sender->activity != WAITING &&
			    sender->activity != GONE);
}

/* How well a message explains a wait; 0 if it does not. */
static int likeness(const struct entry *wait, const struct entry *message)
{
	if (!is_users(wait) || !is_users(message))
		return 0;
	if (!message->has_tag)
		return 1;
	if (tag_matches(wait, message->tag))
		return 0;
	/* Its source has no world rank, so only the tag's bits can tell. */
	if (wait->rank == REC_NO_RANK && wait->mpi.source != NO_SOURCE &&
	    (wait->mpi.source != message->mpi.source ||
	     wait->mpi.communicator != message->mpi.communicator))
		return 0;
	return 2 + (message->status != ENTRY_INFERRED) +
	       2 * (wait->mpi.communicator == message->mpi.communicator ||
		    wait->mpi.tag == message->mpi.tag);
}

/* Where the communicators differ, both are named. */
static struct phrase message_phrase(const struct layout *layout,
				    const struct entry *message,
				    const struct entry *wait)
{
	if (!message->has_tag)
		return phrase_printf("%s messages with other tags",
				     format_count(message->count).text);
	if (message->mpi.communicator == wait->mpi.communicator ||
	    message->mpi.communicator != COMMUNICATOR_WORLD)
		return tag_phrase(layout, message->tag, 0);
	return phrase_printf("%s on %s",
			     tag_phrase(layout, message->tag, 0).text,
			     communicator_name(COMMUNICATOR_WORLD).text);
}

static void add_caveat(struct finding *finding, const struct node *sender)
{
	if (!sender)
		add_sentence(&finding->text,
			     "without the sender's record, the awaited message "
			     "may yet come");
	else if (sender->activity == IDLE || sender->activity == ACTIVE)
		add_sentence(&finding->text,
			     "%s is not polling; if it is only computing, it "
			     "may yet send what is awaited",
			     process_name(sender->process).text);
}

static void add_mismatch(struct diagnosis *diagnosis, struct node *node,
			 const struct entry *wait, const struct entry *message)
{
	struct finding *finding = add_finding(diagnosis, TAG_MISMATCH);
	struct phrase receiver = process_name(node->process);
	struct phrase sender = entry_peer(node->process, message);

	node->finding = finding;
	finding->inferred = message->status == ENTRY_INFERRED;
	blame(finding, node->process);
	blame(finding, message->peer);
	if (!strcmp(sender.text, "unknown"))
		sender = phrase_printf("a peer");
	add_sentence(
		&finding->text, "%s, but %s sent %s, %s",
		waited_phrase(diagnosis, node, wait).text, sender.text,
		message_phrase(diagnosis->scene->layout, message, wait).text,
		finding->inferred
			? "not yet received (inferred from the sender's record)"
			: phrase_printf(
				  "which is in the unexpected queue of %s",
				  receiver.text)
				  .text);
	add_caveat(finding, node_of(diagnosis, message->peer));
	add_sentence(
		&finding->advice,
		"make the send on %s and the receive on %s use the same %s",
		sender.text, receiver.text,
		message->has_tag && message->mpi.communicator !=
					    wait->mpi.communicator
			? "communicator"
			: "tag");
}

static void explain_by_mismatch(struct diagnosis *diagnosis, struct node *node,
				const struct entries *messages,
				size_t computing)
{
	const struct entry *message, *best = NULL, *best_wait = NULL;
	int best_likeness = 1;

	array_for_each(message, *messages) {
		const struct entry *wait = wait_for_message(node, message);

		if (!wait || likeness(wait, message) < best_likeness ||
		    is_stale(diagnosis, node, message) ||
		    (awaited(diagnosis, wait) == diagnosis->anyone &&
		     others_may_send(diagnosis, computing, message)))
			continue;
		best_likeness = likeness(wait, message);
		best = message;
		best_wait = wait;
	}
	if (best)
		add_mismatch(diagnosis, node, best_wait, best);
}

void find_held_messages(struct diagnosis *diagnosis)
{
	size_t computing = 0;
	struct node *node;

	for_each_node(node, diagnosis)
		computing += node->activity == IDLE || node->activity == ACTIVE;
	for_each_node(node, diagnosis) {
		struct entries messages;

		if (!node->waits.count)
			continue;
		messages = waiting_messages(diagnosis, node);
		if (!explain_by_limit(diagnosis, node, &messages) &&
		    !explain_by_full_queue(diagnosis, node, &messages))
			explain_by_mismatch(diagnosis, node, &messages,
					    computing);
		free(messages.at);
	}
}

void hint_at_other_source(const struct diagnosis *diagnosis,
			  const struct node *node, const struct entry *wait,
			  struct finding *finding)
{
	struct entries messages = waiting_messages(diagnosis, node);
	const struct entry *message;

	array_for_each(message, messages) {
		if (wait->queue != PENDING_RECEIVES || !wait->peer ||
		    !message->peer || message->peer == wait->peer ||
		    wait->mpi.role != ROLE_USER || wait->mpi.any_tag ||
		    message->mpi.role != ROLE_USER ||
		    message->mpi.tag != wait->mpi.tag ||
		    message->mpi.communicator != wait->mpi.communicator)
			continue;
		add_sentence(&finding->text,
			     "%s has a message with that tag, but from %s",
			     process_name(node->process).text,
			     process_name(message->peer).text);
		break;
	}
	free(messages.at);
}
