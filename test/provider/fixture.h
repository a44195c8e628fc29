/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Opens a provider on loopback for a test. Whatever goes wrong ends the test
 * with the cause: status 77 if the provider is not there, 1 otherwise.
 */
#ifndef TEST_FIXTURE_H
#define TEST_FIXTURE_H

#include <rdma/fabric.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_tagged.h>

#include "common.h"

#define FIXTURE_API FI_VERSION(1, 17)

__attribute__((__noreturn__)) printf_like(1, 2) void fail(const char *fmt, ...);
__attribute__((__noreturn__)) printf_like(1, 2) void skip(const char *fmt, ...);

#define REQUIRE(condition)      \
	((condition) ? (void) 0 \
		     : fail("%s:%d: %s", __FILE__, __LINE__, #condition))

/* Compares two integers, and shows both if they differ. */
#define EXPECT(got, wanted)                                               \
	expect_equal((int64_t) (got), (int64_t) (wanted), #got, __FILE__, \
		     __LINE__)

/* A libfabric call that must not fail. Gives its result. */
#define CHECK(call) check_result(call, #call, __FILE__, __LINE__)

/* A data call, made again for as long as the provider says -FI_EAGAIN. */
#define POST(net, call)                                           \
	do {                                                      \
		ssize_t posted_;                                  \
		while ((posted_ = (call)) == -FI_EAGAIN)          \
			net_progress(net);                        \
		check_result(posted_, #call, __FILE__, __LINE__); \
	} while (0)

void expect_equal(int64_t got, int64_t wanted, const char *what,
		  const char *file, int line);
ssize_t check_result(ssize_t result, const char *call, const char *file,
		     int line);

/* An RDM endpoint and its CQs. */
struct port {
	struct port *next;
	struct net *net;
	struct fid_ep *ep;
	struct fid_cq *tx_cq;
	struct fid_cq *rx_cq; /* the same as tx_cq with one_cq */
	fi_addr_t addr;	      /* in its own net's AV, once enabled */
};

/* All zero gives two tagged CQs of the default size, with no wait object. */
struct port_options {
	struct fi_cq_attr cq_attr;
	uint64_t bind_flags; /* such as FI_SELECTIVE_COMPLETION */
	bool one_cq;
};

/* A fabric with one domain and one AV. */
struct net {
	struct fi_info *info;
	struct fid_fabric *fabric;
	struct fid_domain *domain;
	struct fid_av *av; /* NULL for FI_EP_MSG */
	struct port *ports;
};

/*
 * Hints for RDM endpoints with FI_MSG and FI_TAGGED, to adjust and then hand
 * to net_open(). The name is matched whole: "tcp" is never "tcp;ofi_rxm".
 */
struct fi_info *net_hints(const char *provider);

/* The first match on loopback, or NULL. */
struct fi_info *net_find(const struct fi_info *hints, uint32_t api);

/* Both free the hints. */
struct net *net_open(struct fi_info *hints);
struct net *net_open_api(struct fi_info *hints, uint32_t api);

/* Closes the ports that are still open too. */
void net_close(struct net *net);

/* Reads no entries from each port's CQs, which moves their traffic. */
void net_progress(struct net *net);

/* Inserts the address of any endpoint, also one of another net. */
fi_addr_t net_insert(struct net *net, struct fid_ep *ep);

/* port_open() is port_create() and port_enable(). Options may be NULL. */
struct port *port_open(struct net *net, const struct port_options *options);
struct port *port_create(struct net *net, const struct port_options *options);
void port_enable(struct port *port);
void port_close(struct port *port);

/* With room for what libfabric 1.20 and later append to an error entry. */
struct completion {
	struct fi_cq_err_entry entry;
	uint64_t spare[4];
};

/* Waits for a CQ's next entry, in any format. Errors have entry.err set. */
struct fi_cq_err_entry net_next(struct net *net, struct fid_cq *cq);

/* Waits for count successful completions. */
void net_complete(struct net *net, struct fid_cq *cq, size_t count);

#endif
