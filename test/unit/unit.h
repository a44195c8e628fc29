/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the record's unit tests share: cmocka, and a new record for each. */
#ifndef TEST_UNIT_H
#define TEST_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "record/pool.h"
#include "record/snapshot.h"

/* Published, in a memfd, and holding only the process's object. */
extern struct record record;

int open_record(void **state);
int close_record(void **state);

#define RECORD_TEST(test) \
	cmocka_unit_test_setup_teardown(test, open_record, close_record)

struct rec_object *add_object(uint32_t id, enum rec_type type, uint32_t parent);
void *add_entries(enum rec_kind kind, unsigned int key, uint32_t owner,
		  size_t count, size_t size);

/* A snapshot of the record, which lasts until the next one. */
const struct snapshot *look(void);

/* Asserts that the reader refuses the record, with a cause that has this. */
void assert_refused(const char *cause);

#endif
