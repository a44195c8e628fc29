/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* From a record's NIC blocks to a snapshot, trusting none of their bytes. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "record/snapshot.h"

void nics_init(struct nics *nics)
{
	*nics = (struct nics){ .node.cpu_temperature = REC_NO_TEMPERATURE };
}

void nics_free(struct nics *nics)
{
	free(nics->devices.at);
	free(nics->counters.at);
	free(nics->uses.at);
	nics_init(nics);
}

uint64_t nics_used(const struct nics *nics)
{
	const struct rec_nic_use *use;
	uint64_t used = 0;

	array_for_each(use, nics->uses)
		used |= use->nics;
	return used;
}

const char *nic_interface(const struct nics *nics, const struct rec_nic *nic)
{
	const struct rec_nic_use *use;

	array_for_each(use, nics->uses)
		if (use->nics & nic_bit(nics, nic) && nic->name[0] &&
		    strcmp(use->interface, nic->name) != 0)
			return use->interface;
	return NULL;
}

bool nic_make_sound(struct rec_nic *nic)
{
	TERMINATE(nic->name);
	TERMINATE(nic->pci);
	TERMINATE(nic->vendor);
	TERMINATE(nic->model);
	TERMINATE(nic->place_reason);
	TERMINATE(nic->firmware);
	TERMINATE(nic->port_reason);
	for (size_t i = 0; i < REC_MAX_PORTS; i++)
		if (nic->ports[i].state >= REC_PORT_STATES ||
		    nic->ports[i].link_layer >= REC_LINK_LAYERS)
			return false;
	return nic->nic_class < REC_NIC_CLASSES;
}

static bool sound_device(void *entry)
{
	return nic_make_sound(entry);
}

static bool sound_use(void *entry)
{
	struct rec_nic_use *use = entry;

	TERMINATE(use->provider);
	TERMINATE(use->domain);
	TERMINATE(use->interface);
	TERMINATE(use->reason);
	return use->found_by < REC_FOUND_BY_WAYS;
}

static bool sound_counter(void *entry)
{
	struct rec_nic_counter *counter = entry;

	TERMINATE(counter->name);
	return counter->source < REC_COUNTER_SOURCES &&
	       counter->state < REC_COUNTER_STATES;
}

/* A table only grows, so of two copies of it the longer is the later. */
static int read_table(const struct rec_block *block, void *array, size_t *count,
		      size_t size, size_t limit, bool (*sound)(void *entry))
{
	const char *from = (const char *) (block + 1);
	char *entries;

	if (block->entry_size < size || block->count > limit)
		return -EINVAL;
	if (block->count <= *count)
		return 0;
	memcpy(&entries, array, sizeof(entries));
	entries = reallocarray(entries, block->count, size);
	if (!entries)
		return -ENOMEM;
	memcpy(array, &entries, sizeof(entries));
	*count = block->count;
	for (size_t i = 0; i < block->count; i++)
		if (!sound(memcpy(entries + i * size, from + i * block->stride,
				  size)))
			return -EINVAL;
	return 0;
}

#define READ_TABLE(block, array, limit, sound)                              \
	read_table(block, &(array).at, &(array).count, sizeof(*(array).at), \
		   limit, sound)

static int read_node(struct rec_node *node, const struct rec_block *block)
{
	if (block->entry_size < sizeof(*node) || block->count != 1)
		return -EINVAL;
	memcpy(node, block + 1, sizeof(*node));
	for (size_t i = 0; i < REC_MAX_FANS; i++)
		TERMINATE(node->fans[i].name);
	return 0;
}

int nics_read_block(struct nics *nics, const struct rec_block *block)
{
	switch (block->kind) {
	case REC_NODE:
		return read_node(&nics->node, block);
	case REC_NICS:
		return READ_TABLE(block, nics->devices, REC_MAX_NICS,
				  sound_device);
	case REC_NIC_USES:
		return READ_TABLE(block, nics->uses, REC_MAX_NIC_USES,
				  sound_use);
	case REC_NIC_COUNTERS:
		return READ_TABLE(block, nics->counters, REC_MAX_NIC_COUNTERS,
				  sound_counter);
	default:
		return 0;
	}
}

/* A copy taken while the writer added a device may refer to it too early. */
static void drop_strays(struct nics *nics)
{
	const struct rec_nic_counter *counter;
	const struct rec_nic *nic;
	struct rec_nic_use *use;
	uint64_t present = 0;
	size_t kept = 0;

	array_for_each(nic, nics->devices)
		present |= nic_bit(nics, nic);
	array_for_each(use, nics->uses)
		use->nics &= present;
	array_for_each(counter, nics->counters)
		if (counter->nic < nics->devices.count && counter->name[0])
			nics->counters.at[kept++] = *counter;
	nics->counters.count = kept;
}

void nics_settle(struct snapshot *snapshot)
{
	struct nics *nics = &snapshot->nics;
	const struct snap_object *object;

	drop_strays(nics);
	array_for_each(object, snapshot->objects) {
		const struct snap_object *domain =
			snapshot_ancestor(snapshot, object, REC_DOMAIN);
		uint32_t use = domain ? domain->rec.nic_use : 0;

		if (use && use <= nics->uses.count)
			nics->uses.at[use - 1].sent_bytes += object->sent_bytes;
	}
}
