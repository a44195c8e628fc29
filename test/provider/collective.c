/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* rxm builds a collective from messages on the application's own endpoint. */
#include <rdma/fi_collective.h>

#include "provider/pair.h"

#define MEMBERS 2

static struct member {
	struct net *net;
	struct port *port;
	struct fid_eq *eq;
	struct fid_av_set *set;
	struct fid_mc *group;
	struct fi_context2 context;
	uint64_t sum;
} members[MEMBERS];

#define for_each_member(it) \
	for ((it) = members; (it) < members + MEMBERS; (it)++)

static void progress(void)
{
	struct member *member;

	for_each_member(member)
		net_progress(member->net);
}

static void open_member(struct member *member)
{
	struct fi_info *hints = pair_hints();

	hints->caps |= FI_COLLECTIVE;
	hints->domain_attr->av_type = FI_AV_TABLE;
	hints->domain_attr->data_progress = FI_PROGRESS_MANUAL;
	member->net = net_open(hints);
	member->port = port_create(member->net,
				   &(struct port_options){ .one_cq = true });
	CHECK(fi_eq_open(member->net->fabric, &(struct fi_eq_attr){ 0 },
			 &member->eq, NULL));
	CHECK(fi_ep_bind(member->port->ep, &member->eq->fid, 0));
	CHECK(fi_enable(member->port->ep));
}

static void join(struct member *member)
{
	struct fi_av_set_attr everyone = { .end_addr = MEMBERS - 1,
					   .stride = 1 };
	struct member *peer;
	fi_addr_t world;

	for_each_member(peer)
		net_insert(member->net, peer->port->ep);
	CHECK(fi_av_set(member->net->av, &everyone, &member->set, NULL));
	CHECK(fi_av_set_addr(member->set, &world));
	CHECK(fi_join_collective(member->port->ep, world, member->set, 0,
				 &member->group, NULL));
}

static void await_join(struct member *member)
{
	struct fi_eq_entry entry;
	uint32_t event;

	while (fi_eq_read(member->eq, &event, &entry, sizeof(entry), 0) ==
	       -FI_EAGAIN)
		progress();
	EXPECT(event, FI_JOIN_COMPLETE);
}

static void await_sum(struct member *member, uint64_t wanted)
{
	struct fi_cq_tagged_entry entry;

	while (fi_cq_read(member->port->tx_cq, &entry, 1) == -FI_EAGAIN)
		progress();
	REQUIRE(entry.op_context == &member->context);
	EXPECT(member->sum, wanted);
}

CASE(an_allreduce_is_one_call)
{
	const uint64_t addend = 21;
	struct member *member;

	for_each_member(member)
		open_member(member);
	for_each_member(member)
		join(member);
	for_each_member(member)
		await_join(member);
	for_each_member(member)
		CHECK(fi_allreduce(member->port->ep, &addend, 1, NULL,
				   &member->sum, NULL,
				   fi_mc_addr(member->group), FI_UINT64, FI_SUM,
				   0, &member->context));
	for_each_member(member)
		await_sum(member, MEMBERS * addend);
	EXPECT(seen_all_calls(), MEMBERS);
	EXPECT(seen_word(CALL_ALLREDUCE, REC_CALL_BYTES),
	       MEMBERS * sizeof(addend));
	EXPECT(seen(COUNTER_TX_COMPLETED), if_detailed(MEMBERS));
}
