/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The mock plays what hardware providers do to their own tables and fids. */
#include <stdlib.h>
#include <string.h>

#include "mock/rig.h"

/* Tables that the provider changes to. They count the calls that reach them. */
static struct fi_ops_msg new_msg;
static struct fi_ops_tagged new_tagged;
static struct fi_ops_cq new_cq;
static int reached;

static ssize_t new_inject(struct fid_ep *ep, const void *buf, size_t len,
			  fi_addr_t dest_addr)
{
	reached++;
	return 0;
}

static ssize_t new_tinject(struct fid_ep *ep, const void *buf, size_t len,
			   fi_addr_t dest_addr, uint64_t tag)
{
	return new_inject(ep, buf, len, dest_addr);
}

static ssize_t new_recv(struct fid_ep *ep, void *buf, size_t len, void *desc,
			fi_addr_t src_addr, void *context)
{
	return new_inject(ep, buf, len, src_addr);
}

static ssize_t new_read(struct fid_cq *cq, void *buf, size_t count)
{
	reached++;
	return new_cq.readfrom(cq, buf, count, NULL);
}

static struct fid_ep *play(ssize_t (*script)(const struct mock_call *call))
{
	new_msg = *mock.tables.msg;
	new_msg.inject = new_inject;
	new_msg.recv = new_recv;
	new_tagged = *mock.tables.tagged;
	new_tagged.inject = new_tinject;
	new_cq = *mock.tables.cq;
	new_cq.read = new_read;
	mock.script = script;
	net = net_open(mock_hints());
	port = port_create(net, NULL);
	return port->ep;
}

static struct fid_ep *ep_of(const struct mock_call *call)
{
	return (struct fid_ep *) call->fid;
}

static bool closing_endpoint(const struct mock_call *call)
{
	return called(call, "close") && call->fid->fclass == FI_CLASS_EP;
}

static void expect_reached_and_counted(enum call_id call, int times)
{
	EXPECT(reached, times);
	EXPECT(seen_calls(call), times);
}

/* These also compare the pointers, to learn who owns the receive context. */
static ssize_t like_cxi_shm_and_rxm(const struct mock_call *call)
{
	if (called(call, "bind") || enabling(call))
		REQUIRE(ep_of(call)->msg == mock.tables.msg);
	if (enabling(call)) {
		ep_of(call)->msg = &new_msg;
		ep_of(call)->tagged = &new_tagged;
	}
	if (closing_endpoint(call)) {
		REQUIRE(ep_of(call)->msg == &new_msg);
		REQUIRE(ep_of(call)->tagged == &new_tagged);
		REQUIRE(ep_of(call)->rma == mock.tables.rma);
		REQUIRE(ep_of(call)->cm == mock.tables.cm);
		REQUIRE(call->fid->ops == mock.tables.fid);
	}
	return MOCK_PASS;
}

CASE(data_tables_change_at_enable)
{
	struct fid_ep *ep = play(like_cxi_shm_and_rxm);

	port_enable(port);
	CHECK(fi_inject(ep, payload, LENGTH, 0));
	expect_reached_and_counted(CALL_INJECT, 1);
	reached = 0;
	CHECK(fi_tinject(ep, payload, LENGTH, 0, 0));
	expect_reached_and_counted(CALL_TINJECT, 1);
	net_close(net);
}

/* It owns a table on the heap, and enables from inside connect and accept. */
static ssize_t like_verbs(const struct mock_call *call)
{
	if (called(call, "connect") || called(call, "accept"))
		CHECK(fi_enable(ep_of(call)));
	if (enabling(call))
		ep_of(call)->msg->inject = new_inject;
	if (closing_endpoint(call)) {
		REQUIRE(ep_of(call)->msg == mock.tables.msg);
		free(ep_of(call)->msg);
	}
	return MOCK_PASS;
}

static void connect_like_verbs(bool accepting)
{
	struct fi_ops_msg *own = malloc(sizeof(*own));
	struct fid_ep *ep;

	REQUIRE(own);
	*own = *mock.tables.msg;
	mock.tables.msg = own;
	ep = play(like_verbs);
	CHECK(accepting ? fi_accept(ep, NULL, 0)
			: fi_connect(ep, payload, NULL, 0));
	REQUIRE(own->inject == new_inject);
	CHECK(fi_inject(ep, payload, LENGTH, 0));
	expect_reached_and_counted(CALL_INJECT, 1);
	EXPECT(seen(accepting ? COUNTER_CONN_ACCEPTS : COUNTER_CONN_CONNECTS),
	       1);
	net_close(net);
}

CASE(a_slot_changes_inside_connect)
{
	connect_like_verbs(false);
}

CASE(a_slot_changes_inside_accept)
{
	connect_like_verbs(true);
}

static struct fid_ep *shared_rx;

static ssize_t like_verbs_xrc(const struct mock_call *call)
{
	if (enabling(call))
		shared_rx->msg = &new_msg;
	return MOCK_PASS;
}

CASE(a_shared_contexts_table_changes_at_enable)
{
	struct fid_ep *ep = play(like_verbs_xrc);

	CHECK(fi_srx_context(net->domain, NULL, &shared_rx, NULL));
	CHECK(fi_ep_bind(ep, &shared_rx->fid, 0));
	port_enable(port);
	CHECK(fi_recv(shared_rx, payload, LENGTH, NULL, 0, NULL));
	expect_reached_and_counted(CALL_RECV, 1);
}

static ssize_t like_efa(const struct mock_call *call)
{
	if (enabling(call))
		port->tx_cq->ops = port->rx_cq->ops = &new_cq;
	return MOCK_PASS;
}

static void enable_and_read(void)
{
	port_enable(port);
	exchange(port, 2);
	EXPECT(reached, 4);
	EXPECT(seen(COUNTER_CQ_ENTRIES), 4);
	EXPECT(seen(COUNTER_TX_COMPLETED), if_detailed(2));
	net_close(net);
}

CASE(a_cqs_table_changes_at_enable)
{
	play(like_efa);
	enable_and_read();
}

/* A CQ has no table until an endpoint is enabled, and one means ready. */
static ssize_t like_opx(const struct mock_call *call)
{
	if (called(call, "cq_open"))
		mock.tables.cq = NULL;
	if (enabling(call))
		REQUIRE(!port->tx_cq->ops && !port->rx_cq->ops);
	return like_efa(call);
}

CASE(a_cq_has_no_table_until_enable)
{
	play(like_opx);
	enable_and_read();
}

/* Once enabled, another thread may be calling: the hook's table must stay. */
static ssize_t like_psm(const struct mock_call *call)
{
	bool setting =
		called(call, "control") && call->args[0] == FI_SETOPSFLAG;

	if (setting)
		REQUIRE(ep_of(call)->msg != mock.tables.msg);
	if (setting || called(call, "bind"))
		ep_of(call)->tagged =
			reached ? mock.tables.tagged : &new_tagged;
	return MOCK_PASS;
}

CASE(the_tagged_table_changes_at_bind_and_with_flags)
{
	struct fid_ep *ep = play(like_psm);
	uint64_t flags = FI_TRANSMIT;

	port_enable(port);
	CHECK(fi_tinject(ep, payload, LENGTH, 0, 0));
	expect_reached_and_counted(CALL_TINJECT, 1);
	CHECK(fi_control(&ep->fid, FI_SETOPSFLAG, &flags));
	CHECK(fi_tinject(ep, payload, LENGTH, 0, 0));
	EXPECT(reached, 1);
	EXPECT(seen_calls(CALL_TINJECT), 2);
}

/* Every opening gives this one fid, which only the last close frees. */
static struct fid *only;
static int references;

static ssize_t reuse_one_fid(const struct mock_call *call)
{
	int result_at = called(call, "fabric")	     ? 1
			: called(call, "rx_context") ? 2
			: called(call, "mr_reg")     ? 6
						     : 0;

	if (result_at && only) {
		*(struct fid **) call->args[result_at] = only;
		references++;
		return 0;
	}
	if (called(call, "close") && call->fid == only && references) {
		references--;
		return 0;
	}
	return MOCK_PASS;
}

CASE(one_fabric_is_returned_twice)
{
	struct net *first = net_open(mock_hints());

	only = &first->fabric->fid;
	play(reuse_one_fid);
	REQUIRE(net->fabric == first->fabric);
	net_close(first);
	port_enable(port);
	exchange(port_open(net, NULL), 2);
	EXPECT(seen_calls(CALL_TSEND), 2);
	EXPECT(observe()->header.state, REC_RUNNING);
	net_close(net);
	EXPECT(observe()->header.state, REC_CLOSED);
}

CASE(one_fid_is_both_contexts)
{
	struct fid_ep *sep, *tx, *rx;

	play(reuse_one_fid);
	CHECK(fi_scalable_ep(net->domain, net->info, &sep, NULL));
	CHECK(fi_tx_context(sep, 0, NULL, &tx, NULL));
	only = &tx->fid;
	CHECK(fi_rx_context(sep, 0, NULL, &rx, NULL));
	CHECK(fi_enable(tx));
	CHECK(fi_inject(tx, payload, LENGTH, 0));
	CHECK(fi_close(&tx->fid));
	CHECK(fi_recv(rx, payload, LENGTH, NULL, 0, NULL));
	CHECK(fi_close(&rx->fid));
	CHECK(fi_close(&sep->fid));
	EXPECT(seen_all_calls(), 2);
	EXPECT(seen_closed(REC_TX_CTX) + seen_closed(REC_RX_CTX),
	       seen_opened(REC_TX_CTX) + seen_opened(REC_RX_CTX));
}

CASE(a_cache_returns_one_registration_twice)
{
	struct fid_mr *mr;

	open_rig(NULL);
	CHECK(fi_mr_reg(net->domain, payload, 20, 0, 0, 0, 0, &mr, NULL));
	only = &mr->fid;
	mock.script = reuse_one_fid;
	CHECK(fi_mr_reg(net->domain, payload, 10, 0, 0, 0, 0, &mr, NULL));
	EXPECT(seen_calls(CALL_MR_REG), 2);
	CHECK(fi_close(only));
	EXPECT(seen(COUNTER_MR_COUNT), 1);
	CHECK(fi_close(only));
	EXPECT(seen(COUNTER_MR_COUNT), 0);
	EXPECT(seen(COUNTER_MR_BYTES), 0);
}
