/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "mock/provider/internal.h"

static int mock_endpoint(struct fid_domain *domain, struct fi_info *info,
			 struct fid_ep **ep, void *context)
{
	ssize_t answer = ASK("endpoint", domain, info, ep, context);

	if (answer == MOCK_PASS)
		*ep = mock_new_ep(FI_CLASS_EP, info, context);
	return or_success(answer);
}

static int mock_endpoint2(struct fid_domain *domain, struct fi_info *info,
			  struct fid_ep **ep, uint64_t flags, void *context)
{
	return mock_endpoint(domain, info, ep, context);
}

static int mock_scalable_ep(struct fid_domain *domain, struct fi_info *info,
			    struct fid_ep **sep, void *context)
{
	*sep = mock_new_ep(FI_CLASS_SEP, info, context);
	return 0;
}

static int mock_stx_context(struct fid_domain *domain, struct fi_tx_attr *attr,
			    struct fid_stx **stx, void *context)
{
	*stx = (struct fid_stx *) mock_new_ep(FI_CLASS_STX_CTX, NULL, context);
	return 0;
}

static int mock_srx_context(struct fid_domain *domain, struct fi_rx_attr *attr,
			    struct fid_ep **srx, void *context)
{
	*srx = mock_new_ep(FI_CLASS_SRX_CTX, NULL, context);
	return 0;
}

static int mock_poll(struct fid_poll *poll, void **context, int count)
{
	return or_success(ASK("poll", poll, context, count));
}

static int mock_poll_open(struct fid_domain *domain, struct fi_poll_attr *attr,
			  struct fid_poll **poll)
{
	static struct fi_ops_poll ops = { .size = sizeof(ops),
					  .poll = mock_poll };

	*poll = mock_new(sizeof(**poll), FI_CLASS_POLL, NULL);
	(*poll)->ops = &ops;
	return 0;
}

struct fi_ops_domain mock_domain_ops = {
	.size = sizeof(struct fi_ops_domain),
	.av_open = mock_av_open,
	.cq_open = mock_cq_open,
	.endpoint = mock_endpoint,
	.scalable_ep = mock_scalable_ep,
	.cntr_open = mock_cntr_open,
	.poll_open = mock_poll_open,
	.stx_ctx = mock_stx_context,
	.srx_ctx = mock_srx_context,
	.endpoint2 = mock_endpoint2,
};

static int new_mr(ssize_t answer, struct fid_mr **mr, void *context)
{
	if (answer == MOCK_PASS)
		*mr = mock_new(sizeof(**mr), FI_CLASS_MR, context);
	return or_success(answer);
}

static int mock_mr_reg(struct fid *fid, const void *buf, size_t len,
		       uint64_t access, uint64_t offset, uint64_t key,
		       uint64_t flags, struct fid_mr **mr, void *context)
{
	return new_mr(ASK("mr_reg", fid, buf, len, access, offset, key, flags,
			  mr, context),
		      mr, context);
}

static int mock_mr_regv(struct fid *fid, const struct iovec *iov, size_t count,
			uint64_t access, uint64_t offset, uint64_t key,
			uint64_t flags, struct fid_mr **mr, void *context)
{
	return new_mr(ASK("mr_regv", fid, iov, count, access, offset, key,
			  flags, mr, context),
		      mr, context);
}

static int mock_mr_regattr(struct fid *fid, const struct fi_mr_attr *attr,
			   uint64_t flags, struct fid_mr **mr)
{
	return new_mr(ASK("mr_regattr", fid, attr, flags, mr), mr,
		      attr->context);
}

struct fi_ops_mr mock_mr_ops = {
	.size = sizeof(struct fi_ops_mr),
	.reg = mock_mr_reg,
	.regv = mock_mr_regv,
	.regattr = mock_mr_regattr,
};
