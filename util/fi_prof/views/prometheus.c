/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <inttypes.h>

#include <uthash.h>

#include "nic/verdict.h"
#include "views/prometheus.h"

#define PREFIX "fi_profile_"
/* Every other size bucket ends one here: 0, 3, 15, 63 and so on. */
#define SIZE_STEP 2
#define MOST_NICS 8

/* The labels that tell one process from the others. */
struct identity {
	char *labels;
	unsigned int repeats;
	UT_hash_handle hh;
};

struct exporter {
	const struct overview *overview;
	struct identity *identities; /* by the process's index */
	FILE *out;
};

/* It is described before its first sample, so never if it has none. */
struct family {
	const char *name;
	const char *type;
	const char *help;
	bool described;
};

#define for_each_process(process, exporter) \
	array_for_each(process, (exporter)->overview->job->processes)

/* format_text() leaves UTF-8 with no line break: two characters to escape. */
static struct phrase label(const char *name, const char *untrusted)
{
	struct phrase text = format_text(untrusted), value;
	size_t used = 0;

	for (const char *each = text.text;
	     *each && used + sizeof(struct label) * 2 < sizeof(value.text);
	     each++) {
		if (*each == '\\' || *each == '"')
			value.text[used++] = '\\';
		value.text[used++] = *each;
	}
	value.text[used] = '\0';
	return phrase_printf(",%s=\"%s\"", name, value.text);
}

/* Containers can give two processes one pid, and no series may repeat. */
static struct identity *identify(const struct job *job)
{
	struct identity *all = xcalloc(job->processes.count, sizeof(*all));
	struct identity *seen = NULL, *first;
	const struct process *process;

	array_for_each(process, job->processes) {
		const struct rec_header *header = process->header;
		struct identity *own = &all[process->index];

		own->labels = xprintf("%s,pid=\"%" PRIu32 "\"",
				      label("host", header->host).text + 1,
				      header->pid);
		if (process_has_rank(process))
			append_text(&own->labels, ",rank=\"%d\"", header->rank);
		HASH_FIND_STR(seen, own->labels, first);
		if (first)
			append_text(&own->labels, ",repeat=\"%u\"",
				    ++first->repeats);
		else
			HASH_ADD_STR(seen, labels, own);
	}
	HASH_CLEAR(hh, seen);
	return all;
}

/* Prints all of a sample but its value. */
static void begin_sample(const struct exporter *exporter, struct family *family,
			 const char *suffix, const struct process *process,
			 const char *labels, struct verdict verdict)
{
	FILE *out = exporter->out;

	if (!family->described)
		fprintf(out, "# HELP " PREFIX "%s %s\n# TYPE " PREFIX "%s %s\n",
			family->name, family->help, family->name, family->type);
	family->described = true;
	fprintf(out, PREFIX "%s%s{%s%s", family->name, suffix,
		exporter->identities[process->index].labels, labels);
	if (verdict.quality != REC_EXACT)
		fprintf(out, ",quality=\"%s\"", quality_names[verdict.quality]);
	fputs("} ", out);
}

static void print_sample(const struct exporter *exporter, struct family *family,
			 const struct process *process, const char *labels,
			 struct figure figure, enum value_unit unit)
{
	const uint64_t million = NS_PER_S / NS_PER_US;

	if (!is_known(figure.verdict))
		return;
	begin_sample(exporter, family, "", process, labels, figure.verdict);
	if (unit == UNIT_MICROSECONDS)
		fprintf(exporter->out, "%" PRIu64 ".%06" PRIu64 "\n",
			figure.value / million, figure.value % million);
	else
		fprintf(exporter->out, "%" PRIu64 "\n", figure.value);
}

static struct figure exactly(uint64_t value)
{
	return (struct figure){ value, { REC_EXACT, NULL } };
}

static struct verdict verdict_of_calls(const struct process *process)
{
	return totals_verdict(&process->snapshot->totals, BASIS_CALLS);
}

static void print_info(const struct exporter *exporter)
{
	struct family family = { "process_info", "gauge",
				 "What the process is; always 1", false };
	const struct process *process;

	for_each_process(process, exporter) {
		const struct rec_header *header = process->header;
		/* Arguments can hold secrets, and metrics travel far. */
		struct phrase program = phrase_printf(
			"%.*s", (int) MIN(strcspn(header->command, " "), 255),
			header->command);
		char *labels = xprintf(
			"%s%s%s%s%s", label("program", program.text).text,
			label("run", header->run).text,
			label("launcher_job", header->job).text,
			label("providers", header->providers).text,
			label("state", process_state_names[process->state])
				.text);

		print_sample(exporter, &family, process, labels, exactly(1),
			     UNIT_ITEMS);
		free(labels);
	}
}

static void print_times(const struct exporter *exporter)
{
	struct family start = { "process_start_time_seconds", "gauge",
				"When the hook began, since the Epoch", false };
	struct family idle = { "idle_seconds", "gauge",
			       "Time since a live process last posted or "
			       "completed an operation",
			       false };
	const struct process *process;

	for_each_process(process, exporter)
		print_sample(exporter, &start, process, "",
			     exactly(process->header->opened_realtime_ns /
				     NS_PER_US),
			     UNIT_MICROSECONDS);
	for_each_process(process, exporter)
		print_sample(exporter, &idle, process, "", idle_figure(process),
			     UNIT_MICROSECONDS);
}

static void print_calls(const struct exporter *exporter, struct family family,
			enum rec_call_word word)
{
	const struct process *process;

	for_each_process(process, exporter) {
		const struct totals *totals = &process->snapshot->totals;

		for (enum call_id call = 0; call < CALLS; call++) {
			const uint64_t *words = totals->calls[call];
			uint64_t count = totals_count(totals, call);
			struct figure figure = {
				word == REC_CALL_SIZES ? count : words[word],
				verdict_of_calls(process),
			};

			if (count || words[REC_CALL_EAGAIN] ||
			    words[REC_CALL_ERRORS])
				print_sample(
					exporter, &family, process,
					label("call", call_descs[call].name)
						.text,
					figure, UNIT_ITEMS);
		}
	}
}

static void print_errors(const struct exporter *exporter)
{
	struct family family = { "error_completions_total", "counter",
				 "Error completions, by their fi_errno",
				 false };
	const struct process *process;

	for_each_process(process, exporter) {
		const uint64_t *errors = process->snapshot->totals.errors;

		for (enum error_id id = 0; id < ERRORS; id++)
			if (errors[id])
				print_sample(
					exporter, &family, process,
					label("error", error_descs[id].name)
						.text,
					(struct figure){
						errors[id],
						verdict_of_calls(process) },
					UNIT_ITEMS);
	}
}

static void print_sizes_of(const struct exporter *exporter,
			   struct family *family, const struct process *process)
{
	const struct totals *totals = &process->snapshot->totals;
	struct traffic sent = totals_traffic(totals, DIRECTION_SEND);
	struct verdict verdict = verdict_of_calls(process);
	uint64_t below = 0;

	for (unsigned int i = 0; i < REC_SIZE_BUCKETS; i++) {
		struct label bound = { "+Inf" };

		for (enum call_id call = 0; call < CALLS; call++)
			if (call_descs[call].direction == DIRECTION_SEND)
				below +=
					totals->calls[call][REC_CALL_SIZES + i];
		if (i % SIZE_STEP)
			continue;
		if (i + 1 < REC_SIZE_BUCKETS)
			snprintf(bound.text, sizeof(bound.text), "%" PRIu64,
				 bucket_floor(i + 1) - 1);
		begin_sample(exporter, family, "_bucket", process,
			     label("le", bound.text).text, verdict);
		fprintf(exporter->out, "%" PRIu64 "\n", below);
	}
	begin_sample(exporter, family, "_sum", process, "", verdict);
	fprintf(exporter->out, "%" PRIu64 "\n", sent.bytes);
	begin_sample(exporter, family, "_count", process, "", verdict);
	fprintf(exporter->out, "%" PRIu64 "\n", sent.operations);
}

_Static_assert((REC_SIZE_BUCKETS - 1) % SIZE_STEP == 0, "+Inf must be a step");

static void print_sizes(const struct exporter *exporter)
{
	struct family family = { "send_size_bytes", "histogram",
				 "Sizes of the messages sent", false };
	const struct process *process;

	for_each_process(process, exporter)
		print_sizes_of(exporter, &family, process);
}

static bool only_grows(const struct counter_desc *desc)
{
	return desc->value_class != CLASS_LEVEL &&
	       desc->value_class != CLASS_HIGH_WATER;
}

/* Prometheus reserves _count and _total, and wants the unit in the name. */
static struct phrase metric_name(const struct counter_desc *desc)
{
	const char *leaf = strchr(desc->name, '.') + 1;
	int group = (int) (leaf - 1 - desc->name);

	if (!strcmp(leaf, "count"))
		leaf = "now";
	else if (!strcmp(leaf, "total"))
		leaf = "seen";
	return phrase_printf("%.*s_%s%s%s", group, desc->name, leaf,
			     desc->unit == UNIT_MICROSECONDS ? "_seconds" : "",
			     only_grows(desc) ? "_total" : "");
}

static void print_counter(const struct exporter *exporter, enum counter_id id)
{
	const struct counter_desc *desc = &counter_descs[id];
	struct phrase name = metric_name(desc);
	struct family family = { name.text,
				 only_grows(desc) ? "counter" : "gauge",
				 desc->help, false };
	const struct process *process;

	for_each_process(process, exporter)
		print_sample(exporter, &family, process, "",
			     counter_figure(&process->snapshot->totals, id),
			     desc->unit);
}

static void print_unreceived(const struct exporter *exporter)
{
	struct family family = { "unreceived_messages", "gauge",
				 "Messages sent to the process and not yet "
				 "received, by the senders' records",
				 false };
	const struct process *process;

	for_each_process(process, exporter)
		print_sample(exporter, &family, process, "",
			     overview_figure(exporter->overview, process,
					     METRIC_UNRECEIVED),
			     UNIT_ITEMS);
}

static void print_nics(const struct exporter *exporter)
{
	struct family family = { "nic_info", "gauge",
				 "A NIC in use, and how near it is; always 1",
				 false };
	const struct process *process;
	const struct rec_nic *nic;

	for_each_process(process, exporter) {
		const struct nics *nics = &process->snapshot->nics;
		uint64_t used = nics_used(nics);
		unsigned int count = 0;

		nics_for_each(nic, nics, used) {
			enum locality locality = nic_locality(&nics->node, nic);
			/* The index keeps the series apart if names repeat. */
			struct phrase labels = phrase_printf(
				",index=\"%u\"%s,locality=\"%s\"", count,
				label("nic", nic->name).text,
				locality_names[locality]);

			if (count++ < MOST_NICS)
				print_sample(exporter, &family, process,
					     labels.text, exactly(1),
					     UNIT_ITEMS);
		}
	}
}

void prometheus_print(const struct overview *overview, FILE *out)
{
	static const struct family call_families[] = {
		[REC_CALL_SIZES] = { "calls_total", "counter",
				     "Calls that succeeded", false },
		[REC_CALL_BYTES] = { "call_bytes_total", "counter",
				     "Bytes that those calls named", false },
		[REC_CALL_EAGAIN] = { "call_eagain_total", "counter",
				      "Calls refused with -FI_EAGAIN", false },
		[REC_CALL_ERRORS] = { "call_errors_total", "counter",
				      "Calls that failed otherwise", false },
	};
	struct exporter exporter = { overview, identify(overview->job), out };

	print_info(&exporter);
	print_times(&exporter);
	for (size_t word = ARRAY_SIZE(call_families); word--;)
		print_calls(&exporter, call_families[word], word);
	print_errors(&exporter);
	print_sizes(&exporter);
	for (enum counter_id id = 0; id < COUNTERS; id++)
		print_counter(&exporter, id);
	print_unreceived(&exporter);
	print_nics(&exporter);

	for (size_t i = 0; i < overview->job->processes.count; i++)
		free(exporter.identities[i].labels);
	free(exporter.identities);
}
