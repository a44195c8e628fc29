/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "unit/unit.h"

struct record record;
static struct snapshot *latest;

int open_record(void **state)
{
	assert_int_equal(record_create(&record, memfd_create("test", 0)), 0);
	add_object(REC_PROCESS_ID, REC_PROCESS, 0);
	record_publish(&record);
	return 0;
}

int close_record(void **state)
{
	snapshot_free(latest);
	latest = NULL;
	record_destroy(&record);
	return 0;
}

struct rec_object *add_object(uint32_t id, enum rec_type type, uint32_t parent)
{
	struct rec_object *object = record_new_object(&record, id);

	assert_non_null(object);
	object->type = type;
	object->parent = parent;
	object->opened_ns = 1;
	return object;
}

void *add_entries(enum rec_kind kind, unsigned int key, uint32_t owner,
		  size_t count, size_t size)
{
	struct rec_block shape = {
		.kind = kind,
		.key = (uint16_t) key,
		.owner = owner,
		.count = (uint32_t) count,
		.stride = (uint32_t) size,
		.entry_size = (uint32_t) size,
	};
	void *entries = record_alloc(&record, &shape, RECORD_DETAIL);

	assert_non_null(entries);
	return entries;
}

const struct snapshot *look(void)
{
	struct snap_error error;

	snapshot_free(latest);
	latest = snapshot_read(record.fd, &error);
	if (!latest) {
		fail_msg("refused: %s", error.text);
		abort();
	}
	return latest;
}

void assert_refused(const char *cause)
{
	struct snap_error error;

	assert_null(snapshot_read(record.fd, &error));
	if (!strstr(error.text, cause))
		fail_msg("'%s' does not say '%s'", error.text, cause);
}
