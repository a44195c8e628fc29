/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <stdlib.h>
#include <string.h>

#include "unexpected/look.h"

/* From screen(): the read gave nothing but entries of ours. */
#define READ_AGAIN (-FI_EINPROGRESS)
#define ERR_DATA_MAX 1024

static const struct fi_ops_cq *ops_of(const struct scout *scout)
{
	return LOAD_RELAXED(*scout->ops);
}

void scout_leave(struct scout *scout)
{
	scout->attentive = !stash_empty(&scout->stash) || scout->in_flight ||
			   scout->tracking || scout->quiet;
	guard_leave(&scout->gate);
}

/* Returns whether the application gets the entry, which may have changed. */
static bool for_application(struct scout *scout, struct stashed *stashed)
{
	void *context = stashed->entry.op_context;

	if (!scout->in_flight || !record_contains(&record, context))
		return true;
	return node_settle(container_of(context, struct node, context),
			   stashed);
}

static struct stashed from_success(const struct fi_cq_tagged_entry *entry,
				   fi_addr_t source)
{
	struct stashed stashed = { .entry.src_addr = source };

	memcpy(&stashed.entry, entry, sizeof(*entry));
	return stashed;
}

/* The stash has room. */
static bool drain_error(struct scout *scout)
{
	char err_data[ERR_DATA_MAX];
	struct stashed stashed = {
		.entry.err_data = err_data,
		.entry.err_data_size = sizeof(err_data),
		.entry.src_addr = FI_ADDR_NOTAVAIL,
		.failed = true,
	};

	if (ops_of(scout)->readerr(scout->fid, (void *) &stashed.entry, 0) <= 0)
		return false;
	if (!stashed.entry.err_data)
		stashed.entry.err_data_size = 0;
	if (for_application(scout, &stashed))
		stash_push(&scout->stash, &stashed);
	return true;
}

bool scout_drain(struct scout *scout)
{
	struct fi_cq_tagged_entry entries[STASH_BATCH];
	fi_addr_t sources[STASH_BATCH];
	ssize_t count;

	if (!stash_reserve(&scout->stash))
		return false;
	/* Without FI_SOURCE, some providers leave these as they are. */
	for (size_t i = 0; i < STASH_BATCH; i++)
		sources[i] = FI_ADDR_NOTAVAIL;
	count = ops_of(scout)->readfrom(scout->fid, entries, STASH_BATCH,
					sources);
	if (count == -FI_EAVAIL)
		return drain_error(scout);
	for (ssize_t i = 0; i < count; i++) {
		struct stashed stashed = from_success(&entries[i], sources[i]);

		if (for_application(scout, &stashed))
			stash_push(&scout->stash, &stashed);
	}
	return count > 0;
}

/* Takes our entries out of what a read gave the application. */
static ssize_t screen(struct scout *scout, const struct reading *reading,
		      ssize_t ret)
{
	struct fi_cq_tagged_entry *entries = reading->entries;
	fi_addr_t *sources = reading->sources;
	ssize_t kept = 0;

	if (!scout->in_flight)
		return ret;
	if (ret == -FI_EAVAIL) {
		if (stash_reserve(&scout->stash))
			drain_error(scout);
		return READ_AGAIN;
	}
	for (ssize_t i = 0; i < ret; i++) {
		struct stashed stashed = from_success(
			&entries[i], sources ? sources[i] : FI_ADDR_NOTAVAIL);

		if (!for_application(scout, &stashed))
			continue;
		memcpy(&entries[kept], &stashed.entry, sizeof(*entries));
		if (sources)
			sources[kept] = stashed.entry.src_addr;
		kept++;
	}
	if (ret <= 0)
		return ret;
	return kept ? kept : READ_AGAIN;
}

static ssize_t serve_stash(struct scout *scout, const struct reading *reading)
{
	ssize_t ret = stash_read(&scout->stash, reading);

	/* An application that takes nothing still counts on progress. */
	if (ret <= 0)
		ops_of(scout)->read(scout->fid, reading->entries, 0);
	return ret;
}

/* Returns -FI_EAGAIN, unless the looks set something aside. */
static ssize_t look_around(struct scout *scout, const struct reading *reading,
			   void (*look)(struct watch *watch))
{
	KEEP_ERRNO;
	struct watch *watch;

	/* What a look sets aside would be neither returned nor signalled. */
	if (!reading->count && scout->has_wait_object)
		return -FI_EAGAIN;
	list_for_each(watch, &scout->watches, link)
		look(watch);
	return stash_empty(&scout->stash) ? -FI_EAGAIN
					  : stash_read(&scout->stash, reading);
}

static ssize_t read_now(struct scout *scout, const struct reading *reading)
{
	ssize_t ret;

	scout->quiet = false;
	do {
		if (!stash_empty(&scout->stash))
			return serve_stash(scout, reading);
		ret = screen(scout, reading,
			     reading_try(reading, ops_of(scout), scout->fid));
	} while (ret == READ_AGAIN);
	if (ret == -FI_EAGAIN && scout->tracking)
		return look_around(scout, reading, watch_track);
	return ret;
}

ssize_t scout_read(struct scout *scout, const struct reading *reading)
{
	ssize_t ret;

	if (!guard_enter(&scout->gate))
		return reading_try(reading, ops_of(scout), scout->fid);
	ret = read_now(scout, reading);
	scout_leave(scout);
	return ret;
}

ssize_t scout_idle(struct scout *scout, const struct reading *reading)
{
	ssize_t ret;

	if (!guard_enter(&scout->gate))
		return -FI_EAGAIN;
	ret = look_around(scout, reading, watch_idle);
	scout_leave(scout);
	return ret;
}

static int time_left(int timeout, uint64_t start_ns)
{
	uint64_t spent = (clock_ns(CLOCK_MONOTONIC) - start_ns) / NS_PER_MS;

	if (timeout < 0)
		return timeout;
	return spent < (uint64_t) timeout ? timeout - (int) spent : 0;
}

/*
 * The gate is open during the sleep. A thread that takes it meanwhile is a
 * second one, and so sets nothing aside.
 */
static ssize_t sleep_once(struct scout *scout, const struct reading *reading,
			  const void *cond, int timeout)
{
	ssize_t ret;

	if (!stash_empty(&scout->stash))
		return serve_stash(scout, reading);
	scout_leave(scout);
	ret = reading_wait(reading, ops_of(scout), scout->fid, cond, timeout);
	guard_enter(&scout->gate);
	return screen(scout, reading, ret);
}

ssize_t scout_wait(struct scout *scout, const struct reading *reading,
		   const void *cond, int timeout)
{
	uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
	int left = timeout;
	ssize_t ret;

	if (!guard_enter(&scout->gate))
		return reading_wait(reading, ops_of(scout), scout->fid, cond,
				    timeout);
	scout->quiet = false;
	while ((ret = sleep_once(scout, reading, cond, left)) == READ_AGAIN)
		left = time_left(timeout, start_ns);
	if (ret == -FI_EAGAIN && scout->tracking)
		ret = look_around(scout, reading, watch_track);
	scout_leave(scout);
	return ret;
}

static ssize_t read_error(struct scout *scout, struct fi_cq_err_entry *error,
			  uint64_t flags)
{
	struct stash *stash = &scout->stash;
	bool borrows = !error->err_data_size;
	ssize_t ret;

	while (stash_empty(stash) && scout->in_flight)
		if (!stash_reserve(stash) || !drain_error(scout))
			return -FI_EAGAIN;
	if (!stash_empty(stash))
		return stash_read_error(stash, error,
					scout->cq->parent->api_version);
	ret = ops_of(scout)->readerr(scout->fid, error, flags);
	if (ret > 0 && borrows && error->err_data)
		scout->quiet = true;
	return ret;
}

ssize_t scout_read_error(struct scout *scout, struct fi_cq_err_entry *error,
			 uint64_t flags)
{
	ssize_t ret;

	if (!guard_enter(&scout->gate))
		return ops_of(scout)->readerr(scout->fid, error, flags);
	ret = read_error(scout, error, flags);
	scout_leave(scout);
	return ret;
}

bool scout_may_sleep(struct scout *scout)
{
	bool empty;

	if (!guard_enter(&scout->gate))
		return true;
	empty = stash_empty(&scout->stash);
	scout->quiet = true;
	scout_leave(scout);
	return empty;
}

void scout_join_set(struct scout *scout)
{
	struct watch *watch;

	if (!object_ours(scout->cq))
		return;
	guard_pause(&scout->gate);
	STORE_RELAXED(scout->in_set, true);
	/* The set sees only the CQ, where this stays until the stash is read.
	 */
	list_for_each(watch, &scout->watches, link)
		if (!stash_empty(&scout->stash) && !watch->closing)
			ask_nothing(watch);
	guard_reopen(&scout->gate);
}

const char *scout_obstacle(const struct scout *scout)
{
	if (LOAD_RELAXED(scout->in_set))
		return "the receive CQ is in a wait set or poll set";
	if (scout->has_wait_object && guard_is_shared(&scout->gate))
		return "several threads use a CQ with a wait object";
	return NULL;
}

static void release(struct attachment *attachment)
{
	struct scout *scout =
		container_of(attachment, struct scout, attachment);

	stash_release(&scout->stash);
	free(scout);
}

void scout_open(struct object *cq, struct fid_cq *fid, void *const *ops,
		const struct fi_cq_attr *attr)
{
	struct scout *scout;

	if (!cq->parent->may_look || attr->format != FI_CQ_FORMAT_TAGGED)
		return;
	scout = guest_alloc(sizeof(*scout));
	if (!scout || !stash_init(&scout->stash)) {
		free(scout);
		return;
	}
	guard_init(&scout->gate);
	list_init(&scout->watches);
	scout->cq = cq;
	scout->fid = fid;
	scout->ops = ops;
	scout->has_wait_object = attr->wait_obj != FI_WAIT_NONE;
	scout->in_set = attr->wait_obj == FI_WAIT_SET;
	scout->attachment.release = release;
	cq->attachment = &scout->attachment;
	cq->scout = scout;
}

void scout_closed(struct scout *scout)
{
	struct watch *watch, *after;

	if (!guard_enter(&scout->gate))
		return;
	scout->closed = true;
	list_for_each_safe(watch, after, &scout->watches, link)
		if (watch->closed)
			watch_dismiss(watch);
	scout_leave(scout);
}
