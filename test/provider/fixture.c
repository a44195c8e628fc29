/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "provider/fixture.h"

#define PATIENCE_NS (60 * NS_PER_S)
#define STATUS_SKIP 77

/* _exit, since a provider's threads may be running in any state. */
__attribute__((__noreturn__))
printf_like(2, 0) static void end_test(int status, const char *fmt,
				       va_list args)
{
	fflush(stdout);
	fputs(status == STATUS_SKIP ? "SKIP: " : "FAIL: ", stderr);
	vfprintf(stderr, fmt, args);
	fputc('\n', stderr);
	_exit(status);
}

void fail(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	end_test(EXIT_FAILURE, fmt, args);
}

void skip(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	end_test(STATUS_SKIP, fmt, args);
}

void expect_equal(int64_t got, int64_t wanted, const char *what,
		  const char *file, int line)
{
	if (got != wanted)
		fail("%s:%d: %s is %" PRId64 ", not %" PRId64, file, line, what,
		     got, wanted);
}

ssize_t check_result(ssize_t result, const char *call, const char *file,
		     int line)
{
	if (result < 0)
		fail("%s:%d: %s: %s", file, line, call,
		     fi_strerror((int) -result));
	return result;
}

struct fi_info *net_hints(const char *provider)
{
	struct fi_info *hints = fi_allocinfo();

	REQUIRE(hints);
	hints->caps = FI_MSG | FI_TAGGED;
	hints->ep_attr->type = FI_EP_RDM;
	hints->domain_attr->mr_mode =
		FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY;
	hints->fabric_attr->prov_name = strdup(provider);
	return hints;
}

static bool uses_ip(const char *provider)
{
	return strcmp(provider, "shm") != 0 && strcmp(provider, "sm2") != 0 &&
	       strcmp(provider, "lnx") != 0;
}

struct fi_info *net_find(const struct fi_info *hints, uint32_t api)
{
	const char *provider = hints->fabric_attr->prov_name;
	const char *node = uses_ip(provider) ? "127.0.0.1" : NULL;
	struct fi_info *list, *info;

	if (fi_getinfo(api, node, NULL, node ? FI_SOURCE : 0, hints, &list))
		return NULL;
	for (info = list; info; info = info->next)
		if (strcmp(info->fabric_attr->prov_name, provider) == 0)
			break;
	if (info)
		info = fi_dupinfo(info);
	fi_freeinfo(list);
	return info;
}

struct net *net_open_api(struct fi_info *hints, uint32_t api)
{
	struct net *net = calloc(1, sizeof(*net));
	struct fi_av_attr av_attr = { 0 };

	REQUIRE(net);
	net->info = net_find(hints, api);
	if (!net->info)
		skip("libfabric %u.%u has no %s with these hints",
		     FI_MAJOR(fi_version()), FI_MINOR(fi_version()),
		     hints->fabric_attr->prov_name);
	fi_freeinfo(hints);

	CHECK(fi_fabric(net->info->fabric_attr, &net->fabric, NULL));
	CHECK(fi_domain(net->fabric, net->info, &net->domain, NULL));
	av_attr.type = net->info->domain_attr->av_type;
	if (av_attr.type == FI_AV_UNSPEC)
		av_attr.type = FI_AV_TABLE;
	if (net->info->ep_attr->type != FI_EP_MSG)
		CHECK(fi_av_open(net->domain, &av_attr, &net->av, NULL));
	return net;
}

struct net *net_open(struct fi_info *hints)
{
	return net_open_api(hints, FIXTURE_API);
}

void net_close(struct net *net)
{
	struct port *port, *next;

	for (port = net->ports; port; port = next) {
		next = port->next;
		port_close(port);
	}
	if (net->av)
		CHECK(fi_close(&net->av->fid));
	CHECK(fi_close(&net->domain->fid));
	CHECK(fi_close(&net->fabric->fid));
	fi_freeinfo(net->info);
	free(net);
}

void net_progress(struct net *net)
{
	for (struct port *port = net->ports; port; port = port->next) {
		fi_cq_read(port->tx_cq, NULL, 0);
		if (port->rx_cq != port->tx_cq)
			fi_cq_read(port->rx_cq, NULL, 0);
	}
}

fi_addr_t net_insert(struct net *net, struct fid_ep *ep)
{
	char name[4096] = { 0 };
	size_t length = sizeof(name);
	fi_addr_t addr;

	CHECK(fi_getname(&ep->fid, name, &length));
	EXPECT(fi_av_insert(net->av, name, 1, &addr, 0, NULL), 1);
	return addr;
}

static struct fid_cq *open_cq(struct net *net, struct fi_cq_attr attr)
{
	struct fid_cq *cq;

	if (attr.format == FI_CQ_FORMAT_UNSPEC)
		attr.format = FI_CQ_FORMAT_TAGGED;
	CHECK(fi_cq_open(net->domain, &attr, &cq, NULL));
	return cq;
}

struct port *port_create(struct net *net, const struct port_options *options)
{
	static const struct port_options defaults;
	struct port *port = calloc(1, sizeof(*port));
	uint64_t flags;

	REQUIRE(port);
	if (!options)
		options = &defaults;
	flags = options->bind_flags;
	port->net = net;
	port->addr = FI_ADDR_NOTAVAIL;
	port->tx_cq = open_cq(net, options->cq_attr);
	port->rx_cq =
		options->one_cq ? port->tx_cq : open_cq(net, options->cq_attr);
	CHECK(fi_endpoint(net->domain, net->info, &port->ep, NULL));
	if (net->av)
		CHECK(fi_ep_bind(port->ep, &net->av->fid, 0));
	if (options->one_cq) {
		CHECK(fi_ep_bind(port->ep, &port->tx_cq->fid,
				 FI_TRANSMIT | FI_RECV | flags));
	} else {
		CHECK(fi_ep_bind(port->ep, &port->tx_cq->fid,
				 FI_TRANSMIT | flags));
		CHECK(fi_ep_bind(port->ep, &port->rx_cq->fid, FI_RECV | flags));
	}
	port->next = net->ports;
	net->ports = port;
	return port;
}

void port_enable(struct port *port)
{
	CHECK(fi_enable(port->ep));
	port->addr = net_insert(port->net, port->ep);
}

struct port *port_open(struct net *net, const struct port_options *options)
{
	struct port *port = port_create(net, options);

	port_enable(port);
	return port;
}

void port_close(struct port *port)
{
	struct port **link = &port->net->ports;

	while (*link != port)
		link = &(*link)->next;
	*link = port->next;

	CHECK(fi_close(&port->ep->fid));
	if (port->rx_cq != port->tx_cq)
		CHECK(fi_close(&port->rx_cq->fid));
	CHECK(fi_close(&port->tx_cq->fid));
	free(port);
}

struct fi_cq_err_entry net_next(struct net *net, struct fid_cq *cq)
{
	uint64_t deadline = clock_ns(CLOCK_MONOTONIC) + PATIENCE_NS;
	struct completion got = { 0 };
	ssize_t result;

	/* Each CQ format is a prefix of the error entry. */
	while ((result = fi_cq_read(cq, &got, 1)) == -FI_EAGAIN) {
		if (clock_ns(CLOCK_MONOTONIC) > deadline)
			fail("no completion came");
		net_progress(net);
	}
	if (result == -FI_EAVAIL)
		result = fi_cq_readerr(cq, &got.entry, 0);
	EXPECT(result, 1);
	return got.entry;
}

void net_complete(struct net *net, struct fid_cq *cq, size_t count)
{
	while (count--) {
		int error = net_next(net, cq).err;

		if (error)
			fail("error completion: %s", fi_strerror(error));
	}
}
