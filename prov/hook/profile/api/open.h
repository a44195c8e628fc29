/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The names that the hook answers to in fi_open_ops(). */
#ifndef API_OPEN_H
#define API_OPEN_H

#include "track/object.h"

/* False for NULL, and for any name that is the provider's. */
bool api_serves(const char *name);

/* object is a fabric, a domain or has queues. Takes fi_open_ops's arguments. */
int api_open(struct object *object, const char *name, uint64_t flags,
	     void **ops, void *context);

#endif
