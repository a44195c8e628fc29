/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The RMA and atomic tables. */
#include "mock/provider/internal.h"

static ssize_t mock_read(struct fid_ep *ep, void *buf, size_t len, void *desc,
			 fi_addr_t src_addr, uint64_t addr, uint64_t key,
			 void *context)
{
	return mock_transmit(
		ep,
		ASK("read", ep, buf, len, desc, src_addr, addr, key, context),
		FI_RMA | FI_READ, context);
}

static ssize_t mock_readv(struct fid_ep *ep, const struct iovec *iov,
			  void **desc, size_t count, fi_addr_t src_addr,
			  uint64_t addr, uint64_t key, void *context)
{
	return mock_transmit(ep,
			     ASK("readv", ep, iov, desc, count, src_addr, addr,
				 key, context),
			     FI_RMA | FI_READ, context);
}

static ssize_t mock_readmsg(struct fid_ep *ep, const struct fi_msg_rma *msg,
			    uint64_t flags)
{
	return mock_transmit_with(ep, ASK("readmsg", ep, msg, flags),
				  FI_RMA | FI_READ, msg->context, flags);
}

static ssize_t mock_write(struct fid_ep *ep, const void *buf, size_t len,
			  void *desc, fi_addr_t dest_addr, uint64_t addr,
			  uint64_t key, void *context)
{
	return mock_transmit(
		ep,
		ASK("write", ep, buf, len, desc, dest_addr, addr, key, context),
		FI_RMA | FI_WRITE, context);
}

static ssize_t mock_writev(struct fid_ep *ep, const struct iovec *iov,
			   void **desc, size_t count, fi_addr_t dest_addr,
			   uint64_t addr, uint64_t key, void *context)
{
	return mock_transmit(ep,
			     ASK("writev", ep, iov, desc, count, dest_addr,
				 addr, key, context),
			     FI_RMA | FI_WRITE, context);
}

static ssize_t mock_writemsg(struct fid_ep *ep, const struct fi_msg_rma *msg,
			     uint64_t flags)
{
	return mock_transmit_with(ep, ASK("writemsg", ep, msg, flags),
				  FI_RMA | FI_WRITE, msg->context, flags);
}

static ssize_t mock_inject_write(struct fid_ep *ep, const void *buf, size_t len,
				 fi_addr_t dest_addr, uint64_t addr,
				 uint64_t key)
{
	return or_success(
		ASK("inject_write", ep, buf, len, dest_addr, addr, key));
}

static ssize_t mock_writedata(struct fid_ep *ep, const void *buf, size_t len,
			      void *desc, uint64_t data, fi_addr_t dest_addr,
			      uint64_t addr, uint64_t key, void *context)
{
	return mock_transmit(ep,
			     ASK("writedata", ep, buf, len, desc, data,
				 dest_addr, addr, key, context),
			     FI_RMA | FI_WRITE, context);
}

static ssize_t mock_inject_writedata(struct fid_ep *ep, const void *buf,
				     size_t len, uint64_t data,
				     fi_addr_t dest_addr, uint64_t addr,
				     uint64_t key)
{
	return or_success(ASK("inject_writedata", ep, buf, len, data, dest_addr,
			      addr, key));
}

struct fi_ops_rma mock_rma_ops = {
	.size = sizeof(struct fi_ops_rma),
	.read = mock_read,
	.readv = mock_readv,
	.readmsg = mock_readmsg,
	.write = mock_write,
	.writev = mock_writev,
	.writemsg = mock_writemsg,
	.inject = mock_inject_write,
	.writedata = mock_writedata,
	.injectdata = mock_inject_writedata,
};

static ssize_t mock_atomic(struct fid_ep *ep, const void *buf, size_t count,
			   void *desc, fi_addr_t dest_addr, uint64_t addr,
			   uint64_t key, enum fi_datatype datatype,
			   enum fi_op op, void *context)
{
	return mock_transmit(ep,
			     ASK("atomic", ep, buf, count, desc, dest_addr,
				 addr, key, datatype, op, context),
			     FI_ATOMIC | FI_WRITE, context);
}

static ssize_t mock_atomicv(struct fid_ep *ep, const struct fi_ioc *iov,
			    void **desc, size_t count, fi_addr_t dest_addr,
			    uint64_t addr, uint64_t key,
			    enum fi_datatype datatype, enum fi_op op,
			    void *context)
{
	return mock_transmit(ep,
			     ASK("atomicv", ep, iov, desc, count, dest_addr,
				 addr, key, datatype, op, context),
			     FI_ATOMIC | FI_WRITE, context);
}

static ssize_t mock_atomicmsg(struct fid_ep *ep,
			      const struct fi_msg_atomic *msg, uint64_t flags)
{
	return mock_transmit_with(ep, ASK("atomicmsg", ep, msg, flags),
				  FI_ATOMIC | FI_WRITE, msg->context, flags);
}

static ssize_t mock_inject_atomic(struct fid_ep *ep, const void *buf,
				  size_t count, fi_addr_t dest_addr,
				  uint64_t addr, uint64_t key,
				  enum fi_datatype datatype, enum fi_op op)
{
	return or_success(ASK("inject_atomic", ep, buf, count, dest_addr, addr,
			      key, datatype, op));
}

static ssize_t mock_fetch_atomic(struct fid_ep *ep, const void *buf,
				 size_t count, void *desc, void *result,
				 void *result_desc, fi_addr_t dest_addr,
				 uint64_t addr, uint64_t key,
				 enum fi_datatype datatype, enum fi_op op,
				 void *context)
{
	return mock_transmit(ep,
			     ASK("fetch_atomic", ep, buf, count, desc, result,
				 result_desc, dest_addr, addr, key, datatype,
				 op, context),
			     FI_ATOMIC | FI_READ, context);
}

static ssize_t mock_fetch_atomicv(struct fid_ep *ep, const struct fi_ioc *iov,
				  void **desc, size_t count,
				  struct fi_ioc *resultv, void **result_desc,
				  size_t result_count, fi_addr_t dest_addr,
				  uint64_t addr, uint64_t key,
				  enum fi_datatype datatype, enum fi_op op,
				  void *context)
{
	return mock_transmit(ep,
			     ASK("fetch_atomicv", ep, iov, desc, count, resultv,
				 result_desc, result_count, dest_addr, addr,
				 key, datatype, op, context),
			     FI_ATOMIC | FI_READ, context);
}

static ssize_t mock_fetch_atomicmsg(struct fid_ep *ep,
				    const struct fi_msg_atomic *msg,
				    struct fi_ioc *resultv, void **result_desc,
				    size_t result_count, uint64_t flags)
{
	return mock_transmit_with(ep,
				  ASK("fetch_atomicmsg", ep, msg, resultv,
				      result_desc, result_count, flags),
				  FI_ATOMIC | FI_READ, msg->context, flags);
}

static ssize_t mock_compare_atomic(struct fid_ep *ep, const void *buf,
				   size_t count, void *desc,
				   const void *compare, void *compare_desc,
				   void *result, void *result_desc,
				   fi_addr_t dest_addr, uint64_t addr,
				   uint64_t key, enum fi_datatype datatype,
				   enum fi_op op, void *context)
{
	return mock_transmit(ep,
			     ASK("compare_atomic", ep, buf, count, desc,
				 compare, compare_desc, result, result_desc,
				 dest_addr, addr, key, datatype, op, context),
			     FI_ATOMIC | FI_READ, context);
}

static ssize_t mock_compare_atomicv(
	struct fid_ep *ep, const struct fi_ioc *iov, void **desc, size_t count,
	const struct fi_ioc *comparev, void **compare_desc,
	size_t compare_count, struct fi_ioc *resultv, void **result_desc,
	size_t result_count, fi_addr_t dest_addr, uint64_t addr, uint64_t key,
	enum fi_datatype datatype, enum fi_op op, void *context)
{
	return mock_transmit(ep,
			     ASK("compare_atomicv", ep, iov, desc, count,
				 comparev, compare_desc, compare_count, resultv,
				 result_desc, result_count, dest_addr, addr,
				 key, datatype, op, context),
			     FI_ATOMIC | FI_READ, context);
}

static ssize_t mock_compare_atomicmsg(struct fid_ep *ep,
				      const struct fi_msg_atomic *msg,
				      const struct fi_ioc *comparev,
				      void **compare_desc, size_t compare_count,
				      struct fi_ioc *resultv,
				      void **result_desc, size_t result_count,
				      uint64_t flags)
{
	return mock_transmit_with(ep,
				  ASK("compare_atomicmsg", ep, msg, comparev,
				      compare_desc, compare_count, resultv,
				      result_desc, result_count, flags),
				  FI_ATOMIC | FI_READ, msg->context, flags);
}

struct fi_ops_atomic mock_atomic_ops = {
	.size = sizeof(struct fi_ops_atomic),
	.write = mock_atomic,
	.writev = mock_atomicv,
	.writemsg = mock_atomicmsg,
	.inject = mock_inject_atomic,
	.readwrite = mock_fetch_atomic,
	.readwritev = mock_fetch_atomicv,
	.readwritemsg = mock_fetch_atomicmsg,
	.compwrite = mock_compare_atomic,
	.compwritev = mock_compare_atomicv,
	.compwritemsg = mock_compare_atomicmsg,
};
