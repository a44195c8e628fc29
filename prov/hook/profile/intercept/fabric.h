/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#ifndef INTERCEPT_FABRIC_H
#define INTERCEPT_FABRIC_H

#include <rdma/fabric.h>

/* A hook's fabric call: attr->fabric is to be hooked, context its provider. */
int hook_fabric(struct fi_fabric_attr *attr, struct fid_fabric **fabric,
		void *context);

#endif
