/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Reading part of the tree from any thread. Writers are kept out for the
 * moment that it takes. None holds its lane while it is in the provider, so a
 * reader never waits for one that is idle or blocked.
 *
 * The caller holds the registry's lock throughout.
 */
#ifndef TRACK_VIEW_H
#define TRACK_VIEW_H

#include "record/totals.h"
#include "track/object.h"

struct pause {
	struct lane *lanes;
};

/* Holds root and its descendants still. */
void view_pause(struct pause *pause, struct object *root);
void view_resume(struct pause *pause);

/* Sums root and its descendants, which are paused, into zeroed totals. */
void view_sum(const struct object *root, struct totals *totals);

/* Whether no other thread has posted to or polled any of them. */
bool view_is_private(const struct object *root);

#endif
