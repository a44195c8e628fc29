/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <inttypes.h>
#include <stdlib.h>

#include <rdma/fabric.h>

#include "report/report.h"
#include "report/sections.h"

#define INDENT "  "
#define HEADING_WIDTH 18
#define LONGEST_COMMAND 60

void report_line(FILE *out, const char *heading)
{
	fprintf(out, INDENT "%-*s", HEADING_WIDTH, heading);
}

/* Ends a line with the quality of its figures, unless they are exact. */
static void report_quality(FILE *out, struct verdict verdict)
{
	if (verdict.quality != REC_EXACT)
		fprintf(out, " (%s: %s)", quality_names[verdict.quality],
			format_text(verdict.reason).text);
	fputc('\n', out);
}

struct ranked {
	const struct snap_object *endpoint;
	const struct rec_peer *entry;
};

static bool larger(const struct rec_peer *one, const struct rec_peer *other)
{
	return !other || one->bytes > other->bytes ||
	       (one->bytes == other->bytes && one->messages > other->messages);
}

static void rank(struct ranked top[REPORT_TOP], struct ranked candidate)
{
	for (size_t i = 0; i < REPORT_TOP && candidate.entry; i++) {
		struct ranked displaced = top[i];

		if (larger(candidate.entry, displaced.entry)) {
			top[i] = candidate;
			candidate = displaced;
		}
	}
}

void report_largest(FILE *out, const struct snapshot *snapshot,
		    enum rec_table table, const char *heading)
{
	struct ranked top[REPORT_TOP] = { 0 };
	const struct snap_object *object;
	const struct rec_peer *entry;
	size_t count = 0;

	array_for_each(object, snapshot->objects) {
		count += object->peers[table].count;
		array_for_each(entry, object->peers[table])
			rank(top, (struct ranked){ object, entry });
	}
	for (size_t i = 0; i < REPORT_TOP && top[i].entry; i++) {
		entry = top[i].entry;
		report_line(out, i ? "" : heading);
		if (table == REC_WAITED_BY_TAG)
			fprintf(out, "tag 0x%" PRIx64, entry->key);
		else
			fputs(format_peer(snapshot, top[i].endpoint, entry->key)
				      .text,
			      out);
		fprintf(out, ": %s, %s", format_count(entry->messages).text,
			format_bytes(entry->bytes).text);
		if (i == REPORT_TOP - 1 && count > REPORT_TOP)
			fprintf(out, "; and %s more",
				format_count(count - REPORT_TOP).text);
		fputc('\n', out);
	}
}

static void report_title(FILE *out, const struct rec_header *header)
{
	fputs("fi_profile: ", out);
	if (header->rank != REC_NO_RANK)
		fprintf(out, "rank %" PRId32 ", ", header->rank);
	fprintf(out, "pid %" PRIu32 " on %s: %s\n", header->pid,
		format_text(header->host).text,
		format_excerpt(header->command, LONGEST_COMMAND).text);
	fprintf(out, INDENT "%s, libfabric %u.%u, %s after %s\n",
		header->providers[0] ? format_text(header->providers).text
				     : "no domain",
		FI_MAJOR(header->libfabric_version),
		FI_MINOR(header->libfabric_version),
		header->state == REC_CLOSED ? "closed" : "exited",
		format_duration(elapsed(header->opened_ns, header->ended_ns))
			.text);
}

/* The bounds of the buckets in use. */
static void report_sizes(FILE *out, const uint64_t *sizes)
{
	unsigned int low = 0, high = REC_SIZE_BUCKETS - 1;

	while (low < high && !sizes[low])
		low++;
	while (high > low && !sizes[high])
		high--;
	if (!sizes[low])
		return;
	fprintf(out, "  %s", format_bytes(bucket_floor(low)).text);
	if (high == REC_SIZE_BUCKETS - 1)
		fputs(" and up", out);
	else if (high > 1 || low < high)
		fprintf(out, " to under %s",
			format_bytes(bucket_floor(high + 1)).text);
}

static void report_calls(FILE *out, const struct totals *totals)
{
	static const char row[] = "%13s %10s %10s %7s";
	bool any = false;

	for (enum call_id call = 0; call < CALLS; call++) {
		const uint64_t *words = totals->calls[call];
		uint64_t count = totals_count(totals, call);

		if (!count && !words[REC_CALL_EAGAIN] &&
		    !words[REC_CALL_ERRORS])
			continue;
		if (!any) {
			report_line(out, "call");
			fprintf(out, row, "count", "bytes", "eagain", "errors");
			fputs("  sizes\n", out);
		}
		any = true;
		report_line(out, call_descs[call].name);
		fprintf(out, row, format_count(count).text,
			format_bytes(words[REC_CALL_BYTES]).text,
			format_count(words[REC_CALL_EAGAIN]).text,
			format_count(words[REC_CALL_ERRORS]).text);
		report_sizes(out, &words[REC_CALL_SIZES]);
		fputc('\n', out);
	}
	if (!any)
		fputs(INDENT "no data call was made\n", out);
}

/* A line of items, which is left out if there are none. */
struct items {
	FILE *out;
	const char *heading;
	size_t count;
};

static void add_item(struct items *items, uint64_t value, enum value_unit unit,
		     const char *what)
{
	if (!value)
		return;
	if (items->count++)
		fputs(", ", items->out);
	else
		report_line(items->out, items->heading);
	fprintf(items->out, "%s %s", format_value(value, unit).text, what);
}

static void end_items(const struct items *items)
{
	if (items->count)
		fputc('\n', items->out);
}

static const struct counter_line {
	const char *heading;
	struct {
		enum counter_id id;
		const char *what;
	} items[6];
} counter_lines[] = {
	{ "CQ reads",
	  { { COUNTER_CQ_ENTRIES, "completions" },
	    { COUNTER_CQ_BYTES, "received" },
	    { COUNTER_CQ_BARE, "of unknown length" },
	    { COUNTER_CQ_EMPTY, "empty" },
	    { COUNTER_CQ_WAITS, "blocking" } } },
	{ "counters",
	  { { COUNTER_CNTR_READS, "reads" },
	    { COUNTER_CNTR_WAITS, "waits" } } },
	{ "connections",
	  { { COUNTER_CONN_CONNECTS, "asked for" },
	    { COUNTER_CONN_REQUESTS, "requests" },
	    { COUNTER_CONN_ACCEPTS, "accepted" },
	    { COUNTER_CONN_REJECTS, "rejected" },
	    { COUNTER_CONN_ESTABLISHED, "established" },
	    { COUNTER_EQ_ERRORS, "EQ errors" } } },
	{ "registered",
	  { { COUNTER_MR_BYTES, "now" },
	    { COUNTER_MR_PEAK_BYTES, "at peak" } } },
	{ "dropped detail",
	  { { COUNTER_TX_DROPPED, "sends" },
	    { COUNTER_RX_DROPPED, "receives" },
	    { COUNTER_PEER_DROPPED, "operations' peers" },
	    { COUNTER_AV_UNNAMED, "addresses" },
	    { COUNTER_UNCOUNTED, "not counted: all are lower bounds" } } },
};

static void report_counters(FILE *out, const struct totals *totals)
{
	struct items errors = { out, "CQ errors", 0 };

	for (size_t i = 0; i < ARRAY_SIZE(counter_lines); i++) {
		const struct counter_line *line = &counter_lines[i];
		struct items items = { out, line->heading, 0 };

		for (size_t j = 0;
		     j < ARRAY_SIZE(line->items) && line->items[j].what; j++) {
			enum counter_id id = line->items[j].id;

			add_item(&items, totals->counters[id],
				 counter_descs[id].unit, line->items[j].what);
		}
		end_items(&items);
	}
	for (enum error_id id = 0; id < ERRORS; id++)
		add_item(&errors, totals->errors[id], UNIT_ITEMS,
			 error_descs[id].name);
	end_items(&errors);
}

static void report_depth(FILE *out, const struct totals *totals,
			 enum rec_side side)
{
	static const struct {
		const char *heading;
		enum counter_id now, peak, size;
	} sides[] = {
		{ "pending transmits", COUNTER_TX_PENDING, COUNTER_TX_PEAK,
		  COUNTER_TX_SIZE },
		{ "pending receives", COUNTER_RX_PENDING, COUNTER_RX_PEAK,
		  COUNTER_RX_SIZE },
	};
	const uint64_t *counters = totals->counters;
	const uint64_t *times = totals->times[side];

	if (!counters[sides[side].peak])
		return;
	report_line(out, sides[side].heading);
	fprintf(out, "%s now, peak %s",
		format_count(counters[sides[side].now]).text,
		format_count(counters[sides[side].peak]).text);
	if (counters[sides[side].size])
		fprintf(out, " of %s",
			format_count(counters[sides[side].size]).text);
	report_quality(out, totals_verdict(totals, BASIS_PENDING));
	if (!histogram_total(times, REC_TIME_BUCKETS))
		return;
	report_line(out, "  took");
	fprintf(out, "median %s, 99%% %s (sampled)\n",
		format_percentile(times, 50).text,
		format_percentile(times, 99).text);
}

static void report_left_open(FILE *out, const struct totals *totals)
{
	struct items items = { out, "left open", 0 };

	for (enum rec_type type = 0; type < REC_TYPES; type++)
		if (totals->opened[type] > totals->closed[type])
			add_item(&items,
				 totals->opened[type] - totals->closed[type],
				 UNIT_ITEMS, type_names[type]);
	end_items(&items);
}

char *report_text(const struct snapshot *snapshot, size_t *length)
{
	const struct totals *totals = &snapshot->totals;
	char *text = NULL;
	FILE *out = open_memstream(&text, length);
	bool failed;

	if (!out)
		return NULL;
	report_title(out, &snapshot->header);
	report_calls(out, totals);
	report_counters(out, totals);
	for (int side = 0; side < REC_SIDES; side++)
		report_depth(out, totals, side);
	report_largest(out, snapshot, REC_SENT, "sent to");
	report_largest(out, snapshot, REC_WRITTEN, "wrote to");
	report_largest(out, snapshot, REC_READ, "read from");
	report_waiting(out, snapshot);
	if (totals->counters[COUNTER_RSS]) {
		report_line(out, "resident memory");
		fprintf(out, "%s, peak %s\n",
			format_bytes(totals->counters[COUNTER_RSS]).text,
			format_bytes(totals->counters[COUNTER_RSS_PEAK]).text);
	}
	report_nics(out, &snapshot->nics);
	report_left_open(out, totals);
	failed = ferror(out);
	if (!fclose(out) && !failed)
		return text;
	free(text);
	return NULL;
}
