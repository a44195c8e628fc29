/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "api/link.h"

struct link link_join(struct port *from, struct port *to)
{
	return (struct link){
		.from = from,
		.to = to,
		.dest = net_insert(from->net, to->ep),
		.source = net_insert(to->net, from->ep),
	};
}

struct link link_open(struct fi_info *hints, const struct port_options *options)
{
	struct port *from = port_open(net_open(fi_dupinfo(hints)), options);

	return link_join(from, port_open(net_open(hints), options));
}

void link_close(const struct link *link)
{
	net_close(link->from->net);
	net_close(link->to->net);
}

void link_progress(const struct link *link)
{
	net_progress(link->from->net);
	net_progress(link->to->net);
}

struct fi_cq_err_entry link_next(const struct link *link, struct fid_cq *cq)
{
	struct completion got = { 0 };
	ssize_t ret;

	WHILE_WAITING((ret = fi_cq_read(cq, &got, 1)) == -FI_EAGAIN)
		link_progress(link);
	if (ret == -FI_EAVAIL)
		ret = fi_cq_readerr(cq, &got.entry, 0);
	EXPECT(ret, 1);
	return got.entry;
}
