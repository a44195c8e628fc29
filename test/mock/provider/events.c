/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Counters and EQs. Neither ever blocks. */
#include "mock/provider/internal.h"

#define EQ_SIZE 16

struct mock_event {
	uint32_t event;
	int error;
	struct fid *fid;
};

struct mock_eq {
	struct fid_eq eq;
	size_t head;
	size_t tail;
	struct mock_event ring[EQ_SIZE];
};

static uint64_t mock_cntr_read(struct fid_cntr *cntr)
{
	ASK("cntr_read", cntr, 0);
	return __atomic_load_n(&((struct mock_cntr *) cntr)->value,
			       __ATOMIC_RELAXED);
}

static uint64_t mock_cntr_readerr(struct fid_cntr *cntr)
{
	return ((struct mock_cntr *) cntr)->errors;
}

static int mock_cntr_add(struct fid_cntr *cntr, uint64_t value)
{
	__atomic_add_fetch(&((struct mock_cntr *) cntr)->value, value,
			   __ATOMIC_RELAXED);
	return 0;
}

static int mock_cntr_adderr(struct fid_cntr *cntr, uint64_t value)
{
	((struct mock_cntr *) cntr)->errors += value;
	return 0;
}

static int mock_cntr_wait(struct fid_cntr *cntr, uint64_t threshold,
			  int timeout)
{
	ssize_t answer = ASK("cntr_wait", cntr, threshold, timeout);

	if (answer != MOCK_PASS)
		return (int) answer;
	/* Through the table, as libfabric's own counters do. */
	return fi_cntr_read(cntr) >= threshold ? 0 : -FI_ETIMEDOUT;
}

struct fi_ops_cntr mock_cntr_ops = {
	.size = sizeof(struct fi_ops_cntr),
	.read = mock_cntr_read,
	.readerr = mock_cntr_readerr,
	.add = mock_cntr_add,
	.adderr = mock_cntr_adderr,
	.wait = mock_cntr_wait,
};

int mock_cntr_open(struct fid_domain *domain, struct fi_cntr_attr *attr,
		   struct fid_cntr **cntr, void *context)
{
	*cntr = mock_new(sizeof(struct mock_cntr), FI_CLASS_CNTR, context);
	(*cntr)->ops = mock.tables.cntr;
	return 0;
}

static void eq_push(struct fid_eq *fid, struct mock_event event)
{
	struct mock_eq *eq = (struct mock_eq *) fid;

	if (eq->tail - eq->head == EQ_SIZE)
		abort();
	eq->ring[eq->tail++ % EQ_SIZE] = event;
}

static const struct mock_event *eq_next(struct mock_eq *eq)
{
	return eq->head == eq->tail ? NULL : &eq->ring[eq->head % EQ_SIZE];
}

void mock_eq_error(struct fid_eq *eq, struct fid *fid, int error)
{
	eq_push(eq, (struct mock_event){ .error = error, .fid = fid });
}

/* Every kind of entry starts with a fid, and the mock keeps only that. */
static ssize_t mock_eq_write(struct fid_eq *eq, uint32_t event, const void *buf,
			     size_t length, uint64_t flags)
{
	eq_push(eq, (struct mock_event){ .event = event,
					 .fid = *(const fid_t *) buf });
	return (ssize_t) length;
}

static ssize_t mock_eq_read(struct fid_eq *fid, uint32_t *event, void *buf,
			    size_t length, uint64_t flags)
{
	struct mock_eq *eq = (struct mock_eq *) fid;
	const struct mock_event *next = eq_next(eq);

	if (!next)
		return -FI_EAGAIN;
	if (next->error)
		return -FI_EAVAIL;
	memset(buf, 0, length);
	*(fid_t *) buf = next->fid;
	*event = next->event;
	eq->head += !(flags & FI_PEEK);
	return (ssize_t) length;
}

static ssize_t mock_eq_sread(struct fid_eq *eq, uint32_t *event, void *buf,
			     size_t length, int timeout, uint64_t flags)
{
	return fi_eq_read(eq, event, buf, length, flags);
}

static ssize_t mock_eq_readerr(struct fid_eq *fid,
			       struct fi_eq_err_entry *error, uint64_t flags)
{
	struct mock_eq *eq = (struct mock_eq *) fid;
	const struct mock_event *next = eq_next(eq);

	if (!next || !next->error)
		return -FI_EAGAIN;
	*error = (struct fi_eq_err_entry){ .fid = next->fid,
					   .err = next->error };
	eq->head += !(flags & FI_PEEK);
	return sizeof(*error);
}

struct fi_ops_eq mock_eq_ops = {
	.size = sizeof(struct fi_ops_eq),
	.read = mock_eq_read,
	.readerr = mock_eq_readerr,
	.write = mock_eq_write,
	.sread = mock_eq_sread,
};

int mock_eq_open(struct fid_fabric *fabric, struct fi_eq_attr *attr,
		 struct fid_eq **eq, void *context)
{
	*eq = mock_new(sizeof(struct mock_eq), FI_CLASS_EQ, context);
	(*eq)->ops = mock.tables.eq;
	return 0;
}
