/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <stdlib.h>
#include <string.h>

#include "provider/pair.h"

struct net *net;
struct port *sender, *receiver;
char sent[BUFFER_SIZE], received[BUFFER_SIZE];

struct fi_info *pair_hints(void)
{
	struct fi_info *hints = chosen_hints();

	for (size_t i = 0; i < sizeof(sent); i++)
		sent[i] = (char) (1 + i % 101);
	if (getenv("TEST_THREAD_DOMAIN"))
		hints->domain_attr->threading = FI_THREAD_DOMAIN;
	return hints;
}

void open_pair(struct fi_info *hints, const struct port_options *options)
{
	net = net_open(hints);
	sender = port_open(net, options);
	receiver = port_open(net, options);
}

void expect_received(size_t length)
{
	REQUIRE(!memcmp(received, sent, length));
	REQUIRE(length == sizeof(received) || !received[length]);
	memset(received, 0, length);
}

void transfer(size_t length)
{
	struct fi_context2 sending, receiving;

	POST(net, fi_trecv(receiver->ep, received, sizeof(received), NULL,
			   FI_ADDR_UNSPEC, length, 0, &receiving));
	POST(net, fi_tsend(sender->ep, sent, length, NULL, receiver->addr,
			   length, &sending));
	REQUIRE(net_next(net, sender->tx_cq).op_context == &sending);
	REQUIRE(net_next(net, receiver->rx_cq).op_context == &receiving);
	expect_received(length);
}

const struct snap_object *seen_endpoint(struct fid_ep *ep)
{
	const struct snapshot *snapshot = observe();
	const struct snap_object *object;
	char name[REC_ADDRESS_MAX];
	size_t length = sizeof(name);

	CHECK(fi_getname(&ep->fid, name, &length));
	array_for_each(object, snapshot->objects)
		if (object->rec.address_length == length &&
		    !memcmp(object->rec.address, name, length))
			return object;
	fail("no endpoint in the record has the address");
}
