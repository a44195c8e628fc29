/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <rdma/fi_endpoint.h>

#include "intercept/data/call.h"

static always_inline const struct fi_ops_msg *real_ops(const struct fid_ep *ep)
{
	return ep_real(ep, EP_MSG);
}

static ssize_t hook_recv(struct fid_ep *ep, void *buf, size_t len, void *desc,
			 fi_addr_t addr, void *context)
{
	struct rec_op note;
	struct call call = call_begin(ep, CALL_RECV, &note,
				      post_of(buf, len, addr, context));

	return call_end(&call,
			real_ops(ep)->recv(ep, buf, len, desc, addr, context));
}

static ssize_t hook_recvv(struct fid_ep *ep, const struct iovec *iov,
			  void **desc, size_t count, fi_addr_t addr,
			  void *context)
{
	struct rec_op note;
	struct call call = call_begin(ep, CALL_RECVV, &note,
				      post_of_iov(iov, count, addr, context));

	return call_end(&call, real_ops(ep)->recvv(ep, iov, desc, count, addr,
						   context));
}

static ssize_t hook_recvmsg(struct fid_ep *ep, const struct fi_msg *msg,
			    uint64_t flags)
{
	struct rec_op note;
	struct call call =
		call_begin(ep, CALL_RECVMSG, &note,
			   with_flags(post_of_iov(msg->msg_iov, msg->iov_count,
						  msg->addr, msg->context),
				      flags, 0));

	return call_end(&call, real_ops(ep)->recvmsg(ep, msg, flags));
}

static ssize_t hook_send(struct fid_ep *ep, const void *buf, size_t len,
			 void *desc, fi_addr_t addr, void *context)
{
	struct rec_op note;
	struct call call = call_begin(ep, CALL_SEND, &note,
				      post_of(buf, len, addr, context));

	return call_end(&call,
			real_ops(ep)->send(ep, buf, len, desc, addr, context));
}

static ssize_t hook_sendv(struct fid_ep *ep, const struct iovec *iov,
			  void **desc, size_t count, fi_addr_t addr,
			  void *context)
{
	struct rec_op note;
	struct call call = call_begin(ep, CALL_SENDV, &note,
				      post_of_iov(iov, count, addr, context));

	return call_end(&call, real_ops(ep)->sendv(ep, iov, desc, count, addr,
						   context));
}

static ssize_t hook_sendmsg(struct fid_ep *ep, const struct fi_msg *msg,
			    uint64_t flags)
{
	struct rec_op note;
	struct call call =
		call_begin(ep, CALL_SENDMSG, &note,
			   with_flags(post_of_iov(msg->msg_iov, msg->iov_count,
						  msg->addr, msg->context),
				      flags, msg->data));

	return call_end(&call, real_ops(ep)->sendmsg(ep, msg, flags));
}

static ssize_t hook_inject(struct fid_ep *ep, const void *buf, size_t len,
			   fi_addr_t addr)
{
	struct rec_op note;
	struct call call = call_begin(ep, CALL_INJECT, &note,
				      post_of(buf, len, addr, NULL));

	return call_end(&call, real_ops(ep)->inject(ep, buf, len, addr));
}

static ssize_t hook_senddata(struct fid_ep *ep, const void *buf, size_t len,
			     void *desc, uint64_t data, fi_addr_t addr,
			     void *context)
{
	struct rec_op note;
	struct call call =
		call_begin(ep, CALL_SENDDATA, &note,
			   with_data(post_of(buf, len, addr, context), data));

	return call_end(&call, real_ops(ep)->senddata(ep, buf, len, desc, data,
						      addr, context));
}

static ssize_t hook_injectdata(struct fid_ep *ep, const void *buf, size_t len,
			       uint64_t data, fi_addr_t addr)
{
	struct rec_op note;
	struct call call =
		call_begin(ep, CALL_INJECTDATA, &note,
			   with_data(post_of(buf, len, addr, NULL), data));

	return call_end(&call,
			real_ops(ep)->injectdata(ep, buf, len, data, addr));
}

static const struct fi_ops_msg wrappers = {
	.size = sizeof(struct fi_ops_msg),
	.recv = hook_recv,
	.recvv = hook_recvv,
	.recvmsg = hook_recvmsg,
	.send = hook_send,
	.sendv = hook_sendv,
	.sendmsg = hook_sendmsg,
	.inject = hook_inject,
	.senddata = hook_senddata,
	.injectdata = hook_injectdata,
};

const struct table_kind AT_LEVEL(msg_kind) = {
	.pointer = offsetof(struct fid_ep, msg),
	.wrappers = &wrappers,
};
