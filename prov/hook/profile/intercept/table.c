/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <string.h>

#include "intercept/table.h"

typedef void (*slot_t)(void);

static void **pointer_in(struct fid *fid, const struct table_kind *kind)
{
	return (void **) ((char *) fid + kind->pointer);
}

static size_t size_of(const void *table)
{
	return *(const size_t *) table;
}

static slot_t slot_of(const void *table, size_t size, size_t index)
{
	size_t offset = sizeof(size_t) + index * sizeof(slot_t);
	slot_t slot = NULL;

	if (offset + sizeof(slot) <= size)
		memcpy(&slot, (const char *) table + offset, sizeof(slot));
	return slot;
}

void table_capture(struct table *table, const struct table_kind *kind,
		   struct fid *fid)
{
	void *real = LOAD_RELAXED(*pointer_in(fid, kind));
	size_t known = size_of(kind->wrappers), size;

	if (!real || real == &table->copy)
		return;
	size = size_of(real) ? size_of(real) : known;
	if (kind->size_unreliable)
		size = MIN(size, known);
	STORE_RELAXED(table->real, real);
	STORE_RELAXED(table->copy.size,
		      MIN(size_of(real), sizeof(table->copy)));
	for (size_t i = 0; i < TABLE_SLOTS; i++) {
		slot_t slot = slot_of(real, size, i);
		slot_t wrapper = slot_of(kind->wrappers, known, i);

		STORE_RELAXED(table->copy.slots[i],
			      slot && wrapper ? wrapper : slot);
	}
	__atomic_store_n(pointer_in(fid, kind), &table->copy, __ATOMIC_RELEASE);
}

void table_restore(const struct table *table, const struct table_kind *kind,
		   struct fid *fid)
{
	if (*pointer_in(fid, kind) == &table->copy)
		*pointer_in(fid, kind) = table->real;
}
