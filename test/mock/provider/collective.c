/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "mock/provider/internal.h"

static ssize_t mock_barrier(struct fid_ep *ep, fi_addr_t coll_addr,
			    void *context)
{
	return mock_transmit(ep, ASK("barrier", ep, coll_addr, context),
			     FI_COLLECTIVE, context);
}

static ssize_t mock_broadcast(struct fid_ep *ep, void *buf, size_t count,
			      void *desc, fi_addr_t coll_addr,
			      fi_addr_t root_addr, enum fi_datatype datatype,
			      uint64_t flags, void *context)
{
	return mock_transmit_with(ep,
				  ASK("broadcast", ep, buf, count, desc,
				      coll_addr, root_addr, datatype, flags,
				      context),
				  FI_COLLECTIVE, context, flags);
}

static ssize_t mock_alltoall(struct fid_ep *ep, const void *buf, size_t count,
			     void *desc, void *result, void *result_desc,
			     fi_addr_t coll_addr, enum fi_datatype datatype,
			     uint64_t flags, void *context)
{
	return mock_transmit_with(ep,
				  ASK("alltoall", ep, buf, count, desc, result,
				      result_desc, coll_addr, datatype, flags,
				      context),
				  FI_COLLECTIVE, context, flags);
}

static ssize_t mock_allreduce(struct fid_ep *ep, const void *buf, size_t count,
			      void *desc, void *result, void *result_desc,
			      fi_addr_t coll_addr, enum fi_datatype datatype,
			      enum fi_op op, uint64_t flags, void *context)
{
	return mock_transmit_with(ep,
				  ASK("allreduce", ep, buf, count, desc, result,
				      result_desc, coll_addr, datatype, op,
				      flags, context),
				  FI_COLLECTIVE, context, flags);
}

static ssize_t mock_allgather(struct fid_ep *ep, const void *buf, size_t count,
			      void *desc, void *result, void *result_desc,
			      fi_addr_t coll_addr, enum fi_datatype datatype,
			      uint64_t flags, void *context)
{
	return mock_transmit_with(ep,
				  ASK("allgather", ep, buf, count, desc, result,
				      result_desc, coll_addr, datatype, flags,
				      context),
				  FI_COLLECTIVE, context, flags);
}

static ssize_t mock_reduce_scatter(struct fid_ep *ep, const void *buf,
				   size_t count, void *desc, void *result,
				   void *result_desc, fi_addr_t coll_addr,
				   enum fi_datatype datatype, enum fi_op op,
				   uint64_t flags, void *context)
{
	return mock_transmit_with(ep,
				  ASK("reduce_scatter", ep, buf, count, desc,
				      result, result_desc, coll_addr, datatype,
				      op, flags, context),
				  FI_COLLECTIVE, context, flags);
}

static ssize_t mock_reduce(struct fid_ep *ep, const void *buf, size_t count,
			   void *desc, void *result, void *result_desc,
			   fi_addr_t coll_addr, fi_addr_t root_addr,
			   enum fi_datatype datatype, enum fi_op op,
			   uint64_t flags, void *context)
{
	return mock_transmit_with(ep,
				  ASK("reduce", ep, buf, count, desc, result,
				      result_desc, coll_addr, root_addr,
				      datatype, op, flags, context),
				  FI_COLLECTIVE, context, flags);
}

static ssize_t mock_scatter(struct fid_ep *ep, const void *buf, size_t count,
			    void *desc, void *result, void *result_desc,
			    fi_addr_t coll_addr, fi_addr_t root_addr,
			    enum fi_datatype datatype, uint64_t flags,
			    void *context)
{
	return mock_transmit_with(ep,
				  ASK("scatter", ep, buf, count, desc, result,
				      result_desc, coll_addr, root_addr,
				      datatype, flags, context),
				  FI_COLLECTIVE, context, flags);
}

static ssize_t mock_gather(struct fid_ep *ep, const void *buf, size_t count,
			   void *desc, void *result, void *result_desc,
			   fi_addr_t coll_addr, fi_addr_t root_addr,
			   enum fi_datatype datatype, uint64_t flags,
			   void *context)
{
	return mock_transmit_with(ep,
				  ASK("gather", ep, buf, count, desc, result,
				      result_desc, coll_addr, root_addr,
				      datatype, flags, context),
				  FI_COLLECTIVE, context, flags);
}

static ssize_t mock_collectivemsg(struct fid_ep *ep,
				  const struct fi_msg_collective *msg,
				  struct fi_ioc *resultv, void **result_desc,
				  size_t result_count, uint64_t flags)
{
	return mock_transmit_with(ep,
				  ASK("collectivemsg", ep, msg, resultv,
				      result_desc, result_count, flags),
				  FI_COLLECTIVE, msg->context, flags);
}

static ssize_t mock_barrier2(struct fid_ep *ep, fi_addr_t coll_addr,
			     uint64_t flags, void *context)
{
	return mock_transmit_with(
		ep, ASK("barrier2", ep, coll_addr, flags, context),
		FI_COLLECTIVE, context, flags);
}

struct fi_ops_collective mock_collective_ops = {
	.size = sizeof(struct fi_ops_collective),
	.barrier = mock_barrier,
	.broadcast = mock_broadcast,
	.alltoall = mock_alltoall,
	.allreduce = mock_allreduce,
	.allgather = mock_allgather,
	.reduce_scatter = mock_reduce_scatter,
	.reduce = mock_reduce,
	.scatter = mock_scatter,
	.gather = mock_gather,
	.msg = mock_collectivemsg,
	.barrier2 = mock_barrier2,
};
