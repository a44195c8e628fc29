/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Work that falls due with time. The hook has no thread, so polls do it. */
#ifndef INTERCEPT_CHORES_H
#define INTERCEPT_CHORES_H

#include "track/object.h"

/* After an empty read of a CQ that has read the clock. No lock is held. */
void chores_run(struct object *cq);

#endif
