/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads of, and waits on, CQs, counters and EQs. */
#ifndef TRACK_POLL_H
#define TRACK_POLL_H

#include "track/object.h"

/* Brings the times of the last poll and entry up to date. Under the guard. */
void poll_tick(struct object *object);

/* Notes a read of a CQ that was not empty, under the guard. */
static always_inline void poll_note(struct object *object)
{
	/* The application may compute for long before it next posts. */
	object->lane.next_stamp = 0;
	if (unlikely(--object->reads_left <= 0))
		poll_tick(object);
	STORE_RELAXED(object->lane.next_poll, 0);
}

/*
 * A read of a CQ that gave no entry, but ret. The first empty one in each tick
 * of the clock returns false: it leaves time for other work, and is counted
 * afterwards if that has brought nothing.
 */
bool track_no_entries(struct object *cq, ssize_t ret);

/*
 * Counts an empty read, unless it is one for track_no_entries(). The caller is
 * in the guard, or else is the only thread that has read the CQ and keeps
 * others out.
 */
static always_inline bool track_empty_read(struct object *cq)
{
	uint64_t *empty = &cq->counters[COUNTER_CQ_EMPTY];
	uint64_t count = *empty + 1;

	if (unlikely(count >= LOAD_RELAXED(cq->lane.next_poll)))
		return false;
	STORE_RELAXED(*empty, count);
	return true;
}

/* Makes the CQ's next empty read an idle one. Needs no lock. */
static inline void poll_hasten(struct object *cq)
{
	STORE_RELAXED(cq->idle_ns, 0);
	STORE_RELAXED(cq->lane.next_poll, 0);
}

/* A read of a poll set, and whether it found a member ready. */
void track_poll(struct object *set, bool found);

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
