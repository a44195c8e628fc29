/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <rdma/fi_eq.h>

#include "params.h"
#include "track/poll.h"

void poll_tick(struct object *object)
{
	struct lane *lane = &object->lane;
	int32_t stride;

	object->rec->armed = 0;
	if (params.level != REC_LEVEL_FULL) {
		STORE_RELAXED(lane->polls_left, INT32_MAX);
		return;
	}
	stride = (int32_t) lane_read_clock(lane);
	STORE_RELAXED(lane->polls_left, stride);
	object->rec->last_poll_ns = lane->now;
	/* It came since the last tick. The later time raises no false alarm. */
	if (object->progress != object->progress_seen)
		object->rec->last_entry_ns = lane->now;
	object->progress_seen = object->progress;
}

static void note_progress(struct object *object, uint64_t progress)
{
	if (progress != object->progress) {
		object->progress = progress;
		STORE_RELAXED(object->lane.polls_left, 0);
	}
}

void track_poll(struct object *set)
{
	if (!guard_enter(&set->lane.guard))
		return;
	poll_note(set);
	guard_leave(&set->lane.guard);
}

void track_cntr_read(struct object *cntr, const uint64_t *value)
{
	if (!guard_enter(&cntr->lane.guard))
		return;
	cntr->counters[COUNTER_CNTR_READS]++;
	if (value)
		note_progress(cntr, *value);
	poll_note(cntr);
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
	poll_note(eq);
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
	STORE_RELAXED(object->lane.polls_left, 0);
	guard_leave(&object->lane.guard);
}
