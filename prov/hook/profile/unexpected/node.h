/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A node is the context of one of our calls to the provider, and the entry of
 * the message that it finds. Nodes live in the record, which is how an entry in
 * a CQ is known to be ours.
 */
#ifndef UNEXPECTED_NODE_H
#define UNEXPECTED_NODE_H

#include "list.h"
#include "record/layout.h"
#include "unexpected/stash.h"

struct watch;

/* What the node's next completion means. */
enum role {
	ROLE_PEEK,
	ROLE_CLAIM,
	ROLE_RECEIVE, /* it is the application's, under app_context */
	ROLE_DISCARD, /* the same, for a peek that discards */
	ROLE_SILENT,  /* the same, for a call that asked for no entry */
	ROLE_REPLY,   /* it stands for the application's peek at this message */
	ROLE_OURS,
	ROLE_LEFT, /* discarded at close, and listed as never received */
};

struct node {
	struct rec_message rec;
	struct fi_context2 context;
	struct list in_all; /* or the spares, or the application's claims */
	union {
		struct list in_sender;
		uint64_t reply_flags; /* for the application's peek at it */
	};
	struct watch *watch;
	void *app_context;
	fi_addr_t source; /* as the provider's peek gave it */
	uint32_t sweep;	  /* that last saw it */
	uint8_t role;
	/* Flags that we added, and that a provider may echo. */
	bool added_claim;
	bool added_completion;
};

/* All under the gate. NULL at the limit, or in a full record. */
struct node *node_take(struct watch *watch);
void node_give(struct node *node);

/* Whether one could be taken and leave one over. */
bool node_to_spare(struct watch *watch);

/* The provider has accepted a call with this node as its context. */
void node_launch(struct node *node, enum role role);

/* Its completion has come. Returns whether the application gets the entry. */
bool node_settle(struct node *node, struct stashed *stashed);

#endif
