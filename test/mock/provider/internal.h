/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the mock's files share. */
#ifndef TEST_MOCK_INTERNAL_H
#define TEST_MOCK_INTERNAL_H

#include <netinet/in.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "mock/mock.h"

#define MOCK_QUEUE_SIZE 1024

#define WORD(x) ((uint64_t) (x))
#define WORDS(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...)             \
	WORD(a), WORD(b), WORD(c), WORD(d), WORD(e), WORD(f), WORD(g),         \
		WORD(h), WORD(i), WORD(j), WORD(k), WORD(l), WORD(m), WORD(n), \
		WORD(o), WORD(p)

/* The script's answer to a call, or MOCK_PASS. */
#define ASK(name, object, ...)                                                \
	(likely(!mock.script)                                                 \
		 ? MOCK_PASS                                                  \
		 : mock.script(&(struct mock_call){                           \
			   name,                                              \
			   (struct fid *) (object),                           \
			   { WORDS(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, \
				   0, 0, 0, 0, 0, 0) } }))

/* For a call with nothing to do but succeed. */
static inline int or_success(ssize_t answer)
{
	return answer == MOCK_PASS ? 0 : (int) answer;
}

struct mock_entry {
	struct fi_cq_tagged_entry entry;
	fi_addr_t source;
	size_t olen;
	int err;
};

struct mock_cq {
	struct fid_cq cq;
	pthread_spinlock_t lock;
	enum fi_cq_format format;
	size_t head;
	size_t tail;
	size_t mask;
	struct mock_entry ring[];
};

struct mock_cntr {
	struct fid_cntr cntr;
	uint64_t value;
	uint64_t errors;
};

struct mock_side {
	struct mock_cq *cq;
	struct mock_cntr *cntr;
	uint64_t op_flags;
	bool selective;
};

/* Any kind of endpoint or context. */
struct mock_ep {
	struct fid_ep ep;
	struct mock_side tx;
	struct mock_side rx;
	struct sockaddr_in name;
};

extern struct fi_ops_domain mock_domain_ops;
extern struct fi_ops_mr mock_mr_ops;
extern struct fi_ops_av mock_av_ops;
extern struct fi_ops_cq mock_cq_ops;
extern struct fi_ops_cntr mock_cntr_ops;
extern struct fi_ops_eq mock_eq_ops;
extern struct fi_ops_ep mock_ep_ops;
extern struct fi_ops_cm mock_cm_ops;
extern struct fi_ops_msg mock_msg_ops;
extern struct fi_ops_tagged mock_tagged_ops;
extern struct fi_ops_rma mock_rma_ops;
extern struct fi_ops_atomic mock_atomic_ops;
extern struct fi_ops_collective mock_collective_ops;

/* A zeroed object that starts with a fid, on cache lines of its own. */
void *mock_new(size_t size, size_t fclass, void *context);

struct fid_ep *mock_new_ep(size_t fclass, const struct fi_info *info,
			   void *context);
void mock_ep_bind(struct mock_ep *ep, struct fid *bound, uint64_t flags);
int mock_ep_control(struct mock_ep *ep, int command, void *arg);

int mock_av_open(struct fid_domain *domain, struct fi_av_attr *attr,
		 struct fid_av **av, void *context);
void mock_av_close(struct fid *fid);
int mock_copy_name(const struct sockaddr_in *name, void *to, size_t *length);
int mock_cq_open(struct fid_domain *domain, struct fi_cq_attr *attr,
		 struct fid_cq **cq, void *context);
int mock_cntr_open(struct fid_domain *domain, struct fi_cntr_attr *attr,
		   struct fid_cntr **cntr, void *context);
int mock_eq_open(struct fid_fabric *fabric, struct fi_eq_attr *attr,
		 struct fid_eq **eq, void *context);

static always_inline void mock_lock(struct mock_cq *cq)
{
	if (unlikely(mock.locking))
		pthread_spin_lock(&cq->lock);
}

static always_inline void mock_unlock(struct mock_cq *cq)
{
	if (unlikely(mock.locking))
		pthread_spin_unlock(&cq->lock);
}

static always_inline bool mock_push(struct mock_cq *cq,
				    const struct mock_entry *entry)
{
	bool room;

	mock_lock(cq);
	room = cq->tail - cq->head <= cq->mask;
	if (likely(room))
		cq->ring[cq->tail++ & cq->mask] = *entry;
	mock_unlock(cq);
	return room;
}

/* Ends a data call: with the script's answer, or by completing it. */
static always_inline ssize_t mock_post(struct mock_side *side, ssize_t answer,
				       uint64_t op_flags,
				       const struct mock_entry *entry)
{
	if (unlikely(answer != MOCK_PASS))
		return answer;
	if (unlikely(mock.hold))
		return 0;
	if (side->cq && (!side->selective || (op_flags & FI_COMPLETION)) &&
	    !mock_push(side->cq, entry))
		return -FI_EAGAIN;
	if (unlikely(side->cntr))
		__atomic_add_fetch(&side->cntr->value, 1, __ATOMIC_RELAXED);
	return 0;
}

static always_inline struct mock_ep *mock_ep(struct fid_ep *ep)
{
	return container_of(ep, struct mock_ep, ep);
}

static always_inline ssize_t mock_transmit_with(struct fid_ep *ep,
						ssize_t answer, uint64_t kind,
						void *context,
						uint64_t op_flags)
{
	struct mock_entry done = { .entry = { .op_context = context,
					      .flags = kind },
				   .source = FI_ADDR_NOTAVAIL };

	return mock_post(&mock_ep(ep)->tx, answer, op_flags, &done);
}

static always_inline ssize_t mock_transmit(struct fid_ep *ep, ssize_t answer,
					   uint64_t kind, void *context)
{
	return mock_transmit_with(ep, answer, kind, context,
				  mock_ep(ep)->tx.op_flags);
}

#endif
