/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Whichever of the plug-in's calls fails, the application's results hold. */
#include <errno.h>
#include <sys/mman.h>

#include "faults/inject.h"
#include "mock/rig.h"

#define MESSAGES 400

static struct injection *injection;
static void (*application)(void);

/* After a failure figures may be missing, but one called exact must be. */
static void expect_truth(void)
{
	const struct totals *totals;

	if (injection->latest && (record_fd() < 0 || !observe()->objects.count))
		return;
	totals = &observe()->totals;
	REQUIRE(injection->latest ||
		totals_verdict(totals, BASIS_PENDING).quality == REC_EXACT);
	if (totals_verdict(totals, BASIS_CALLS).quality == REC_EXACT) {
		EXPECT(totals_count(totals, CALL_TSEND), MESSAGES);
		EXPECT(totals_count(totals, CALL_TRECV), MESSAGES);
		EXPECT(totals->counters[COUNTER_CQ_ENTRIES], 2 * MESSAGES);
		EXPECT(totals->counters[COUNTER_MR_COUNT], 0);
	}
	if (totals_verdict(totals, BASIS_PENDING).quality == REC_EXACT)
		EXPECT(totals->counters[COUNTER_RX_COMPLETED], MESSAGES);
}

static void run_injected(void)
{
	inject(injection);
	application();
	expect_truth();
	if (injection->latest)
		printf("%s ", injection->latest);
}

/* Fails each call alone, and then with all that follow it. */
static void fail_each_call(void (*function)(void))
{
	struct fi_info *hints = mock_hints();
	size_t first = 0;

	injection = mmap(NULL, sizeof(*injection), PROT_READ | PROT_WRITE,
			 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	REQUIRE(injection != MAP_FAILED);
	application = function;
	/* libfabric starts once, here, and not in each of the children. */
	fi_freeinfo(net_find(hints, FIXTURE_API));
	fi_freeinfo(hints);
	*injection = (struct injection){ 0 };
	in_child(run_injected);
	printf("%zu calls", injection->calls);
	do {
		printf("\n%zu: ", ++first);
		*injection = (struct injection){ first, first, 0, NULL };
		in_child(run_injected);
		*injection = (struct injection){ first, SIZE_MAX, 0, NULL };
		in_child(run_injected);
	} while (injection->latest);
	REQUIRE(first > 20);
}

static void use_every_object(void)
{
	struct fid_ep *alias = NULL, *shared;
	struct fid_cntr *cntr;
	struct fid_mr *mr;
	struct fid_eq *eq;

	net = net_open(mock_hints());
	errno = EDOM;
	port = port_create(net, NULL);
	CHECK(fi_eq_open(net->fabric, &(struct fi_eq_attr){ 0 }, &eq, NULL));
	CHECK(fi_cntr_open(net->domain, &(struct fi_cntr_attr){ 0 }, &cntr,
			   NULL));
	CHECK(fi_srx_context(net->domain, NULL, &shared, NULL));
	CHECK(fi_mr_reg(net->domain, payload, LENGTH, 0, 0, 0, 0, &mr, NULL));
	CHECK(fi_ep_bind(port->ep, &cntr->fid, FI_SEND));
	CHECK(fi_ep_bind(port->ep, &shared->fid, 0));
	port_enable(port);
	CHECK(fi_ep_alias(port->ep, &alias, FI_TRANSMIT));
	add_peers(MESSAGES);

	for (uintptr_t i = 0; i < MESSAGES; i++) {
		CHECK(fi_trecv(i % 2 ? shared : port->ep, payload, LENGTH, NULL,
			       i, i, 0, (void *) i));
		CHECK(fi_tsend(i % 2 ? alias : port->ep, payload, LENGTH, NULL,
			       i, i, (void *) i));
		if (i % 2)
			mock_complete(port->rx_cq,
				      &(struct fi_cq_err_entry){
					      (void *) i, FI_TAGGED | FI_RECV,
					      .tag = i },
				      i);
	}
	for (uintptr_t i = 0; i < MESSAGES; i++) {
		EXPECT(net_next(net, port->tx_cq).op_context, i);
		EXPECT(net_next(net, port->rx_cq).op_context, i);
	}
	EXPECT(fi_cntr_read(cntr), MESSAGES);

	CHECK(fi_close(&alias->fid));
	port_close(port);
	CHECK(fi_close(&mr->fid));
	CHECK(fi_close(&shared->fid));
	CHECK(fi_close(&cntr->fid));
	CHECK(fi_close(&eq->fid));
	net_close(net);
	EXPECT(errno, EDOM);
}

CASE(on_the_mock)
{
	fail_each_call(use_every_object);
}

/* Messages arrive unexpected, so the hook peeks at them or claims them. */
static void receive_late(void)
{
	static struct fi_context2 contexts[2][MESSAGES];
	static uint64_t sent[MESSAGES], received[MESSAGES];
	struct fi_info *hints = chosen_hints();

	hints->caps |= FI_DIRECTED_RECV;
	net = net_open(hints);
	port = port_open(net, NULL);
	for (size_t i = 0; i < MESSAGES; i++) {
		sent[i] = i;
		POST(net, fi_tsend(port->ep, &sent[i], sizeof(sent[i]), NULL,
				   port->addr, i % 7, &contexts[0][i]));
	}
	net_complete(net, port->tx_cq, MESSAGES);
	for (size_t i = 0; i < MESSAGES; i++) {
		for (int polls = 0; polls < 10; polls++)
			net_progress(net);
		POST(net,
		     fi_trecv(port->ep, &received[i], sizeof(received[i]), NULL,
			      port->addr, i % 7, 0, &contexts[1][i]));
	}
	for (size_t i = 0; i < MESSAGES; i++) {
		struct fi_cq_err_entry entry = net_next(net, port->rx_cq);

		EXPECT(entry.err, 0);
		REQUIRE(entry.op_context == &contexts[1][i]);
		EXPECT(received[i], i);
	}
	net_close(net);
}

CASE(on_a_real_provider)
{
	fail_each_call(receive_late);
}
