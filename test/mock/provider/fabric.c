/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The entry point, the fid table and the fabric. */
#include <rdma/providers/fi_prov.h>

#include "mock/provider/internal.h"

#define CACHE_LINES 128 /* two, since they are fetched in pairs */

void *mock_new(size_t size, size_t fclass, void *context)
{
	size_t rounded = roundup(size, CACHE_LINES);
	struct fid *fid = aligned_alloc(CACHE_LINES, rounded);

	if (!fid)
		abort();
	memset(fid, 0, rounded);
	fid->fclass = fclass;
	fid->context = context;
	fid->ops = mock.tables.fid;
	return fid;
}

static bool is_endpoint(const struct fid *fid)
{
	return fid->fclass == FI_CLASS_EP || fid->fclass == FI_CLASS_SEP ||
	       fid->fclass == FI_CLASS_TX_CTX ||
	       fid->fclass == FI_CLASS_RX_CTX ||
	       fid->fclass == FI_CLASS_SRX_CTX;
}

static int mock_close(struct fid *fid)
{
	ssize_t answer = ASK("close", fid, 0);

	if (answer != MOCK_PASS)
		return (int) answer;
	if (fid->fclass == FI_CLASS_AV)
		mock_av_close(fid);
	free(fid);
	return 0;
}

static int mock_bind(struct fid *fid, struct fid *bound, uint64_t flags)
{
	ssize_t answer = ASK("bind", fid, bound, flags);

	if (answer == MOCK_PASS && is_endpoint(fid))
		mock_ep_bind((struct mock_ep *) fid, bound, flags);
	return or_success(answer);
}

static int mock_control(struct fid *fid, int command, void *arg)
{
	ssize_t answer = ASK("control", fid, command, arg);

	if (answer != MOCK_PASS)
		return (int) answer;
	if (!is_endpoint(fid))
		return -FI_ENOSYS;
	return mock_ep_control((struct mock_ep *) fid, command, arg);
}

static int mock_open_ops(struct fid *fid, const char *name, uint64_t flags,
			 void **ops, void *context)
{
	ssize_t answer = ASK("open_ops", fid, name, flags, ops, context);

	return answer == MOCK_PASS ? -FI_ENOSYS : (int) answer;
}

static struct fi_ops mock_fid_ops = {
	.size = sizeof(struct fi_ops),
	.close = mock_close,
	.bind = mock_bind,
	.control = mock_control,
	.ops_open = mock_open_ops,
};

static int mock_domain(struct fid_fabric *fabric, struct fi_info *info,
		       struct fid_domain **domain, void *context)
{
	ssize_t answer = ASK("domain", fabric, info, domain, context);

	if (answer != MOCK_PASS)
		return (int) answer;
	*domain = mock_new(sizeof(**domain), FI_CLASS_DOMAIN, context);
	(*domain)->ops = mock.tables.domain;
	(*domain)->mr = mock.tables.mr;
	return 0;
}

static int mock_domain2(struct fid_fabric *fabric, struct fi_info *info,
			struct fid_domain **domain, uint64_t flags,
			void *context)
{
	return mock_domain(fabric, info, domain, context);
}

static int mock_passive_ep(struct fid_fabric *fabric, struct fi_info *info,
			   struct fid_pep **pep, void *context)
{
	*pep = (struct fid_pep *) mock_new_ep(FI_CLASS_PEP, info, context);
	return 0;
}

static int mock_wait(struct fid_wait *wait, int timeout)
{
	return or_success(ASK("wait", wait, timeout));
}

static int mock_wait_open(struct fid_fabric *fabric, struct fi_wait_attr *attr,
			  struct fid_wait **wait)
{
	static struct fi_ops_wait ops = { sizeof(ops), mock_wait };

	*wait = mock_new(sizeof(**wait), FI_CLASS_WAIT, NULL);
	(*wait)->ops = &ops;
	return 0;
}

static struct fi_ops_fabric mock_fabric_ops = {
	.size = sizeof(struct fi_ops_fabric),
	.domain = mock_domain,
	.passive_ep = mock_passive_ep,
	.eq_open = mock_eq_open,
	.wait_open = mock_wait_open,
	.domain2 = mock_domain2,
};

static int mock_fabric(struct fi_fabric_attr *attr, struct fid_fabric **fabric,
		       void *context)
{
	ssize_t answer = ASK("fabric", NULL, attr, fabric, context);

	if (answer != MOCK_PASS)
		return (int) answer;
	*fabric = mock_new(sizeof(**fabric), FI_CLASS_FABRIC, context);
	(*fabric)->ops = mock.tables.fabric;
	return 0;
}

/* Grants whatever is asked of it by name, and is silent otherwise. */
static int mock_getinfo(uint32_t version, const char *node, const char *service,
			uint64_t flags, const struct fi_info *hints,
			struct fi_info **result)
{
	struct fi_info *info;

	if (!hints || !hints->fabric_attr || !hints->fabric_attr->prov_name ||
	    strcmp(hints->fabric_attr->prov_name, mock.name) != 0)
		return -FI_ENODATA;
	info = fi_allocinfo();
	if (!info)
		return -FI_ENOMEM;

	info->caps = hints->caps | FI_SEND | FI_RECV;
	info->addr_format = FI_SOCKADDR_IN;
	info->tx_attr->caps = info->rx_attr->caps = info->caps;
	info->tx_attr->size = info->rx_attr->size = MOCK_QUEUE_SIZE;
	info->tx_attr->op_flags = hints->tx_attr->op_flags;
	info->rx_attr->op_flags = hints->rx_attr->op_flags;
	info->ep_attr->type = hints->ep_attr->type;
	info->ep_attr->mem_tag_format = UINT64_MAX;
	info->domain_attr->threading =
		hints->domain_attr->threading ?: FI_THREAD_SAFE;
	info->domain_attr->av_type = hints->domain_attr->av_type;
	info->domain_attr->cq_data_size = sizeof(uint64_t);
	info->domain_attr->name = strdup("mock0");
	info->fabric_attr->name = strdup("mock");
	*result = info;
	return 0;
}

struct mock mock = {
	.name = "mock",
	.tables = {
		.fid = &mock_fid_ops,
		.fabric = &mock_fabric_ops,
		.domain = &mock_domain_ops,
		.mr = &mock_mr_ops,
		.av = &mock_av_ops,
		.cq = &mock_cq_ops,
		.cntr = &mock_cntr_ops,
		.eq = &mock_eq_ops,
		.ep = &mock_ep_ops,
		.cm = &mock_cm_ops,
		.msg = &mock_msg_ops,
		.tagged = &mock_tagged_ops,
		.rma = &mock_rma_ops,
		.atomic = &mock_atomic_ops,
		.collective = &mock_collective_ops,
	},
};

struct fi_provider *fi_prov_ini(void);

struct fi_provider *fi_prov_ini(void)
{
	static struct fi_provider provider = {
		.version = FI_VERSION(1, 0),
		.getinfo = mock_getinfo,
		.fabric = mock_fabric,
	};

	provider.name = mock.name;
	provider.fi_version = fi_version();
	return &provider;
}
