/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "mock/provider/internal.h"

/* With FI_AV_MAP, an fi_addr_t looks like the pointer that it often is. */
#define MAP_BASE UINT64_C(0x7f0000000000)
#define MAP_STRIDE 64

struct mock_av {
	struct fid_av av;
	struct sockaddr_in *names;
	size_t count;
	size_t room;
	uint64_t base;
	uint64_t stride;
};

int mock_copy_name(const struct sockaddr_in *name, void *to, size_t *length)
{
	size_t room = *length;

	*length = sizeof(*name);
	if (room < sizeof(*name))
		return -FI_ETOOSMALL;
	memcpy(to, name, sizeof(*name));
	return 0;
}

static int mock_av_insert(struct fid_av *fid, const void *names, size_t count,
			  fi_addr_t *addrs, uint64_t flags, void *context)
{
	ssize_t answer =
		ASK("av_insert", fid, names, count, addrs, flags, context);
	struct mock_av *av = (struct mock_av *) fid;

	if (answer != MOCK_PASS)
		return (int) answer;
	if (av->count + count > av->room) {
		av->room = 2 * (av->count + count);
		av->names =
			reallocarray(av->names, av->room, sizeof(*av->names));
		if (!av->names)
			abort();
	}
	memcpy(av->names + av->count, names, count * sizeof(*av->names));
	for (size_t i = 0; addrs && i < count; i++)
		addrs[i] = av->base + (av->count + i) * av->stride;
	av->count += count;
	return (int) count;
}

static int mock_av_remove(struct fid_av *av, fi_addr_t *addrs, size_t count,
			  uint64_t flags)
{
	return or_success(ASK("av_remove", av, addrs, count, flags));
}

static int mock_av_lookup(struct fid_av *fid, fi_addr_t addr, void *name,
			  size_t *length)
{
	struct mock_av *av = (struct mock_av *) fid;
	uint64_t index = (addr - av->base) / av->stride;

	if (index >= av->count)
		return -FI_EINVAL;
	return mock_copy_name(&av->names[index], name, length);
}

struct fi_ops_av mock_av_ops = {
	.size = sizeof(struct fi_ops_av),
	.insert = mock_av_insert,
	.remove = mock_av_remove,
	.lookup = mock_av_lookup,
};

int mock_av_open(struct fid_domain *domain, struct fi_av_attr *attr,
		 struct fid_av **result, void *context)
{
	struct mock_av *av = mock_new(sizeof(*av), FI_CLASS_AV, context);

	av->av.ops = mock.tables.av;
	av->base = attr->type == FI_AV_MAP ? MAP_BASE : 0;
	av->stride = attr->type == FI_AV_MAP ? MAP_STRIDE : 1;
	*result = &av->av;
	return 0;
}

void mock_av_close(struct fid *fid)
{
	free(((struct mock_av *) fid)->names);
}
