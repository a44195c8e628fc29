/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Sends itself three messages that it does not receive, and asks the hook why.
 *
 *   cc -Iinclude -o profile examples/profile.c -lfabric
 *   FI_PROVIDER=tcp fi_prof run -q -- ./profile
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <rdma/fi_cm.h>
#include <rdma/fi_ext_profile.h>
#include <rdma/fi_tagged.h>

#define MESSAGES 3

#define CHECK(call) check(call, #call)

static struct fid_ep *ep;
static struct fid_cq *cq;
static fi_addr_t self;

static void check(ssize_t ret, const char *call)
{
	if (ret < 0) {
		fprintf(stderr, "%s: %s\n", call, fi_strerror((int) -ret));
		exit(EXIT_FAILURE);
	}
}

static void open_endpoint(void)
{
	struct fi_cq_attr cq_attr = { .format = FI_CQ_FORMAT_TAGGED };
	struct fi_av_attr av_attr = { .type = FI_AV_TABLE };
	struct fi_info *hints = fi_allocinfo(), *info;
	struct fid_fabric *fabric;
	struct fid_domain *domain;
	struct fid_av *av;
	char name[256];
	size_t length = sizeof(name);

	hints->caps = FI_TAGGED;
	hints->ep_attr->type = FI_EP_RDM;
	CHECK(fi_getinfo(FI_VERSION(1, 17), "127.0.0.1", NULL, FI_SOURCE, hints,
			 &info));
	CHECK(fi_fabric(info->fabric_attr, &fabric, NULL));
	CHECK(fi_domain(fabric, info, &domain, NULL));
	CHECK(fi_av_open(domain, &av_attr, &av, NULL));
	CHECK(fi_cq_open(domain, &cq_attr, &cq, NULL));
	CHECK(fi_endpoint(domain, info, &ep, NULL));
	CHECK(fi_ep_bind(ep, &av->fid, 0));
	CHECK(fi_ep_bind(ep, &cq->fid, FI_TRANSMIT | FI_RECV));
	CHECK(fi_enable(ep));
	CHECK(fi_getname(&ep->fid, name, &length));
	CHECK(fi_av_insert(av, name, 1, &self, 0, NULL));
	fi_freeinfo(hints);
	fi_freeinfo(info);
}

static int on_unexpected(struct fid_profile *prof,
			 struct fi_profile_desc *event, void *param,
			 size_t size, void *context)
{
	const struct fi_profile_entry *entry = param;

	printf("unexpected: tag %" PRIu64 ", %zu bytes\n", entry->tag,
	       entry->len);
	return 0;
}

int main(void)
{
	struct fi_profile_op op = { .size = sizeof(op) };
	struct fi_profile_ext_ops *ext;
	struct fid_profile *prof;
	uint64_t waiting = 0, values[2];
	uint32_t ids[2];
	char buffer[8];
	ssize_t ret;

	open_endpoint();
	if (fi_profile_open(&ep->fid, 0, &prof, NULL)) {
		fprintf(stderr, "no profile interface: set FI_HOOK=profile\n");
		return EXIT_FAILURE;
	}
	CHECK(fi_profile_open_ext(&prof->fid, &ext));
	CHECK(fi_profile_register_callback(prof, FI_EVENT_UNEXP_MSG_RECVD,
					   on_unexpected, NULL));

	/* The receive has the wrong tag, so all three messages wait. */
	CHECK(fi_trecv(ep, buffer, sizeof(buffer), NULL, FI_ADDR_UNSPEC, 99, 0,
		       buffer));
	for (uint64_t tag = 1; tag <= MESSAGES; tag++) {
		while ((ret = fi_tinject(ep, "hello", 5, self, tag)) ==
		       -FI_EAGAIN)
			fi_cq_read(cq, NULL, 0);
		CHECK(ret);
	}
	while (waiting < MESSAGES)
		CHECK(fi_profile_read_u64(prof, FI_VAR_UNEXP_MSG_CNT,
					  &waiting));

	CHECK(ext->find_var(prof, "op.tinject.count", &ids[0]));
	CHECK(ext->find_var(prof, "op.tinject.bytes", &ids[1]));
	CHECK(ext->read_vars(prof, ids, values, 2));
	printf("sent: %" PRIu64 " messages, %" PRIu64 " bytes\n", values[0],
	       values[1]);
	CHECK(ext->find_pending(prof, buffer, &op));
	printf("pending: %s, tag %" PRIu64 "\n", op.call, op.tag);
	return fi_profile_close(prof);
}
