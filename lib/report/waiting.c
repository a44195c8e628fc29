/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The report's lines on unexpected messages. */
#include <inttypes.h>

#include "report/sections.h"

static void report_figures(FILE *out, const struct totals *totals)
{
	const uint64_t *counters = totals->counters;
	uint64_t tenths = (uint64_t) (totals_mean_depth(totals) * 10 + .5);
	struct verdict verdict = totals_verdict(totals, BASIS_QUEUE_PAST);

	if (verdict.quality == REC_ABSENT) {
		fprintf(out, "unknown: %s\n", format_text(verdict.reason).text);
		return;
	}
	fprintf(out, "%s seen",
		format_count(counters[COUNTER_UNEXP_TOTAL]).text);
	if (counters[COUNTER_UNEXP_TOTAL])
		fprintf(out, ", peak %s (%s), mean depth %s.%d",
			format_count(counters[COUNTER_UNEXP_PEAK]).text,
			format_bytes(counters[COUNTER_UNEXP_PEAK_BYTES]).text,
			format_count(tenths / 10).text, (int) (tenths % 10));
	fprintf(out, " (%s)\n", quality_names[verdict.quality]);
	if (verdict.reason) {
		report_line(out, "");
		fprintf(out, "%s\n", format_text(verdict.reason).text);
	}
}

static bool alike(const struct rec_message *one,
		  const struct rec_message *other)
{
	return one->peer == other->peer && one->tag == other->tag;
}

/* Prints the first messages of an endpoint, each with all that are like it. */
static size_t list_messages(FILE *out, const struct snapshot *snapshot,
			    const struct snap_object *endpoint, size_t *lines)
{
	const struct rec_message *shown[2 * REPORT_TOP], *first, *message;
	size_t kinds = 0, listed = 0;

	array_for_each(first, endpoint->messages) {
		struct traffic like = { 0 };
		size_t kind = 0;

		while (kind < kinds && !alike(shown[kind], first))
			kind++;
		if (kind < kinds)
			continue;
		if (*lines == ARRAY_SIZE(shown))
			break;
		shown[kinds++] = first;
		++*lines;
		array_for_each(message, endpoint->messages) {
			like.operations += alike(message, first);
			like.bytes +=
				alike(message, first) ? message->length : 0;
		}
		listed += like.operations;
		report_line(out, "");
		fprintf(out, "%s%s with tag 0x%" PRIx64 " (%s) from %s\n",
			format_count(like.operations).text,
			first->state == REC_MESSAGE_SEEN ? " or more" : "",
			first->tag, format_bytes(like.bytes).text,
			format_peer(snapshot, endpoint, first->peer).text);
	}
	return listed;
}

static void report_unreceived(FILE *out, const struct snapshot *snapshot)
{
	const struct totals *totals = &snapshot->totals;
	struct traffic waiting = totals_waiting(totals);
	const struct snap_object *object;
	size_t lines = 0, listed = 0;

	if (!waiting.operations)
		return;
	report_line(out, "never received");
	fprintf(out, "%s message%s, %s (%s)\n",
		format_count(waiting.operations).text,
		plural(waiting.operations), format_bytes(waiting.bytes).text,
		quality_names[totals_verdict(totals, BASIS_QUEUE_NOW).quality]);
	array_for_each(object, snapshot->objects)
		listed += list_messages(out, snapshot, object, &lines);
	if (listed < waiting.operations) {
		report_line(out, "");
		fprintf(out, "and %s more\n",
			format_count(waiting.operations - listed).text);
	}
}

void report_waiting(FILE *out, const struct snapshot *snapshot)
{
	const struct totals *totals = &snapshot->totals;

	if (totals->unexpected.method == REC_METHOD_UNDECIDED ||
	    totals->level != REC_LEVEL_FULL)
		return;
	report_line(out, "unexpected");
	report_figures(out, totals);
	if (totals->counters[COUNTER_UNEXP_MATCHED]) {
		report_line(out, "  waited");
		fprintf(out, "median %s, 99%% %s, from when they were seen\n",
			format_percentile(totals->wait_times, 50).text,
			format_percentile(totals->wait_times, 99).text);
	}
	report_largest(out, snapshot, REC_WAITED_BY_PEER, "  most from");
	report_largest(out, snapshot, REC_WAITED_BY_TAG, "  most with");
	report_unreceived(out, snapshot);
}
