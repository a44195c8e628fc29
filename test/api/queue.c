/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The variables and events of the unexpected queue, where the hook claims. */
#include <pthread.h>

#include "api/early.h"
#include "provider/cases.h"

static void expect_message(const struct fi_profile_entry *entry, size_t n)
{
	EXPECT(entry->len, n + 1);
	EXPECT(entry->tag, n % TAGS);
	EXPECT(entry->flags, FI_TAGGED | FI_RECV);
	EXPECT(entry->err, 0);
	REQUIRE(!entry->op_context && !entry->buf);
}

static void expect_queue(struct fid_profile *prof, size_t first, size_t count,
			 fi_addr_t source)
{
	struct fi_profile_entry entries[MESSAGES];
	size_t size = count * sizeof(entries[0]) - 1;

	EXPECT(prof->ops->read_var(prof, FI_VAR_UNEXP_MSG_QUEUE, entries,
				   &size),
	       -FI_ETOOSMALL);
	EXPECT(size, count * 88);
	EXPECT(prof->ops->read_var(prof, FI_VAR_UNEXP_MSG_QUEUE, entries,
				   &size),
	       count * 88);
	for (size_t i = 0; i < count; i++) {
		expect_message(&entries[i], first + i);
		EXPECT(entries[i].src_addr, source);
	}
}

CASE(forty_early_messages)
{
	struct link link = link_open(chosen_hints(), NULL);
	struct fid_profile *prof = open_profile(link.to->ep);
	struct log arrived = { 0 }, matched = { 0 };
	size_t size = 0;

	listen_to(prof, &arrived, &matched);
	send_early(&link, MESSAGES);
	WHILE_WAITING(arrived.count < MESSAGES)
		link_progress(&link);
	EXPECT(var(prof, COUNT), MESSAGES);
	EXPECT(info_of(prof, COUNT).quality, FI_PROFILE_EXACT);
	EXPECT(var(prof, "unexpected.bytes"), MESSAGES * (MESSAGES + 1) / 2);
	expect_queue(prof, 0, MESSAGES, FI_ADDR_NOTAVAIL);

	receive_last_tag_first(&link);
	EXPECT(matched.count, MESSAGES);
	for (size_t i = 0; i < MESSAGES; i++) {
		size_t each = MESSAGES / TAGS;

		expect_message(&arrived.entries[i], i);
		expect_message(&matched.entries[i],
			       i % each * TAGS + TAGS - 1 - i / each);
	}
	EXPECT(var(prof, COUNT), 0);
	EXPECT(prof->ops->read_var(prof, FI_VAR_UNEXP_MSG_QUEUE, NULL, &size),
	       0);
	EXPECT(var(prof, "unexpected.peak"), MESSAGES);
	EXPECT(var(prof, "unexpected.total"), MESSAGES);
	EXPECT(var(prof, "unexpected.matched"), MESSAGES);
	CHECK(fi_profile_close(prof));
	link_close(&link);
}

CASE(a_snapshot_holds_the_queue)
{
	struct fi_info *hints = chosen_hints();
	const uint32_t queue = FI_VAR_UNEXP_MSG_QUEUE;
	struct fid_profile *prof;
	struct link link;
	uint64_t value;

	hints->caps |= FI_DIRECTED_RECV;
	link = link_open(hints, NULL);
	prof = open_profile(link.to->ep);
	send_early(&link, 8);
	WHILE_WAITING(var(prof, COUNT) < 8)
		link_progress(&link);
	fi_profile_start_reads(prof, 0);
	receive(&link, 0);
	EXPECT(var(prof, COUNT), 8);
	expect_queue(prof, 0, 8, link.source);
	fi_profile_end_reads(prof, 0);
	expect_queue(prof, 1, 7, link.source);
	EXPECT(ext->read_vars(prof, &queue, &value, 1), -FI_EINVAL);
	CHECK(fi_profile_close(prof));
	link_close(&link);
}

/* Whether a read of the count made the hook call the provider. */
static bool read_looks(struct fid_profile *prof, struct fid_profile *observer)
{
	uint64_t peeks = var(observer, "unexpected.peeks");

	var(prof, COUNT);
	return var(observer, "unexpected.peeks") != peeks;
}

static void *read_looks_here(void *prof)
{
	return as_context(read_looks(prof, prof));
}

static void expect_looks(enum fi_threading threading)
{
	struct fi_info *hints = chosen_hints();
	struct fid_profile *prof, *domain;
	struct link link;
	pthread_t thread;
	void *looked;

	hints->domain_attr->threading = threading;
	/* With automatic progress, rxm is always FI_THREAD_SAFE. */
	hints->domain_attr->data_progress = FI_PROGRESS_MANUAL;
	link = link_open(hints, NULL);
	prof = open_profile(link.to->ep);
	domain = open_profile(link.to->net->domain);
	EXPECT(link.to->net->info->domain_attr->threading, threading);
	send_early(&link, 1);
	receive(&link, 0);

	REQUIRE(read_looks(prof, domain));
	REQUIRE(!read_looks(domain, domain));
	fi_profile_start_reads(prof, 0);
	REQUIRE(!read_looks(prof, domain));
	fi_profile_end_reads(prof, 0);
	EXPECT(pthread_create(&thread, NULL, read_looks_here, prof), 0);
	EXPECT(pthread_join(thread, &looked), 0);
	EXPECT(looked != NULL, threading == FI_THREAD_SAFE);
	REQUIRE(read_looks(prof, domain));
	CHECK(fi_profile_close(prof));
	CHECK(fi_profile_close(domain));
	link_close(&link);
}

CASE(only_some_reads_look_afresh)
{
	expect_looks(FI_THREAD_SAFE);
	expect_looks(FI_THREAD_DOMAIN);
}

CASE(only_the_predefined_variables_turn_tracking_on)
{
	struct link link = link_open(chosen_hints(), NULL);
	struct fid_profile *prof = open_profile(link.to->net->fabric);

	send_early(&link, MESSAGES);
	WHILE_WAITING(try_var(prof, "unexpected.count") ||
		      var(prof, "unexpected.count") < TAGS)
		link_progress(&link);
	EXPECT(info_of(prof, COUNT).quality, FI_PROFILE_LOWER_BOUND);
	link_progress(&link);
	EXPECT(var(prof, "unexpected.count"), TAGS);

	var(prof, COUNT);
	WHILE_WAITING(var(prof, "unexpected.count") < MESSAGES)
		link_progress(&link);
	expect_queue(prof, 0, MESSAGES, FI_ADDR_NOTAVAIL);
	EXPECT(info_of(prof, "unexpected.count").quality, FI_PROFILE_EXACT);
	CHECK(fi_profile_close(prof));
	link_close(&link);
}

CASE(a_domain_asks_for_endpoints_to_come)
{
	struct port *from = port_open(net_open(chosen_hints()), NULL);
	struct net *net = net_open(chosen_hints());
	struct fid_profile *prof = open_profile(net->domain);
	struct log arrived = { 0 }, matched = { 0 };
	struct link link;

	listen_to(prof, &arrived, &matched);
	EXPECT(var(prof, COUNT), 0);
	link = link_join(from, port_open(net, NULL));
	send_early(&link, 10);
	WHILE_WAITING(arrived.count < 10)
		link_progress(&link);
	port_close(link.to);
	EXPECT(var(prof, COUNT), 0);
	EXPECT(var(prof, "unexpected.never_received"), 10);
	EXPECT(matched.count, 0);
	CHECK(fi_profile_close(prof));
	net_close(from->net);
	net_close(net);
}

CASE(an_endpoint_asks_before_it_is_enabled)
{
	struct port *from = port_open(net_open(chosen_hints()), NULL);
	struct port *to = port_create(net_open(chosen_hints()), NULL);
	struct fid_profile *prof = open_profile(to->ep);
	struct link link;

	EXPECT(var(prof, COUNT), 0);
	port_enable(to);
	link = link_join(from, to);
	send_early(&link, 10);
	WHILE_WAITING(var(prof, "unexpected.count") < 10)
		link_progress(&link);
	EXPECT(info_of(prof, "unexpected.peak").quality, FI_PROFILE_EXACT);
	CHECK(fi_profile_close(prof));
	link_close(&link);
}

static int close_handle(struct fid_profile *prof, struct fi_profile_desc *event,
			void *param, size_t size, void *context)
{
	*(bool *) context = true;
	return fi_profile_close(prof);
}

CASE(a_callback_closes_the_handle_that_is_reading)
{
	struct link link = link_open(chosen_hints(), NULL);
	struct fid_profile *prof;
	bool closed = false;
	uint64_t value;
	ssize_t ret;

	/* Once they are connected, a send needs no help from the receiver. */
	send_early(&link, 1);
	receive(&link, 0);
	prof = open_profile(link.to->ep);
	CHECK(fi_profile_register_callback(prof, FI_EVENT_UNEXP_MSG_RECVD,
					   close_handle, &closed));
	CHECK(fi_tinject(link.from->ep, "", 1, link.dest, 0));
	WHILE_WAITING(!closed) {
		net_progress(link.from->net);
		ret = fi_profile_read_u64(prof, FI_VAR_UNEXP_MSG_CNT, &value);
		EXPECT(ret, closed ? -FI_EOPBADSTATE : 0);
	}
	receive(&link, 0);
	link_close(&link);
}
