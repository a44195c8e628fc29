/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <rdma/fi_collective.h>

#include "intercept/data/call.h"
#include "intercept/data/datatype.h"

static always_inline const struct fi_ops_collective *real_ops(
	const struct fid_ep *ep)
{
	return ep_real(ep, EP_COLLECTIVE);
}

static always_inline struct post post_of_group(const void *buf, size_t count,
					       enum fi_datatype datatype,
					       fi_addr_t group, uint64_t flags,
					       void *context)
{
	return with_flags(
		post_of(buf, count * datatype_size(datatype), group, context),
		flags, 0);
}

static ssize_t hook_barrier(struct fid_ep *ep, fi_addr_t group, void *context)
{
	struct rec_op note;
	struct call call = call_begin(ep, CALL_BARRIER, &note,
				      post_of(NULL, 0, group, context));

	return call_end(&call, real_ops(ep)->barrier(ep, group, context));
}

static ssize_t hook_barrier2(struct fid_ep *ep, fi_addr_t group, uint64_t flags,
			     void *context)
{
	struct rec_op note;
	struct call call = call_begin(
		ep, CALL_BARRIER2, &note,
		post_of_group(NULL, 0, FI_VOID, group, flags, context));

	return call_end(&call,
			real_ops(ep)->barrier2(ep, group, flags, context));
}

static ssize_t hook_broadcast(struct fid_ep *ep, void *buf, size_t count,
			      void *desc, fi_addr_t group, fi_addr_t root,
			      enum fi_datatype datatype, uint64_t flags,
			      void *context)
{
	struct rec_op note;
	struct call call = call_begin(
		ep, CALL_BROADCAST, &note,
		post_of_group(buf, count, datatype, group, flags, context));

	return call_end(&call, real_ops(ep)->broadcast(ep, buf, count, desc,
						       group, root, datatype,
						       flags, context));
}

static ssize_t hook_alltoall(struct fid_ep *ep, const void *buf, size_t count,
			     void *desc, void *result, void *result_desc,
			     fi_addr_t group, enum fi_datatype datatype,
			     uint64_t flags, void *context)
{
	struct rec_op note;
	struct call call = call_begin(
		ep, CALL_ALLTOALL, &note,
		post_of_group(buf, count, datatype, group, flags, context));

	return call_end(&call,
			real_ops(ep)->alltoall(ep, buf, count, desc, result,
					       result_desc, group, datatype,
					       flags, context));
}

static ssize_t hook_allreduce(struct fid_ep *ep, const void *buf, size_t count,
			      void *desc, void *result, void *result_desc,
			      fi_addr_t group, enum fi_datatype datatype,
			      enum fi_op op, uint64_t flags, void *context)
{
	struct rec_op note;
	struct call call = call_begin(
		ep, CALL_ALLREDUCE, &note,
		post_of_group(buf, count, datatype, group, flags, context));

	return call_end(&call,
			real_ops(ep)->allreduce(ep, buf, count, desc, result,
						result_desc, group, datatype,
						op, flags, context));
}

static ssize_t hook_allgather(struct fid_ep *ep, const void *buf, size_t count,
			      void *desc, void *result, void *result_desc,
			      fi_addr_t group, enum fi_datatype datatype,
			      uint64_t flags, void *context)
{
	struct rec_op note;
	struct call call = call_begin(
		ep, CALL_ALLGATHER, &note,
		post_of_group(buf, count, datatype, group, flags, context));

	return call_end(&call,
			real_ops(ep)->allgather(ep, buf, count, desc, result,
						result_desc, group, datatype,
						flags, context));
}

static ssize_t hook_reduce_scatter(struct fid_ep *ep, const void *buf,
				   size_t count, void *desc, void *result,
				   void *result_desc, fi_addr_t group,
				   enum fi_datatype datatype, enum fi_op op,
				   uint64_t flags, void *context)
{
	struct rec_op note;
	struct call call = call_begin(
		ep, CALL_REDUCE_SCATTER, &note,
		post_of_group(buf, count, datatype, group, flags, context));

	return call_end(&call,
			real_ops(ep)->reduce_scatter(
				ep, buf, count, desc, result, result_desc,
				group, datatype, op, flags, context));
}

static ssize_t hook_reduce(struct fid_ep *ep, const void *buf, size_t count,
			   void *desc, void *result, void *result_desc,
			   fi_addr_t group, fi_addr_t root,
			   enum fi_datatype datatype, enum fi_op op,
			   uint64_t flags, void *context)
{
	struct rec_op note;
	struct call call = call_begin(
		ep, CALL_REDUCE, &note,
		post_of_group(buf, count, datatype, group, flags, context));

	return call_end(&call,
			real_ops(ep)->reduce(ep, buf, count, desc, result,
					     result_desc, group, root, datatype,
					     op, flags, context));
}

static ssize_t hook_scatter(struct fid_ep *ep, const void *buf, size_t count,
			    void *desc, void *result, void *result_desc,
			    fi_addr_t group, fi_addr_t root,
			    enum fi_datatype datatype, uint64_t flags,
			    void *context)
{
	struct rec_op note;
	struct call call = call_begin(
		ep, CALL_SCATTER, &note,
		post_of_group(buf, count, datatype, group, flags, context));

	return call_end(&call,
			real_ops(ep)->scatter(ep, buf, count, desc, result,
					      result_desc, group, root,
					      datatype, flags, context));
}

static ssize_t hook_gather(struct fid_ep *ep, const void *buf, size_t count,
			   void *desc, void *result, void *result_desc,
			   fi_addr_t group, fi_addr_t root,
			   enum fi_datatype datatype, uint64_t flags,
			   void *context)
{
	struct rec_op note;
	struct call call = call_begin(
		ep, CALL_GATHER, &note,
		post_of_group(buf, count, datatype, group, flags, context));

	return call_end(&call,
			real_ops(ep)->gather(ep, buf, count, desc, result,
					     result_desc, group, root, datatype,
					     flags, context));
}

static ssize_t hook_collectivemsg(struct fid_ep *ep,
				  const struct fi_msg_collective *msg,
				  struct fi_ioc *results, void **result_desc,
				  size_t result_count, uint64_t flags)
{
	struct rec_op note;
	struct call call =
		call_begin(ep, CALL_COLLECTIVEMSG, &note,
			   with_flags(post_of_ioc(msg->msg_iov, msg->iov_count,
						  msg->datatype, msg->coll_addr,
						  msg->context),
				      flags, 0));

	return call_end(&call, real_ops(ep)->msg(ep, msg, results, result_desc,
						 result_count, flags));
}

static const struct fi_ops_collective wrappers = {
	.size = sizeof(struct fi_ops_collective),
	.barrier = hook_barrier,
	.barrier2 = hook_barrier2,
	.broadcast = hook_broadcast,
	.alltoall = hook_alltoall,
	.allreduce = hook_allreduce,
	.allgather = hook_allgather,
	.reduce_scatter = hook_reduce_scatter,
	.reduce = hook_reduce,
	.scatter = hook_scatter,
	.gather = hook_gather,
	.msg = hook_collectivemsg,
};

const struct table_kind AT_LEVEL(collective_kind) = {
	.pointer = offsetof(struct fid_ep, collective),
	.wrappers = &wrappers,
};
