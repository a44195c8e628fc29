/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <rdma/fi_eq.h>

#include "params.h"
#include "track/poll.h"

/* Each reading of the clock lets twice as many polls by, up to 2 to this. */
#define MAX_POLL_SHIFT 8

void poll_tick(struct object *object)
{
	struct lane *lane = &object->lane;

	object->rec->armed = 0;
	if (params.level != REC_LEVEL_FULL) {
		object->reads_left = INT32_MAX;
		return;
	}
	object->reads_left = (int32_t) lane_read_clock(lane);
	object->rec->last_poll_ns = lane->now;
	/* It came since the last tick. The later time raises no false alarm. */
	if (object->progress != object->progress_seen) {
		object->rec->last_entry_ns = lane->now;
		object->progress_seen = object->progress;
		object->poll_shift = 0;
	}
}

/*
 * After poll_tick(), how many polls may go by before the next. A spin that ends
 * in an entry may be followed by a poll each second, which must not go unnoted
 * for long. So the stride starts again from 1.
 */
static int32_t widen_stride(struct object *object)
{
	int32_t stride;

	if (object->reads_left == 1)
		object->poll_shift = 0;
	stride = 1 << object->poll_shift;
	object->poll_shift += object->poll_shift < MAX_POLL_SHIFT;
	return stride;
}

static void note_empty(struct object *cq)
{
	uint64_t count = cq->counters[COUNTER_CQ_EMPTY] + 1;

	cq->lane.next_stamp = 0;
	if (count < LOAD_RELAXED(cq->lane.next_poll))
		return;
	poll_tick(cq);
	STORE_RELAXED(cq->lane.next_poll, count + (uint64_t) widen_stride(cq));
}

bool track_no_entries(struct object *cq, ssize_t ret)
{
	bool idle;

	if (!guard_enter(&cq->lane.guard))
		return true;
	if (ret && ret != -FI_EAGAIN)
		poll_note(cq);
	else
		note_empty(cq);
	idle = ret == -FI_EAGAIN && LOAD_RELAXED(cq->idle_ns) != cq->lane.now;
	if (idle)
		STORE_RELAXED(cq->idle_ns, cq->lane.now);
	else
		cq->counters[COUNTER_CQ_EMPTY] += !ret || ret == -FI_EAGAIN;
	guard_leave(&cq->lane.guard);
	return !idle;
}

static void note_progress(struct object *object, uint64_t progress)
{
	if (progress != object->progress) {
		object->progress = progress;
		object->reads_left = 0;
	}
}

/* Of a counter, an EQ or a poll set. */
static void note_read(struct object *object)
{
	if (--object->reads_left > 0)
		return;
	poll_tick(object);
	object->reads_left = widen_stride(object);
}

void track_poll(struct object *set, bool found)
{
	if (!guard_enter(&set->lane.guard))
		return;
	if (found) {
		set->reads_left = 0;
		set->poll_shift = 0;
	}
	note_read(set);
	guard_leave(&set->lane.guard);
}

void track_cntr_read(struct object *cntr, const uint64_t *value)
{
	if (!guard_enter(&cntr->lane.guard))
		return;
	cntr->counters[COUNTER_CNTR_READS]++;
	if (value)
		note_progress(cntr, *value);
	note_read(cntr);
	guard_leave(&cntr->lane.guard);
}

void track_eq_read(struct object *eq, const uint32_t *event)
{
	uint64_t *counters = eq->counters;

	if (!guard_enter(&eq->lane.guard))
		return;
	if (event) {
		note_progress(eq, ++counters[COUNTER_EQ_EVENTS]);
		counters[COUNTER_CONN_REQUESTS] += *event == FI_CONNREQ;
		counters[COUNTER_CONN_ESTABLISHED] += *event == FI_CONNECTED;
		counters[COUNTER_CONN_SHUTDOWNS] += *event == FI_SHUTDOWN;
	}
	note_read(eq);
	guard_leave(&eq->lane.guard);
}

void track_sleep(struct object *object)
{
	if (!guard_enter(&object->lane.guard))
		return;
	if (object->type == REC_CQ)
		object->counters[COUNTER_CQ_WAITS]++;
	if (object->type == REC_CNTR)
		object->counters[COUNTER_CNTR_WAITS]++;
	poll_tick(object);
	object->rec->sleepers++;
	guard_leave(&object->lane.guard);
}

void track_wake(struct object *object, bool woken)
{
	if (!guard_enter(&object->lane.guard))
		return;
	if (woken)
		object->progress_seen = ~object->progress;
	poll_tick(object);
	object->rec->sleepers--;
	guard_leave(&object->lane.guard);
}

void track_armed(struct object *object)
{
	if (!guard_enter(&object->lane.guard))
		return;
	poll_tick(object);
	object->rec->armed = 1;
	object->reads_left = 0;
	STORE_RELAXED(object->lane.next_poll, 0);
	guard_leave(&object->lane.guard);
}
