/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Ranks that are in different collectives. */
#include "analysis/sends.h"
#include "diagnosis/internal.h"

#define CAMPS_DESCRIBED 4

/* The processes that are in one collective, or have sent its messages. */
struct camp {
	uint32_t communicator;
	int32_t tag;
	uint64_t raw_tag;
	struct group members;
};

struct census {
	struct diagnosis *diagnosis;
	ARRAY(struct camp) camps;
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

/* Whether the collective before a process's present one was the given one. */
static bool came_from(const struct census *census,
		      const struct process *process, const struct camp *present,
		      const struct camp *earlier)
{
	const struct layout *layout = census->diagnosis->scene->layout;
	const struct snap_object *endpoint;
	const struct rec_op *op;
	bool came = false;

	array_for_each(endpoint, process->snapshot->objects) {
		array_for_each(op, endpoint->history) {
			struct mpi_tag mpi = mpi_decode(layout, op_tag(op), 0);

			if (mpi.role == ROLE_COLLECTIVE &&
			    mpi.communicator == earlier->communicator &&
			    mpi.tag != present->tag)
				came = mpi.tag == earlier->tag;
		}
	}
	return came;
}

static bool any_came_from(const struct census *census,
			  const struct group *group, const struct camp *present,
			  const struct camp *earlier)
{
	const struct process **each;

	array_for_each(each, *group)
		if (came_from(census, *each, present, earlier))
			return true;
	return false;
}

static void blame_all(struct finding *finding, const struct group *group)
{
	const struct process **each;

	array_for_each(each, *group)
		blame(finding, *each);
}

/* From the others, no rank returns before every rank has come. */
static bool can_leave_early(const struct census *census,
			    const struct camp *camp)
{
	const char *name =
		mpi_decode(census->diagnosis->scene->layout, camp->raw_tag, 0)
			.collective;

	return name && !strstr(name, "_All") && !strstr(name, "_Barrier") &&
	       !strstr(name, "_Reduce_scatter");
}

/* Those that a camp waits for, and that are not in it. */
static struct group awaited_outside(const struct census *census,
				    const struct camp *camp)
{
	const struct process **member;
	struct group outside = { 0 };
	struct node **peer;

	array_for_each(member, camp->members) {
		const struct node *node = node_of(census->diagnosis, *member);

		if (find_camp(census, collective_wait(node)) != camp)
			continue;
		array_for_each(peer, node->awaits)
			if ((*peer)->process &&
			    find_camp(census, collective_wait(*peer)) != camp)
				ARRAY_PUSH(outside, (*peer)->process);
	}
	return outside;
}

/*
 * The largest camp is taken to be right. If it has been through the smallest
 * one's collective, though, those who are awaited there may have skipped that.
 */
static void blame_minority(const struct census *census, struct finding *finding)
{
	const struct camp *smallest = census->camps.at, *camp;
	const struct camp *largest = smallest + census->camps.count - 1;
	struct group late = awaited_outside(census, smallest);
	bool skipped =
		late.count && can_leave_early(census, smallest) &&
		any_came_from(census, &largest->members, largest, smallest);

	if (skipped) {
		blame_all(finding, &late);
		add_sentence(&finding->text, "%s may have skipped %s",
			     group_name(&late).text,
			     tag_phrase(census->diagnosis->scene->layout,
					smallest->raw_tag, 0)
				     .text);
	}
	if (!skipped || any_came_from(census, &late, largest, smallest))
		array_for_each(camp, census->camps)
			if (camp != largest ||
			    camp->members.count == camp[-1].members.count)
				blame_all(finding, &camp->members);
	group_sort(&finding->culprits);
	free(late.at);
}

static void describe(const struct census *census, struct finding *finding)
{
	const struct diagnosis *diagnosis = census->diagnosis;
	char *list = NULL;

	for (size_t i = 0; i < MIN(census->camps.count, CAMPS_DESCRIBED); i++) {
		const struct camp *camp = &census->camps.at[i];

		append_text(
			&list, "%s%s called %s", list ? "; " : "",
			group_name(&camp->members).text,
			tag_phrase(diagnosis->scene->layout, camp->raw_tag, 0)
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

/* Everyone in one of the collectives is held up by the difference. */
static void conclude(struct census *census)
{
	struct diagnosis *diagnosis = census->diagnosis;
	struct finding *finding = add_finding(diagnosis, COLLECTIVE_MISMATCH);
	struct camp *camp;
	struct node *node;

	finding->inferred = census->inferred;
	for_each_node(node, diagnosis) {
		camp = find_camp(census, collective_wait(node));
		if (!camp || !is_unexplained(node))
			continue;
		node->finding = finding;
		ARRAY_PUSH(camp->members, node->process);
	}
	array_for_each(camp, census->camps)
		group_sort(&camp->members);
	ARRAY_SORT(census->camps, by_size);
	describe(census, finding);
	blame_minority(census, finding);
	spread_causes(diagnosis);
}

static void census_free(struct census *census)
{
	struct camp *camp;

	array_for_each(camp, census->camps)
		free(camp->members.at);
	free(census->camps.at);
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
		conclude(&census);
	census_free(&census);
	return mixed;
}

/*
 * Blocking collectives on a communicator come in one order. So a rank that has
 * sent the message of another will never send the one that is awaited.
 */
static void take_evidence(struct census *census, const struct node *node)
{
	struct entries messages = waiting_messages(census->diagnosis, node);
	const struct entry *message;
	struct camp *camp;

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
		camp = add_camp(census, message);
		ARRAY_PUSH(camp->members, message->peer);
		census->inferred |= message->status == ENTRY_INFERRED;
		break;
	}
	free(messages.at);
}

/* One finding, for the first communicator that shows it. */
void find_skipped_collectives(struct diagnosis *diagnosis)
{
	struct census census = { .diagnosis = diagnosis };
	struct node *node;

	for_each_node(node, diagnosis)
		if (is_unexplained(node) && collective_wait(node))
			take_evidence(&census, node);
	if (census.camps.count)
		conclude(&census);
	census_free(&census);
}
