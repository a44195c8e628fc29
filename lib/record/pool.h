/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A table of equal entries that grows block by block. It has one writer. */
#ifndef RECORD_POOL_H
#define RECORD_POOL_H

#include "record/writer.h"

struct pool {
	struct rec_block shape;
	struct rec_block *newest;
	uint32_t newest_used;
	uint32_t used;
	uint32_t limit;
};

/*
 * A reader sees the first entry_size bytes of each stride, which leaves the
 * rest to the writer. Allocates nothing.
 */
void pool_init(struct pool *pool, enum rec_kind kind, unsigned int key,
	       uint32_t owner, size_t entry_size, size_t stride,
	       uint32_t limit);

/* One more zeroed entry, or NULL at the limit or in a full record. */
void *pool_take(struct pool *pool, struct record *record);

/* Frees every entry. The pool can be used again. */
void pool_release(struct pool *pool, struct record *record);

#endif
