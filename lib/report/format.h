/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Figures and untrusted strings as people read them. */
#ifndef REPORT_FORMAT_H
#define REPORT_FORMAT_H

#include "record/snapshot.h"

/* Returned by value, so that one printf can use several. */
struct label {
	char text[32];
};

struct phrase {
	char text[4 * sizeof(((struct rec_header *) 0)->command)];
};

struct label format_count(uint64_t count); /* 1,234,567 */
struct label format_bytes(uint64_t bytes); /* 512 B, 1.5 MiB */
struct label format_duration(uint64_t ns); /* 250 ns, 1.2 ms, 3 min 20 s */
struct label format_value(uint64_t value, enum value_unit unit);

/* The plural ending for a count. */
static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

/* The bound of the bucket that holds a percentile: "< 4.1 us" */
struct label format_percentile(const uint64_t times[REC_TIME_BUCKETS],
			       unsigned int percent);

/* Control characters and bytes that are not UTF-8 become \xNN. */
struct phrase format_text(const char *untrusted);

/* The same in at most limit bytes, cut between characters. */
struct phrase format_excerpt(const char *untrusted, size_t limit);

/* The length of the first character if it is safe on a terminal, or else 0. */
size_t printable_length(const char *untrusted);

/* The address behind an fi_addr_t, or else its number. Safe to print. */
struct phrase format_peer(const struct snapshot *snapshot,
			  const struct snap_object *endpoint, uint64_t peer);

#endif
