/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* An endpoint on the mock provider, whose operations end when a test says. */
#ifndef TEST_API_RIG_H
#define TEST_API_RIG_H

#include "api/client.h"
#include "mock/mock.h"

struct rig {
	struct net *net;
	struct fid_ep *ep;
	struct fid_cq *cq; /* its only one, unless the options say otherwise */
	struct fid_profile *prof; /* of the endpoint */
};

/* Hints for every kind of operation, with directed receives. */
struct fi_info *rig_hints(void);

/* Either argument may be NULL. Sets mock.hold, and clears mock.script. */
struct rig rig_open(struct fi_info *hints, const struct port_options *options);
void rig_close(struct rig *rig);

/* Has the provider give this entry or error, and reads it. */
void deliver(struct fid_cq *cq, struct fi_cq_err_entry entry);

void post_receive(struct fid_ep *ep, uint64_t tag, void *context);
void finish_receive(struct fid_cq *cq, uint64_t tag, void *context, int error);
void inject(struct fid_ep *ep, size_t count, size_t length);

#endif
