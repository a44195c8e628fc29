/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <string.h>

#include "api/early.h"

void send_early(const struct link *link, size_t count)
{
	char payload[MESSAGES];

	for (size_t n = 0; n < count; n++) {
		memset(payload, (int) n, sizeof(payload));
		LINK_POST(link, fi_tinject(link->from->ep, payload, n + 1,
					   link->dest, n % TAGS));
	}
}

void receive(const struct link *link, size_t n)
{
	char payload[MESSAGES] = { 0 };
	struct fi_cq_err_entry entry;

	LINK_POST(link, fi_trecv(link->to->ep, payload, sizeof(payload), NULL,
				 FI_ADDR_UNSPEC, n % TAGS, 0, payload));
	entry = link_next(link, link->to->rx_cq);
	EXPECT(entry.err, 0);
	EXPECT(entry.len, n + 1);
	EXPECT(payload[n], n);
}

void receive_last_tag_first(const struct link *link)
{
	for (size_t tag = TAGS; tag--;)
		for (size_t n = tag; n < MESSAGES; n += TAGS)
			receive(link, n);
}

static int note(struct fid_profile *prof, struct fi_profile_desc *event,
		void *param, size_t size, void *context)
{
	uint64_t peeks = var(prof, "unexpected.peeks");
	struct log *log = context;

	EXPECT(size, 88);
	REQUIRE(log->count < MESSAGES);
	log->entries[log->count++] = *(struct fi_profile_entry *) param;
	REQUIRE(var(prof, COUNT) <= MESSAGES);
	EXPECT(var(prof, "unexpected.peeks"), peeks);
	return 0;
}

void listen_to(struct fid_profile *prof, struct log *arrived,
	       struct log *matched)
{
	CHECK(fi_profile_register_callback(prof, FI_EVENT_UNEXP_MSG_RECVD, note,
					   arrived));
	CHECK(fi_profile_register_callback(prof, FI_EVENT_UNEXP_MSG_MATCHED,
					   note, matched));
}
