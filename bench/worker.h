/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A benchmark program is a worker. It runs one slice for each count that it is
 * sent, so that the driver can interleave short slices of many processes.
 */
#ifndef BENCH_WORKER_H
#define BENCH_WORKER_H

#include <inttypes.h>
#include <stdlib.h>

#include "common.h"

/* Sleeps until the next order, and returns its count, or 0 at the end. */
static inline uint64_t next_order(FILE *orders)
{
	char line[32];

	return fgets(line, sizeof(line), orders) ? strtoull(line, NULL, 10) : 0;
}

static inline void answer(uint64_t value)
{
	printf("%" PRIu64 "\n", value);
	fflush(stdout);
}

#endif
