/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/writer.h"

/* A multiple of every page size. */
#define GROWTH_STEP ((size_t) 64 << 10)
#define TOTALS_HEADROOM ((size_t) 16 << 10)
/* The share of a limited address space that the record may take. */
#define ADDRESS_SPACE_SHARE 64

static rlim_t soft_limit(int resource)
{
	struct rlimit limit = { .rlim_cur = RLIM_INFINITY };

	getrlimit(resource, &limit);
	return limit.rlim_cur;
}

/* The application may have closed the number and opened a file of its own. */
static bool owns_file(const struct record *record)
{
	struct stat file;

	return !fstat(record->fd, &file) && file.st_dev == record->device &&
	       file.st_ino == record->inode;
}

/* Allocated, not just sized: a store to a hole on a full disk is a SIGBUS. */
static int extend_file(const struct record *record, size_t size)
{
	if (!owns_file(record))
		return -EBADF;
	/* Trying would raise SIGXFSZ. */
	if (size > soft_limit(RLIMIT_FSIZE))
		return -EFBIG;
	return -posix_fallocate(record->fd, (off_t) record->mapped,
				(off_t) (size - record->mapped));
}

static int grow(struct record *record, size_t needed)
{
	size_t size = roundup(needed, GROWTH_STEP);
	int flags = MAP_PRIVATE | MAP_ANONYMOUS;
	int ret;

	if (size > record->reserved)
		return -ENOMEM;
	if (record->fd >= 0) {
		ret = extend_file(record, size);
		if (ret)
			return ret;
		flags = MAP_SHARED;
	}
	if (mmap((char *) record->header + record->mapped,
		 size - record->mapped, PROT_READ | PROT_WRITE,
		 flags | MAP_FIXED, record->fd,
		 (off_t) record->mapped) == MAP_FAILED)
		return -errno;
	record->mapped = size;
	return 0;
}

/* Once growth has failed it is not tried again: the data path would pay. */
static bool make_room(struct record *record, size_t needed)
{
	int saved_errno = errno;
	int ret;

	if (needed <= record->mapped)
		return true;
	if (record->full)
		return false;
	ret = grow(record, needed);
	record->full = ret != 0;
	if (ret && record->on_full)
		record->on_full(-ret);
	errno = saved_errno;
	return !ret;
}

static void advance_generation(struct record *record, uint64_t step)
{
	__atomic_fetch_add(&record->header->generation, step, __ATOMIC_SEQ_CST);
}

void record_begin_move(struct record *record)
{
	advance_generation(record, 1);
}

void record_end_move(struct record *record)
{
	advance_generation(record, 1);
}

static struct rec_block *take_block(struct record *record,
				    unsigned int size_class,
				    enum record_priority priority)
{
	uint32_t *free_list = &record->free_blocks[size_class];
	size_t end = record->header->size + ((size_t) 1 << size_class);
	struct rec_block *block;

	if (*free_list) {
		block = record_at(record, *free_list);
		*free_list = block->next;
		memset(block + 1, 0, block->size - sizeof(*block));
		return block;
	}
	if (!make_room(record,
		       end + (priority == RECORD_DETAIL ? TOTALS_HEADROOM : 0)))
		return NULL;
	block = record_at(record, (uint32_t) record->header->size);
	block->size = UINT32_C(1) << size_class;
	RECORD_PUBLISH(record->header->size, end);
	return block;
}

void *record_alloc(struct record *record, const struct rec_block *shape,
		   enum record_priority priority)
{
	size_t size = sizeof(*shape) + (size_t) shape->count * shape->stride;
	struct rec_block *block;

	pthread_mutex_lock(&record->lock);
	block = take_block(
		record,
		bucket_of(MAX(size, REC_ALIGN) - 1, RECORD_SIZE_CLASSES),
		priority);
	if (block) {
		block->key = shape->key;
		block->owner = shape->owner;
		block->count = shape->count;
		block->stride = shape->stride;
		block->entry_size = shape->entry_size;
		block->next = 0;
		RECORD_PUBLISH(block->kind, shape->kind);
		advance_generation(record, 2);
	}
	pthread_mutex_unlock(&record->lock);
	return block ? block + 1 : NULL;
}

void record_free(struct record *record, void *entries)
{
	struct rec_block *block = record_block_of(entries);
	uint32_t *free_list = &record->free_blocks[__builtin_ctz(block->size)];

	pthread_mutex_lock(&record->lock);
	RECORD_PUBLISH(block->kind, REC_FREE);
	advance_generation(record, 2);
	block->next = *free_list;
	*free_list = record_offset(record, block);
	pthread_mutex_unlock(&record->lock);
}

static void *alloc_array(struct record *record, enum rec_kind kind,
			 unsigned int key, uint32_t owner, size_t count,
			 size_t entry_size)
{
	struct rec_block shape = {
		.kind = kind,
		.key = (uint16_t) key,
		.owner = owner,
		.count = (uint32_t) count,
		.stride = (uint32_t) entry_size,
		.entry_size = (uint32_t) entry_size,
	};

	return record_alloc(record, &shape, RECORD_TOTALS);
}

struct rec_object *record_new_object(struct record *record, uint32_t id)
{
	return alloc_array(record, REC_OBJECT, 0, id, 1,
			   sizeof(struct rec_object));
}

uint64_t *record_new_series(struct record *record, uint32_t owner,
			    unsigned int series)
{
	return alloc_array(record, REC_SERIES, series, owner,
			   series_words(series), sizeof(uint64_t));
}

/* The first growth step always has room for it. */
static void write_catalog(struct record *record)
{
	struct rec_name_tag *tags;

	tags = alloc_array(record, REC_CATALOG, REC_CATALOG_COUNTERS, 0,
			   COUNTERS, sizeof(*tags));
	for (size_t i = 0; i < COUNTERS; i++) {
		SET_TEXT(tags[i].name, counter_descs[i].name);
		tags[i].value_class = counter_descs[i].value_class;
		tags[i].unit = counter_descs[i].unit;
	}
	tags = alloc_array(record, REC_CATALOG, REC_CATALOG_CALLS, 0, CALLS,
			   sizeof(*tags));
	for (size_t i = 0; i < CALLS; i++)
		SET_TEXT(tags[i].name, call_descs[i].name);
	tags = alloc_array(record, REC_CATALOG, REC_CATALOG_ERRORS, 0, ERRORS,
			   sizeof(*tags));
	for (size_t i = 0; i < ERRORS; i++)
		SET_TEXT(tags[i].name, error_descs[i].name);
}

static int map_record(struct record *record)
{
	rlim_t share = soft_limit(RLIMIT_AS) / ADDRESS_SPACE_SHARE;
	struct stat file = { 0 };
	void *base;
	int ret;

	if (record->fd >= 0 && fstat(record->fd, &file))
		return -errno;
	record->device = file.st_dev;
	record->inode = file.st_ino;
	record->reserved = roundup(MIN(share, REC_MAX_SIZE), GROWTH_STEP);
	base = mmap(NULL, record->reserved, PROT_NONE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (base == MAP_FAILED)
		return -errno;
	record->header = base;
	ret = grow(record, GROWTH_STEP);
	if (ret)
		munmap(base, record->reserved);
	return ret;
}

int record_create(struct record *record, int fd)
{
	struct record created = { .fd = fd, .lock = PTHREAD_MUTEX_INITIALIZER };
	int saved_errno = errno;
	int ret = map_record(&created);

	errno = saved_errno;
	if (ret)
		return ret;
	*record = created;
	record->header->version = REC_VERSION;
	record->header->first_block =
		roundup(sizeof(struct rec_header), REC_ALIGN);
	record->header->size = record->header->first_block;
	record->header->rank = REC_NO_RANK;
	write_catalog(record);
	return 0;
}

void record_publish(struct record *record)
{
	RECORD_PUBLISH(record->header->magic, REC_MAGIC);
}

static void close_file(struct record *record)
{
	if (owns_file(record))
		close(record->fd);
	record->fd = -1;
}

void record_destroy(struct record *record)
{
	int saved_errno = errno;

	munmap(record->header, record->reserved);
	close_file(record);
	errno = saved_errno;
}

void record_disown(struct record *record)
{
	int saved_errno = errno;

	(void) mmap(record->header, record->mapped, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1,
		    0);
	close_file(record);
	errno = saved_errno;
}
