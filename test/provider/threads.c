/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Threads that send through a real provider lose no count. */
#include <pthread.h>
#include <sched.h>

#include "provider/pair.h"

#define THREADS 3
#define WINDOW 32
#define WINDOWS 1000
#define LENGTH 8

static struct worker {
	pthread_t thread;
	struct port *port;
	char buffers[WINDOW][LENGTH];
	struct fi_context2 contexts[WINDOW];
	/* Lowered by whichever thread reaps one of its receives. */
	int awaited;
} workers[THREADS];

static void reap(struct port *port)
{
	struct fi_cq_tagged_entry entries[WINDOW];
	ssize_t count = fi_cq_read(port->rx_cq, entries, WINDOW);

	if (count == -FI_EAGAIN)
		sched_yield();
	else
		CHECK(count);
	while (count-- > 0)
		__atomic_fetch_sub(&workers[entries[count].tag].awaited, 1,
				   __ATOMIC_RELEASE);
}

static void send_window(struct worker *worker)
{
	struct port *port = worker->port;
	uint64_t tag = worker - workers;
	ssize_t result;

	__atomic_store_n(&worker->awaited, WINDOW, __ATOMIC_RELAXED);
	for (int i = 0; i < WINDOW; i++) {
		CHECK(fi_trecv(port->ep, worker->buffers[i], LENGTH, NULL,
			       FI_ADDR_UNSPEC, tag, 0, &worker->contexts[i]));
		while ((result = fi_tinject(port->ep, sent, LENGTH, port->addr,
					    tag)) == -FI_EAGAIN)
			reap(port);
		CHECK(result);
	}
	while (__atomic_load_n(&worker->awaited, __ATOMIC_ACQUIRE))
		reap(port);
}

static void *work(void *worker)
{
	for (size_t i = 0; i < scaled(WINDOWS); i++)
		send_window(worker);
	return NULL;
}

static void send_under(enum fi_threading threading)
{
	const uint64_t total = scaled(WINDOWS) * WINDOW * THREADS;
	const int ports = threading == FI_THREAD_SAFE ? 1 : THREADS;

	for (int i = 0; i < ports; i++) {
		struct fi_info *hints = pair_hints();

		hints->domain_attr->threading = threading;
		workers[i].port =
			port_open(net_open(hints),
				  &(struct port_options){ .one_cq = true });
	}
	for (int i = ports; i < THREADS; i++)
		workers[i].port = workers[0].port;
	for (int i = 0; i < THREADS; i++)
		EXPECT(pthread_create(&workers[i].thread, NULL, work,
				      &workers[i]),
		       0);
	for (int i = 0; i < THREADS; i++)
		pthread_join(workers[i].thread, NULL);
	for (int i = 0; i < ports; i++)
		net_close(workers[i].port->net);
	EXPECT(seen_calls(CALL_TINJECT), total);
	EXPECT(seen_calls(CALL_TRECV), total);
	EXPECT(seen(COUNTER_CQ_BYTES), total * LENGTH);
	EXPECT(seen(COUNTER_RX_COMPLETED), if_detailed(total));
}

CASE(on_one_endpoint)
{
	send_under(FI_THREAD_SAFE);
}

CASE(in_a_domain_each)
{
	send_under(FI_THREAD_DOMAIN);
}
