/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The data path of a completion. */
#ifndef TRACK_COMPLETE_H
#define TRACK_COMPLETE_H

#include <rdma/fi_eq.h>

#include "track/object.h"

/* FI_CQ_FORMAT_UNSPEC leaves the entries unread, and nothing pending. */
void cq_describe(struct object *cq, enum fi_cq_format format,
		 bool data_unflagged);

/* What a read gave: entries and, if it asked for them, their sources. */
void track_entries(struct object *cq, const void *entries,
		   const fi_addr_t *sources, size_t count);

/* Whose operation failed; 0 where that is not known. */
struct culprit {
	uint32_t endpoint;
	uint32_t parent;
};

/* Reads no more of the entry than libfabric 1.17 had. */
struct culprit track_error(struct object *cq,
			   const struct fi_cq_err_entry *error);

#endif
