/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which of its operations a process is blocked on, and so whom it waits for. */
#include "diagnosis/internal.h"

/* No network is slower, so a matched send is given this long to arrive. */
#define NS_PER_BYTE 100

static bool is_from_anyone(const struct entry *entry)
{
	return !entry->peer && entry->rank == REC_NO_RANK &&
	       entry->address == REC_ANY_PEER;
}

struct node *awaited(const struct diagnosis *diagnosis,
		     const struct entry *wait)
{
	return is_from_anyone(wait) ? diagnosis->anyone
				    : node_of(diagnosis, wait->peer);
}

/* MPI keeps receives of its own posted at all times. */
static bool can_block(const struct entry *entry)
{
	return entry->queue == PENDING_SENDS ||
	       entry->mpi.role != ROLE_INTERNAL || !is_wildcard(entry);
}

static bool is_newer(const struct entry *one, const struct entry *other)
{
	if (one->status == ENTRY_PROBING || other->status == ENTRY_PROBING)
		return one->status == ENTRY_PROBING;
	return one->endpoint == other->endpoint ? one->serial > other->serial
						: one->age_ns < other->age_ns;
}

/* Times are coarse, but a context is reused only once it is free. */
static bool ended_before(const struct node *node, const struct rec_op *op,
			 const struct entry *newest)
{
	const struct rec_op *later;

	if (op->time_ns < node->process->now_ns - newest->age_ns ||
	    (op->context && op->context == newest->context))
		return true;
	array_for_each(later, newest->endpoint->history)
		if (op->context && op->context == later->context &&
		    op->serial < later->serial &&
		    later->serial < newest->serial)
			return true;
	return false;
}

/*
 * The last receive to be both posted and done before the newest operation was
 * posted: the process went on from there, so it is not blocked on older ones.
 */
static uint64_t last_step(const struct node *node, const struct entry *newest)
{
	const struct rec_op *op;
	uint64_t step = 0;

	array_for_each(op, newest->endpoint->history)
		if (call_descs[op->call].direction == DIRECTION_RECEIVE &&
		    op->serial < newest->serial &&
		    ended_before(node, op, newest))
			step = op->serial;
	return step;
}

static bool is_standing(const struct entry *entry, const struct entry *newest,
			uint64_t step)
{
	if (newest->mpi.collective)
		return !entry->mpi.collective;
	if (entry->queue == PENDING_SENDS)
		return false;
	if (is_wildcard(entry) && !is_wildcard(newest) &&
	    newest->queue == PENDING_RECEIVES)
		return true;
	return entry->endpoint == newest->endpoint && entry->serial < step;
}

static int by_peer(const void *left, const void *right)
{
	const struct entry *one = left, *other = right;

	if (one->queue != other->queue || !one->peer != !other->peer)
		return COMPARE(other->queue, one->queue)
			       ?: COMPARE(!one->peer, !other->peer);
	if (one->peer)
		return COMPARE(one->peer->index, other->peer->index);
	if (one->rank != REC_NO_RANK && other->rank != REC_NO_RANK)
		return COMPARE(one->rank, other->rank);
	return COMPARE(one->rank, other->rank)
		       ?: COMPARE(one->address, other->address);
}

static int by_peer_then_post(const void *left, const void *right)
{
	const struct entry *one = left, *other = right;

	return by_peer(one, other)
		       ?: COMPARE(is_buffer(one), is_buffer(other))
		       ?: COMPARE(one->serial, other->serial);
}

/* Leaves the oldest receive from each peer, then the oldest send to each. */
static void choose_waits(struct node *node)
{
	const struct entry *entry, *newest = NULL;
	struct entries *waits = &node->waits;
	size_t kept = 0;
	uint64_t step;

	array_for_each(entry, node->operations)
		if (can_block(entry) &&
		    (!newest || is_buffer(newest) ||
		     (!is_buffer(entry) && is_newer(entry, newest))))
			newest = entry;
	if (!newest)
		return;
	step = last_step(node, newest);
	array_for_each(entry, node->operations)
		if (can_block(entry) && !is_standing(entry, newest, step))
			ARRAY_PUSH(*waits, *entry);
	ARRAY_SORT(*waits, by_peer_then_post);
	array_for_each(entry, *waits)
		if (!kept || by_peer(&waits->at[kept - 1], entry))
			waits->at[kept++] = *entry;
	waits->count = kept;
}

const struct entry *wait_for_message(const struct node *node,
				     const struct entry *message)
{
	struct entry key = *message;
	const struct entry *wait;

	if (!node->waits.count)
		return NULL;
	key.queue = PENDING_RECEIVES;
	wait = bsearch(&key, node->waits.at, node->waits.count, sizeof(key),
		       by_peer);
	/* Without its record, the receive knows the sender only by address. */
	key.rank = REC_NO_RANK;
	if (!wait && !key.peer)
		wait = bsearch(&key, node->waits.at, node->waits.count,
			       sizeof(key), by_peer);
	key.peer = NULL;
	key.address = REC_ANY_PEER;
	return wait
		       ?: bsearch(&key, node->waits.at, node->waits.count,
				  sizeof(key), by_peer);
}

const struct entry *matching_receive(const struct diagnosis *diagnosis,
				     const struct node *sender,
				     const struct entry *send)
{
	const struct node *peer = node_of(diagnosis, send->peer);
	const struct entry *entry;

	if (!peer || call_descs[send->call].direction != DIRECTION_SEND)
		return NULL;
	array_for_each(entry, peer->operations)
		if (entry->queue == PENDING_RECEIVES &&
		    (entry->peer == sender->process || is_from_anyone(entry)) &&
		    tag_matches(entry, send->tag))
			return entry;
	return NULL;
}

static bool is_in_transit(const struct diagnosis *diagnosis,
			  const struct node *node, const struct entry *wait)
{
	const struct node *peer = node_of(diagnosis, wait->peer);

	if (wait->queue != PENDING_SENDS || wait->status != ENTRY_POSTED ||
	    wait->length <= diagnosis->stalled_ns / NS_PER_BYTE)
		return false;
	return call_descs[wait->call].direction != DIRECTION_SEND || !peer ||
	       matching_receive(diagnosis, node, wait);
}

static void add_edge(struct node *from, struct node *to)
{
	ARRAY_PUSH(from->awaits, to);
	ARRAY_PUSH(to->awaited_by, from);
}

void link_waits(struct diagnosis *diagnosis)
{
	const struct entry *wait;
	struct node *node;

	for_each_node(node, diagnosis) {
		add_edge(diagnosis->anyone, node);
		if (node->activity != WAITING)
			continue;
		list_operations(diagnosis->scene, node->process,
				&node->operations);
		choose_waits(node);
	}
	for_each_node(node, diagnosis) {
		array_for_each(wait, node->waits) {
			if (awaited(diagnosis, wait) && !is_buffer(wait))
				add_edge(node, awaited(diagnosis, wait));
			if (is_in_transit(diagnosis, node, wait))
				diagnosis->stalled = false;
		}
	}
}
