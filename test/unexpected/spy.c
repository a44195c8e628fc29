/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The calls that the hook adds, as the mock provider sees them while one
 * message waits.
 *
 * usage: spy nothing|peeks|claims|discards
 */
#include <pthread.h>
#include <string.h>

#include <rdma/fi_ext_profile.h>

#include "mock/mock.h"
#include "provider/observe.h"

#define TAG 7
#define LENGTH 5
#define POLLS 100000

static struct port *port;
static pthread_t application;
static bool waiting = true;
static unsigned int peeks, claims, collected, reads;
static bool refuse_close;

static ssize_t peek(const struct fi_msg_tagged *msg, uint64_t flags)
{
	struct fi_cq_err_entry found = { .op_context = msg->context,
					 .flags = FI_TAGGED | FI_RECV,
					 .len = LENGTH,
					 .tag = TAG };

	peeks++;
	REQUIRE(flags & FI_COMPLETION && !(flags & FI_DISCARD));
	if (!waiting || (msg->tag ^ TAG) & ~msg->ignore)
		return MOCK_PASS;
	if (flags & FI_CLAIM) {
		claims++;
		waiting = false;
	}
	REQUIRE(mock_complete(port->rx_cq, &found, FI_ADDR_NOTAVAIL));
	return 0;
}

static ssize_t spy(const struct mock_call *call)
{
	REQUIRE(pthread_equal(pthread_self(), application));
	reads += strncmp(call->name, "cq_read", strlen("cq_read")) == 0;
	if (strcmp(call->name, "trecvmsg") == 0 && call->args[1] & FI_PEEK)
		return peek((const void *) call->args[0], call->args[1]);
	if (strcmp(call->name, "trecvmsg") == 0 && call->args[1] & FI_CLAIM)
		collected++;
	if (strcmp(call->name, "close") == 0 && refuse_close)
		return -FI_EBUSY;
	return MOCK_PASS;
}

static void poll_often(void)
{
	struct fi_cq_tagged_entry entry;

	for (int i = 0; i < POLLS; i++)
		EXPECT(fi_cq_read(port->rx_cq, &entry, 1), -FI_EAGAIN);
}

/* How many peeks a read of the depth makes. */
static unsigned int cost_of_read(struct fid *fid, bool in_snapshot)
{
	unsigned int before = peeks;
	struct fid_profile *prof = NULL;
	uint64_t depth;

	CHECK(fi_profile_open(fid, 0, &prof, NULL));
	REQUIRE(prof);
	if (in_snapshot) {
		fi_profile_start_reads(prof, 0);
		before = peeks;
	}
	CHECK(fi_profile_read_u64(prof, FI_VAR_UNEXP_MSG_CNT, &depth));
	EXPECT(depth, 1);
	CHECK(fi_profile_close(prof));
	return peeks - before;
}

static void *read_as_stranger(void *unused)
{
	EXPECT(cost_of_read(&port->ep->fid, false), 0);
	return NULL;
}

static void check_reads(void)
{
	pthread_t stranger;

	EXPECT(cost_of_read(&port->net->domain->fid, false), 0);
	EXPECT(cost_of_read(&port->ep->fid, true), 0);
	EXPECT(pthread_create(&stranger, NULL, read_as_stranger, NULL), 0);
	pthread_join(stranger, NULL);
	REQUIRE(cost_of_read(&port->ep->fid, false));
}

/* A claim that has been discarded must not be collected again. */
static void check_failed_close(void)
{
	struct fi_context2 context;
	char buffer[LENGTH];

	refuse_close = mock.hold = true;
	EXPECT(fi_close(&port->ep->fid), -FI_EBUSY);
	refuse_close = mock.hold = false;
	EXPECT(collected, 1);
	EXPECT(seen(COUNTER_UNEXP_COUNT), 0);
	CHECK(fi_trecv(port->ep, buffer, LENGTH, NULL, FI_ADDR_UNSPEC, TAG, 0,
		       &context));
	EXPECT(collected, 1);
}

int main(int argc, char **argv)
{
	struct fi_info *hints;
	bool looks, discards;

	REQUIRE(argc == 2);
	looks = strcmp(argv[1], "nothing") != 0;
	discards = strcmp(argv[1], "discards") == 0;
	if (discards)
		mock.name = "efa";
	hints = net_hints(mock.name);
	application = pthread_self();
	hints->domain_attr->threading = FI_THREAD_DOMAIN;
	port = port_open(net_open(hints), NULL);
	mock.script = spy;

	/* test/lib.sh sets the time limit. */
	do
		poll_often();
	while (looks && !seen(COUNTER_UNEXP_COUNT));
	if (claims)
		check_reads();
	if (discards)
		check_failed_close();
	net_close(port->net);

	EXPECT(seen(COUNTER_UNEXP_PEEKS), peeks);
	EXPECT(seen(COUNTER_UNEXP_LEFT), looks && !discards);
	EXPECT(claims, discards || strcmp(argv[1], "claims") == 0);
	if (!looks) {
		EXPECT(peeks, 0);
		EXPECT(reads, POLLS);
	}
	return 0;
}
