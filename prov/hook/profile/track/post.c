/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "track/post.h"

void track_peer_dropped(struct queue *queue)
{
	/* Both sides add to it, perhaps under different guards. */
	__atomic_fetch_add(&queue->object->counters[COUNTER_PEER_DROPPED], 1,
			   __ATOMIC_RELAXED);
}

void track_confirm(struct op *op)
{
	count_pending(op->queue, op->queue->lane, op->rec.call, op);
}

void count_failure(struct object *object, enum call_id call, ssize_t ret)
{
	uint64_t *words = object_series(object, REC_SERIES_CALLS + call);

	if (words)
		words[ret == -FI_EAGAIN ? REC_CALL_EAGAIN : REC_CALL_ERRORS]++;
}

struct op *track_begin_slow(struct queue *queue, struct rec_op *note)
{
	struct lane *lane = queue->lane;
	struct op *op;

	if (!guard_enter(&lane->guard))
		return NULL;
	op = lane_take(lane);
	if (op) {
		op_copy(&op->rec, note);
		list_op(op, queue, lane, lane_bucket_of(lane, op), note);
		if (lane->serial > lane->next_timed)
			lane_time(lane, op);
	}
	guard_leave(&lane->guard);
	return op;
}

static void extend_eagain_run(struct queue *queue, const struct rec_op *op)
{
	struct rec_attempt *attempt = &queue->rec->eagain;
	struct lane *lane = queue->lane;

	lane_read_clock(lane);
	if (!queue->counters[QUEUE_EAGAIN_RUN])
		attempt->first_ns = lane->now;
	attempt->last_ns = lane->now;
	attempt->peer = op->peer;
	attempt->tag = op->tag;
	attempt->ignore = side_of(op->call) == REC_RX ? op->ignore : 0;
	attempt->length = op->length;
	attempt->call = op->call;
	queue->counters[QUEUE_EAGAIN_RUN]++;
	queue->progress_ns = 0;
}

static void count_refusal(struct queue *queue, enum call_id call, struct op *op,
			  const struct rec_op *note, ssize_t ret)
{
	count_failure(queue->object, call, ret);
	if (ret == -FI_EAGAIN && call != CALL_TPEEK)
		extend_eagain_run(queue, op ? &op->rec : note);
	if (op) {
		bucket_remove(lane_bucket_of(queue->lane, op), op);
		lane_give(queue->lane, op);
	}
}

/* False if another thread has taken a completion for this operation's. */
static bool still_posting(const struct op *op, const struct rec_op *note)
{
	return op->rec.serial == note->serial &&
	       (op->rec.flags & REC_OP_POSTING);
}

void track_end_slow(struct queue *queue, enum call_id call, struct op *op,
		    const struct rec_op *note, ssize_t ret)
{
	struct lane *lane = queue->lane;

	if (!guard_enter(&lane->guard))
		return;
	if (op && !still_posting(op, note)) {
		if (ret)
			count_failure(queue->object, call, ret);
	} else if (ret) {
		count_refusal(queue, call, op, note, ret);
	} else if (op) {
		track_confirm(op);
	} else {
		count_unlisted(queue, lane, call, note);
	}
	guard_leave(&lane->guard);
}

void track_count_slow(struct queue *queue, enum call_id call, size_t len,
		      ssize_t ret)
{
	if (!guard_enter(&queue->lane->guard))
		return;
	if (ret)
		count_failure(queue->object, call, ret);
	else
		count_success(queue->object, call, len);
	guard_leave(&queue->lane->guard);
}
