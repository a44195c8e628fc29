/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A client of fi_profile(3) alone, for libfabric's header and for ours.
 * usage: standard PROVIDER looks|blind
 */
#include <stdlib.h>
#include <string.h>

/* First, because libfabric's header needs container_of. */
#include "provider/fixture.h"

#ifdef LIBFABRIC_HEADER
#include <rdma/fi_profile.h>
#else
#include <rdma/fi_ext_profile.h>
#endif

#define MESSAGES 10
#define LENGTH 24
#define TAG 7

static struct fi_profile_desc vars[4096];
static struct port *sender, *receiver;
static fi_addr_t peer;

static const struct fi_profile_desc *find(struct fid_profile *prof,
					  const char *name)
{
	size_t count = ARRAY_SIZE(vars);
	ssize_t written = CHECK(fi_profile_query_vars(prof, vars, &count));

	EXPECT(written, count);
	for (size_t i = 0; i < count; i++)
		if (strcmp(vars[i].name, name) == 0)
			return &vars[i];
	return NULL;
}

static uint64_t var(struct fid_profile *prof, const char *name)
{
	const struct fi_profile_desc *desc = find(prof, name);
	uint64_t value = 0;

	if (!desc)
		fail("%s is not listed", name);
	EXPECT(desc->datatype_sel, fi_primitive_type);
	EXPECT(desc->datatype.primitive, FI_UINT64);
	EXPECT(desc->size, sizeof(value));
	EXPECT(fi_profile_read_u64(prof, desc->id, &value), 0);
	return value;
}

static struct fid_profile *open_profile(struct fid *fid)
{
	struct fid_profile *prof = NULL;

	CHECK(fi_profile_open(fid, 0, &prof, vars));
	REQUIRE(prof && prof->fid.context == vars);
	EXPECT(prof->ops->size, sizeof(*prof->ops));
#ifdef LIBFABRIC_HEADER
	EXPECT(prof->fid.fclass, FI_CLASS_PROFILE);
#endif
	return prof;
}

static void check_events(struct fid_profile *prof)
{
	struct fi_profile_desc events[2];
	size_t count = ARRAY_SIZE(events);

	EXPECT(fi_profile_query_events(prof, events, &count), 2);
	REQUIRE(count > 2);
	EXPECT(events[0].id, FI_EVENT_UNEXP_MSG_RECVD);
	EXPECT(strcmp(events[0].name, "pevent_unexp_msg_recd"), 0);
	EXPECT(events[1].id, FI_EVENT_UNEXP_MSG_MATCHED);
	EXPECT(strcmp(events[1].name, "pevent_unexp_msg_matched"), 0);
#ifdef LIBFABRIC_HEADER
	EXPECT(events[0].datatype_sel, fi_defined_type);
	EXPECT(events[0].datatype.defined, FI_TYPE_CQ_ERR_ENTRY);
	EXPECT(events[0].size, sizeof(struct fi_cq_err_entry));
#endif
}

static void check_predefined(struct fid_profile *prof, bool looks)
{
	const struct fi_profile_desc *desc = find(prof, "pvar_unexp_msg_cnt");
	uint64_t value;

	EXPECT(desc != NULL, looks);
	REQUIRE(!desc || desc->id == FI_VAR_UNEXP_MSG_CNT);
	desc = find(prof, "pvar_unexp_msg_queue");
	EXPECT(desc != NULL, looks);
	REQUIRE(!desc || desc->id == FI_VAR_UNEXP_MSG_QUEUE);
	for (uint32_t id = looks ? FI_VAR_MSG_QUEUE_CNT : 0;
	     id <= FI_VAR_OFI_MEM; id++)
		EXPECT(fi_profile_read_u64(prof, id, &value), -FI_EINVAL);
}

static int count_event(struct fid_profile *prof, struct fi_profile_desc *event,
		       void *param, size_t size, void *context)
{
	const struct fi_cq_err_entry *entry = param;

	EXPECT(size, event->size);
	EXPECT(entry->tag, TAG);
	EXPECT(entry->len, LENGTH);
	++*(int *) context;
	return 0;
}

static void progress(void)
{
	net_progress(sender->net);
	net_progress(receiver->net);
}

static void send_all(void)
{
	static const char payload[LENGTH];
	ssize_t ret;

	for (int i = 0; i < MESSAGES; i++) {
		while ((ret = fi_tinject(sender->ep, payload, LENGTH, peer,
					 TAG)) == -FI_EAGAIN)
			progress();
		CHECK(ret);
	}
}

static void receive_all(void)
{
	struct fi_cq_tagged_entry entry;
	char buffer[LENGTH];
	ssize_t ret;

	for (int i = 0; i < MESSAGES; i++) {
		CHECK(fi_trecv(receiver->ep, buffer, LENGTH, NULL,
			       FI_ADDR_UNSPEC, TAG, 0, buffer));
		while ((ret = fi_cq_read(receiver->rx_cq, &entry, 1)) ==
		       -FI_EAGAIN)
			progress();
		EXPECT(ret, 1);
	}
}

static void check_receiver(bool looks)
{
	struct fid_profile *prof = open_profile(&receiver->ep->fid);
	int arrived = 0, matched = 0;

	check_events(prof);
	check_predefined(prof, looks);
	CHECK(fi_profile_register_callback(prof, FI_EVENT_UNEXP_MSG_RECVD,
					   count_event, &arrived));
	CHECK(fi_profile_register_callback(prof, FI_EVENT_UNEXP_MSG_MATCHED,
					   count_event, &matched));
	send_all();
	while (looks && var(prof, "pvar_unexp_msg_cnt") < MESSAGES)
		progress();
	receive_all();
	EXPECT(arrived, looks ? MESSAGES : 0);
	EXPECT(matched, looks ? MESSAGES : 0);
	EXPECT(var(prof, "op.trecv.count"), MESSAGES);
	EXPECT(var(prof, "rx.completed_bytes"), MESSAGES * LENGTH);
	EXPECT(var(prof, "op.tinject.count"), 0);
	CHECK(fi_profile_close(prof));
}

/* Sends one more round than there have been. */
static void check_sender(struct fid *fid, uint64_t rounds)
{
	struct fid_profile *prof = open_profile(fid);

	fi_profile_start_reads(prof, 0);
	EXPECT(var(prof, "op.tinject.count"), rounds * MESSAGES);
	send_all();
	receive_all();
	EXPECT(var(prof, "op.tinject.bytes"), rounds * MESSAGES * LENGTH);
	fi_profile_end_reads(prof, 0);
	EXPECT(var(prof, "op.tinject.count"), (rounds + 1) * MESSAGES);
	EXPECT(var(prof, "op.trecv.count"), 0);
	fi_profile_reset(prof, 0);
	EXPECT(var(prof, "op.tinject.count"), 0);
	CHECK(fi_profile_close(prof));
}

int main(int argc, char **argv)
{
	struct fid_profile *prof;
	struct net *sending;

	REQUIRE(argc == 3);
	sending = net_open(net_hints(argv[1]));
	sender = port_open(sending, NULL);
	receiver = port_open(net_open(net_hints(argv[1])), NULL);
	peer = net_insert(sending, receiver->ep);
	net_insert(receiver->net, sender->ep);

	check_receiver(strcmp(argv[2], "looks") == 0);
	check_sender(&sender->ep->fid, 1);
	check_sender(&sending->domain->fid, 2);
	check_sender(&sending->fabric->fid, 3);

	port_close(sender);
	prof = open_profile(&sending->domain->fid);
	EXPECT(var(prof, "op.tinject.count"), 4 * MESSAGES);
	CHECK(fi_profile_close(prof));
	net_close(sending);
	net_close(receiver->net);
	return 0;
}
