/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Passive and connected endpoints. */
#include <stdlib.h>

#include "provider/pair.h"

#define LENGTH 64

static struct fid_pep *listener;
static struct fid_eq *server_eq, *client_eq;
static char listener_name[128];

/* Reads the other EQ too, since that is what moves a connection along. */
static struct fi_info *await(struct fid_eq *eq, ssize_t wanted)
{
	struct fid_eq *other = eq == server_eq ? client_eq : server_eq;
	struct fi_eq_cm_entry entry = { 0 };
	uint32_t event = 0;
	ssize_t result;

	do {
		fi_eq_read(other, &event, &entry, sizeof(entry), FI_PEEK);
		result = fi_eq_sread(eq, &event, &entry, sizeof(entry), 10, 0);
	} while (result == -FI_EAGAIN || result == -FI_ETIMEDOUT);
	EXPECT(result < 0 ? result : event, wanted);
	return entry.info;
}

static void listen_on_loopback(void)
{
	struct fi_eq_attr attr = { .wait_obj = FI_WAIT_UNSPEC };
	struct fi_info *hints = pair_hints();
	size_t length = sizeof(listener_name);

	hints->caps = FI_MSG;
	hints->ep_attr->type = FI_EP_MSG;
	net = net_open(hints);
	CHECK(fi_eq_open(net->fabric, &attr, &server_eq, NULL));
	CHECK(fi_eq_open(net->fabric, &attr, &client_eq, NULL));
	CHECK(fi_passive_ep(net->fabric, net->info, &listener, NULL));
	CHECK(fi_pep_bind(listener, &server_eq->fid, 0));
	CHECK(fi_listen(listener));
	CHECK(fi_getname(&listener->fid, listener_name, &length));
}

static struct fi_info *request_connection(void)
{
	sender = port_create(net, NULL);
	CHECK(fi_ep_bind(sender->ep, &client_eq->fid, 0));
	CHECK(fi_enable(sender->ep));
	CHECK(fi_connect(sender->ep, listener_name, NULL, 0));
	return await(server_eq, FI_CONNREQ);
}

static void connect_pair(struct fid_ep *shared_rx)
{
	struct fi_info *own = net->info, *request = request_connection();

	if (shared_rx)
		request->ep_attr->rx_ctx_cnt = FI_SHARED_CONTEXT;
	net->info = request;
	receiver = port_create(net, NULL);
	net->info = own;
	CHECK(fi_ep_bind(receiver->ep, &server_eq->fid, 0));
	if (shared_rx)
		CHECK(fi_ep_bind(receiver->ep, &shared_rx->fid, 0));
	CHECK(fi_enable(receiver->ep));
	CHECK(fi_accept(receiver->ep, NULL, 0));
	await(server_eq, FI_CONNECTED);
	await(client_eq, FI_CONNECTED);
	fi_freeinfo(request);
}

static void send_one(struct fid_ep *receiving)
{
	struct fi_context2 contexts[2];

	POST(net, fi_recv(receiving, received, LENGTH, NULL, 0, &contexts[0]));
	POST(net, fi_send(sender->ep, sent, LENGTH, NULL, 0, &contexts[1]));
	net_complete(net, sender->tx_cq, 1);
	net_complete(net, receiver->rx_cq, 1);
	expect_received(LENGTH);
	EXPECT(seen_all_calls(), 2);
	EXPECT(seen(COUNTER_RX_BYTES), if_detailed(LENGTH));
	port_close(sender);
	port_close(receiver);
}

static void close_all(void)
{
	CHECK(fi_close(&listener->fid));
	CHECK(fi_close(&server_eq->fid));
	CHECK(fi_close(&client_eq->fid));
	net_close(net);
}

CASE(one_is_rejected_and_one_accepted)
{
	struct fi_eq_err_entry error = { 0 };
	struct fi_info *request;

	listen_on_loopback();
	request = request_connection();
	CHECK(fi_reject(listener, request->handle, NULL, 0));
	await(client_eq, -FI_EAVAIL);
	CHECK(fi_eq_readerr(client_eq, &error, 0));
	fi_freeinfo(request);
	port_close(sender);

	connect_pair(NULL);
	EXPECT(seen(COUNTER_CONN_CONNECTS), 2);
	EXPECT(seen(COUNTER_CONN_REQUESTS), 2);
	EXPECT(seen(COUNTER_CONN_REJECTS), 1);
	EXPECT(seen(COUNTER_CONN_ACCEPTS), 1);
	EXPECT(seen(COUNTER_CONN_ESTABLISHED), 2);
	EXPECT(seen(COUNTER_EQ_ERRORS), 1);
	send_one(receiver->ep);
	close_all();
	EXPECT(seen_closed(REC_PASSIVE_EP), 1);
}

CASE(a_connection_receives_through_a_shared_context)
{
	struct fid_ep *shared_rx;

	listen_on_loopback();
	CHECK(fi_srx_context(net->domain, net->info->rx_attr, &shared_rx,
			     NULL));
	connect_pair(shared_rx);
	send_one(shared_rx);
	CHECK(fi_close(&shared_rx->fid));
	close_all();
}
