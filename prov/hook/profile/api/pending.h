/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The operations that are pending on an object and its descendants. */
#ifndef API_PENDING_H
#define API_PENDING_H

#include <rdma/fi_ext_profile.h>

#include "track/object.h"

/*
 * Writes the oldest, up to room, as a list of struct fi_profile_op. Returns how
 * many there are, or -FI_ENOMEM.
 */
ssize_t pending_list(struct object *root, void *list, size_t room);

/* Writes the oldest with the context in op->size bytes, if there is one. */
bool pending_find(struct object *root, const void *context,
		  struct fi_profile_op *op);

#endif
