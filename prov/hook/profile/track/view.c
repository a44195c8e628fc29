/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "track/view.h"

/* Returns whether a barrier is needed. */
static bool visit(struct pause *pause, struct lane *lane)
{
	if (lane->visited)
		return false;
	lane->visited = true;
	lane->next_visited = pause->lanes;
	pause->lanes = lane;
	return guard_close(&lane->guard);
}

static void pause_some(struct pause *pause, struct object *root, bool shared)
{
	bool contested = false;

	for (struct object *object = root; object;
	     object = object_next(object, root)) {
		if ((object->type == REC_SHARED_RX) != shared)
			continue;
		contested |= visit(pause, &object->lane);
		for (int side = 0; side < REC_SIDES; side++)
			if (object->queue[side].lane)
				contested |=
					visit(pause, object->queue[side].lane);
	}
	if (!contested)
		return;
	guard_barrier();
	for (struct lane *lane = pause->lanes; lane; lane = lane->next_visited)
		guard_drain(&lane->guard);
}

void view_pause(struct pause *pause, struct object *root)
{
	pause->lanes = NULL;
	/* A CQ's reader may need a shared context's lane before it can leave.
	 */
	pause_some(pause, root, false);
	pause_some(pause, root, true);
}

void view_resume(struct pause *pause)
{
	for (struct lane *lane = pause->lanes; lane;
	     lane = lane->next_visited) {
		lane->visited = false;
		guard_reopen(&lane->guard);
	}
}

void view_sum(const struct object *root, struct totals *totals)
{
	for (const struct object *object = root; object;
	     object = object_next(object, root)) {
		for (unsigned int series = 0; series < SERIES; series++)
			if (object->series[series])
				series_merge(series,
					     totals_series(totals, series),
					     object->series[series], SIZE_MAX);
		unexpected_merge(&totals->unexpected, &object->rec->unexpected);
	}
}

bool view_is_private(const struct object *root)
{
	for (const struct object *object = root; object;
	     object = object_next(object, root))
		if (!object->closed &&
		    (object->type == REC_CQ || object->type == REC_CNTR ||
		     type_has_queues(object->type)) &&
		    !guard_is_private(&object->lane.guard))
			return false;
	return true;
}
