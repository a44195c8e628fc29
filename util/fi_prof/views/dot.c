/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Who waits for whom, for Graphviz. */
#include "views/why.h"

/* More than this many behind one finding are drawn as one box. */
#define WAITERS_DRAWN 16

struct drawing {
	const struct diagnosis *diagnosis;
	/* By node: the first finding that blames it, and whether it is drawn.
	 */
	const struct finding **blamed;
	bool *drawn;
};

static void print_escaped(const char *text)
{
	for (; *text; text++) {
		if (*text == '&')
			fputs("&amp;", stdout);
		else
			printf(*text == '"' || *text == '\\' ? "\\%c" : "%c",
			       *text);
	}
}

static size_t number_of(const struct drawing *drawing, const struct node *node)
{
	return (size_t) (node - drawing->diagnosis->nodes);
}

static bool is_folded(const struct drawing *drawing, const struct node *node)
{
	return node->process && node->finding &&
	       !drawing->blamed[number_of(drawing, node)] &&
	       node->finding->waiting.count > WAITERS_DRAWN;
}

/* Declares the node, or the box that stands for it, when first it is named. */
static struct label name_of(const struct drawing *drawing,
			    const struct node *node)
{
	size_t number = number_of(drawing, node);
	const struct finding *finding = drawing->blamed[number];
	struct label name;

	if (is_folded(drawing, node)) {
		snprintf(name.text, sizeof(name.text), "behind%zu",
			 node->finding->number);
		return name;
	}
	snprintf(name.text, sizeof(name.text), "n%zu", number);
	if (drawing->drawn[number])
		return name;
	drawing->drawn[number] = true;
	printf("\t%s [label=\"", name.text);
	print_escaped(node->process ? process_name(node->process).text
				    : "any source");
	if (finding)
		printf("\\n%s\", color=red, penwidth=2];\n",
		       finding_names[finding->kind]);
	else
		puts("\"];");
	return name;
}

static void print_wait(const struct drawing *drawing, const struct node *node,
		       const struct entry *wait)
{
	const struct diagnosis *diagnosis = drawing->diagnosis;
	const struct node *peer = awaited(diagnosis, wait);
	struct label from = name_of(drawing, node), to = { "unseen" };

	if (peer)
		to = name_of(drawing, peer);
	else
		puts("\tunseen [label=\"no record\", style=dashed];");
	if (is_folded(drawing, node) && !strcmp(from.text, to.text))
		return;
	printf("\t%s -> %s [label=\"%s", from.text, to.text,
	       wait->queue == PENDING_SENDS ? "send, " : "");
	print_escaped(
		tag_phrase(diagnosis->scene->layout, wait->tag, wait->ignore)
			.text);
	puts("\"];");
}

static void print_finding(const struct drawing *drawing,
			  const struct finding *finding)
{
	const struct process **culprit;

	array_for_each(culprit, finding->culprits) {
		size_t index = (*culprit)->index;

		drawing->blamed[index] = drawing->blamed[index] ?: finding;
		name_of(drawing, &drawing->diagnosis->nodes[index]);
	}
	if (finding->waiting.count <= WAITERS_DRAWN)
		return;
	printf("\tbehind%zu [shape=box, label=\"", finding->number);
	print_escaped(group_name(&finding->waiting).text);
	puts("\"];");
}

void why_dot(const struct diagnosis *diagnosis)
{
	size_t count = diagnosis->scene->job->processes.count + 1;
	struct drawing drawing = { diagnosis,
				   xcalloc(count, sizeof(*drawing.blamed)),
				   xcalloc(count, sizeof(*drawing.drawn)) };
	struct finding **finding;
	const struct entry *wait;
	const struct node *node;

	puts("strict digraph waits {");
	array_for_each(finding, diagnosis->findings)
		print_finding(&drawing, *finding);
	for_each_node(node, diagnosis)
		array_for_each(wait, node->waits)
			print_wait(&drawing, node, wait);
	puts("}");
	free(drawing.blamed);
	free(drawing.drawn);
}
