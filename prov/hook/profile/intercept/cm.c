/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Connection management, on active and passive endpoints. */
#include <rdma/fi_cm.h>

#include "intercept/ep.h"
#include "track/endpoint.h"

size_t ep_learn_address(struct hooked_ep *hooked)
{
	KEEP_ERRNO;
	const struct fi_ops_cm *real = table_real(&hooked->tables[EP_CM]);
	char address[2 * REC_ADDRESS_MAX] = "";
	size_t length = sizeof(address);

	if (!real || !real->getname ||
	    real->getname(hooked->base.fid, address, &length))
		return 0;
	endpoint_set_address(hooked->endpoint, address, length);
	return length;
}

static void learn_peer(struct fid_ep *ep, struct object *endpoint)
{
	KEEP_ERRNO;
	const struct fi_ops_cm *real = ep_real(ep, EP_CM);
	char address[2 * REC_ADDRESS_MAX] = "";
	size_t length = sizeof(address);

	if (real->getpeer && !real->getpeer(ep, address, &length))
		endpoint_set_peer(endpoint, address, length);
}

/* Ends a connect or accept, either of which may enable the endpoint. */
static int connecting(struct fid_ep *ep, bool outermost,
		      enum counter_id counter, int ret)
{
	struct hooked_ep *hooked = hooked_of(&ep->fid);
	struct object *endpoint = counted_object(&ep->fid, outermost);

	ep_reclaim(hooked);
	if (!ret)
		ep_enabled(hooked);
	if (!ret && endpoint) {
		object_count(endpoint, counter, 1);
		ep_learn_address(hooked);
		learn_peer(ep, hooked->endpoint);
	}
	call_leave(outermost);
	return ret;
}

static int hook_connect(struct fid_ep *ep, const void *addr, const void *param,
			size_t length)
{
	const struct fi_ops_cm *real = ep_real(ep, EP_CM);
	bool outermost = call_enter();

	ep_lend(hooked_of(&ep->fid));
	return connecting(ep, outermost, COUNTER_CONN_CONNECTS,
			  real->connect(ep, addr, param, length));
}

static int hook_accept(struct fid_ep *ep, const void *param, size_t length)
{
	const struct fi_ops_cm *real = ep_real(ep, EP_CM);
	bool outermost = call_enter();

	ep_lend(hooked_of(&ep->fid));
	return connecting(ep, outermost, COUNTER_CONN_ACCEPTS,
			  real->accept(ep, param, length));
}

/* A join runs a collective, whose sends are not the application's. */
static int hook_join(struct fid_ep *ep, const void *addr, uint64_t flags,
		     struct fid_mc **mc, void *context)
{
	const struct fi_ops_cm *real = ep_real(ep, EP_CM);
	bool outermost = call_enter();
	int ret = real->join(ep, addr, flags, mc, context);

	call_leave(outermost);
	return ret;
}

static const struct fi_ops_cm wrappers = {
	.size = sizeof(struct fi_ops_cm),
	.connect = hook_connect,
	.accept = hook_accept,
	.join = hook_join,
};

const struct table_kind cm_kind = {
	.pointer = offsetof(struct fid_ep, cm),
	.wrappers = &wrappers,
};

static int hook_reject(struct fid_pep *pep, struct fid *handle,
		       const void *param, size_t length)
{
	const struct fi_ops_cm *real = simple_real(&pep->fid);
	bool outermost = call_enter();
	int ret = real->reject(pep, handle, param, length);

	if (!ret)
		object_count(counted_object(&pep->fid, outermost),
			     COUNTER_CONN_REJECTS, 1);
	call_leave(outermost);
	return ret;
}

static const struct fi_ops_cm passive_wrappers = {
	.size = sizeof(struct fi_ops_cm),
	.reject = hook_reject,
};

static const struct table_kind passive_kind = {
	.pointer = offsetof(struct fid_pep, cm),
	.wrappers = &passive_wrappers,
};

static const struct table_kind *const passive_kinds[] = { &passive_kind };

static const struct hooked_class passive_class = {
	HOOKED_TABLES(struct hooked_simple, table, passive_kinds),
	HOOKED_FID_OPS(hooked_plain_ops),
};

void hook_passive_ep(struct fid_pep *pep, struct object *fabric)
{
	hooked_open(&pep->fid, &passive_class, REC_PASSIVE_EP, fabric);
}
