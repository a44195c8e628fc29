/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Two endpoints of a real provider, each in a domain of its own. */
#ifndef TEST_API_LINK_H
#define TEST_API_LINK_H

#include "api/client.h"

struct link {
	struct port *from;
	struct port *to;
	fi_addr_t dest;	  /* in the sender's AV */
	fi_addr_t source; /* in the receiver's */
};

/* Both ports are enabled. */
struct link link_join(struct port *from, struct port *to);

/* Frees the hints. The options, which may be NULL, are for both ports. */
struct link link_open(struct fi_info *hints,
		      const struct port_options *options);
void link_close(const struct link *link);
void link_progress(const struct link *link);

/* POST(), but it moves both sides. */
#define LINK_POST(link, call)                                   \
	do {                                                    \
		ssize_t posted_;                                \
		WHILE_WAITING((posted_ = (call)) == -FI_EAGAIN) \
			link_progress(link);                    \
		CHECK(posted_);                                 \
	} while (0)

/* Waits for a CQ's next entry. Errors have err set. */
struct fi_cq_err_entry link_next(const struct link *link, struct fid_cq *cq);

#endif
