/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "params.h"
#include "track/post.h"
#include "track/process.h"
#include "track/resources.h"

bool track_register(struct object *domain, enum call_id call, size_t bytes,
		    int ret)
{
	uint64_t *counters = domain->counters;

	if (!guard_enter(&domain->lane.guard))
		return false;
	if (ret) {
		count_failure(domain, call, ret);
	} else {
		count_success(domain, call, bytes);
		counters[COUNTER_MR_COUNT]++;
		counters[COUNTER_MR_BYTES] += bytes;
		counters[COUNTER_MR_PEAK_BYTES] =
			MAX(counters[COUNTER_MR_PEAK_BYTES],
			    counters[COUNTER_MR_BYTES]);
		process_count_object(REC_MR, REC_SERIES_OPENED);
	}
	guard_leave(&domain->lane.guard);
	return !ret;
}

void track_deregister(struct object *domain, size_t bytes)
{
	if (!guard_enter(&domain->lane.guard))
		return;
	domain->counters[COUNTER_MR_COUNT]--;
	domain->counters[COUNTER_MR_BYTES] -= bytes;
	process_count_object(REC_MR, REC_SERIES_CLOSED);
	guard_leave(&domain->lane.guard);
}

void av_describe(struct object *av, const struct fi_av_attr *attr)
{
	av->rec->addr_format = av->parent->rec->addr_format;
	av->rec->caps = attr->flags & FI_AV_USER_ID;
	if (attr->rx_ctx_bits > 0 && attr->rx_ctx_bits < 64)
		av->rec->rx_ctx_bits = (uint32_t) attr->rx_ctx_bits;
	/* An asynchronous insert returns before its results are written. */
	if (params.level == REC_LEVEL_FULL && !(attr->flags & FI_EVENT))
		av->book = book_create(av->id);
}

bool av_name(struct object *av, fi_addr_t addr, const void *name, size_t length)
{
	return book_insert(av->book, addr, name, length);
}

void av_forget(struct object *av, const fi_addr_t *addrs, size_t count)
{
	for (size_t i = 0; av->book && i < count; i++)
		book_remove(av->book, addrs[i]);
}

void av_count_inserted(struct object *av, size_t inserted, size_t named)
{
	object_count(av, COUNTER_AV_INSERTED, inserted);
	if (params.level == REC_LEVEL_FULL && named < inserted)
		object_count(av, COUNTER_AV_UNNAMED, inserted - named);
}
