/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Stands in for libc's allocations and file operations, and fails chosen ones
 * among those that the plug-in makes, by itself or through libc.
 */
#ifndef TEST_INJECT_H
#define TEST_INJECT_H

#include "common.h"

struct injection {
	/* The plug-in's calls with these numbers fail, counting from 1. */
	size_t first;
	size_t last;
	size_t calls;
	const char *latest; /* the function that last failed */
};

/* NULL stops it. */
void inject(struct injection *injection);

#endif
