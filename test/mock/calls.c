/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Every call of the msg, tagged, RMA, atomic and collective tables. */
#include <errno.h>
#include <string.h>

#include "mock/rig.h"

/* No two arguments are equal, so that a wrapper cannot swap them unseen. */
enum {
	PEER = 3,
	ROOT = 4,
	COUNT = 6,
	TAG = 50,
	IGNORE,
	DATA,
	ADDRESS,
	KEY
};
#define TYPE FI_UINT32 /* COUNT of these make LENGTH bytes */
#define FLAGS (FI_COMPLETION | FI_MORE)
#define SIZE_BUCKET 5 /* from 16 to 31 bytes */

static char result[LENGTH], compare[LENGTH], context[1];
static void *desc[2], *result_desc[1], *compare_desc[1];
static struct iovec iov[] = { { payload, 10 }, { payload + 10, 14 } };
static struct fi_ioc ioc[] = { { payload, 2 }, { payload + 8, 4 } };
static struct fi_ioc results[] = { { result, COUNT } };
static struct fi_ioc compares[] = { { compare, COUNT } };
static const struct fi_rma_iov remote = { ADDRESS, LENGTH, KEY };
static const struct fi_rma_ioc remote_ioc = { ADDRESS, COUNT, KEY };
static const struct fi_msg msg = { iov, desc, 2, PEER, context, DATA };
static const struct fi_msg_tagged tagged = { iov, desc,	  2,	   PEER,
					     TAG, IGNORE, context, DATA };
static const struct fi_msg_rma rma = { iov,	desc, 2,       PEER,
				       &remote, 1,    context, DATA };
static const struct fi_msg_atomic atomic = { ioc,	  desc, 2,    PEER,
					     &remote_ioc, 1,	TYPE, FI_SUM,
					     context,	  DATA };
static const struct fi_msg_collective group = {
	ioc, desc, 2, PEER, ROOT, FI_ALLREDUCE, TYPE, FI_SUM, context,
};

#define FLAT payload, LENGTH
#define TYPED payload, COUNT, desc
#define REMOTE PEER, ADDRESS, KEY
#define RESULT result, result_desc
#define RESULTS results, result_desc, 1
#define COMPARES compares, compare_desc, 1

#define fi_tpeek fi_trecvmsg
#define fi_collectivemsg(ep, ...) (ep)->collective->msg(ep, __VA_ARGS__)

#define NOWHERE REC_TABLES

/* X(name, the table of peers that it adds to, arguments...) */
#define EVERY_CALL(X)                                                         \
	X(recv, REC_RECEIVED, FLAT, desc, PEER, context)                      \
	X(recvv, REC_RECEIVED, iov, desc, 2, PEER, context)                   \
	X(recvmsg, REC_RECEIVED, &msg, FLAGS)                                 \
	X(send, REC_SENT, FLAT, desc, PEER, context)                          \
	X(sendv, REC_SENT, iov, desc, 2, PEER, context)                       \
	X(sendmsg, REC_SENT, &msg, FLAGS)                                     \
	X(inject, REC_SENT, FLAT, PEER)                                       \
	X(senddata, REC_SENT, FLAT, desc, DATA, PEER, context)                \
	X(injectdata, REC_SENT, FLAT, DATA, PEER)                             \
	X(trecv, REC_RECEIVED, FLAT, desc, PEER, TAG, IGNORE, context)        \
	X(trecvv, REC_RECEIVED, iov, desc, 2, PEER, TAG, IGNORE, context)     \
	X(trecvmsg, REC_RECEIVED, &tagged, FLAGS)                             \
	X(tsend, REC_SENT, FLAT, desc, PEER, TAG, context)                    \
	X(tsendv, REC_SENT, iov, desc, 2, PEER, TAG, context)                 \
	X(tsendmsg, REC_SENT, &tagged, FLAGS)                                 \
	X(tinject, REC_SENT, FLAT, PEER, TAG)                                 \
	X(tsenddata, REC_SENT, FLAT, desc, DATA, PEER, TAG, context)          \
	X(tinjectdata, REC_SENT, FLAT, DATA, PEER, TAG)                       \
	X(tpeek, NOWHERE, &tagged, FLAGS | FI_PEEK)                           \
	X(read, REC_READ, FLAT, desc, REMOTE, context)                        \
	X(readv, REC_READ, iov, desc, 2, REMOTE, context)                     \
	X(readmsg, REC_READ, &rma, FLAGS)                                     \
	X(write, REC_WRITTEN, FLAT, desc, REMOTE, context)                    \
	X(writev, REC_WRITTEN, iov, desc, 2, REMOTE, context)                 \
	X(writemsg, REC_WRITTEN, &rma, FLAGS)                                 \
	X(inject_write, REC_WRITTEN, FLAT, REMOTE)                            \
	X(writedata, REC_WRITTEN, FLAT, desc, DATA, REMOTE, context)          \
	X(inject_writedata, REC_WRITTEN, FLAT, DATA, REMOTE)                  \
	X(atomic, REC_WRITTEN, TYPED, REMOTE, TYPE, FI_SUM, context)          \
	X(atomicv, REC_WRITTEN, ioc, desc, 2, REMOTE, TYPE, FI_MIN, context)  \
	X(atomicmsg, REC_WRITTEN, &atomic, FLAGS)                             \
	X(inject_atomic, REC_WRITTEN, payload, COUNT, REMOTE, TYPE, FI_SUM)   \
	X(fetch_atomic, REC_READ, TYPED, RESULT, REMOTE, TYPE, FI_SUM,        \
	  context)                                                            \
	X(fetch_atomicv, REC_READ, ioc, desc, 2, RESULTS, REMOTE, TYPE,       \
	  FI_MIN, context)                                                    \
	X(fetch_atomicmsg, REC_READ, &atomic, RESULTS, FLAGS)                 \
	X(compare_atomic, REC_READ, TYPED, compare, compare_desc, RESULT,     \
	  REMOTE, TYPE, FI_CSWAP, context)                                    \
	X(compare_atomicv, REC_READ, ioc, desc, 2, COMPARES, RESULTS, REMOTE, \
	  TYPE, FI_CSWAP, context)                                            \
	X(compare_atomicmsg, REC_READ, &atomic, COMPARES, RESULTS, FLAGS)     \
	X(barrier, NOWHERE, PEER, context)                                    \
	X(barrier2, NOWHERE, PEER, FLAGS, context)                            \
	X(broadcast, NOWHERE, TYPED, PEER, ROOT, TYPE, FLAGS, context)        \
	X(alltoall, NOWHERE, TYPED, RESULT, PEER, TYPE, FLAGS, context)       \
	X(allreduce, NOWHERE, TYPED, RESULT, PEER, TYPE, FI_SUM, FLAGS,       \
	  context)                                                            \
	X(allgather, NOWHERE, TYPED, RESULT, PEER, TYPE, FLAGS, context)      \
	X(reduce_scatter, NOWHERE, TYPED, RESULT, PEER, TYPE, FI_SUM, FLAGS,  \
	  context)                                                            \
	X(reduce, NOWHERE, TYPED, RESULT, PEER, ROOT, TYPE, FI_SUM, FLAGS,    \
	  context)                                                            \
	X(scatter, NOWHERE, TYPED, RESULT, PEER, ROOT, TYPE, FLAGS, context)  \
	X(gather, NOWHERE, TYPED, RESULT, PEER, ROOT, TYPE, FLAGS, context)   \
	X(collectivemsg, NOWHERE, &group, RESULTS, FLAGS)

#define DEFINE(name, table, ...)                      \
	static ssize_t make_##name(struct fid_ep *ep) \
	{                                             \
		return fi_##name(ep, __VA_ARGS__);    \
	}
EVERY_CALL(DEFINE)

static const struct api_call {
	const char *name;
	enum rec_table table;
	ssize_t (*make)(struct fid_ep *ep);
} api_calls[] = {
#define LIST(name, table, ...) { #name, table, make_##name },
	EVERY_CALL(LIST)
};

#define for_each_call(call)                                                  \
	for ((call) = api_calls; (call) < api_calls + ARRAY_SIZE(api_calls); \
	     (call)++)

static struct mock_call arrived;
static ssize_t answer;
static int answer_errno;

static ssize_t note_and_answer(const struct mock_call *call)
{
	arrived = *call;
	errno = answer_errno ?: errno;
	return answer;
}

static enum call_id id_of(const struct api_call *call)
{
	printf("%s ", call->name);
	for (enum call_id id = 0; id < CALLS; id++)
		if (!strcmp(call_descs[id].name, call->name))
			return id;
	fail("the catalog has no %s", call->name);
}

static bool has_size(enum call_id id)
{
	return id != CALL_BARRIER && id != CALL_BARRIER2;
}

CASE(no_call_is_left_out)
{
	size_t data_calls = 0;

	for (enum call_id id = 0; id < CALLS; id++)
		data_calls += call_descs[id].family != FAMILY_MEMORY;
	EXPECT(ARRAY_SIZE(api_calls), data_calls);
}

CASE(arguments_reach_the_provider_unchanged)
{
	const struct api_call *call;
	struct fid_ep *ep = open_rig(NULL), *bare;
	struct mock_call wanted;

	CHECK(mock.tables.domain->endpoint(net->domain, net->info, &bare,
					   NULL));
	mock.script = note_and_answer;
	for_each_call(call) {
		id_of(call);
		call->make(bare);
		wanted = arrived;
		call->make(ep);
		REQUIRE(arrived.fid == &ep->fid &&
			called(&arrived, wanted.name));
		for (int i = 0; i < MOCK_MAX_ARGS; i++)
			EXPECT(arrived.args[i], wanted.args[i]);
	}
	mock.script = NULL;
	CHECK(fi_close(&bare->fid));
}

static void make_with_answer(const struct api_call *call, ssize_t wanted,
			     int times)
{
	answer = wanted;
	while (times--) {
		answer_errno = times % 2 ? EDOM : 0;
		errno = ERANGE;
		EXPECT(call->make(port->ep), wanted);
		EXPECT(errno, answer_errno ?: ERANGE);
	}
}

CASE(each_result_is_returned_and_counted)
{
	const struct api_call *call;
	uint64_t successes = 0;

	open_rig(NULL);
	mock.script = note_and_answer;
	for_each_call(call) {
		enum call_id id = id_of(call);
		int bucket = has_size(id) ? SIZE_BUCKET : 0;

		make_with_answer(call, -FI_EAGAIN, 3);
		make_with_answer(call, 0, 2);
		make_with_answer(call, -FI_EINVAL, 4);
		EXPECT(seen_word(id, REC_CALL_EAGAIN), 3);
		EXPECT(seen_word(id, REC_CALL_ERRORS), 4);
		EXPECT(seen_word(id, REC_CALL_BYTES), bucket ? 2 * LENGTH : 0);
		EXPECT(seen_word(id, REC_CALL_SIZES + bucket), 2);
		EXPECT(seen_all_calls(), successes += 2);
	}
}

CASE(each_call_adds_to_its_peer_and_completes)
{
	const struct api_call *call;
	struct fid_ep *ep = open_rig(&(struct port_options){ .one_cq = true });
	uint64_t messages[NOWHERE + 1] = { 0 };

	for_each_call(call) {
		enum call_id id = id_of(call);
		bool completes = !strstr(call->name, "inject");

		EXPECT(call->make(ep), 0);
		EXPECT(seen(COUNTER_TX_PENDING) + seen(COUNTER_RX_PENDING),
		       if_detailed(completes && id != CALL_TPEEK));
		if (completes)
			REQUIRE(net_next(net, port->tx_cq).op_context ==
				context);
		messages[call->table] += if_detailed(1);
		for (int table = REC_SENT; table <= REC_READ; table++) {
			struct rec_peer peer = seen_peer(ep, table, PEER);

			EXPECT(peer.messages, messages[table]);
			EXPECT(peer.bytes, messages[table] * LENGTH);
		}
	}
}

CASE(sizes_fall_in_buckets_that_double)
{
	static const uint64_t sizes[][2] = {
		{ 0, 0 },
		{ 1, 1 },
		{ 4095, 12 },
		{ 4096, 13 },
		{ UINT64_C(5) << 32, 32 },
	};
	struct fid_ep *ep = open_rig(NULL);
	uint64_t bytes = 0;

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		CHECK(fi_send(ep, payload, sizes[i][0], NULL, PEER, context));
		EXPECT(seen_word(CALL_SEND, REC_CALL_SIZES + sizes[i][1]), 1);
		EXPECT(seen_word(CALL_SEND, REC_CALL_BYTES),
		       bytes += sizes[i][0]);
	}
}

static uint64_t bytes_of_fetch(enum fi_datatype type, enum fi_op op)
{
	uint64_t before = seen_word(CALL_FETCH_ATOMIC, REC_CALL_BYTES);

	CHECK(fi_fetch_atomic(port->ep, TYPED, RESULT, REMOTE, type, op, NULL));
	return seen_word(CALL_FETCH_ATOMIC, REC_CALL_BYTES) - before;
}

CASE(an_atomics_bytes_follow_its_datatype)
{
	open_rig(NULL);
	EXPECT(bytes_of_fetch(FI_INT8, FI_SUM), COUNT);
	EXPECT(bytes_of_fetch(FI_UINT16, FI_SUM), COUNT * 2);
	EXPECT(bytes_of_fetch(FI_DOUBLE_COMPLEX, FI_SUM), COUNT * 16);
	EXPECT(bytes_of_fetch(FI_UINT64, FI_ATOMIC_READ), COUNT * 8);
	EXPECT(bytes_of_fetch(1000, FI_SUM), 0);

	/* A read has no operand, so its size is that of its results. */
	CHECK(fi_fetch_atomicv(port->ep, NULL, NULL, 0, RESULTS, REMOTE, TYPE,
			       FI_ATOMIC_READ, NULL));
	EXPECT(seen_word(CALL_FETCH_ATOMICV, REC_CALL_BYTES), LENGTH);
}
