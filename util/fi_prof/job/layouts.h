/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The tag layouts, for the code that decodes them and that which picks one. */
#ifndef JOB_LAYOUTS_H
#define JOB_LAYOUTS_H

#include "job/mpi.h"

enum family {
	UNKNOWN_MPI,
	OPEN_MPI,
	MPICH,
};

struct field {
	uint8_t shift, width;
};

struct layout {
	const char *name;
	enum family family;
	struct field tag, source, context, protocol;
	/* MPICH: the minor numbers of libmpi.so.12 that use it. */
	unsigned int oldest, newest;
	const char *provider; /* the only one that it is used on */
};

enum {
	OPEN_MPI_SYNC = 1,
	OPEN_MPI_ACK = 2
};
enum {
	MPICH_ACK = 1,
	MPICH_DYNAMIC = 2,
	MPICH_ACTIVE = 4,
	MPICH_SYNC = 8
};
enum {
	MPICH_COLLECTIVE = 1,
	MPICH_COMMUNICATOR_SHIFT = 4
};

/* MPICH keeps error bits above these. */
#define SOURCE_IN_CQ_DATA ((UINT32_C(1) << 30) - 1)

/* Before MPICH 4.2, with one protocol fewer, the sync bit is one lower. */
#define MPICH_OLD_PROTOCOLS 4

static inline uint64_t mask_of(struct field field)
{
	return ((UINT64_C(1) << field.width) - 1) << field.shift;
}

static inline uint32_t value_of(struct field field, uint64_t bits)
{
	return (uint32_t) ((bits & mask_of(field)) >> field.shift);
}

#endif
