/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which way of seeing the unexpected queue is safe on which provider. */
#ifndef UNEXPECTED_POLICY_H
#define UNEXPECTED_POLICY_H

#include "track/object.h"

enum trait {
	/* A peek sees the other endpoints of the domain too. */
	TRAIT_SHARES_QUEUE = 1 << 0,
	/* It saves so many messages per peer, and forgets a claim on the next.
	 */
	TRAIT_SAVES_FEW = 1 << 1,
	/* A peek that hits moves a bound receive counter. */
	TRAIT_PEEK_COUNTS = 1 << 2,
	/* A message can wait in the queue although its receive is posted. */
	TRAIT_MATCHES_LATE = 1 << 3,
	/* A directed peek also finds messages from senders outside the AV. */
	TRAIT_STRANGERS_MATCH = 1 << 4,
	/* An address that is inserted twice gets two numbers. */
	TRAIT_ALIASES = 1 << 5,
	/* A peek or a discard completes even if it does not ask to. */
	TRAIT_PEEK_COMPLETES = 1 << 6,
	/* Closing releases the senders of unclaimed messages only. */
	TRAIT_DISCARDS_AT_CLOSE = 1 << 7,
	/* A receive that gets CQ data completes even if it does not ask to. */
	TRAIT_DATA_COMPLETES = 1 << 8,
	/* Whether it does depends on the path that the message took. */
	TRAIT_DATA_MAY_COMPLETE = 1 << 9,
	/* An error entry does not end a blocking read that is under way. */
	TRAIT_SLEEPS_THROUGH_ERRORS = 1 << 10,
	/* Its progress thread still reads a message that can be claimed. */
	TRAIT_PROGRESS_LINGERS = 1 << 11,
};

/* What matters of an endpoint's fi_info, beyond what the record keeps. */
struct receive_facts {
	uint64_t caps;
	uint64_t mode;
};

struct policy {
	enum rec_method method;
	const char *reason; /* why not claims */
	unsigned int traits;
	bool directed;
	uint32_t peer_limit; /* with TRAIT_SAVES_FEW */
	const char *limit_setting;
};

struct receive_facts receive_facts_of(const struct fi_info *info);

/* Sets may_look on a domain whose endpoints might be looked at. */
void policy_foresee(struct object *domain);

/* For an endpoint that has just been enabled. */
struct policy policy_choose(const struct object *endpoint,
			    const struct receive_facts *facts);

/* What rules out looks, or claims, as things now stand. NULL if nothing. */
const char *policy_against_looks(const struct object *endpoint,
				 unsigned int traits);
const char *policy_against_claims(const struct object *endpoint);

#endif
