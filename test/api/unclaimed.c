/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Where the hook may not claim, asking for the truth does no harm. */
#include "api/early.h"
#include "provider/cases.h"

static void ask_in_vain(bool peeks)
{
	struct link link = link_open(chosen_hints(), NULL);
	struct fid_profile *prof = open_profile(link.to->ep);
	struct fi_profile_info info = { .size = sizeof(info) };
	struct log arrived = { 0 }, matched = { 0 };

	listen_to(prof, &arrived, &matched);
	EXPECT(is_listed(prof, FI_VAR_UNEXP_MSG_CNT), peeks);
	EXPECT(is_listed(prof, FI_VAR_UNEXP_MSG_QUEUE), peeks);
	send_early(&link, MESSAGES);
	WHILE_WAITING(peeks &&var(prof, COUNT) < TAGS)
		link_progress(&link);
	CHECK(ext->describe_event(prof, FI_EVENT_UNEXP_MSG_RECVD, &info));
	EXPECT(info.quality,
	       peeks ? FI_PROFILE_LOWER_BOUND : FI_PROFILE_ABSENT);
	REQUIRE(info.reason[0]);
	receive_last_tag_first(&link);
	if (!peeks) {
		EXPECT(arrived.count + matched.count, 0);
		REQUIRE(!detailed() || !var(prof, "unexpected.peeks"));
	}
	CHECK(fi_profile_close(prof));
	link_close(&link);
}

CASE(peeks_give_a_lower_bound)
{
	ask_in_vain(true);
}

CASE(without_peeks_the_queue_is_absent)
{
	ask_in_vain(false);
}
