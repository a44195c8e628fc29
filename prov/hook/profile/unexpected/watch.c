/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A watch's life: when it looks, and by which method. */
#include <stdlib.h>

#include "params.h"
#include "track/process.h"
#include "track/view.h"
#include "unexpected/look.h"
#include "unexpected/queue.h"

/* Beyond the held messages: questions, replies and receives under way. */
#define EXTRA_NODES 65536

void watch_looked(struct watch *watch, bool looked, const char *shortfall)
{
	bool waiting = !list_empty(&watch->inbox.all);
	uint64_t now;

	watch->shortfall = shortfall;
	watch->attentive = watch->tracking || waiting;
	inbox_publish(watch, looked, shortfall);
	if (!waiting)
		return;
	/* Payload understates what the provider spends on them. */
	now = clock_ns(CLOCK_MONOTONIC_COARSE);
	if (now >= watch->next_memory_ns) {
		watch->next_memory_ns = now + NS_PER_S;
		process_sample_memory();
	}
}

static bool has_posted_receives(const struct object *endpoint)
{
	return endpoint->series[REC_SERIES_CALLS + CALL_TRECV] ||
	       endpoint->series[REC_SERIES_CALLS + CALL_TRECVV] ||
	       endpoint->series[REC_SERIES_CALLS + CALL_TRECVMSG];
}

static bool wants_exact(const struct watch *watch)
{
	return params.mode == REC_MODE_TRACK ||
	       LOAD_RELAXED(watch->endpoint->exact_wanted);
}

void watch_heed(struct watch *watch)
{
	if (watch->tracking || watch->policy.method != REC_METHOD_CLAIM ||
	    !wants_exact(watch))
		return;
	watch->sweep.number++;
	inbox_forget_unseen(watch);
	if (has_posted_receives(watch->endpoint))
		watch->missed = "tracking began after receives were posted";
	watch->tracking = watch->attentive = true;
	watch->next_look_ns = 0;
	watch->scout->tracking++;
}

void watch_track(struct watch *watch)
{
	const char *obstacle;

	if (!watch->tracking || watch->closing)
		return;
	obstacle = ask_obstacle(watch);
	if (obstacle)
		watch_looked(watch, false, obstacle);
	else if (watch->scout->quiet)
		watch->shortfall = "a receive came while the CQ had to be left "
				   "alone";
	else
		watch_looked(watch, true, claim_all(watch));
}

void watch_idle(struct watch *watch)
{
	if (watch->tracking || watch->closing || watch->scout->quiet)
		return;
	watch_heed(watch);
	if (watch->tracking)
		watch_track(watch);
	else
		sample_some(watch);
}

static void look_fully(struct watch *watch)
{
	KEEP_ERRNO;

	watch_heed(watch);
	watch->next_look_ns = 0;
	if (watch->tracking)
		watch_track(watch);
	else if (!watch->closing && !watch->scout->quiet)
		sample_all(watch);
}

/* Under the registry's lock. */
static bool may_call_provider(const struct object *endpoint)
{
	if (endpoint->rec->threading == FI_THREAD_SAFE)
		return true;
	return view_is_private(endpoint->parent) &&
	       (guard_is_mine(&endpoint->queue[REC_RX].lane->guard) ||
		guard_is_mine(&endpoint->queue[REC_TX].lane->guard));
}

/* A thread that only reads must not count as one that uses a wait object. */
static bool would_intrude(const struct scout *scout)
{
	return scout->has_wait_object && !guard_is_mine(&scout->gate);
}

void unexpected_refresh(struct object *endpoint)
{
	struct object *cq = NULL;
	struct watch *watch;

	registry_lock();
	watch = endpoint->watch;
	if (watch && may_call_provider(endpoint) &&
	    !would_intrude(watch->scout)) {
		cq = watch->scout->cq;
		object_get(cq);
	}
	registry_unlock();
	if (!cq)
		return;
	call_enter();
	guard_enter(&cq->scout->gate);
	if (!watch->closing)
		look_fully(watch);
	scout_leave(cq->scout);
	call_leave(true);
	registry_lock();
	object_put(cq);
	registry_unlock();
}

const struct rec_message *unexpected_next(const struct object *endpoint,
					  const struct rec_message *message)
{
	const struct list *all = &endpoint->watch->inbox.all;
	const struct list *link =
		message ? &container_of(message, struct node, rec)->in_all
			: all;

	return link->next == all
		       ? NULL
		       : &container_of(link->next, struct node, in_all)->rec;
}

static void release(struct attachment *attachment)
{
	struct watch *watch =
		container_of(attachment, struct watch, attachment);

	inbox_release(&watch->inbox);
	pool_release(&watch->nodes, &record);
	free(watch);
}

static struct watch *create(struct object *endpoint,
			    const struct policy *policy)
{
	struct watch *watch = guest_alloc(sizeof(*watch));

	if (!watch)
		return NULL;
	watch->endpoint = endpoint;
	watch->scout = endpoint->queue[REC_RX].cq->scout;
	watch->book = endpoint->av ? endpoint->av->book : NULL;
	watch->policy = *policy;
	watch->attachment.release = release;
	watch->attentive = params.mode == REC_MODE_TRACK;
	watch->sweep.credited_ns = clock_ns(CLOCK_MONOTONIC_COARSE);
	list_init(&watch->spares);
	list_init(&watch->app_claims);
	inbox_init(watch);
	pool_init(&watch->nodes, REC_MESSAGES, 0, endpoint->id,
		  sizeof(struct rec_message), sizeof(struct node),
		  params.max_held + EXTRA_NODES);
	return watch;
}

static void record_policy(struct object *endpoint, const struct policy *policy,
			  struct watch *watch)
{
	struct rec_unexpected *rec = &endpoint->rec->unexpected;
	const char *reason =
		watch ? "the hook has not looked yet" : policy->reason;

	registry_lock();
	rec->quality_now = rec->quality_past =
		watch ? REC_LOWER_BOUND : REC_ABSENT;
	SET_TEXT(rec->reason, reason);
	rec->peer_limit = policy->peer_limit;
	if (policy->limit_setting)
		SET_TEXT(rec->limit_setting, policy->limit_setting);
	RECORD_PUBLISH(rec->method, policy->method);
	if (watch) {
		watch->shown = reason;
		endpoint->watch = watch;
		endpoint->attachment = &watch->attachment;
		object_get(endpoint);
	}
	registry_unlock();
}

void watch_open(struct object *endpoint, struct fid_ep *fid, void *const *ops,
		const struct receive_facts *facts)
{
	struct policy policy = policy_choose(endpoint, facts);
	struct watch *watch = NULL;

	if (policy.method == REC_METHOD_UNDECIDED)
		return;
	if (policy.method > REC_METHOD_LEDGER) {
		watch = create(endpoint, &policy);
		if (!watch) {
			policy.method = REC_METHOD_LEDGER;
			policy.reason = "the hook ran out of memory";
		}
	}
	if (!watch) {
		record_policy(endpoint, &policy, NULL);
		return;
	}
	watch->fid = fid;
	watch->ops = ops;
	/* A pause, since the thread that sets up may not be the one that polls.
	 */
	guard_pause(&watch->scout->gate);
	record_policy(endpoint, &policy, watch);
	list_append(&watch->scout->watches, &watch->link);
	guard_reopen(&watch->scout->gate);
}

void watch_closing(struct watch *watch)
{
	KEEP_ERRNO;

	if (!guard_enter(&watch->scout->gate))
		return;
	look_fully(watch);
	if (watch->tracking && (watch->policy.traits & TRAIT_DISCARDS_AT_CLOSE))
		claim_discard_all(watch);
	watch->closing = true;
	scout_leave(watch->scout);
}

void watch_dismiss(struct watch *watch)
{
	list_remove(&watch->link);
	registry_lock();
	object_put(watch->endpoint);
	registry_unlock();
}

/* Entries with its contexts may still be in the CQ, so the watch stays on. */
void watch_closed(struct watch *watch, int ret)
{
	struct scout *scout = watch->scout;
	struct watch *other, *after;

	if (!guard_enter(&scout->gate))
		return;
	if (ret) {
		watch->closing = false;
		if (inbox_drop_discarded(watch))
			guest_warn("fi_close failed after the endpoint's "
				   "unexpected messages had been discarded");
	} else {
		watch->closed = true;
		scout->tracking -= watch->tracking;
		inbox_abandon(watch);
		registry_lock();
		watch->endpoint->watch = NULL;
		registry_unlock();
	}
	list_for_each_safe(other, after, &scout->watches, link)
		if (other->closed && (!other->in_flight || scout->closed))
			watch_dismiss(other);
	scout_leave(scout);
}
