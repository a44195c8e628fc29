/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Endpoints of every kind, apart from their data tables. */
#include "mock/provider/internal.h"

struct fid_ep *mock_new_ep(size_t fclass, const struct fi_info *info,
			   void *context)
{
	static uint32_t named;
	struct mock_ep *ep = mock_new(sizeof(*ep), fclass, context);

	ep->ep.ops = mock.tables.ep;
	ep->ep.cm = mock.tables.cm;
	ep->ep.msg = mock.tables.msg;
	ep->ep.rma = mock.tables.rma;
	ep->ep.tagged = mock.tables.tagged;
	ep->ep.atomic = mock.tables.atomic;
	ep->ep.collective = mock.tables.collective;
	ep->name.sin_family = AF_INET;
	ep->name.sin_addr.s_addr =
		htonl(INADDR_LOOPBACK +
		      __atomic_fetch_add(&named, 1, __ATOMIC_RELAXED));
	if (info) {
		ep->tx.op_flags = info->tx_attr->op_flags;
		ep->rx.op_flags = info->rx_attr->op_flags;
	}
	return &ep->ep;
}

static void bind_side(struct mock_side *side, struct fid *bound, uint64_t flags)
{
	if (bound->fclass == FI_CLASS_CQ) {
		side->cq = (struct mock_cq *) bound;
		side->selective = flags & FI_SELECTIVE_COMPLETION;
	} else if (bound->fclass == FI_CLASS_CNTR) {
		side->cntr = (struct mock_cntr *) bound;
	}
}

void mock_ep_bind(struct mock_ep *ep, struct fid *bound, uint64_t flags)
{
	if (flags & FI_TRANSMIT)
		bind_side(&ep->tx, bound, flags);
	if (flags & FI_RECV)
		bind_side(&ep->rx, bound, flags);
}

static void set_op_flags(struct mock_ep *ep, uint64_t flags)
{
	struct mock_side *side = flags & FI_TRANSMIT ? &ep->tx : &ep->rx;

	side->op_flags = flags & ~(FI_TRANSMIT | FI_RECV);
}

/* As sockets, cxi and psm do, this copies whatever tables the endpoint has. */
static void make_alias(const struct mock_ep *ep, const struct fi_alias *alias)
{
	struct mock_ep *copy = mock_new(sizeof(*copy), FI_CLASS_EP, NULL);

	*copy = *ep;
	set_op_flags(copy, alias->flags);
	*alias->fid = &copy->ep.fid;
}

int mock_ep_control(struct mock_ep *ep, int command, void *arg)
{
	switch (command) {
	case FI_ENABLE:
		return 0;
	case FI_ALIAS:
		make_alias(ep, arg);
		return 0;
	case FI_SETOPSFLAG:
		set_op_flags(ep, *(uint64_t *) arg);
		return 0;
	default:
		return -FI_ENOSYS;
	}
}

static ssize_t mock_cancel(fid_t fid, void *context)
{
	return or_success(ASK("cancel", fid, context));
}

static int mock_tx_context(struct fid_ep *sep, int index,
			   struct fi_tx_attr *attr, struct fid_ep **ep,
			   void *context)
{
	ssize_t answer = ASK("tx_context", sep, index, attr, ep, context);

	if (answer == MOCK_PASS)
		*ep = mock_new_ep(FI_CLASS_TX_CTX, NULL, context);
	return or_success(answer);
}

static int mock_rx_context(struct fid_ep *sep, int index,
			   struct fi_rx_attr *attr, struct fid_ep **ep,
			   void *context)
{
	ssize_t answer = ASK("rx_context", sep, index, attr, ep, context);

	if (answer == MOCK_PASS)
		*ep = mock_new_ep(FI_CLASS_RX_CTX, NULL, context);
	return or_success(answer);
}

struct fi_ops_ep mock_ep_ops = {
	.size = sizeof(struct fi_ops_ep),
	.cancel = mock_cancel,
	.tx_ctx = mock_tx_context,
	.rx_ctx = mock_rx_context,
};

static int mock_getname(fid_t fid, void *address, size_t *length)
{
	return mock_copy_name(&((struct mock_ep *) fid)->name, address, length);
}

static int mock_getpeer(struct fid_ep *ep, void *address, size_t *length)
{
	return mock_getname(&ep->fid, address, length);
}

static int mock_connect(struct fid_ep *ep, const void *address,
			const void *param, size_t length)
{
	return or_success(ASK("connect", ep, address, param, length));
}

static int mock_accept(struct fid_ep *ep, const void *param, size_t length)
{
	return or_success(ASK("accept", ep, param, length));
}

struct fi_ops_cm mock_cm_ops = {
	.size = sizeof(struct fi_ops_cm),
	.getname = mock_getname,
	.getpeer = mock_getpeer,
	.connect = mock_connect,
	.accept = mock_accept,
};
