/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Messages that come before their receives, and a log of their events. */
#ifndef TEST_API_EARLY_H
#define TEST_API_EARLY_H

#include "api/link.h"

#define MESSAGES 40
#define TAGS 4
#define COUNT "pvar_unexp_msg_cnt"

struct log {
	struct fi_profile_entry entries[MESSAGES];
	size_t count;
};

/* Message n has tag n % TAGS, and n + 1 bytes that are all n. */
void send_early(const struct link *link, size_t count);
void receive(const struct link *link, size_t n);
void receive_last_tag_first(const struct link *link);

void listen_to(struct fid_profile *prof, struct log *arrived,
	       struct log *matched);

#endif
