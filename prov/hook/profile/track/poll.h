/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads of, and waits on, CQs, counters and EQs. */
#ifndef TRACK_POLL_H
#define TRACK_POLL_H

#include "track/object.h"

/* Brings the times of the last poll and entry up to date. Under the guard. */
void poll_tick(struct object *object);

/* Notes a poll, under the guard. Returns whether it read the clock. */
static always_inline bool poll_note(struct object *object)
{
	struct lane *lane = &object->lane;

	/* The application may have computed for long before it next posts. */
	lane->next_stamp = 0;
	if (likely(--lane->polls_left > 0))
		return false;
	poll_tick(object);
	return true;
}

/*
 * Counts an empty CQ read if that takes no lock and no clock. If not, it is
 * for track_read().
 */
static always_inline bool track_empty_read(struct object *cq)
{
	struct lane *lane = &cq->lane;
	bool counted;

	if (!guard_try(&lane->guard))
		return false;
	counted = likely(lane->polls_left > 1);
	if (counted) {
		lane->polls_left--;
		lane->next_stamp = 0;
		cq->counters[COUNTER_CQ_EMPTY]++;
	}
	guard_release(&lane->guard);
	return counted;
}

/* A read of a poll set. */
void track_poll(struct object *set);

/* A read of a counter. value is NULL for its error value. */
void track_cntr_read(struct object *cntr, const uint64_t *value);

/* A read of an EQ. event is NULL if it gave none. */
void track_eq_read(struct object *eq, const uint32_t *event);

/* Bracket a blocking call. woken is whether it gave what was waited for. */
void track_sleep(struct object *object);
void track_wake(struct object *object, bool woken);

/* fi_trywait has cleared the application to sleep on the object's fd. */
void track_armed(struct object *object);

#endif
