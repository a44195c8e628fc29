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
	count_pending(op->queue, op->rec.call, op);
}

void count_failure(struct object *object, enum call_id call, ssize_t ret)
{
	uint64_t *words = object_series(object, REC_SERIES_CALLS + call);

	if (words)
		words[ret == -FI_EAGAIN ? REC_CALL_EAGAIN : REC_CALL_ERRORS]++;
}

static void extend_eagain_run(struct queue *queue, enum call_id call,
			      const struct post *post)
{
	struct rec_attempt *attempt = &queue->rec->eagain;
	struct lane *lane = queue->lane;

	lane_read_clock(lane);
	if (!queue->counters[QUEUE_EAGAIN_RUN])
		attempt->first_ns = lane->now;
	attempt->last_ns = lane->now;
	attempt->peer = post_peer(queue, call, post);
	attempt->tag = post->tag;
	attempt->ignore = side_of(call) == REC_RX ? post->ignore : 0;
	attempt->length = post->len;
	attempt->call = call;
	queue->counters[QUEUE_EAGAIN_RUN]++;
}

void track_refusal(struct queue *queue, enum call_id call, struct post post,
		   struct ticket ticket, ssize_t ret)
{
	struct lane *lane = queue->lane;

	if (!guard_enter(&lane->guard))
		return;
	if (ticket.op && ticket_open(ticket)) {
		bucket_remove(lane_bucket_of(lane, ticket.op), ticket.op);
		lane_give(lane, ticket.op);
	}
	count_failure(queue->object, call, ret);
	if (ret == -FI_EAGAIN && queue->detailed && call != CALL_TPEEK)
		extend_eagain_run(queue, call, &post);
	guard_leave(&lane->guard);
}
