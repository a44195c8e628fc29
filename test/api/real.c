/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Pending operations, as a real provider ends them. */
#include <string.h>

#include "api/link.h"
#include "provider/cases.h"

static char out[64], in[1 << 17];

static int note_error(struct fid_profile *prof, struct fi_profile_desc *event,
		      void *param, size_t size, void *context)
{
	*(int *) context = ((struct fi_profile_entry *) param)->err;
	return 0;
}

static void post_receive(const struct link *link, uint64_t tag, size_t length,
			 void *context)
{
	LINK_POST(link, fi_trecv(link->to->ep, in, length, NULL, FI_ADDR_UNSPEC,
				 tag, 0, context));
}

CASE(completed_canceled_and_truncated)
{
	struct link link = link_open(chosen_hints(), NULL);
	struct fid_profile *prof = open_profile(link.to->ep);
	struct fid_profile *sender = open_profile(link.from->ep);
	int error = 0;

	CHECK(fi_profile_register_callback(prof, FI_EVENT_PROFILE_CQ_ERROR,
					   note_error, &error));
	for (uint64_t tag = 1; tag <= 3; tag++)
		post_receive(&link, tag, 8, NULL);
	post_receive(&link, 4, 8, in);
	EXPECT(count_pending(prof), 4);

	LINK_POST(&link,
		  fi_tsend(link.from->ep, out, 8, NULL, link.dest, 2, NULL));
	EXPECT(pending_with(sender, NULL).addr, link.dest);
	EXPECT(link_next(&link, link.from->tx_cq).err, 0);
	EXPECT(count_pending(sender), 0);
	EXPECT(link_next(&link, link.to->rx_cq).tag, 2);
	EXPECT(pending_with(prof, NULL).tag, 1);

	CHECK(fi_cancel(&link.to->ep->fid, in));
	EXPECT(link_next(&link, link.to->rx_cq).err, FI_ECANCELED);
	EXPECT(error, FI_ECANCELED);
	REQUIRE(!pending_with(prof, in).call);

	LINK_POST(&link, fi_tinject(link.from->ep, out, 20, link.dest, 1));
	REQUIRE(link_next(&link, link.to->rx_cq).err);
	EXPECT(pending_with(prof, NULL).tag, 3);
	EXPECT(count_pending(prof), 1);
	EXPECT(var(prof, "rx.canceled"), 1);
	EXPECT(var(prof, "rx.failed"), 1);
	CHECK(fi_profile_close(prof));
	CHECK(fi_profile_close(sender));
	link_close(&link);
}

/* The counter says when the provider has done with what it did not report. */
CASE(selective_completion_and_a_counter)
{
	const struct port_options options = { .bind_flags =
						      FI_SELECTIVE_COMPLETION };
	struct net *net = net_open(chosen_hints());
	struct port *from = port_create(net, &options);
	struct fi_cntr_attr attr = { .wait_obj = FI_WAIT_NONE };
	struct iovec iov = { out, 8 };
	struct fi_msg_tagged msg = { .msg_iov = &iov, .iov_count = 1 };
	struct fi_cq_tagged_entry entry;
	struct fid_profile *prof;
	struct fid_cntr *cntr;
	struct link link;

	CHECK(fi_cntr_open(net->domain, &attr, &cntr, NULL));
	CHECK(fi_ep_bind(from->ep, &cntr->fid, FI_SEND));
	port_enable(from);
	link = link_join(from, port_open(net_open(chosen_hints()), NULL));
	prof = open_profile(from->ep);
	msg.addr = link.dest;
	for (int i = 0; i < 3; i++)
		post_receive(&link, 0, 8, NULL);
	LINK_POST(&link, fi_tsend(from->ep, out, 8, NULL, link.dest, 0, NULL));
	LINK_POST(&link, fi_tsendmsg(from->ep, &msg, 0));
	msg.context = out;
	LINK_POST(&link, fi_tsendmsg(from->ep, &msg, FI_COMPLETION));
	WHILE_WAITING(fi_cntr_read(cntr) < 3)
		link_progress(&link);

	EXPECT(count_pending(prof), 1);
	REQUIRE(link_next(&link, from->tx_cq).op_context == out);
	EXPECT(fi_cq_read(from->tx_cq, &entry, 1), -FI_EAGAIN);
	EXPECT(count_pending(prof), 0);
	EXPECT(var(prof, "tx.silent"), 2);
	CHECK(fi_profile_close(prof));
	net_close(link.to->net);
	port_close(from);
	CHECK(fi_close(&cntr->fid));
	net_close(net);
}

CASE(multi_receive)
{
	struct fi_info *hints = chosen_hints();
	struct iovec iov;
	struct fi_msg msg = { &iov, NULL, 1, FI_ADDR_UNSPEC, in, 0 };
	size_t least, size = sizeof(least);
	struct fid_profile *prof;
	struct link link;

	hints->caps |= FI_MULTI_RECV;
	link = link_open(hints, NULL);
	prof = open_profile(link.to->ep);
	/* Providers differ on when it may change; sockets needs it set. */
	CHECK(fi_getopt(&link.to->ep->fid, FI_OPT_ENDPOINT,
			FI_OPT_MIN_MULTI_RECV, &least, &size));
	CHECK(fi_setopt(&link.to->ep->fid, FI_OPT_ENDPOINT,
			FI_OPT_MIN_MULTI_RECV, &least, size));
	/* The fourth message leaves too little room. */
	iov = (struct iovec){ in, least + 4 * sizeof(out) - 1 };
	REQUIRE(iov.iov_len <= sizeof(in));
	LINK_POST(&link, fi_recvmsg(link.to->ep, &msg, FI_MULTI_RECV));
	for (int i = 0; i < 4; i++)
		LINK_POST(&link, fi_inject(link.from->ep, out, sizeof(out),
					   link.dest));
	do
		EXPECT(pending_with(prof, in).flags,
		       FI_MSG | FI_RECV | FI_MULTI_RECV);
	while (!(link_next(&link, link.to->rx_cq).flags & FI_MULTI_RECV));
	EXPECT(count_pending(prof), 0);
	EXPECT(var(prof, "rx.completed"), 4);
	EXPECT(var(prof, "rx.completed_bytes"), 4 * sizeof(out));
	CHECK(fi_profile_close(prof));
	link_close(&link);
}
