/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The lengths of atomic and collective calls, which count elements. */
#ifndef INTERCEPT_DATA_DATATYPE_H
#define INTERCEPT_DATA_DATATYPE_H

#include "intercept/data/call.h"

/* 0 for FI_VOID, and for a type that is newer than this list. */
static inline size_t datatype_size(enum fi_datatype datatype)
{
	static const uint8_t sizes[] = {
		[FI_INT8] = 1,
		[FI_UINT8] = 1,
		[FI_INT16] = 2,
		[FI_UINT16] = 2,
		[FI_INT32] = 4,
		[FI_UINT32] = 4,
		[FI_INT64] = 8,
		[FI_UINT64] = 8,
		[FI_FLOAT] = sizeof(float),
		[FI_DOUBLE] = sizeof(double),
		[FI_FLOAT_COMPLEX] = 2 * sizeof(float),
		[FI_DOUBLE_COMPLEX] = 2 * sizeof(double),
		[FI_LONG_DOUBLE] = sizeof(long double),
		[FI_LONG_DOUBLE_COMPLEX] = 2 * sizeof(long double),
		[FI_INT128] = 16,
		[FI_UINT128] = 16,
		2, /* FI_FLOAT16, from libfabric 2 */
		2, /* FI_BFLOAT16 */
		1, /* FI_FLOAT8_E4M3 */
		1, /* FI_FLOAT8_E5M2 */
	};

	return (size_t) datatype < ARRAY_SIZE(sizes) ? sizes[datatype] : 0;
}

static always_inline struct post post_of_ioc(const struct fi_ioc *ioc,
					     size_t count,
					     enum fi_datatype datatype,
					     fi_addr_t addr, void *context)
{
	size_t elements = 0;

	for (size_t i = 0; ioc && i < count; i++)
		elements += ioc[i].count;
	return post_of(ioc && count ? ioc->addr : NULL,
		       elements * datatype_size(datatype), addr, context);
}

#endif
