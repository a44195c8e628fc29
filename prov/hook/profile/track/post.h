/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The data path of a post: track_begin(), the provider's call, track_end().
 *
 * The operation is noted first, because another thread may reap its completion
 * before the call returns. It is counted once the call has succeeded, by
 * whichever thread learns that first.
 */
#ifndef TRACK_POST_H
#define TRACK_POST_H

#include "track/object.h"

/* What a wrapper says of its call. */
struct post {
	void *context;
	const void *buf;
	size_t len;
	fi_addr_t addr;
	uint64_t tag;
	union {
		uint64_t ignore;
		uint64_t data; /* with FI_REMOTE_CQ_DATA in flags */
	};
	uint64_t flags;
};

/* From track_begin() to track_end(). */
struct ticket {
	struct op *op;
	uint64_t serial;
};

/* The rare cases. They take copies, so that a post can stay in registers. */
void track_refusal(struct queue *queue, enum call_id call, struct post post,
		   struct ticket ticket, ssize_t ret);
void track_peer_dropped(struct queue *queue);

/* Counts an operation that completed before its call returned. */
void track_confirm(struct op *op);

static always_inline bool call_injects(enum call_id call)
{
	return call == CALL_INJECT || call == CALL_INJECTDATA ||
	       call == CALL_TINJECT || call == CALL_TINJECTDATA ||
	       call == CALL_INJECT_WRITE || call == CALL_INJECT_WRITEDATA ||
	       call == CALL_INJECT_ATOMIC;
}

static always_inline bool queue_follows(const struct queue *queue,
					enum call_id call, uint64_t flags)
{
	return !call_injects(call) &&
	       ((flags | queue->implied_flags) & queue->followed_flags);
}

static always_inline uint8_t op_flags(enum call_id call, uint64_t flags)
{
	if (side_of(call) == REC_TX)
		return flags & FI_REMOTE_CQ_DATA ? REC_OP_HAS_DATA : 0;
	if (call_descs[call].family == FAMILY_MSG)
		return flags & FI_MULTI_RECV ? REC_OP_MULTI_RECV : 0;
	if (call != CALL_TRECVMSG && call != CALL_TPEEK)
		return 0;
	return (flags & FI_CLAIM ? REC_OP_CLAIM : 0) |
	       (flags & FI_DISCARD ? REC_OP_DISCARD : 0) |
	       (flags & FI_MULTI_RECV ? REC_OP_MULTI_RECV : 0);
}

static always_inline uint64_t post_peer(const struct queue *queue,
					enum call_id call,
					const struct post *post)
{
	/* Providers ignore a claim's address, and Open MPI passes 0. */
	uint64_t addr = call == CALL_TRECVMSG && (post->flags & FI_CLAIM)
				? FI_ADDR_UNSPEC
				: post->addr;

	if (side_of(call) == REC_TX)
		return addr & queue->peer_mask;
	return (addr & queue->peer_mask) | queue->peer_fill;
}

static always_inline void op_fill(struct op *op, struct queue *queue,
				  enum call_id call, const struct post *post,
				  uint8_t flags)
{
	struct lane *lane = queue->lane;

	op->rec.context = (uintptr_t) post->context;
	op->rec.buffer = (uintptr_t) post->buf;
	op->rec.length = post->len;
	op->rec.peer = post_peer(queue, call, post);
	op->rec.tag = post->tag;
	op->rec.ignore = post->ignore;
	op->rec.time_ns = lane->now;
	op->rec.serial = lane->serial;
	op->rec.endpoint = queue->id;
	op->rec.call = (uint8_t) call;
	op->rec.flags = op_flags(call, post->flags) | flags;
}

static always_inline struct ticket track_begin(struct queue *queue,
					       enum call_id call,
					       const struct post *post)
{
	struct lane *lane = queue->lane;
	struct ticket ticket = { 0 };
	struct op *op;

	if (!queue_follows(queue, call, post->flags) ||
	    !guard_enter(&lane->guard))
		return ticket;
	op = lane_take(lane);
	if (likely(op)) {
		ticket = (struct ticket){ op, ++lane->serial };
		op_fill(op, queue, call, post, REC_OP_POSTING);
		op->queue = queue;
		bucket_append(lane_bucket(lane, op->rec.context, side_of(call)),
			      op);
		if (unlikely(lane->serial >= lane->next_stamp))
			lane_stamp(lane, op);
		RECORD_PUBLISH(op->rec.state, REC_OP_PENDING);
	}
	guard_leave(&lane->guard);
	return ticket;
}

static always_inline void count_success(struct object *object,
					enum call_id call, uint64_t len)
{
	uint64_t *words = object_series(object, REC_SERIES_CALLS + call);

	if (likely(words)) {
		words[REC_CALL_BYTES] += len;
		words[REC_CALL_SIZES + bucket_of(len, REC_SIZE_BUCKETS)]++;
	}
}

/* Adds a transmit operation to its peer's traffic. */
static always_inline void count_peer(struct queue *queue, enum call_id call,
				     const struct rec_op *op)
{
	enum call_direction direction = call_descs[call].direction;
	struct rec_peer *peer;
	uint64_t tag;

	if (direction == DIRECTION_SEND)
		peer = peers_get(&queue->messages, op->peer);
	else if (direction == DIRECTION_WRITE)
		peer = peers_get(&queue->object->written, op->peer);
	else if (direction == DIRECTION_READ)
		peer = peers_get(&queue->object->read, op->peer);
	else
		return;

	if (unlikely(!peer)) {
		track_peer_dropped(queue);
	} else if (direction == DIRECTION_SEND) {
		tag = call_descs[call].family == FAMILY_TAGGED ? op->tag
							       : REC_UNTAGGED;
		peer_add_message(peer, op->length, tag, op->data);
		peer->last_tag = tag;
	} else {
		peer_add(peer, op->length);
	}
}

static always_inline void count_progress(struct queue *queue, enum call_id call,
					 const struct rec_op *op)
{
	queue->counters[QUEUE_EAGAIN_RUN] = 0;
	queue->rec->last_post_ns = queue->lane->now;
	count_peer(queue, call, op);
}

static always_inline void count_pending(struct queue *queue, enum call_id call,
					struct op *op)
{
	uint64_t *counters = queue->counters;

	op->rec.flags &= (uint8_t) ~REC_OP_POSTING;
	count_success(queue->object, call, op->rec.length);
	if (call == CALL_TPEEK) {
		queue->peeks++;
		return;
	}
	if (unlikely(++counters[QUEUE_PENDING] > counters[QUEUE_PEAK]))
		counters[QUEUE_PEAK] = counters[QUEUE_PENDING];
	count_progress(queue, call, &op->rec);
}

/* An operation that is not pending goes straight into the history. */
static always_inline void count_unfollowed(struct queue *queue,
					   enum call_id call,
					   const struct post *post)
{
	struct lane *lane = queue->lane;
	struct op unlisted, *op;

	if (call == CALL_TPEEK)
		return;
	if (unlikely(++lane->serial >= lane->next_stamp))
		lane_stamp(lane, NULL);
	op = likely(lane->buckets) ? lane_recycle(lane) : &unlisted;
	op_fill(op, queue, call, post, 0);
	RECORD_PUBLISH(op->rec.state, REC_OP_SILENT);
	queue->counters[queue_follows(queue, call, post->flags)
				? QUEUE_DROPPED
				: QUEUE_SILENT]++;
	count_progress(queue, call, &op->rec);
}

static always_inline bool ticket_open(struct ticket ticket)
{
	return ticket.op->rec.serial == ticket.serial &&
	       (ticket.op->rec.flags & REC_OP_POSTING);
}

static always_inline void track_end(struct queue *queue, enum call_id call,
				    const struct post *post,
				    struct ticket ticket, ssize_t ret)
{
	struct lane *lane = queue->lane;

	if (unlikely(ret)) {
		track_refusal(queue, call, *post, ticket, ret);
		return;
	}
	if (!guard_enter(&lane->guard))
		return;
	if (!ticket.op) {
		count_success(queue->object, call, post->len);
		if (queue->detailed)
			count_unfollowed(queue, call, post);
	} else if (likely(ticket_open(ticket))) {
		count_pending(queue, call, ticket.op);
	}
	guard_leave(&lane->guard);
}

/* Counts a call that failed, under the guard of whoever makes such calls. */
void count_failure(struct object *object, enum call_id call, ssize_t ret);

#endif
