/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Every kind of object, and what is counted on it. */
#include <netinet/in.h>
#include <string.h>
#include <unistd.h>

#include "mock/rig.h"

/* From libfabric 1.20. */
#define MR_DMABUF (UINT64_C(1) << 40)

static void close_as(enum rec_type type, struct fid *fid)
{
	uint64_t closed = seen_closed(type);

	puts(type_names[type]);
	EXPECT(seen_object(fid)->rec.type, type);
	REQUIRE(seen_opened(type) > closed);
	CHECK(fi_close(fid));
	EXPECT(seen_closed(type), closed + 1);
}

/* The call opens `it`. */
#define OPEN_AND_CLOSE(type, name, call)  \
	do {                              \
		struct name *it = NULL;   \
		CHECK(call);              \
		close_as(type, &it->fid); \
	} while (0)

CASE(each_type_is_opened_and_closed)
{
	struct fid_ep *ep = open_rig(NULL), *sep;
	struct fid_fabric *fabric = net->fabric;
	struct fid_domain *domain = net->domain;
	struct fi_info *info = net->info;

	OPEN_AND_CLOSE(REC_DOMAIN, fid_domain,
		       fi_domain2(fabric, info, &it, FI_SOURCE, NULL));
	OPEN_AND_CLOSE(REC_EP, fid_ep,
		       fi_endpoint2(domain, info, &it, FI_SOURCE, NULL));
	OPEN_AND_CLOSE(REC_PASSIVE_EP, fid_pep,
		       fi_passive_ep(fabric, info, &it, NULL));
	OPEN_AND_CLOSE(
		REC_EQ, fid_eq,
		fi_eq_open(fabric, &(struct fi_eq_attr){ 0 }, &it, NULL));
	OPEN_AND_CLOSE(REC_WAIT_SET, fid_wait,
		       fi_wait_open(fabric, &(struct fi_wait_attr){ 0 }, &it));
	OPEN_AND_CLOSE(REC_POLL_SET, fid_poll,
		       fi_poll_open(domain, &(struct fi_poll_attr){ 0 }, &it));
	OPEN_AND_CLOSE(
		REC_CNTR, fid_cntr,
		fi_cntr_open(domain, &(struct fi_cntr_attr){ 0 }, &it, NULL));
	OPEN_AND_CLOSE(REC_SHARED_TX, fid_stx,
		       fi_stx_context(domain, NULL, &it, NULL));
	OPEN_AND_CLOSE(REC_SHARED_RX, fid_ep,
		       fi_srx_context(domain, NULL, &it, NULL));
	OPEN_AND_CLOSE(REC_ALIAS, fid_ep, fi_ep_alias(ep, &it, FI_TRANSMIT));
	CHECK(fi_scalable_ep(domain, info, &sep, NULL));
	OPEN_AND_CLOSE(REC_TX_CTX, fid_ep,
		       fi_tx_context(sep, 0, NULL, &it, NULL));
	OPEN_AND_CLOSE(REC_RX_CTX, fid_ep,
		       fi_rx_context(sep, 0, NULL, &it, NULL));
	close_as(REC_SCALABLE_EP, &sep->fid);
	close_as(REC_EP, &ep->fid);
	close_as(REC_CQ, &port->tx_cq->fid);
	close_as(REC_CQ, &port->rx_cq->fid);
	close_as(REC_AV, &net->av->fid);
	close_as(REC_DOMAIN, &domain->fid);
	EXPECT(observe()->header.state, REC_RUNNING);
	close_as(REC_FABRIC, &fabric->fid);
	EXPECT(observe()->header.state, REC_CLOSED);
	for (enum rec_type type = REC_FABRIC; type < REC_TYPES; type++)
		EXPECT(seen_closed(type), seen_opened(type));
}

static ssize_t refuse(const struct mock_call *call)
{
	return -FI_EACCES;
}

CASE(what_fails_to_open_or_close_is_not_counted)
{
	struct fid_ep *ep = open_rig(NULL), *other = NULL;
	struct fid_domain *domain;
	struct fid_mr *mr;

	mock.script = refuse;
	EXPECT(fi_domain(net->fabric, net->info, &domain, NULL), -FI_EACCES);
	EXPECT(fi_endpoint(net->domain, net->info, &other, NULL), -FI_EACCES);
	EXPECT(fi_mr_reg(net->domain, payload, 1, 0, 0, 0, 0, &mr, NULL),
	       -FI_EACCES);
	EXPECT(fi_close(&ep->fid), -FI_EACCES);
	EXPECT(fi_close(&port->rx_cq->fid), -FI_EACCES);
	mock.script = NULL;
	exchange(port, 3);
	REQUIRE(!other);
	EXPECT(seen_opened(REC_DOMAIN) + seen_opened(REC_EP), 2);
	EXPECT(seen_closed(REC_EP) + seen_closed(REC_CQ), 0);
	EXPECT(seen_word(CALL_MR_REG, REC_CALL_ERRORS), 1);
	EXPECT(seen(COUNTER_MR_COUNT), 0);
	EXPECT(seen_calls(CALL_TSEND), 3);
	EXPECT(seen(COUNTER_CQ_ENTRIES), 6);
}

CASE(one_record_serves_every_fabric)
{
	struct net *second = net_open(mock_hints());

	exchange(port_open(second, NULL), 2);
	open_rig(NULL);
	net_close(second);
	exchange(port, 3);
	net_close(net);
	open_rig(NULL);
	exchange(port, 4);
	EXPECT(observe()->header.state, REC_RUNNING);
	EXPECT(seen_opened(REC_FABRIC), 3);
	EXPECT(seen_calls(CALL_TSEND), 9);
	REQUIRE(!strcmp(observe()->header.providers, "mock"));
}

CASE(contexts_of_a_scalable_endpoint_count_their_own)
{
	struct fid_ep *sep, *tx, *rx;

	open_rig(NULL);
	CHECK(fi_scalable_ep(net->domain, net->info, &sep, NULL));
	CHECK(fi_scalable_ep_bind(sep, &net->av->fid, 0));
	CHECK(fi_tx_context(sep, 0, NULL, &tx, NULL));
	CHECK(fi_rx_context(sep, 0, NULL, &rx, NULL));
	CHECK(fi_ep_bind(tx, &port->tx_cq->fid, FI_TRANSMIT));
	CHECK(fi_ep_bind(rx, &port->rx_cq->fid, FI_RECV));
	CHECK(fi_enable(tx));
	CHECK(fi_enable(rx));
	CHECK(fi_enable(sep));
	CHECK(fi_send(tx, payload, LENGTH, NULL, 0, NULL));
	CHECK(fi_recv(rx, payload, LENGTH, NULL, 0, NULL));
	net_complete(net, port->tx_cq, 1);
	EXPECT(seen_all_calls(), 2);
	EXPECT(seen_object(tx)->counters[COUNTER_TX_BYTES],
	       if_detailed(LENGTH));
	EXPECT(seen_object(rx)->pending.count, if_detailed(1));
	EXPECT(seen_object(sep)->rec.address_length,
	       sizeof(struct sockaddr_in));
	CHECK(fi_close(&tx->fid));
	CHECK(fi_close(&rx->fid));
	CHECK(fi_close(&sep->fid));
}

CASE(a_shared_receive_completes_on_its_endpoints_cq)
{
	struct fi_cq_err_entry came = { .op_context = payload,
					.flags = FI_MSG | FI_RECV,
					.len = 5 };
	struct fid_ep *shared;

	net = net_open(mock_hints());
	port = port_create(net, NULL);
	CHECK(fi_srx_context(net->domain, net->info->rx_attr, &shared, NULL));
	CHECK(fi_recv(shared, payload, LENGTH, NULL, FI_ADDR_UNSPEC, payload));
	CHECK(fi_ep_bind(port->ep, &shared->fid, 0));
	port_enable(port);
	EXPECT(seen_object(shared)->pending.count, if_detailed(1));
	REQUIRE(mock_complete(port->rx_cq, &came, FI_ADDR_NOTAVAIL));
	net_complete(net, port->rx_cq, 1);
	EXPECT(seen_calls(CALL_RECV), 1);
	EXPECT(seen(COUNTER_RX_PENDING), 0);
	EXPECT(seen(COUNTER_RX_BYTES), if_detailed(5));
	port_close(port);
	CHECK(fi_close(&shared->fid));
}

CASE(an_alias_has_its_own_flags_and_life)
{
	struct fid_ep *ep = open_rig(&(struct port_options){
		.bind_flags = FI_SELECTIVE_COMPLETION });
	struct fid_ep *alias = NULL;

	CHECK(fi_ep_alias(ep, &alias, FI_TRANSMIT | FI_COMPLETION));
	CHECK(fi_send(alias, payload, LENGTH, NULL, 0, NULL));
	CHECK(fi_send(ep, payload, LENGTH, NULL, 0, NULL));
	EXPECT(seen(COUNTER_TX_PENDING), if_detailed(1));
	CHECK(fi_close(&alias->fid));
	net_complete(net, port->tx_cq, 1);
	CHECK(fi_send(ep, payload, LENGTH, NULL, 0, NULL));
	EXPECT(seen_calls(CALL_SEND), 3);
	EXPECT(seen(COUNTER_TX_COMPLETED), if_detailed(1));
}

CASE(registrations_have_bytes_now_and_at_peak)
{
	struct iovec iov[] = { { payload, 100 }, { payload, 200 } };
	struct fi_mr_attr attr = { .mr_iov = iov, .iov_count = 1 };
	struct fid_mr *mrs[3];

	open_rig(NULL);
	CHECK(fi_mr_reg(net->domain, payload, 20, 0, 0, 0, 0, &mrs[0], NULL));
	CHECK(fi_mr_regv(net->domain, iov, 2, 0, 0, 0, 0, &mrs[1], NULL));
	CHECK(fi_close(&mrs[1]->fid));
	CHECK(fi_mr_regattr(net->domain, &attr, 0, &mrs[2]));
	EXPECT(seen_word(CALL_MR_REG, REC_CALL_BYTES), 20);
	EXPECT(seen_word(CALL_MR_REGV, REC_CALL_BYTES), 300);
	EXPECT(seen_word(CALL_MR_REGATTR, REC_CALL_BYTES), 100);
	EXPECT(seen(COUNTER_MR_COUNT), 2);
	EXPECT(seen(COUNTER_MR_BYTES), 120);
	CHECK(fi_close(&mrs[0]->fid));
	CHECK(fi_close(&mrs[2]->fid));
	EXPECT(seen(COUNTER_MR_BYTES), 0);
	EXPECT(seen(COUNTER_MR_PEAK_BYTES), 320);
	EXPECT(seen_opened(REC_MR), 3);
	EXPECT(seen_closed(REC_MR), 3);
}

CASE(a_dmabuf_is_no_iovec)
{
	struct {
		int fd;
		uint64_t offset;
		size_t length;
		void *base;
	} dmabuf = { -1, 4096, 700, NULL };
	struct fi_mr_attr attr = { .mr_iov = (void *) &dmabuf, .iov_count = 1 };
	struct fid_mr *mr;

	open_rig(NULL);
	CHECK(fi_mr_regattr(net->domain, &attr, MR_DMABUF, &mr));
	EXPECT(seen(COUNTER_MR_BYTES), 700);
	CHECK(fi_close(&mr->fid));
}

CASE(counter_reads_and_waits)
{
	struct fid_cntr *cntr;

	open_rig(NULL);
	CHECK(fi_cntr_open(net->domain, &(struct fi_cntr_attr){ 0 }, &cntr,
			   NULL));
	CHECK(fi_cntr_add(cntr, 5));
	CHECK(fi_cntr_adderr(cntr, 2));
	EXPECT(fi_cntr_read(cntr), 5);
	EXPECT(fi_cntr_readerr(cntr), 2);
	EXPECT(fi_cntr_wait(cntr, 5, 0), 0);
	EXPECT(fi_cntr_wait(cntr, 6, 0), -FI_ETIMEDOUT);
	EXPECT(fi_cntr_wait(cntr, 7, 0), -FI_ETIMEDOUT);
	EXPECT(seen(COUNTER_CNTR_READS), 2);
	EXPECT(seen(COUNTER_CNTR_WAITS), 3);
	CHECK(fi_close(&cntr->fid));
}

CASE(a_slow_read_of_a_counter_is_noted_after_a_spin)
{
	struct fid_cntr *cntr;
	uint64_t later;

	open_rig(NULL);
	CHECK(fi_cntr_open(net->domain, &(struct fi_cntr_attr){ 0 }, &cntr,
			   NULL));
	for (uint64_t value = 1; value <= 5000; value++) {
		EXPECT(fi_cntr_read(cntr), value - 1);
		CHECK(fi_cntr_add(cntr, 1));
		EXPECT(fi_cntr_read(cntr), value);
	}
	usleep(50000);
	later = clock_ns(CLOCK_MONOTONIC_COARSE);
	EXPECT(fi_cntr_read(cntr), 5000);
	later = if_detailed(later);
	REQUIRE(seen_object(cntr)->rec.last_poll_ns >= later);
	CHECK(fi_close(&cntr->fid));
}

CASE(a_peek_at_an_eq_counts_no_event)
{
	struct fi_eq_cm_entry entry = { 0 };
	struct fi_eq_err_entry error;
	struct fid_eq *eq;
	uint32_t event;

	entry.fid = &open_rig(NULL)->fid;
	CHECK(fi_eq_open(net->fabric, &(struct fi_eq_attr){ 0 }, &eq, NULL));
	CHECK(fi_eq_write(eq, FI_CONNREQ, &entry, sizeof(entry), 0));
	CHECK(fi_eq_write(eq, FI_SHUTDOWN, &entry, sizeof(entry), 0));
	mock_eq_error(eq, entry.fid, FI_ECONNREFUSED);
	CHECK(fi_eq_read(eq, &event, &entry, sizeof(entry), FI_PEEK));
	CHECK(fi_eq_read(eq, &event, &entry, sizeof(entry), 0));
	CHECK(fi_eq_sread(eq, &event, &entry, sizeof(entry), 0, 0));
	EXPECT(fi_eq_read(eq, &event, &entry, sizeof(entry), 0), -FI_EAVAIL);
	CHECK(fi_eq_readerr(eq, &error, FI_PEEK));
	CHECK(fi_eq_readerr(eq, &error, 0));
	EXPECT(seen(COUNTER_EQ_EVENTS), 2);
	EXPECT(seen(COUNTER_CONN_REQUESTS), 1);
	EXPECT(seen(COUNTER_CONN_SHUTDOWNS), 1);
	EXPECT(seen(COUNTER_EQ_ERRORS), 1);
	CHECK(fi_close(&eq->fid));
}

static void expect_address(fi_addr_t addr, const struct sockaddr_in *name)
{
	uint32_t id = seen_object(port->ep)->id;
	const struct snapshot *snapshot = observe();
	const struct snap_address *address =
		snapshot_address(snapshot, snapshot_object(snapshot, id), addr);

	REQUIRE(address && address->length == sizeof(*name));
	REQUIRE(!memcmp(address->bytes, name, sizeof(*name)));
}

static void insert_addresses(enum fi_av_type type)
{
	struct fi_info *hints = mock_hints();
	struct sockaddr_in names[3];
	fi_addr_t addrs[3] = { [2] = 3 };

	hints->domain_attr->av_type = type;
	net = net_open(hints);
	port = port_open(net, NULL);
	for (int i = 0; i < 3; i++)
		names[i] = (struct sockaddr_in){ AF_INET, .sin_port = 100 + i };
	EXPECT(fi_av_insert(net->av, names, 2, addrs, 0, NULL), 2);
	/* A table's indexes are known, so the application need not ask. */
	EXPECT(fi_av_insert(net->av, &names[2], 1,
			    type == FI_AV_MAP ? &addrs[2] : NULL, 0, NULL),
	       1);
	for (int i = 0; detailed() && i < 3; i++)
		expect_address(addrs[i], &names[i]);
	CHECK(fi_av_remove(net->av, addrs, 2, 0));
	EXPECT(seen(COUNTER_AV_INSERTED), 4);
	EXPECT(seen(COUNTER_AV_REMOVED), 2);
	EXPECT(seen(COUNTER_AV_UNNAMED), 0);
}

CASE(a_table_keeps_each_address)
{
	insert_addresses(FI_AV_TABLE);
}

CASE(a_map_keeps_each_address)
{
	insert_addresses(FI_AV_MAP);
}
