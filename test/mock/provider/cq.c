/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "mock/provider/internal.h"

static always_inline ssize_t take(struct mock_cq *cq, char *buf, size_t count,
				  fi_addr_t *sources, size_t entry_size)
{
	size_t taken = 0;

	for (; cq->head != cq->tail; cq->head++, taken++) {
		const struct mock_entry *next = &cq->ring[cq->head & cq->mask];

		if (unlikely(next->err))
			return taken ? (ssize_t) taken : -FI_EAVAIL;
		if (taken == count)
			return (ssize_t) taken;
		memcpy(buf + taken * entry_size, &next->entry, entry_size);
		if (sources)
			sources[taken] = next->source;
	}
	return taken ? (ssize_t) taken : -FI_EAGAIN;
}

static size_t entry_size(enum fi_cq_format format)
{
	switch (format) {
	case FI_CQ_FORMAT_MSG:
		return sizeof(struct fi_cq_msg_entry);
	case FI_CQ_FORMAT_DATA:
		return sizeof(struct fi_cq_data_entry);
	default:
		return sizeof(struct fi_cq_entry);
	}
}

static always_inline ssize_t read_entries(struct fid_cq *fid, ssize_t answer,
					  void *buf, size_t count,
					  fi_addr_t *sources)
{
	struct mock_cq *cq = (struct mock_cq *) fid;
	ssize_t result;

	if (unlikely(answer != MOCK_PASS))
		return answer;
	mock_lock(cq);
	if (likely(cq->format == FI_CQ_FORMAT_TAGGED))
		result = take(cq, buf, count, sources,
			      sizeof(struct fi_cq_tagged_entry));
	else
		result = take(cq, buf, count, sources, entry_size(cq->format));
	mock_unlock(cq);
	return result;
}

static ssize_t mock_cq_read(struct fid_cq *cq, void *buf, size_t count)
{
	return read_entries(cq, ASK("cq_read", cq, buf, count), buf, count,
			    NULL);
}

static ssize_t mock_cq_readfrom(struct fid_cq *cq, void *buf, size_t count,
				fi_addr_t *sources)
{
	return read_entries(cq, ASK("cq_readfrom", cq, buf, count, sources),
			    buf, count, sources);
}

static ssize_t mock_cq_sread(struct fid_cq *cq, void *buf, size_t count,
			     const void *cond, int timeout)
{
	return read_entries(cq, ASK("cq_sread", cq, buf, count, cond, timeout),
			    buf, count, NULL);
}

static ssize_t mock_cq_sreadfrom(struct fid_cq *cq, void *buf, size_t count,
				 fi_addr_t *sources, const void *cond,
				 int timeout)
{
	return read_entries(
		cq, ASK("cq_sreadfrom", cq, buf, count, sources, cond, timeout),
		buf, count, sources);
}

static ssize_t mock_cq_readerr(struct fid_cq *fid,
			       struct fi_cq_err_entry *error, uint64_t flags)
{
	ssize_t result = ASK("cq_readerr", fid, error, flags);
	struct mock_cq *cq = (struct mock_cq *) fid;
	const struct mock_entry *next;

	if (result != MOCK_PASS)
		return result;
	result = -FI_EAGAIN;
	mock_lock(cq);
	next = &cq->ring[cq->head & cq->mask];
	if (cq->head != cq->tail && next->err) {
		memcpy(error, &next->entry, sizeof(next->entry));
		error->olen = next->olen;
		error->err = next->err;
		error->prov_errno = 0;
		error->err_data_size = 0;
		cq->head++;
		result = 1;
	}
	mock_unlock(cq);
	return result;
}

struct fi_ops_cq mock_cq_ops = {
	.size = sizeof(struct fi_ops_cq),
	.read = mock_cq_read,
	.readfrom = mock_cq_readfrom,
	.readerr = mock_cq_readerr,
	.sread = mock_cq_sread,
	.sreadfrom = mock_cq_sreadfrom,
};

int mock_cq_open(struct fid_domain *domain, struct fi_cq_attr *attr,
		 struct fid_cq **result, void *context)
{
	ssize_t answer = ASK("cq_open", domain, attr, result, context);
	size_t wanted = attr->size ?: MOCK_QUEUE_SIZE, size = 1;
	struct mock_cq *cq;

	if (answer != MOCK_PASS)
		return (int) answer;
	while (size < wanted)
		size *= 2;
	cq = mock_new(sizeof(*cq) + size * sizeof(cq->ring[0]), FI_CLASS_CQ,
		      context);
	cq->cq.ops = mock.tables.cq;
	pthread_spin_init(&cq->lock, PTHREAD_PROCESS_PRIVATE);
	cq->format = attr->format;
	cq->mask = size - 1;
	*result = &cq->cq;
	return 0;
}

bool mock_complete(struct fid_cq *cq, const struct fi_cq_err_entry *entry,
		   fi_addr_t source)
{
	struct mock_entry queued = {
		.source = source,
		.olen = entry->olen,
		.err = entry->err,
	};

	memcpy(&queued.entry, entry, sizeof(queued.entry));
	return mock_push((struct mock_cq *) cq, &queued);
}
