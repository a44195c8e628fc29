/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* An endpoint's traffic in one direction, per peer. */
#ifndef TRACK_PEERS_H
#define TRACK_PEERS_H

#include "track/keyed.h"

#define MAX_PEERS (UINT32_C(1) << 22)

struct peers {
	struct keyed index;
	struct pool pool;
};

/* An entry takes stride bytes, and starts with a struct rec_peer. */
static inline void peers_init(struct peers *peers, enum rec_table table,
			      uint32_t owner, size_t stride, uint32_t limit)
{
	keyed_init(&peers->index);
	pool_init(&peers->pool, REC_PEERS, table, owner,
		  MIN(stride, sizeof(struct rec_peer)), stride, limit);
}

static inline void peers_release(struct peers *peers)
{
	keyed_release(&peers->index);
	pool_release(&peers->pool, &record);
}

/* Makes the entry if need be. NULL if there is no room. */
static always_inline struct rec_peer *peers_get(struct peers *peers,
						uint64_t key)
{
	struct rec_peer *peer = keyed_find(&peers->index, key);

	return likely(peer) ? peer
			    : keyed_add(&peers->index, key, &peers->pool);
}

static always_inline void peer_add(struct rec_peer *peer, uint64_t bytes)
{
	peer->messages++;
	peer->bytes += bytes;
}

static always_inline void peer_add_message(struct rec_peer *peer,
					   uint64_t bytes, uint64_t tag,
					   uint64_t data)
{
	peer_add(peer, bytes);
	peer->tag_sum += tag;
	peer->tag_check += rec_tag_check(tag);
	peer->data_sum += (uint32_t) data;
}

#endif
