/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "api/events.h"
#include "intercept/chores.h"
#include "nic/tracker.h"

void chores_run(struct object *cq)
{
	if (event_wanted(EVENT_STALL))
		events_check_stall(cq);
	nic_idle(cq);
}
