/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Ranks that are in different collectives. */
#include "diagnosis/internal.h"

#define CAMPS_DESCRIBED 4

/* The processes that are in one collective, or have sent its messages. */
struct camp {
	uint32_t communicator;
	int32_t tag;
	uint64_t raw_tag;
	struct group members;
	bool has_sender;
};

struct census {
	struct diagnosis *diagnosis;
	ARRAY(struct camp) camps;
	struct group senders; /* of a message from the wrong collective */
	bool inferred;
};

static const struct entry *collective_wait(const struct node *node)
{
	const struct entry *wait;

	array_for_each(wait, node->waits)
		if (wait->mpi.role != ROLE_COLLECTIVE)
			return NULL;
	return node->waits.count ? node->waits.at : NULL;
}

static struct camp *find_camp(const struct census *census,
			      const struct entry *entry)
{
	struct camp *camp;

	array_for_each(camp, census->camps)
		if (entry && camp->communicator == entry->mpi.communicator &&
		    camp->tag == entry->mpi.tag)
			return camp;
	return NULL;
}

static struct camp *add_camp(struct census *census, const struct entry *entry)
{
	if (!find_camp(census, entry))
		ARRAY_PUSH(
			census->camps,
			(struct camp){ .communicator = entry->mpi.communicator,
				       .tag = entry->mpi.tag,
				       .raw_tag = entry->tag });
	return find_camp(census, entry);
}

static int by_size(const void *left, const void *right)
{
	const struct camp *one = left, *other = right;

	return COMPARE(one->members.count, other->members.count)
		       ?: COMPARE(one->raw_tag, other->raw_tag);
}

/*
 * The largest camp is taken to be right. If the others only wait for its
 * messages, though, it may be their senders that skipped a collective.
 */
static void blame_minority(struct census *census, struct finding *finding)
{
	size_t count = census->camps.count;
	const struct camp *camps = census->camps.at;
	const struct process **each;
	bool has_sender = false;

	if (camps[count - 1].members.count > camps[count - 2].members.count)
		count--;
	for (size_t i = 0; i < count; i++) {
		has_sender |= camps[i].has_sender;
		array_for_each(each, camps[i].members)
			blame(finding, *each);
	}
	if (!has_sender)
		array_for_each(each, census->senders)
			blame(finding, *each);
	group_sort(&finding->culprits);
}

static void describe(const struct census *census, struct finding *finding)
{
	const struct diagnosis *diagnosis = census->diagnosis;
	char *list = NULL;

	for (size_t i = 0; i < MIN(census->camps.count, CAMPS_DESCRIBED); i++) {
		const struct camp *camp = &census->camps.at[i];

		if (camp->members.count)
			append_text(&list, "%s%s called %s", list ? "; " : "",
				    group_name(&camp->members).text,
				    tag_phrase(diagnosis->scene->layout,
					       camp->raw_tag, 0)
					    .text);
	}
	add_sentence(&finding->text,
		     "ranks have waited %s in collectives that do not match: "
		     "%s%s",
		     format_duration(diagnosis->stalled_ns).text, list,
		     census->camps.count > CAMPS_DESCRIBED ? "; and so on"
							   : "");
	add_sentence(&finding->advice,
		     "make every rank call the same collectives in the same "
		     "order; look for one under a condition on the rank");
	free(list);
}

/* The nodes get the finding, and those behind them are counted too. */
static void conclude(struct census *census, const struct nodes *nodes)
{
	struct finding *finding =
		add_finding(census->diagnosis, COLLECTIVE_MISMATCH);
	struct nodes behind;
	struct node **each;
	struct camp *camp;

	finding->inferred = census->inferred;
	array_for_each(each, *nodes)
		(*each)->finding = finding;
	behind = explain_those_behind(nodes);
	array_for_each(each, behind) {
		camp = find_camp(census, collective_wait(*each));
		if (camp)
			ARRAY_PUSH(camp->members, (*each)->process);
	}
	ARRAY_SORT(census->camps, by_size);
	blame_minority(census, finding);
	describe(census, finding);
	free(behind.at);
}

static void census_free(struct census *census)
{
	struct camp *camp;

	array_for_each(camp, census->camps)
		free(camp->members.at);
	free(census->camps.at);
	free(census->senders.at);
}

bool explain_mixed_collectives(struct diagnosis *diagnosis,
			       const struct nodes *cycle)
{
	struct census census = { .diagnosis = diagnosis };
	struct node **each;
	bool mixed = true;

	array_for_each(each, *cycle) {
		if (collective_wait(*each))
			add_camp(&census, collective_wait(*each));
		else if ((*each)->process)
			mixed = false;
	}
	mixed &= census.camps.count > 1;
	if (mixed)
		conclude(&census, cycle);
	census_free(&census);
	return mixed;
}

static void note_sender(struct census *census, const struct entry *message)
{
	const struct node *sender = node_of(census->diagnosis, message->peer);
	struct camp *camp = add_camp(census, message);
	const struct process **each;

	camp->has_sender = true;
	census->inferred |= message->status == ENTRY_INFERRED;
	array_for_each(each, census->senders)
		if (*each == message->peer)
			return;
	ARRAY_PUSH(census->senders, message->peer);
	if (!find_camp(census, collective_wait(sender)))
		ARRAY_PUSH(camp->members, message->peer);
}

/*
 * Blocking collectives on a communicator come in one order. So a rank that has
 * sent the message of another will never send the one that is awaited.
 */
static bool take_evidence(struct census *census, const struct node *node)
{
	struct entries messages = waiting_messages(census->diagnosis, node);
	const struct entry *message;
	bool found = false;

	array_for_each(message, messages) {
		const struct entry *wait = wait_for_message(node, message);

		if (!wait || !wait->peer || !wait->mpi.collective ||
		    !message->mpi.collective ||
		    wait->mpi.communicator != message->mpi.communicator ||
		    wait->mpi.tag == message->mpi.tag ||
		    (census->camps.count && census->camps.at[0].communicator !=
						    wait->mpi.communicator))
			continue;
		add_camp(census, wait);
		note_sender(census, message);
		found = true;
		break;
	}
	free(messages.at);
	return found;
}

/* One finding, for the first communicator that shows it. */
void find_skipped_collectives(struct diagnosis *diagnosis)
{
	struct census census = { .diagnosis = diagnosis };
	struct nodes witnesses = { 0 };
	struct node *node;

	for_each_node(node, diagnosis)
		if (is_unexplained(node) && collective_wait(node) &&
		    take_evidence(&census, node))
			ARRAY_PUSH(witnesses, node);
	if (witnesses.count)
		conclude(&census, &witnesses);
	free(witnesses.at);
	census_free(&census);
}
