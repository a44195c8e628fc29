/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* No count is lost between threads. */
#include <pthread.h>

#include "mock/rig.h"

#define THREADS 4
#define SENDS 1000000
#define BRIEF_SENDS 2000
#define ALL_ON(port) ((struct port *[THREADS]){ port, port, port, port })

static pthread_barrier_t start;

static void run_threads(void *(*function)(void *), struct port **ports)
{
	pthread_t threads[THREADS];

	pthread_barrier_init(&start, NULL, THREADS);
	for (int i = 0; i < THREADS; i++)
		EXPECT(pthread_create(&threads[i], NULL, function, ports[i]),
		       0);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

/* It reaps whichever thread's completion comes first. */
static void send_and_reap(struct port *on, size_t count)
{
	struct fi_cq_tagged_entry entry;

	for (uintptr_t i = 0; i < count; i++) {
		CHECK(fi_tsend(on->ep, payload, LENGTH, NULL, 0, i,
			       (void *) (i % 8 * 64)));
		EXPECT(fi_cq_read(on->tx_cq, &entry, 1), 1);
	}
}

static void *send_many(void *on)
{
	pthread_barrier_wait(&start);
	send_and_reap(on, scaled(SENDS));
	return NULL;
}

static void expect_sends(uint64_t count)
{
	EXPECT(seen_calls(CALL_TSEND), count);
	EXPECT(seen_word(CALL_TSEND, REC_CALL_BYTES), count * LENGTH);
	EXPECT(seen(COUNTER_CQ_ENTRIES), count);
	EXPECT(seen(COUNTER_TX_COMPLETED), if_detailed(count));
	EXPECT(seen(COUNTER_TX_PENDING), 0);
}

static void share_a_port(void *(*function)(void *) )
{
	mock.locking = true;
	open_rig(NULL);
	run_threads(function, ALL_ON(port));
}

CASE(threads_share_an_endpoint)
{
	share_a_port(send_many);
	expect_sends(THREADS * scaled(SENDS));
	EXPECT(seen_peer(port->ep, REC_SENT, 0).messages,
	       if_detailed(THREADS * scaled(SENDS)));
}

static void send_on_own_ports(enum fi_threading threading)
{
	struct port *ports[THREADS];

	for (int i = 0; i < THREADS; i++) {
		if (!net || threading == FI_THREAD_DOMAIN) {
			struct fi_info *hints = mock_hints();

			hints->domain_attr->threading = threading;
			net = net_open(hints);
		}
		ports[i] = port_open(net, NULL);
	}
	run_threads(send_many, ports);
	expect_sends(THREADS * scaled(SENDS));
	for (int i = 0; threading == FI_THREAD_DOMAIN && i < THREADS; i++)
		net_close(ports[i]->net);
}

CASE(threads_have_a_domain_each)
{
	send_on_own_ports(FI_THREAD_DOMAIN);
}

CASE(threads_have_a_cq_each)
{
	send_on_own_ports(FI_THREAD_COMPLETION);
}

static void *send_briefly(void *on)
{
	pthread_barrier_wait(&start);
	send_and_reap(on, BRIEF_SENDS);
	return NULL;
}

/* The moment of risk is a second thread's first call, so there are many. */
CASE(a_second_thread_joins_a_busy_endpoint)
{
	const size_t rounds = scaled(200);

	mock.locking = true;
	net = net_open(mock_hints());
	for (size_t i = 0; i < rounds; i++) {
		port = port_open(net, NULL);
		run_threads(send_briefly, ALL_ON(port));
		port_close(port);
	}
	expect_sends(rounds * THREADS * BRIEF_SENDS);
}

static void *open_use_and_close(void *on)
{
	pthread_barrier_wait(&start);
	for (size_t i = 0; i < scaled(4000); i++) {
		struct port brief = *(struct port *) on;
		struct fid_mr *mr;

		CHECK(fi_endpoint(net->domain, net->info, &brief.ep, NULL));
		CHECK(fi_ep_bind(brief.ep, &brief.tx_cq->fid, FI_TRANSMIT));
		CHECK(fi_enable(brief.ep));
		CHECK(fi_mr_reg(net->domain, payload, LENGTH, 0, 0, 0, 0, &mr,
				NULL));
		CHECK(fi_tinject(brief.ep, payload, LENGTH, 0, 0));
		send_and_reap(on, 2);
		CHECK(fi_close(&mr->fid));
		CHECK(fi_close(&brief.ep->fid));
	}
	return NULL;
}

CASE(threads_open_and_close_beside_traffic)
{
	const size_t rounds = THREADS * scaled(4000);

	share_a_port(open_use_and_close);
	expect_sends(2 * rounds);
	EXPECT(seen_calls(CALL_TINJECT), rounds);
	EXPECT(seen_closed(REC_EP), rounds);
	EXPECT(seen_closed(REC_MR), rounds);
	EXPECT(seen(COUNTER_MR_BYTES), 0);
}
