/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Naming unreceived messages from the ledger alone.
 *
 * The ledger gives their number and the sum of their tags, which names any
 * number of copies of one tag, however long ago they were sent. A sender's
 * latest messages are often among them too, such as the barrier's that it went
 * on to. Its record still shows those, so each set of them is taken out in turn
 * until the checksum says that what is left has one tag.
 */
#include "analysis/sends.h"

/* Every subset of this many latest sends is tried. */
#define SUBSET_BITS 12

struct suspect {
	const struct process *from;
	struct tally tally; /* of one message */
	size_t recency;	    /* 0 for its sender's latest */
	uint64_t age_ns;
};

struct puzzle {
	const struct scene *scene;
	const struct process *receiver;
	const struct process *from; /* NULL if wildcards have hidden it */
	struct tally owed;
	ARRAY(struct suspect) suspects;
};

static void add_suspects(struct puzzle *puzzle, const struct flow *flow)
{
	struct sends sends = recent_sends(puzzle->scene->job, flow);

	for (size_t i = 0; i < sends.count; i++) {
		const struct rec_op *op = sends.at[i];
		uint64_t tag = op_tag(op);

		ARRAY_PUSH(puzzle->suspects,
			   (struct suspect){
				   flow->from,
				   { 1, op->length, tag, rec_tag_check(tag),
				     (uint32_t) op->data },
				   i,
				   elapsed(op->time_ns, flow->from->now_ns) });
	}
}

static bool is_copies_of(const struct tally *tally, uint64_t tag)
{
	return tally->tag_sum == tally->messages * tag &&
	       tally->tag_check ==
		       (uint32_t) tally->messages * rec_tag_check(tag);
}

/* Modulo 2^64, by Newton's method: each step doubles the correct bits. */
static uint64_t inverse_of_odd(uint64_t odd)
{
	uint64_t inverse = odd;

	for (int step = 0; step < 5; step++)
		inverse *= 2 - odd * inverse;
	return inverse;
}

/* The sum wraps, so an even count loses top bits: the latest tag lends them. */
static bool find_common_tag(const struct puzzle *puzzle,
			    const struct tally *tally, uint64_t *tag)
{
	int twos = __builtin_ctzll(tally->messages);
	uint64_t known = UINT64_MAX >> twos;

	*tag = (tally->tag_sum >> twos) *
		       inverse_of_odd(tally->messages >> twos) &
	       known;
	if (puzzle->suspects.count &&
	    (puzzle->suspects.at[0].tally.tag_sum & known) == *tag)
		*tag = puzzle->suspects.at[0].tally.tag_sum;
	return is_copies_of(tally, *tag);
}

static struct entry inferred(const struct puzzle *puzzle,
			     const struct process *from,
			     const struct tally *tally, const uint64_t *tag)
{
	const struct layout *layout = puzzle->scene->layout;
	struct roster roster = { .scene = puzzle->scene,
				 .receiver = puzzle->receiver };
	struct entry entry = {
		.queue = UNEXPECTED_MESSAGES,
		.status = ENTRY_INFERRED,
		.address = REC_ANY_PEER,
		.peer = from,
		.rank = from ? from->header->rank : REC_NO_RANK,
		.has_tag = tag,
		.tag = tag ? *tag : 0,
		.mpi = mpi_decode(tag ? layout : NULL, tag ? *tag : 0, 0),
		.count = tally->messages,
		.has_length = !puzzle->receiver->snapshot->totals
				       .counters[COUNTER_CQ_BARE],
		.length = tally->bytes,
	};

	if (!from && tag && tally->data_sum % tally->messages == 0)
		identify_source(
			&roster,
			message_source(layout, *tag,
				       tally->data_sum / tally->messages),
			&entry);
	free(roster.members.at);
	return entry;
}

/* Bit n of chosen stands for suspect n. Adds the entries if that solves it. */
static bool try_without(const struct puzzle *puzzle, uint64_t chosen,
			struct entries *entries)
{
	struct tally rest = puzzle->owed;
	uint64_t tag;

	if ((uint64_t) __builtin_popcountll(chosen) > rest.messages)
		return false;
	for (uint64_t bits = chosen; bits; bits &= bits - 1)
		tally_subtract(
			&rest,
			&puzzle->suspects.at[__builtin_ctzll(bits)].tally);
	if (rest.messages ? !find_common_tag(puzzle, &rest, &tag)
			  : !is_copies_of(&rest, 0))
		return false;
	if (rest.messages)
		ARRAY_PUSH(*entries,
			   inferred(puzzle, puzzle->from, &rest, &tag));
	for (size_t i = puzzle->suspects.count; i--;) {
		const struct suspect *suspect = &puzzle->suspects.at[i];

		if (chosen >> i & 1)
			ARRAY_PUSH(*entries, inferred(puzzle, suspect->from,
						      &suspect->tally,
						      &suspect->tally.tag_sum));
	}
	return true;
}

static int by_recency(const void *left, const void *right)
{
	const struct suspect *one = left, *other = right;

	return COMPARE(one->recency, other->recency)
		       ?: COMPARE(one->age_ns, other->age_ns)
		       ?: COMPARE(one->from->index, other->from->index);
}

static void solve(struct puzzle *puzzle, struct entries *entries)
{
	size_t count = MIN(puzzle->suspects.count, 63);
	bool solved = !puzzle->owed.messages;

	ARRAY_SORT(puzzle->suspects, by_recency);
	puzzle->suspects.count = count;
	for (uint64_t chosen = 0;
	     !solved && chosen < UINT64_C(1) << MIN(count, SUBSET_BITS);
	     chosen++)
		solved = try_without(puzzle, chosen, entries);
	for (size_t latest = SUBSET_BITS + 1; !solved && latest <= count;
	     latest++)
		solved = try_without(puzzle, (UINT64_C(1) << latest) - 1,
				     entries);
	if (!solved)
		ARRAY_PUSH(*entries,
			   inferred(puzzle, puzzle->from, &puzzle->owed, NULL));
	free(puzzle->suspects.at);
}

void infer_messages(const struct scene *scene, const struct process *process,
		    struct entries *entries)
{
	const struct account *account =
		&scene->ledger->accounts[process->index];
	struct puzzle pooled = {
		scene, process, NULL, account->unreceived, {}
	};
	struct flow **each;

	if (account->verdict.quality == REC_ABSENT || !pooled.owed.messages)
		return;
	array_for_each(each, account->incoming) {
		const struct flow *flow = *each;
		struct puzzle own = {
			scene, process, flow->from, flow->unreceived, {}
		};

		if (!flow->unreceived.messages)
			continue;
		add_suspects(flow->unreceived_known ? &own : &pooled, flow);
		if (flow->unreceived_known) {
			solve(&own, entries);
			tally_subtract(&pooled.owed, &flow->unreceived);
		}
	}
	solve(&pooled, entries);
}
