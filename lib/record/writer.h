/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Makes a record and hands out its blocks. The record's addresses are reserved
 * once and it grows in place, so a block never moves. Every function is safe
 * from any thread and keeps errno.
 */
#ifndef RECORD_WRITER_H
#define RECORD_WRITER_H

#include <pthread.h>
#include <sys/types.h>

#include "record/catalog.h"

#define RECORD_SIZE_CLASSES 32

struct record {
	struct rec_header *header;
	size_t reserved;
	size_t mapped;
	int fd;
	dev_t device;
	ino_t inode;
	/* Told, once, why the record could not grow. May be NULL. */
	void (*on_full)(int error);
	bool full;
	pthread_mutex_t lock;
	uint32_t free_blocks[RECORD_SIZE_CLASSES];
};

/* Detail gives way early, which leaves room for the totals. */
enum record_priority {
	RECORD_DETAIL,
	RECORD_TOTALS,
};

/*
 * Starts a record in an empty file, which it then owns, or in private memory
 * if fd is -1. Fill in the header, then publish. Returns 0 or -errno.
 */
int record_create(struct record *record, int fd);
void record_publish(struct record *record);
void record_destroy(struct record *record);

/* In a forked child: writes through old pointers now go nowhere. */
void record_disown(struct record *record);

/*
 * Returns the zeroed entries of a new block with the shape's kind, key, owner,
 * count, stride and entry_size, or NULL if the record cannot grow.
 */
void *record_alloc(struct record *record, const struct rec_block *shape,
		   enum record_priority priority);
void record_free(struct record *record, void *entries);

struct rec_object *record_new_object(struct record *record, uint32_t id);
uint64_t *record_new_series(struct record *record, uint32_t owner,
			    unsigned int series);

/* Bracket moving counts between blocks, which a reader must not see half of. */
void record_begin_move(struct record *record);
void record_end_move(struct record *record);

static inline struct rec_block *record_block_of(void *entries)
{
	return (struct rec_block *) entries - 1;
}

static always_inline void *record_at(const struct record *record,
				     uint32_t offset)
{
	return (char *) record->header + offset;
}

static inline uint32_t record_offset(const struct record *record,
				     const void *address)
{
	return (uint32_t) ((const char *) address -
			   (const char *) record->header);
}

static inline bool record_contains(const struct record *record,
				   const void *address)
{
	return (uintptr_t) address - (uintptr_t) record->header <
	       record->reserved;
}

/* Sets the field that tells a reader that the fields before it are valid. */
#define RECORD_PUBLISH(field, value) \
	__atomic_store_n(&(field), value, __ATOMIC_RELEASE)

#endif
