/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A provider with every fid class, which moves no data and completes each
 * operation at once. A test links with it, puts its directory in
 * FI_PROVIDER_PATH, and makes it play other providers through `mock`.
 */
#ifndef TEST_MOCK_H
#define TEST_MOCK_H

#include <rdma/fabric.h>
#include <rdma/fi_atomic.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_collective.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <rdma/fi_tagged.h>

#include "common.h"

#define MOCK_MAX_ARGS 16

/* What a script returns to let the mock answer the call. */
#define MOCK_PASS INT32_MIN

struct mock_call {
	const char *name; /* as in the API, without fi_ */
	struct fid *fid;
	uint64_t args[MOCK_MAX_ARGS]; /* the slot's others, then zeros */
};

struct mock_tables {
	struct fi_ops *fid;
	struct fi_ops_fabric *fabric;
	struct fi_ops_domain *domain;
	struct fi_ops_mr *mr;
	struct fi_ops_av *av;
	struct fi_ops_cq *cq;
	struct fi_ops_cntr *cntr;
	struct fi_ops_eq *eq;
	struct fi_ops_ep *ep;
	struct fi_ops_cm *cm;
	struct fi_ops_msg *msg;
	struct fi_ops_tagged *tagged;
	struct fi_ops_rma *rma;
	struct fi_ops_atomic *atomic;
	struct fi_ops_collective *collective;
};

struct mock {
	/* "mock", unless changed before the first call into libfabric. */
	const char *name;
	/* Given to the objects that are opened from now on. */
	struct mock_tables tables;
	/* Sees each call first, and returns its result or MOCK_PASS. */
	ssize_t (*script)(const struct mock_call *call);
	/* Operations are accepted and never complete. */
	bool hold;
	/* CQs take a lock, so that threads can share them. */
	bool locking;
};

extern struct mock mock;

/* Queues an entry, which is an error if err is set. False if the CQ is full. */
bool mock_complete(struct fid_cq *cq, const struct fi_cq_err_entry *entry,
		   fi_addr_t source);

/* Queues an error on an EQ. Events go in through fi_eq_write(). */
void mock_eq_error(struct fid_eq *eq, struct fid *fid, int error);

#endif
