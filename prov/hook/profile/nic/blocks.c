/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <string.h>

#include "nic/blocks.h"
#include "track/object.h"

static size_t room_in(void *block)
{
	return block ? record_block_of(block)->count : 0;
}

static void write_table(void **block, enum rec_kind kind, const void *entries,
			size_t count, size_t size)
{
	const struct rec_block shape = {
		.kind = kind,
		.count = (uint32_t) count,
		.stride = (uint32_t) size,
		.entry_size = (uint32_t) size,
	};
	void *old = *block, *grown = NULL;

	if (count > room_in(old))
		grown = record_alloc(&record, &shape, RECORD_DETAIL);
	*block = grown ? grown : old;
	if (*block)
		memcpy(*block, entries, room_in(*block) * size);
	if (grown && old)
		record_free(&record, old);
}

#define WRITE_TABLE(block, kind, array) \
	write_table(block, kind, (array).at, (array).count, sizeof(*(array).at))

void nic_blocks_write(struct nic_blocks *blocks, const struct nics *nics)
{
	write_table(&blocks->node, REC_NODE, &nics->node, 1,
		    sizeof(nics->node));
	WRITE_TABLE(&blocks->devices, REC_NICS, nics->devices);
	/* A use without its devices would read as one that has none. */
	if (room_in(blocks->devices) < nics->devices.count)
		return;
	WRITE_TABLE(&blocks->uses, REC_NIC_USES, nics->uses);
	WRITE_TABLE(&blocks->counters, REC_NIC_COUNTERS, nics->counters);
}
