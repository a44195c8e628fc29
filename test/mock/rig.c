/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <netinet/in.h>
#include <string.h>

#include "mock/rig.h"

char payload[LENGTH];
struct net *net;
struct port *port;

struct fi_info *mock_hints(void)
{
	struct fi_info *hints = net_hints(mock.name);

	hints->caps |= FI_DIRECTED_RECV | FI_SOURCE;
	return hints;
}

struct fid_ep *open_rig(const struct port_options *options)
{
	net = net_open(mock_hints());
	port = port_open(net, options);
	return port->ep;
}

bool called(const struct mock_call *call, const char *name)
{
	return strcmp(call->name, name) == 0;
}

bool enabling(const struct mock_call *call)
{
	return called(call, "control") && call->args[0] == FI_ENABLE;
}

static void expect_entry(struct fid_cq *cq, void *context)
{
	struct fi_cq_tagged_entry entry;

	EXPECT(fi_cq_read(cq, &entry, 1), 1);
	REQUIRE(entry.op_context == context);
}

void exchange(struct port *on, size_t count)
{
	struct fi_context2 sent, received;

	while (count--) {
		EXPECT(fi_trecv(on->ep, payload, LENGTH, NULL, on->addr, 7, 0,
				&received),
		       0);
		EXPECT(fi_tsend(on->ep, payload, LENGTH, NULL, on->addr, 7,
				&sent),
		       0);
		expect_entry(on->rx_cq, &received);
		expect_entry(on->tx_cq, &sent);
	}
}

void add_peers(uint32_t count)
{
	while (count--) {
		struct sockaddr_in name = { .sin_family = AF_INET,
					    .sin_addr.s_addr = count };
		fi_addr_t addr;

		/* The last has the hook find room for the result by itself. */
		EXPECT(fi_av_insert(net->av, &name, 1, count ? &addr : NULL, 0,
				    NULL),
		       1);
	}
}
