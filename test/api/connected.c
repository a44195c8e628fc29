/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The connection variables and a shared receive context, on tcp. */
#include "api/client.h"
#include "provider/cases.h"

#define ACCEPTED 2

static struct net *net;
static struct fid_eq *eq;
static struct fid_cq *cq;

/* Returns the event, or 0 for an error. */
static uint32_t next_event(struct fi_eq_cm_entry *entry)
{
	struct fi_eq_err_entry error = { 0 };
	uint32_t event;
	ssize_t ret;

	WHILE_WAITING((ret = fi_eq_read(eq, &event, entry, sizeof(*entry),
					0)) == -FI_EAGAIN)
		fi_cq_read(cq, NULL, 0);
	if (ret != -FI_EAVAIL) {
		CHECK(ret);
		return event;
	}
	CHECK(fi_eq_readerr(eq, &error, 0));
	return 0;
}

static struct fid_ep *open_endpoint(struct fi_info *info, struct fid_ep *shared)
{
	struct fid_ep *ep;

	if (shared)
		info->ep_attr->rx_ctx_cnt = FI_SHARED_CONTEXT;
	CHECK(fi_endpoint(net->domain, info, &ep, NULL));
	CHECK(fi_ep_bind(ep, &eq->fid, 0));
	CHECK(fi_ep_bind(ep, &cq->fid, FI_TRANSMIT | FI_RECV));
	if (shared)
		CHECK(fi_ep_bind(ep, &shared->fid, 0));
	CHECK(fi_enable(ep));
	return ep;
}

/* Gives the request's info. */
static struct fi_info *request(struct fid_pep *pep, struct fid_ep **client)
{
	struct fi_eq_cm_entry entry;
	char name[128];
	size_t length = sizeof(name);

	CHECK(fi_getname(&pep->fid, name, &length));
	*client = open_endpoint(net->info, NULL);
	CHECK(fi_connect(*client, name, NULL, 0));
	EXPECT(next_event(&entry), FI_CONNREQ);
	return entry.info;
}

static void expect_predefined(struct fid_profile *prof, const char *name,
			      uint32_t id, uint64_t value)
{
	EXPECT(id_of(prof, name), id);
	REQUIRE(is_listed(prof, id));
	EXPECT(var(prof, name), value);
}

static void receive_through(struct fid_ep *shared, struct fid_ep **clients)
{
	struct fid_profile *prof = open_profile(shared);
	static char buffers[ACCEPTED + 1][8];

	for (int i = 0; i <= ACCEPTED; i++)
		CHECK(fi_recv(shared, buffers[i], 8, NULL, 0, buffers[i]));
	EXPECT(count_pending(prof), ACCEPTED + 1);
	for (int i = 0; i < ACCEPTED; i++) {
		CHECK(fi_inject(clients[i], "message", 8, 0));
		REQUIRE(net_next(net, cq).op_context == buffers[i]);
		REQUIRE(!pending_with(prof, buffers[i]).call);
	}
	EXPECT(count_pending(prof), 1);
	EXPECT(pending_with(prof, buffers[ACCEPTED]).addr, FI_ADDR_UNSPEC);
	CHECK(fi_profile_close(prof));
}

CASE(two_are_accepted_and_one_rejected)
{
	struct fid_ep *clients[ACCEPTED + 1], *servers[ACCEPTED], *shared;
	struct fi_cq_attr cq_attr = { .format = FI_CQ_FORMAT_MSG };
	struct fi_eq_attr eq_attr = { .wait_obj = FI_WAIT_UNSPEC };
	struct fi_info *hints = chosen_hints(), *info;
	struct fid_profile *fabric, *prof;
	struct fi_eq_cm_entry entry;
	struct fid_pep *pep;

	hints->caps = FI_MSG;
	hints->ep_attr->type = FI_EP_MSG;
	net = net_open(hints);
	fabric = open_profile(net->fabric);
	CHECK(fi_eq_open(net->fabric, &eq_attr, &eq, NULL));
	CHECK(fi_cq_open(net->domain, &cq_attr, &cq, NULL));
	CHECK(fi_srx_context(net->domain, net->info->rx_attr, &shared, NULL));
	CHECK(fi_passive_ep(net->fabric, net->info, &pep, NULL));
	CHECK(fi_pep_bind(pep, &eq->fid, 0));
	CHECK(fi_listen(pep));

	for (int i = 0; i < ACCEPTED; i++) {
		info = request(pep, &clients[i]);
		servers[i] = open_endpoint(info, shared);
		CHECK(fi_accept(servers[i], NULL, 0));
		EXPECT(next_event(&entry), FI_CONNECTED);
		EXPECT(next_event(&entry), FI_CONNECTED);
		fi_freeinfo(info);
	}
	info = request(pep, &clients[ACCEPTED]);
	CHECK(fi_reject(pep, info->handle, NULL, 0));
	EXPECT(next_event(&entry), 0);
	fi_freeinfo(info);

	expect_predefined(fabric, "pvar_connection_cnt", FI_VAR_CONNECTION_CNT,
			  2 * ACCEPTED);
	expect_predefined(fabric, "pvar_conn_request", FI_VAR_CONN_REQUEST,
			  ACCEPTED + 1);
	expect_predefined(fabric, "pvar_conn_accept", FI_VAR_CONN_ACCEPT,
			  ACCEPTED);
	expect_predefined(fabric, "pvar_conn_reject", FI_VAR_CONN_REJECT, 1);
	prof = open_profile(clients[0]);
	EXPECT(var(prof, "pvar_conn_request"), 1);
	EXPECT(var(prof, "pvar_conn_accept"), 0);
	REQUIRE(!is_listed(prof, FI_VAR_UNEXP_MSG_CNT));
	CHECK(fi_profile_close(prof));
	receive_through(shared, clients);

	for (int i = 0; i <= ACCEPTED; i++)
		CHECK(fi_close(&clients[i]->fid));
	for (int i = 0; i < ACCEPTED; i++)
		CHECK(fi_close(&servers[i]->fid));
	CHECK(fi_close(&pep->fid));
	CHECK(fi_close(&shared->fid));
	CHECK(fi_close(&cq->fid));
	CHECK(fi_close(&eq->fid));
	EXPECT(var(fabric, "pvar_conn_reject"), 1);
	CHECK(fi_profile_close(fabric));
	net_close(net);
}
