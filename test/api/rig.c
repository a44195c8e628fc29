/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "api/rig.h"

/* The mock moves no data. */
static char nowhere[8];

struct fi_info *rig_hints(void)
{
	struct fi_info *hints = net_hints("mock");

	hints->caps |= FI_RMA | FI_ATOMIC | FI_COLLECTIVE | FI_DIRECTED_RECV |
		       FI_MULTI_RECV;
	return hints;
}

struct rig rig_open(struct fi_info *hints, const struct port_options *options)
{
	static const struct port_options one_cq = { .one_cq = true };
	struct port *port;
	struct rig rig;

	mock.hold = true;
	mock.script = NULL;
	rig.net = net_open(hints ? hints : rig_hints());
	port = port_open(rig.net, options ? options : &one_cq);
	rig.ep = port->ep;
	rig.cq = port->rx_cq;
	rig.prof = open_profile(rig.ep);
	return rig;
}

void rig_close(struct rig *rig)
{
	mock.script = NULL;
	CHECK(fi_profile_close(rig->prof));
	net_close(rig->net);
}

void deliver(struct fid_cq *cq, struct fi_cq_err_entry entry)
{
	struct completion got = { 0 };

	REQUIRE(mock_complete(cq, &entry, FI_ADDR_NOTAVAIL));
	EXPECT(fi_cq_read(cq, &got, 1), entry.err ? -FI_EAVAIL : 1);
	if (entry.err)
		EXPECT(fi_cq_readerr(cq, &got.entry, 0), 1);
	REQUIRE(got.entry.op_context == entry.op_context);
	EXPECT(got.entry.err, entry.err);
}

void post_receive(struct fid_ep *ep, uint64_t tag, void *context)
{
	CHECK(fi_trecv(ep, nowhere, sizeof(nowhere), NULL, FI_ADDR_UNSPEC, tag,
		       0, context));
}

void finish_receive(struct fid_cq *cq, uint64_t tag, void *context, int error)
{
	deliver(cq, (struct fi_cq_err_entry){ .op_context = context,
					      .flags = FI_TAGGED | FI_RECV,
					      .len = sizeof(nowhere),
					      .tag = tag,
					      .err = error });
}

void inject(struct fid_ep *ep, size_t count, size_t length)
{
	while (count--)
		CHECK(fi_tinject(ep, nowhere, length, 0, 1));
}
