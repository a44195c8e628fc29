/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The record's copy of what the process knows of its NICs. */
#ifndef NIC_BLOCKS_H
#define NIC_BLOCKS_H

#include "record/nics.h"

/* The entries of each block, or NULL while there is none. */
struct nic_blocks {
	void *node, *devices, *uses, *counters;
};

/*
 * Within a move, under the registry's lock. If the record cannot grow, what
 * has no room is left out.
 */
void nic_blocks_write(struct nic_blocks *blocks, const struct nics *nics);

#endif
