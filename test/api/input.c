/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Bad arguments, odd sizes, and values that are absent. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "api/rig.h"
#include "provider/cases.h"

#define UNTOUCHED UINT64_C(0x5555555555555555)

static struct rig rig;

/* Gives the id of a variable whose value is 3. Three receives are pending. */
static uint32_t open_with_traffic(void)
{
	rig = rig_open(NULL, NULL);
	inject(rig.ep, 3, 8);
	for (uint64_t tag = 0; tag < 3; tag++)
		post_receive(rig.ep, tag, NULL);
	return id_of(rig.prof, "op.tinject.count");
}

CASE(unknown_ids)
{
	const uint32_t injects = open_with_traffic();
	const uint32_t unknown[] = {
		FI_VAR_MSG_QUEUE_CNT, FI_VAR_CONNECTION_CNT, FI_VAR_OFI_MEM, 8,
		injects + 4,	      injects & 0xffff,	     UINT32_MAX,
	};
	struct fi_profile_info info = { .size = sizeof(info) };

	for (size_t i = 0; i < ARRAY_SIZE(unknown); i++) {
		uint32_t ids[] = { injects, unknown[i] }, id = unknown[i];
		uint64_t values[] = { UNTOUCHED, UNTOUCHED };

		EXPECT(fi_profile_read_u64(rig.prof, id, values), -FI_EINVAL);
		EXPECT(ext->read_vars(rig.prof, ids, values, 2), -FI_EINVAL);
		EXPECT(values[0], UNTOUCHED);
		EXPECT(ext->describe_var(rig.prof, id, &info), -FI_EINVAL);
		EXPECT(ext->describe_event(rig.prof, id, &info), -FI_EINVAL);
		EXPECT(fi_profile_register_callback(rig.prof, id, ignore_event,
						    NULL),
		       -FI_EINVAL);
	}
	EXPECT(ext->describe_var(rig.prof, FI_EVENT_PROFILE_STALL, &info),
	       -FI_EINVAL);
	rig_close(&rig);
}

CASE(null_arguments)
{
	const uint32_t injects = open_with_traffic();
	struct fi_profile_ops *ops = rig.prof->ops;
	struct fid_profile *prof = rig.prof;
	size_t size = sizeof(uint64_t);
	uint64_t value;
	uint32_t id;

	EXPECT(fi_open_ops(&rig.ep->fid, "fi_profile_ops", 0, NULL, NULL),
	       -FI_EINVAL);
	EXPECT(fi_profile_open_ext(&rig.ep->fid, NULL), -FI_EINVAL);
	EXPECT(fi_profile_open_ext(&prof->fid, NULL), -FI_EINVAL);
	EXPECT(fi_open_ops(&prof->fid, NULL, 0, (void **) &value, NULL),
	       -FI_EINVAL);
	EXPECT(ops->query_vars(prof, NULL, NULL), -FI_EINVAL);
	EXPECT(ops->query_events(prof, NULL, NULL), -FI_EINVAL);
	EXPECT(ops->read_var(prof, injects, NULL, &size), -FI_EINVAL);
	EXPECT(ops->read_var(prof, injects, &value, NULL), -FI_EINVAL);
	EXPECT(ops->reg_callback(prof, FI_EVENT_PROFILE_STALL, NULL, NULL),
	       -FI_EINVAL);
	EXPECT(ext->read_vars(prof, NULL, &value, 1), -FI_EINVAL);
	EXPECT(ext->read_vars(prof, &injects, NULL, 1), -FI_EINVAL);
	EXPECT(ext->find_var(prof, NULL, &id), -FI_EINVAL);
	EXPECT(ext->find_var(prof, "tx.pending", NULL), -FI_EINVAL);
	EXPECT(ext->describe_var(prof, injects, NULL), -FI_EINVAL);
	EXPECT(ext->describe_event(prof, FI_EVENT_PROFILE_STALL, NULL),
	       -FI_EINVAL);
	EXPECT(ext->query_pending(prof, NULL, NULL), -FI_EINVAL);
	EXPECT(ext->find_pending(prof, NULL, NULL), -FI_EINVAL);
	rig_close(&rig);
}

CASE(not_a_handle)
{
	const uint32_t injects = open_with_traffic();
	struct fid_profile *wrong[] = { NULL, (struct fid_profile *) rig.ep };
	struct fi_profile_info info = { .size = sizeof(info) };
	struct fi_profile_op op = { .size = sizeof(op) };
	struct fi_profile_ops *ops = rig.prof->ops;
	size_t size = sizeof(uint64_t);
	uint64_t value;
	uint32_t id;

	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++) {
		struct fid_profile *prof = wrong[i];

		ops->reset(prof, 0);
		ops->start_reads(prof, 0);
		ops->end_reads(prof, 0);
		EXPECT(ops->query_vars(prof, NULL, &size), -FI_EINVAL);
		EXPECT(ops->query_events(prof, NULL, &size), -FI_EINVAL);
		EXPECT(ops->read_var(prof, injects, &value, &size), -FI_EINVAL);
		EXPECT(ops->reg_callback(prof, 0, ignore_event, NULL),
		       -FI_EINVAL);
		EXPECT(ext->read_vars(prof, &injects, &value, 1), -FI_EINVAL);
		EXPECT(ext->find_var(prof, "tx.pending", &id), -FI_EINVAL);
		EXPECT(ext->describe_var(prof, injects, &info), -FI_EINVAL);
		EXPECT(ext->describe_event(prof, 0, &info), -FI_EINVAL);
		EXPECT(ext->query_pending(prof, NULL, &size), -FI_EINVAL);
		EXPECT(ext->find_pending(prof, NULL, &op), -FI_EINVAL);
	}
	EXPECT(fi_control(&rig.prof->fid, FI_ENABLE, NULL), -FI_ENOSYS);
	rig_close(&rig);
}

CASE(short_buffers)
{
	const uint32_t injects = open_with_traffic();
	struct fi_profile_info info = { .size = sizeof(info) - 8 };
	struct fi_profile_desc list[3] = { [2].id = 99 };
	struct fi_profile_op op = { 0 };
	uint64_t values[2] = { UNTOUCHED, UNTOUCHED };
	size_t size;

	for (size_t given = 0; given < sizeof(uint64_t); given++) {
		size = given;
		EXPECT(rig.prof->ops->read_var(rig.prof, injects,
					       given ? values : NULL, &size),
		       -FI_ETOOSMALL);
		EXPECT(size, sizeof(uint64_t));
		EXPECT(values[0], UNTOUCHED);
	}
	size = sizeof(values);
	EXPECT(rig.prof->ops->read_var(rig.prof, injects, values, &size), 8);
	EXPECT(size, 8);
	EXPECT(values[0], 3);
	EXPECT(values[1], UNTOUCHED);

	size = 2;
	EXPECT(fi_profile_query_vars(rig.prof, list, &size), 2);
	REQUIRE(size > 4 * CALLS);
	EXPECT(list[2].id, 99);
	EXPECT(ext->describe_var(rig.prof, injects, &info), -FI_ETOOSMALL);
	EXPECT(info.size, sizeof(info));
	EXPECT(ext->find_pending(rig.prof, NULL, &op), -FI_ETOOSMALL);
	EXPECT(op.size, sizeof(op));
	op.size = 8;
	EXPECT(ext->query_pending(rig.prof, &op, &size), -FI_ETOOSMALL);
	EXPECT(op.size, sizeof(op));
	rig_close(&rig);
}

/* A client of a later release has longer structures. */
CASE(long_structures)
{
	const uint32_t injects = open_with_traffic();
	struct {
		struct fi_profile_op op;
		uint64_t added;
	} list[3] = { { .op.size = sizeof(list[0]), .added = UNTOUCHED },
		      { .added = UNTOUCHED },
		      { .added = UNTOUCHED } };
	struct {
		struct fi_profile_info info;
		uint64_t added;
	} longer = { .info.size = sizeof(longer), .added = UNTOUCHED };
	size_t count = 2;

	CHECK(ext->describe_var(rig.prof, injects, &longer.info));
	EXPECT(longer.info.desc.id, injects);
	EXPECT(longer.added, 0);
	if (detailed()) {
		EXPECT(ext->query_pending(rig.prof, &list->op, &count), 2);
		EXPECT(count, 3);
		EXPECT(list[1].op.tag, 1);
		EXPECT(list[1].added, 0);
		EXPECT(list[2].added, UNTOUCHED);
	}
	rig_close(&rig);
}

CASE(names)
{
	const uint32_t injects = open_with_traffic();
	static const char *const unknown[] = {
		"",
		" ",
		"op.tinject",
		"op.tinject.counts",
		"op.tinject.count x",
		"pvar_connection_cnt",
	};
	uint32_t id;

	EXPECT(id_of(rig.prof, " OP.Tinject.COUNT\t\n"), injects);
	EXPECT(id_of(rig.prof, "cq.error.etrunc"),
	       id_of(rig.prof, "cq.error.ETRUNC"));
	for (size_t i = 0; i < ARRAY_SIZE(unknown); i++)
		EXPECT(ext->find_var(rig.prof, unknown[i], &id), -FI_ENOENT);
	rig_close(&rig);
}

static void expect_absent(uint32_t present, const char *name)
{
	struct fi_profile_info info = info_of(rig.prof, name);
	uint32_t ids[] = { present, info.desc.id };
	uint64_t values[] = { UNTOUCHED, UNTOUCHED };

	EXPECT(info.quality, FI_PROFILE_ABSENT);
	REQUIRE(info.reason[0]);
	EXPECT(fi_profile_read_u64(rig.prof, ids[1], values), -FI_ENODATA);
	EXPECT(ext->read_vars(rig.prof, ids, values, 2), -FI_ENODATA);
	EXPECT(values[0], UNTOUCHED);
}

/* The hook does not look into a provider that it does not know. */
CASE(absent_values)
{
	const uint32_t injects = open_with_traffic();
	struct fi_profile_info info = info_of(rig.prof, "op.tinject.count");
	struct fi_profile_op op = { .size = sizeof(op) };
	size_t count;

	EXPECT(info.quality, FI_PROFILE_EXACT);
	EXPECT(info.reason[0], 0);
	REQUIRE(!is_listed(rig.prof, FI_VAR_UNEXP_MSG_CNT));
	expect_absent(injects, "unexpected.count");
	expect_absent(injects, "unexpected.wait.1024");
	if (detailed()) {
		EXPECT(info_of(rig.prof, "rx.time.1024").quality,
		       FI_PROFILE_SAMPLED);
	} else {
		expect_absent(injects, "rx.pending");
		expect_absent(injects, "rx.time.1024");
		REQUIRE(strstr(info_of(rig.prof, "rx.pending").reason,
			       "FI_PROFILE_LEVEL"));
		EXPECT(ext->query_pending(rig.prof, NULL, &count), -FI_ENODATA);
		EXPECT(ext->find_pending(rig.prof, NULL, &op), -FI_ENODATA);
	}
	rig_close(&rig);
}

/* Each listed variable reads as its description says, and errno stays. */
CASE(every_variable)
{
	struct fi_profile_desc *list;
	size_t count;

	open_with_traffic();
	list = list_vars(rig.prof, &count);
	REQUIRE(count > 4 * CALLS);
	errno = EDOM;
	fi_profile_reset(rig.prof, 0);
	for (size_t i = 0; i < count; i++) {
		struct fi_profile_info info = info_of(rig.prof, list[i].name);
		uint64_t room[256];
		size_t size = list[i].size;
		ssize_t ret;

		REQUIRE(size <= sizeof(room) && list[i].desc[0]);
		EXPECT(info.desc.id, list[i].id);
		ret = rig.prof->ops->read_var(rig.prof, list[i].id, room,
					      &size);
		EXPECT(ret, info.quality == FI_PROFILE_ABSENT ? -FI_ENODATA
							      : (ssize_t) size);
		EXPECT(info.reason[0] == 0, info.quality == FI_PROFILE_EXACT);
	}
	EXPECT(errno, EDOM);
	free(list);
	rig_close(&rig);
}
