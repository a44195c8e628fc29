/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Snapshots taken while another thread sends flat out.
 * usage: snapshots PROVIDER safe|domain SNAPSHOTS
 */
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

#include "api/rig.h"

#define LENGTH 24

/* The writer must get on this often, however fast the reader is. */
#define LEAST_CHANGES 100

enum {
	INJECTS,
	INJECTED_BYTES,
	INJECTS_OF_THAT_SIZE,
	RECEIVES,
	PENDING,
	COMPLETED,
	RECEIVED_BYTES,
	ENTRIES,
	FIGURES,
};

static const char *const names[FIGURES] = {
	"op.tinject.count",   "op.tinject.bytes", "op.tinject.size.16",
	"op.trecv.count",     "rx.pending",	  "rx.completed",
	"rx.completed_bytes", "cq.completions",
};

static struct net *net;
static struct port *port;
static uint64_t sent;
static bool stop;

static void *send_flat_out(void *unused)
{
	static char out[LENGTH], in[LENGTH];

	while (!__atomic_load_n(&stop, __ATOMIC_RELAXED)) {
		POST(net, fi_trecv(port->ep, in, LENGTH, NULL, FI_ADDR_UNSPEC,
				   1, 0, in));
		POST(net, fi_tinject(port->ep, out, LENGTH, port->addr, 1));
		net_complete(net, port->rx_cq, 1);
		sent++;
	}
	return NULL;
}

static void take(struct fid_profile *prof, const uint32_t *ids,
		 uint64_t *values, bool in_one_call)
{
	if (in_one_call) {
		CHECK(ext->read_vars(prof, ids, values, FIGURES));
		return;
	}
	fi_profile_start_reads(prof, 0);
	for (size_t i = 0; i < FIGURES; i++)
		EXPECT(fi_profile_read_u64(prof, ids[i], &values[i]), 0);
	fi_profile_end_reads(prof, 0);
}

static void expect_whole(const uint64_t *values)
{
	EXPECT(values[INJECTED_BYTES], LENGTH * values[INJECTS]);
	EXPECT(values[INJECTS_OF_THAT_SIZE], values[INJECTS]);
	EXPECT(values[RECEIVES], values[PENDING] + values[COMPLETED]);
	EXPECT(values[RECEIVED_BYTES], LENGTH * values[COMPLETED]);
	EXPECT(values[ENTRIES], values[COMPLETED]);
	REQUIRE(values[RECEIVES] - values[INJECTS] <= 1);
}

static void read_while_sending(uint64_t snapshots)
{
	struct fid_profile *handles[] = { open_profile(port->ep),
					  open_profile(net->domain) };
	uint64_t values[FIGURES], last = 0, changes = 0, taken = 0;
	uint32_t ids[FIGURES];
	pthread_t writer;

	for (size_t i = 0; i < FIGURES; i++)
		ids[i] = id_of(handles[0], names[i]);
	EXPECT(pthread_create(&writer, NULL, send_flat_out, NULL), 0);
	while (taken < snapshots || changes < LEAST_CHANGES) {
		take(handles[taken % 2], ids, values, taken % 4 < 2);
		expect_whole(values);
		REQUIRE(values[INJECTS] >= last);
		changes += values[INJECTS] != last;
		last = values[INJECTS];
		taken += last != 0;
	}
	__atomic_store_n(&stop, true, __ATOMIC_RELAXED);
	EXPECT(pthread_join(writer, NULL), 0);
	EXPECT(var(handles[0], names[INJECTS]), sent);
	printf("%ju snapshots, %ju of them different, of %ju messages\n",
	       (uintmax_t) taken, (uintmax_t) changes, (uintmax_t) sent);
	for (size_t i = 0; i < ARRAY_SIZE(handles); i++)
		CHECK(fi_profile_close(handles[i]));
}

static sem_t blocked, released;

static ssize_t block(const struct mock_call *call)
{
	CHECK(sem_post(&blocked));
	CHECK(sem_wait(&released));
	return MOCK_PASS;
}

static void *make_three_calls(void *unused)
{
	struct fi_cq_tagged_entry entry;

	CHECK(fi_tsend(port->ep, &sent, 8, NULL, 0, 1, NULL));
	EXPECT(fi_cq_read(port->tx_cq, &entry, 1), 1);
	EXPECT(fi_cq_sread(port->tx_cq, &entry, 1, NULL, -1), -FI_EAGAIN);
	return NULL;
}

/* A call that has not returned is not counted at all. */
static void read_while_blocked(void)
{
	struct fid_profile *prof = open_profile(net->fabric);
	pthread_t writer;

	CHECK(sem_init(&blocked, 0, 0));
	CHECK(sem_init(&released, 0, 0));
	mock.script = block;
	EXPECT(pthread_create(&writer, NULL, make_three_calls, NULL), 0);
	for (int call = 0; call < 3; call++) {
		CHECK(sem_wait(&blocked));
		EXPECT(var(prof, "op.tsend.count"), call > 0);
		EXPECT(count_pending(prof), call == 1);
		EXPECT(pending_with(prof, NULL).call != NULL, call == 1);
		CHECK(sem_post(&released));
	}
	EXPECT(pthread_join(writer, NULL), 0);
	mock.script = NULL;
	CHECK(fi_profile_close(prof));
}

int main(int argc, char **argv)
{
	struct fi_info *hints;

	REQUIRE(argc == 4);
	hints = net_hints(argv[1]);
	hints->domain_attr->threading = strcmp(argv[2], "safe") == 0
						? FI_THREAD_SAFE
						: FI_THREAD_DOMAIN;
	net = net_open(hints);
	port = port_open(net, NULL);
	read_while_sending(strtoull(argv[3], NULL, 0));
	if (strcmp(argv[1], "mock") == 0)
		read_while_blocked();
	net_close(net);
	return 0;
}
