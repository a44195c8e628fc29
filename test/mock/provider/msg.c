/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The msg and tagged tables. */
#include "mock/provider/internal.h"

static size_t iov_length(const struct iovec *iov, size_t count)
{
	size_t length = 0;

	while (count--)
		length += iov[count].iov_len;
	return length;
}

/* A receive is filled to the brim, and a peek misses. */
static always_inline ssize_t receive_with(struct fid_ep *ep, ssize_t answer,
					  uint64_t kind, size_t length,
					  fi_addr_t source, uint64_t tag,
					  void *context, uint64_t op_flags)
{
	struct mock_entry done = {
		.entry = { .op_context = context,
			   .flags = kind | FI_RECV,
			   .len = length,
			   .tag = tag },
		.source = source,
		.err = op_flags & FI_PEEK ? FI_ENOMSG : 0,
	};

	return mock_post(&mock_ep(ep)->rx, answer, op_flags, &done);
}

static always_inline ssize_t receive(struct fid_ep *ep, ssize_t answer,
				     uint64_t kind, size_t length,
				     fi_addr_t source, uint64_t tag,
				     void *context)
{
	return receive_with(ep, answer, kind, length, source, tag, context,
			    mock_ep(ep)->rx.op_flags);
}

static ssize_t mock_recv(struct fid_ep *ep, void *buf, size_t len, void *desc,
			 fi_addr_t src_addr, void *context)
{
	return receive(ep, ASK("recv", ep, buf, len, desc, src_addr, context),
		       FI_MSG, len, src_addr, 0, context);
}

static ssize_t mock_recvv(struct fid_ep *ep, const struct iovec *iov,
			  void **desc, size_t count, fi_addr_t src_addr,
			  void *context)
{
	return receive(ep,
		       ASK("recvv", ep, iov, desc, count, src_addr, context),
		       FI_MSG, iov_length(iov, count), src_addr, 0, context);
}

static ssize_t mock_recvmsg(struct fid_ep *ep, const struct fi_msg *msg,
			    uint64_t flags)
{
	return receive_with(ep, ASK("recvmsg", ep, msg, flags), FI_MSG,
			    iov_length(msg->msg_iov, msg->iov_count), msg->addr,
			    0, msg->context, flags);
}

static ssize_t mock_send(struct fid_ep *ep, const void *buf, size_t len,
			 void *desc, fi_addr_t dest_addr, void *context)
{
	return mock_transmit(
		ep, ASK("send", ep, buf, len, desc, dest_addr, context),
		FI_MSG | FI_SEND, context);
}

static ssize_t mock_sendv(struct fid_ep *ep, const struct iovec *iov,
			  void **desc, size_t count, fi_addr_t dest_addr,
			  void *context)
{
	return mock_transmit(
		ep, ASK("sendv", ep, iov, desc, count, dest_addr, context),
		FI_MSG | FI_SEND, context);
}

static ssize_t mock_sendmsg(struct fid_ep *ep, const struct fi_msg *msg,
			    uint64_t flags)
{
	return mock_transmit_with(ep, ASK("sendmsg", ep, msg, flags),
				  FI_MSG | FI_SEND, msg->context, flags);
}

static ssize_t mock_inject(struct fid_ep *ep, const void *buf, size_t len,
			   fi_addr_t dest_addr)
{
	return or_success(ASK("inject", ep, buf, len, dest_addr));
}

static ssize_t mock_senddata(struct fid_ep *ep, const void *buf, size_t len,
			     void *desc, uint64_t data, fi_addr_t dest_addr,
			     void *context)
{
	return mock_transmit(
		ep,
		ASK("senddata", ep, buf, len, desc, data, dest_addr, context),
		FI_MSG | FI_SEND, context);
}

static ssize_t mock_injectdata(struct fid_ep *ep, const void *buf, size_t len,
			       uint64_t data, fi_addr_t dest_addr)
{
	return or_success(ASK("injectdata", ep, buf, len, data, dest_addr));
}

struct fi_ops_msg mock_msg_ops = {
	.size = sizeof(struct fi_ops_msg),
	.recv = mock_recv,
	.recvv = mock_recvv,
	.recvmsg = mock_recvmsg,
	.send = mock_send,
	.sendv = mock_sendv,
	.sendmsg = mock_sendmsg,
	.inject = mock_inject,
	.senddata = mock_senddata,
	.injectdata = mock_injectdata,
};

static ssize_t mock_trecv(struct fid_ep *ep, void *buf, size_t len, void *desc,
			  fi_addr_t src_addr, uint64_t tag, uint64_t ignore,
			  void *context)
{
	return receive(ep,
		       ASK("trecv", ep, buf, len, desc, src_addr, tag, ignore,
			   context),
		       FI_TAGGED, len, src_addr, tag, context);
}

static ssize_t mock_trecvv(struct fid_ep *ep, const struct iovec *iov,
			   void **desc, size_t count, fi_addr_t src_addr,
			   uint64_t tag, uint64_t ignore, void *context)
{
	return receive(ep,
		       ASK("trecvv", ep, iov, desc, count, src_addr, tag,
			   ignore, context),
		       FI_TAGGED, iov_length(iov, count), src_addr, tag,
		       context);
}

static ssize_t mock_trecvmsg(struct fid_ep *ep, const struct fi_msg_tagged *msg,
			     uint64_t flags)
{
	return receive_with(ep, ASK("trecvmsg", ep, msg, flags), FI_TAGGED,
			    iov_length(msg->msg_iov, msg->iov_count), msg->addr,
			    msg->tag, msg->context, flags);
}

static ssize_t mock_tsend(struct fid_ep *ep, const void *buf, size_t len,
			  void *desc, fi_addr_t dest_addr, uint64_t tag,
			  void *context)
{
	return mock_transmit(
		ep, ASK("tsend", ep, buf, len, desc, dest_addr, tag, context),
		FI_TAGGED | FI_SEND, context);
}

static ssize_t mock_tsendv(struct fid_ep *ep, const struct iovec *iov,
			   void **desc, size_t count, fi_addr_t dest_addr,
			   uint64_t tag, void *context)
{
	return mock_transmit(
		ep,
		ASK("tsendv", ep, iov, desc, count, dest_addr, tag, context),
		FI_TAGGED | FI_SEND, context);
}

static ssize_t mock_tsendmsg(struct fid_ep *ep, const struct fi_msg_tagged *msg,
			     uint64_t flags)
{
	return mock_transmit_with(ep, ASK("tsendmsg", ep, msg, flags),
				  FI_TAGGED | FI_SEND, msg->context, flags);
}

static ssize_t mock_tinject(struct fid_ep *ep, const void *buf, size_t len,
			    fi_addr_t dest_addr, uint64_t tag)
{
	return or_success(ASK("tinject", ep, buf, len, dest_addr, tag));
}

static ssize_t mock_tsenddata(struct fid_ep *ep, const void *buf, size_t len,
			      void *desc, uint64_t data, fi_addr_t dest_addr,
			      uint64_t tag, void *context)
{
	return mock_transmit(ep,
			     ASK("tsenddata", ep, buf, len, desc, data,
				 dest_addr, tag, context),
			     FI_TAGGED | FI_SEND, context);
}

static ssize_t mock_tinjectdata(struct fid_ep *ep, const void *buf, size_t len,
				uint64_t data, fi_addr_t dest_addr,
				uint64_t tag)
{
	return or_success(
		ASK("tinjectdata", ep, buf, len, data, dest_addr, tag));
}

struct fi_ops_tagged mock_tagged_ops = {
	.size = sizeof(struct fi_ops_tagged),
	.recv = mock_trecv,
	.recvv = mock_trecvv,
	.recvmsg = mock_trecvmsg,
	.send = mock_tsend,
	.sendv = mock_tsendv,
	.sendmsg = mock_tsendmsg,
	.inject = mock_tinject,
	.senddata = mock_tsenddata,
	.injectdata = mock_tinjectdata,
};
