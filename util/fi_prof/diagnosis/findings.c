/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Making findings, putting waits into words, and walking the graph. */
#include <ctype.h>

#include "diagnosis/internal.h"

const char *const finding_names[] = {
	[PROVIDER_LIMIT] = "provider-limit",
	[TAG_MISMATCH] = "tag-mismatch",
	[PEER_GONE] = "peer-gone",
	[PEER_IDLE] = "peer-idle",
	[COLLECTIVE_MISMATCH] = "collective-mismatch",
	[CYCLE] = "cycle",
	[STUCK_SEND] = "stuck-send",
	[FLOOD] = "flood",
	[ERROR_COMPLETIONS] = "errors",
};

struct finding *add_finding(struct diagnosis *diagnosis, enum finding_kind kind)
{
	struct finding *finding = xcalloc(1, sizeof(*finding));

	finding->kind = kind;
	finding->number = diagnosis->findings.count;
	ARRAY_PUSH(diagnosis->findings, finding);
	return finding;
}

void blame(struct finding *finding, const struct process *process)
{
	if (process)
		group_add(&finding->culprits, process);
}

void add_sentence(char **text, const char *format, ...)
{
	va_list args;
	char *sentence;

	va_start(args, format);
	sentence = xvprintf(format, args);
	va_end(args);
	sentence[0] = (char) toupper((unsigned char) sentence[0]);
	append_text(text, "%s%s.", *text ? " " : "", sentence);
	free(sentence);
}

static struct phrase send_phrase(const struct entry *wait, const char *peer,
				 const char *tag)
{
	struct phrase size = { "" };

	if (wait->has_length)
		size = phrase_printf(" of %s", format_bytes(wait->length).text);
	if (!is_message_call(wait))
		return phrase_printf("for an fi_%s%s with %s",
				     call_descs[wait->call].name, size.text,
				     peer);
	if (wait->status == ENTRY_REFUSED)
		return phrase_printf("to post a send%s with %s to %s, which "
				     "gets -FI_EAGAIN",
				     size.text, tag, peer);
	return phrase_printf("for %s to receive its %ssend%s with %s", peer,
			     wait->mpi.synchronous ? "synchronous " : "",
			     size.text, tag);
}

struct phrase wait_phrase(const struct diagnosis *diagnosis,
			  const struct node *node, const struct entry *wait)
{
	struct phrase tag =
		tag_phrase(diagnosis->scene->layout, wait->tag, wait->ignore);
	struct phrase peer = is_wildcard(wait)
				     ? phrase_printf("any source")
				     : entry_peer(node->process, wait);

	if (wait->mpi.role == ROLE_COLLECTIVE && wait->status != ENTRY_REFUSED)
		return phrase_printf("in %s for %s", tag.text, peer.text);
	if (wait->queue == PENDING_SENDS)
		return send_phrase(wait, peer.text, tag.text);
	return phrase_printf("%sfor %s from %s",
			     wait->status == ENTRY_PROBING ? "in a probe " : "",
			     wait->tag == REC_UNTAGGED ? "an untagged message"
						       : tag.text,
			     peer.text);
}

struct phrase waited_phrase(const struct diagnosis *diagnosis,
			    const struct node *node, const struct entry *wait)
{
	return phrase_printf("%s has waited %s %s",
			     process_name(node->process).text,
			     format_duration(node->stalled_ns).text,
			     wait_phrase(diagnosis, node, wait).text);
}

void explain_those_behind(const struct nodes *explained)
{
	struct nodes all = { 0 };
	struct node **each;

	array_for_each(each, *explained)
		ARRAY_PUSH(all, *each);
	for (size_t i = 0; i < all.count; i++) {
		const struct node *node = all.at[i];

		array_for_each(each, node->awaited_by) {
			if (!is_unexplained(*each))
				continue;
			(*each)->finding = node->finding;
			(*each)->blind = node->blind;
			ARRAY_PUSH(all, *each);
		}
	}
	free(all.at);
}

void spread_causes(struct diagnosis *diagnosis)
{
	struct nodes explained = { 0 };

	for (struct node *node = diagnosis->nodes; node <= diagnosis->anyone;
	     node++)
		if (node->finding || node->blind)
			ARRAY_PUSH(explained, node);
	explain_those_behind(&explained);
	free(explained.at);
}
