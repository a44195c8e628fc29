/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Setting endpoints and their domains up, and taking them down. */
#ifndef TRACK_ENDPOINT_H
#define TRACK_ENDPOINT_H

#include "track/object.h"

/* For object.c, under the registry's lock. */
void endpoint_init(struct object *endpoint);
void endpoint_close(struct object *endpoint);
void endpoint_release(struct object *endpoint);

/* The rest take live objects, and need no lock held. */

void domain_describe(struct object *domain, const struct fi_info *info,
		     const char *provider);

/* An endpoint with no info of its own takes after its parent. */
void endpoint_describe(struct object *endpoint, const struct fi_info *info);
void endpoint_describe_tx(struct object *endpoint,
			  const struct fi_tx_attr *attr);
void endpoint_describe_rx(struct object *endpoint,
			  const struct fi_rx_attr *attr);

/* target is any object; flags are fi_ep_bind's. */
void endpoint_bind(struct object *endpoint, struct object *target,
		   uint64_t flags);

/* Tells an endpoint's shared receive context where its receives complete. */
void endpoint_link_shared(struct object *endpoint, struct object *shared);

/* For a provider that completes a call whose default flags ask for it. */
void endpoint_imply_flags(struct object *endpoint, enum rec_side side,
			  uint64_t flags);

void endpoint_set_address(struct object *endpoint, const void *address,
			  size_t length);
void endpoint_set_peer(struct object *endpoint, const void *address,
		       size_t length);

#endif
