/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The caller's structs, which start with their size in its release. */
#ifndef API_SIZED_H
#define API_SIZED_H

#include <string.h>

#include "common.h"

/*
 * Copies an entry of known bytes into a list, cut or padded with zeros to fit.
 * The first in the list gives the size of them all.
 */
static inline void sized_put(void *list, size_t index, void *entry,
			     size_t known)
{
	size_t size = *(size_t *) list;
	char *place = (char *) list + index * size;

	*(size_t *) entry = size;
	memset(place, 0, size);
	memcpy(place, entry, MIN(size, known));
}

#endif
