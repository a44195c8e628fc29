/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <rdma/fi_rma.h>

#include "intercept/data/call.h"

static always_inline const struct fi_ops_rma *real_ops(const struct fid_ep *ep)
{
	return ep_real(ep, EP_RMA);
}

static always_inline struct post post_of_msg(const struct fi_msg_rma *msg,
					     uint64_t flags)
{
	return with_flags(post_of_iov(msg->msg_iov, msg->iov_count, msg->addr,
				      msg->context),
			  flags, msg->data);
}

static ssize_t hook_read(struct fid_ep *ep, void *buf, size_t len, void *desc,
			 fi_addr_t addr, uint64_t offset, uint64_t key,
			 void *context)
{
	struct rec_op note;
	struct call call = call_begin(ep, CALL_READ, &note,
				      post_of(buf, len, addr, context));

	return call_end(&call, real_ops(ep)->read(ep, buf, len, desc, addr,
						  offset, key, context));
}

static ssize_t hook_readv(struct fid_ep *ep, const struct iovec *iov,
			  void **desc, size_t count, fi_addr_t addr,
			  uint64_t offset, uint64_t key, void *context)
{
	struct rec_op note;
	struct call call = call_begin(ep, CALL_READV, &note,
				      post_of_iov(iov, count, addr, context));

	return call_end(&call, real_ops(ep)->readv(ep, iov, desc, count, addr,
						   offset, key, context));
}

static ssize_t hook_readmsg(struct fid_ep *ep, const struct fi_msg_rma *msg,
			    uint64_t flags)
{
	struct rec_op note;
	struct call call =
		call_begin(ep, CALL_READMSG, &note, post_of_msg(msg, flags));

	return call_end(&call, real_ops(ep)->readmsg(ep, msg, flags));
}

static ssize_t hook_write(struct fid_ep *ep, const void *buf, size_t len,
			  void *desc, fi_addr_t addr, uint64_t offset,
			  uint64_t key, void *context)
{
	struct rec_op note;
	struct call call = call_begin(ep, CALL_WRITE, &note,
				      post_of(buf, len, addr, context));

	return call_end(&call, real_ops(ep)->write(ep, buf, len, desc, addr,
						   offset, key, context));
}

static ssize_t hook_writev(struct fid_ep *ep, const struct iovec *iov,
			   void **desc, size_t count, fi_addr_t addr,
			   uint64_t offset, uint64_t key, void *context)
{
	struct rec_op note;
	struct call call = call_begin(ep, CALL_WRITEV, &note,
				      post_of_iov(iov, count, addr, context));

	return call_end(&call, real_ops(ep)->writev(ep, iov, desc, count, addr,
						    offset, key, context));
}

static ssize_t hook_writemsg(struct fid_ep *ep, const struct fi_msg_rma *msg,
			     uint64_t flags)
{
	struct rec_op note;
	struct call call =
		call_begin(ep, CALL_WRITEMSG, &note, post_of_msg(msg, flags));

	return call_end(&call, real_ops(ep)->writemsg(ep, msg, flags));
}

static ssize_t hook_inject_write(struct fid_ep *ep, const void *buf, size_t len,
				 fi_addr_t addr, uint64_t offset, uint64_t key)
{
	struct rec_op note;
	struct call call = call_begin(ep, CALL_INJECT_WRITE, &note,
				      post_of(buf, len, addr, NULL));

	return call_end(&call,
			real_ops(ep)->inject(ep, buf, len, addr, offset, key));
}

static ssize_t hook_writedata(struct fid_ep *ep, const void *buf, size_t len,
			      void *desc, uint64_t data, fi_addr_t addr,
			      uint64_t offset, uint64_t key, void *context)
{
	struct rec_op note;
	struct call call =
		call_begin(ep, CALL_WRITEDATA, &note,
			   with_data(post_of(buf, len, addr, context), data));

	return call_end(&call,
			real_ops(ep)->writedata(ep, buf, len, desc, data, addr,
						offset, key, context));
}

static ssize_t hook_inject_writedata(struct fid_ep *ep, const void *buf,
				     size_t len, uint64_t data, fi_addr_t addr,
				     uint64_t offset, uint64_t key)
{
	struct rec_op note;
	struct call call =
		call_begin(ep, CALL_INJECT_WRITEDATA, &note,
			   with_data(post_of(buf, len, addr, NULL), data));

	return call_end(&call, real_ops(ep)->injectdata(ep, buf, len, data,
							addr, offset, key));
}

static const struct fi_ops_rma wrappers = {
	.size = sizeof(struct fi_ops_rma),
	.read = hook_read,
	.readv = hook_readv,
	.readmsg = hook_readmsg,
	.write = hook_write,
	.writev = hook_writev,
	.writemsg = hook_writemsg,
	.inject = hook_inject_write,
	.writedata = hook_writedata,
	.injectdata = hook_inject_writedata,
};

const struct table_kind AT_LEVEL(rma_kind) = {
	.pointer = offsetof(struct fid_ep, rma),
	.wrappers = &wrappers,
};
