/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <stdlib.h>

#include "api/client.h"

#define PATIENCE_NS (120 * NS_PER_S)

struct fi_profile_ext_ops *ext;

struct fid_profile *open_profile(void *fid)
{
	struct fid_profile *prof = NULL;

	CHECK(fi_profile_open(fid, 0, &prof, NULL));
	REQUIRE(prof);
	if (!ext)
		CHECK(fi_profile_open_ext(&prof->fid, &ext));
	return prof;
}

uint32_t id_of(struct fid_profile *prof, const char *name)
{
	uint32_t id;
	int ret = ext->find_var(prof, name, &id);

	if (ret)
		fail("finding %s: %s", name, fi_strerror(-ret));
	return id;
}

bool is_listed(struct fid_profile *prof, uint32_t id)
{
	size_t count;
	struct fi_profile_desc *list = list_vars(prof, &count);
	bool found = false;

	while (count--)
		found |= list[count].id == id;
	free(list);
	return found;
}

uint64_t var(struct fid_profile *prof, const char *name)
{
	uint64_t value = 0;
	ssize_t ret = fi_profile_read_u64(prof, id_of(prof, name), &value);

	if (ret)
		fail("reading %s: %s", name, fi_strerror((int) -ret));
	return value;
}

ssize_t try_var(struct fid_profile *prof, const char *name)
{
	uint64_t value;

	return fi_profile_read_u64(prof, id_of(prof, name), &value);
}

struct fi_profile_info info_of(struct fid_profile *prof, const char *name)
{
	struct fi_profile_info info = { .size = sizeof(info) };

	CHECK(ext->describe_var(prof, id_of(prof, name), &info));
	return info;
}

struct fi_profile_desc *list_vars(struct fid_profile *prof, size_t *count)
{
	struct fi_profile_desc *list;
	size_t room;

	EXPECT(fi_profile_query_vars(prof, NULL, &room), 0);
	list = calloc(room, sizeof(*list));
	REQUIRE(list);
	*count = room;
	EXPECT(fi_profile_query_vars(prof, list, count), room);
	return list;
}

size_t count_pending(struct fid_profile *prof)
{
	size_t count;

	EXPECT(ext->query_pending(prof, NULL, &count), 0);
	return count;
}

struct fi_profile_op *list_pending(struct fid_profile *prof, size_t *count)
{
	size_t pending = count_pending(prof);
	struct fi_profile_op *list = calloc(pending + 1, sizeof(*list));

	REQUIRE(list);
	list->size = sizeof(*list);
	*count = pending + 1;
	EXPECT(ext->query_pending(prof, list, count), pending);
	EXPECT(*count, pending);
	return list;
}

struct fi_profile_op pending_with(struct fid_profile *prof, const void *context)
{
	struct fi_profile_op op = { .size = sizeof(op) };
	int ret = ext->find_pending(prof, context, &op);

	if (ret != -FI_ENOENT)
		CHECK(ret);
	return op;
}

int ignore_event(struct fid_profile *prof, struct fi_profile_desc *event,
		 void *param, size_t size, void *context)
{
	return 0;
}

bool still_patient(uint64_t since, const char *what)
{
	if (clock_ns(CLOCK_MONOTONIC) - since > PATIENCE_NS)
		fail("this is still so: %s", what);
	return true;
}
