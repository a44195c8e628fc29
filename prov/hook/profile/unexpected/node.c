/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <stdlib.h>

#include "unexpected/look.h"

struct node *node_take(struct watch *watch)
{
	struct node *node;

	if (list_empty(&watch->spares)) {
		node = pool_take(&watch->nodes, &record);
		if (node)
			node->watch = watch;
		return node;
	}
	node = container_of(watch->spares.prev, struct node, in_all);
	list_remove(&node->in_all);
	return node;
}

void node_give(struct node *node)
{
	list_append(&node->watch->spares, &node->in_all);
}

bool node_to_spare(struct watch *watch)
{
	struct node *one = node_take(watch), *other = node_take(watch);

	if (other)
		node_give(other);
	if (one)
		node_give(one);
	return other != NULL;
}

void node_launch(struct node *node, enum role role)
{
	node->role = role;
	node->watch->in_flight++;
	node->watch->scout->in_flight++;
}

static void settle_question(struct node *node, const struct stashed *stashed)
{
	const struct fi_profile_entry *entry = &stashed->entry;
	struct watch *watch = node->watch;
	struct answer *answer = &watch->answer;

	watch->question = NULL;
	answer->outcome = OUTCOME_HIT;
	if (stashed->failed)
		answer->outcome = abs(entry->err) == FI_ENOMSG ? OUTCOME_MISS
							       : OUTCOME_NONE;
	answer->message.tag = entry->tag;
	answer->message.length = entry->len;
	answer->message.data = entry->data;
	answer->message.flags = entry->flags;
	node->source = entry->src_addr;
	if (answer->outcome == OUTCOME_HIT && node->role == ROLE_CLAIM &&
	    !watch->closed)
		inbox_add(node, &answer->message, REC_MESSAGE_HELD);
	else
		node_give(node);
}

/* Whether a receive that did not ask for this entry would have got it. */
static bool comes_unasked(const struct node *node,
			  const struct stashed *stashed)
{
	return stashed->failed ||
	       ((node->watch->policy.traits & TRAIT_DATA_COMPLETES) &&
		(stashed->entry.flags & FI_REMOTE_CQ_DATA));
}

static bool settle_for_application(const struct node *node,
				   struct stashed *stashed)
{
	struct fi_profile_entry *entry = &stashed->entry;

	if (node->role == ROLE_REPLY)
		*stashed = (struct stashed){ .entry.len = node->rec.length,
					     .entry.tag = node->rec.tag,
					     .entry.src_addr = node->source };
	entry->op_context = node->app_context;
	if (node->role == ROLE_REPLY || node->role == ROLE_DISCARD) {
		entry->flags = node->reply_flags;
		entry->data = node->rec.data;
	} else {
		entry->flags &= ~((node->added_claim ? FI_CLAIM : 0) |
				  (node->added_completion ? FI_COMPLETION : 0));
	}
	return node->role != ROLE_OURS &&
	       (node->role != ROLE_SILENT || comes_unasked(node, stashed));
}

bool node_settle(struct node *node, struct stashed *stashed)
{
	struct watch *watch = node->watch;
	bool passed_on = false;

	watch->in_flight--;
	watch->scout->in_flight--;
	if (node->role == ROLE_PEEK || node->role == ROLE_CLAIM) {
		settle_question(node, stashed);
	} else if (node->role != ROLE_LEFT) {
		passed_on = settle_for_application(node, stashed);
		node_give(node);
	}
	return passed_on;
}
