/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Odd tables, and calls and objects that are the provider's own. */
#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "mock/rig.h"

CASE(what_is_null_stays_null)
{
	struct fid_ep *ep;

	mock.tables.atomic = NULL;
	mock.tables.msg->injectdata = NULL;
	mock.tables.cq->sread = NULL;
	mock.tables.domain->endpoint2 = NULL;
	ep = open_rig(NULL);
	REQUIRE(!ep->atomic && !ep->msg->injectdata);
	REQUIRE(!port->rx_cq->ops->sread && !net->domain->ops->endpoint2);
}

CASE(a_table_of_size_0_is_whole)
{
	mock.tables.tagged->size = 0;
	CHECK(fi_tinjectdata(open_rig(NULL), payload, LENGTH, 0, 0, 0));
	EXPECT(seen_calls(CALL_TINJECTDATA), 1);
}

CASE(a_short_table_gains_no_slot)
{
	mock.tables.collective->size =
		offsetof(struct fi_ops_collective, barrier2);
	EXPECT(fi_barrier2(open_rig(NULL), 0, FI_COMPLETION, NULL), -FI_ENOSYS);
}

CASE(slots_newer_than_the_headers_are_kept)
{
	static struct newer {
		struct fi_ops_domain known;
		void *added[2];
	} newer = { .added = { payload, &newer } };
	const struct newer *hooked;

	newer.known = *mock.tables.domain;
	newer.known.size = sizeof(newer);
	mock.tables.domain = &newer.known;
	open_rig(NULL);
	hooked = (const struct newer *) net->domain->ops;
	EXPECT(hooked->known.size, sizeof(newer));
	REQUIRE(hooked->added[0] == payload && hooked->added[1] == &newer);
	EXPECT(seen_opened(REC_EP), 1);
}

static ssize_t offer_extension(const struct mock_call *call)
{
	if (!called(call, "open_ops"))
		return MOCK_PASS;
	*(void **) call->args[2] = call->fid;
	return 0;
}

CASE(an_extension_gets_the_providers_own_fid)
{
	struct fid_ep *ep = open_rig(NULL);
	void *ops = NULL;

	mock.script = offer_extension;
	CHECK(fi_open_ops(&ep->fid, "vendor", 0, &ops, NULL));
	REQUIRE(ops == ep);
}

CASE(a_fids_context_belongs_to_others)
{
	struct fid_ep *ep = open_rig(NULL);

	REQUIRE(!ep->fid.context && !port->rx_cq->fid.context);
	ep->fid.context = port->rx_cq->fid.context = (void *) 1;
	exchange(port, 1);
	EXPECT(seen(COUNTER_CQ_ENTRIES), 2);
	net_close(net);
}

CASE(a_cq_from_an_extension_can_be_bound)
{
	struct fi_cq_attr attr = { .format = FI_CQ_FORMAT_TAGGED };
	struct port own = { 0 };

	net = net_open(mock_hints());
	CHECK(mock.tables.domain->cq_open(net->domain, &attr, &own.tx_cq,
					  NULL));
	own.rx_cq = own.tx_cq;
	CHECK(fi_endpoint(net->domain, net->info, &own.ep, NULL));
	CHECK(fi_ep_bind(own.ep, &own.tx_cq->fid, FI_TRANSMIT | FI_RECV));
	CHECK(fi_enable(own.ep));
	exchange(&own, 3);
	EXPECT(seen_all_calls(), 6);
	EXPECT(seen(COUNTER_TX_PENDING) + seen(COUNTER_RX_PENDING), 0);
	CHECK(fi_close(&own.ep->fid));
	CHECK(fi_close(&own.tx_cq->fid));
}

static ssize_t call_itself(const struct mock_call *call)
{
	const uint64_t *args = call->args;

	if (called(call, "tsend"))
		CHECK(fi_inject(port->ep, payload, LENGTH, 0));
	if (called(call, "poll") || called(call, "wait"))
		fi_cq_read(port->rx_cq, NULL, 0);
	if (called(call, "cq_read"))
		return fi_cq_readfrom((struct fid_cq *) call->fid,
				      (void *) args[0], args[1], NULL);
	return MOCK_PASS;
}

CASE(only_the_outermost_call_counts)
{
	struct fid_poll *poll;
	struct fid_wait *wait;

	open_rig(NULL);
	CHECK(fi_poll_open(net->domain, &(struct fi_poll_attr){ 0 }, &poll));
	CHECK(fi_wait_open(net->fabric, &(struct fi_wait_attr){ 0 }, &wait));
	mock.script = call_itself;
	exchange(port, 5);
	CHECK(fi_poll(poll, NULL, 0));
	CHECK(fi_wait(wait, 0));
	EXPECT(seen_all_calls(), 10);
	EXPECT(seen(COUNTER_CQ_ENTRIES), 10);
	EXPECT(seen(COUNTER_CQ_EMPTY), 0);
	CHECK(fi_close(&poll->fid));
	CHECK(fi_close(&wait->fid));
}

static void *transfer_for_a_collective(void *ep)
{
	struct fi_msg_tagged msg = { 0 };

	CHECK(fi_tsendmsg(ep, &msg, FI_PEER_TRANSFER));
	CHECK(fi_trecvmsg(ep, &msg, FI_PEER_TRANSFER));
	return NULL;
}

CASE(a_progress_threads_transfers_do_not_count)
{
	pthread_t thread;

	EXPECT(pthread_create(&thread, NULL, transfer_for_a_collective,
			      open_rig(NULL)),
	       0);
	pthread_join(thread, NULL);
	EXPECT(seen_all_calls(), 0);
}

static struct net *core;

static ssize_t open_core_in_domain(const struct mock_call *call)
{
	if (called(call, "domain")) {
		mock.script = NULL;
		core = net_open(mock_hints());
		port_open(core, NULL);
	}
	return MOCK_PASS;
}

CASE(a_layered_providers_core_is_left_alone)
{
	mock.script = open_core_in_domain;
	open_rig(NULL);
	REQUIRE(core->ports->ep->tagged == mock.tables.tagged);
	exchange(core->ports, 3);
	exchange(port, 1);
	EXPECT(seen_calls(CALL_TSEND), 1);
	EXPECT(seen_opened(REC_DOMAIN), 1);
	EXPECT(seen_opened(REC_FABRIC), 1);
}

CASE(a_peer_object_is_left_alone)
{
	struct fi_cq_attr attr = { .flags = FI_PEER };
	struct fid_cq *cq;

	open_rig(NULL);
	CHECK(fi_cq_open(net->domain, &attr, &cq, NULL));
	REQUIRE(cq->ops == mock.tables.cq);
	CHECK(fi_close(&cq->fid));
}

static ssize_t set_errno(const struct mock_call *call)
{
	errno = EDOM;
	return MOCK_PASS;
}

#define KEEPS_ERRNO(call)            \
	do {                         \
		errno = 0;           \
		CHECK(call);         \
		EXPECT(errno, EDOM); \
	} while (0)

CASE(errno_is_the_providers)
{
	struct fi_info *hints = mock_hints(),
		       *info = net_find(hints, FIXTURE_API);
	struct fi_cq_attr attr = { .format = FI_CQ_FORMAT_TAGGED };
	struct fi_cq_tagged_entry entry;
	struct fid_fabric *fabric;
	struct fid_domain *domain;
	struct fid_ep *ep;
	struct fid_cq *cq;
	struct fid_mr *mr;

	mock.script = set_errno;
	KEEPS_ERRNO(fi_fabric(info->fabric_attr, &fabric, NULL));
	KEEPS_ERRNO(fi_domain(fabric, info, &domain, NULL));
	KEEPS_ERRNO(fi_cq_open(domain, &attr, &cq, NULL));
	KEEPS_ERRNO(fi_endpoint(domain, info, &ep, NULL));
	KEEPS_ERRNO(fi_ep_bind(ep, &cq->fid, FI_TRANSMIT));
	KEEPS_ERRNO(fi_enable(ep));
	KEEPS_ERRNO(fi_mr_reg(domain, payload, 1, 0, 0, 0, 0, &mr, NULL));
	KEEPS_ERRNO(fi_send(ep, payload, LENGTH, NULL, 0, NULL));
	KEEPS_ERRNO(fi_cq_read(cq, &entry, 1));
	KEEPS_ERRNO(fi_close(&mr->fid));
	KEEPS_ERRNO(fi_close(&ep->fid));
	KEEPS_ERRNO(fi_close(&cq->fid));
	KEEPS_ERRNO(fi_close(&domain->fid));
	KEEPS_ERRNO(fi_close(&fabric->fid));
	EXPECT(seen_calls(CALL_SEND), 1);
	fi_freeinfo(info);
	fi_freeinfo(hints);
}
