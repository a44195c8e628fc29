/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <stdlib.h>
#include <string.h>

#include "record/proc.h"
#include "track/process.h"

void process_count_objects(enum rec_type type, enum rec_series series,
			   int count)
{
	__atomic_fetch_add(&registry.process->series[series][type],
			   (uint64_t) count, __ATOMIC_RELAXED);
}

void process_count_lost(void)
{
	__atomic_fetch_add(&registry.process->counters[COUNTER_UNCOUNTED], 1,
			   __ATOMIC_RELAXED);
}

static void sample_field(const char *status, const char *name,
			 enum counter_id counter)
{
	const char *field = strstr(status, name);

	if (field)
		STORE_RELAXED(registry.process->counters[counter],
			      strtoull(field + strlen(name), NULL, 10) * 1024);
}

/* Not getrusage, whose peak is the launcher's if that was larger. */
void process_sample_memory(void)
{
	KEEP_ERRNO;
	char status[4096];

	if (read_text("/proc/self/status", status, sizeof(status)) < 0)
		return;
	sample_field(status, "\nVmRSS:", COUNTER_RSS);
	sample_field(status, "\nVmHWM:", COUNTER_RSS_PEAK);
}

void process_read(struct totals *totals)
{
	const struct object *process = registry.process;

	for (enum counter_id id = 0; id < COUNTERS; id++)
		if (counter_descs[id].scope == SCOPE_PROCESS)
			totals->counters[id] =
				LOAD_RELAXED(process->counters[id]);
	for (enum rec_type type = 0; type < REC_TYPES; type++) {
		totals->closed[type] =
			LOAD_RELAXED(process->series[REC_SERIES_CLOSED][type]);
		totals->opened[type] =
			LOAD_RELAXED(process->series[REC_SERIES_OPENED][type]);
	}
}

static bool listed(const char *list, const char *name)
{
	size_t length = strlen(name);

	while (*list) {
		size_t word = strcspn(list, " ");

		if (word == length && !strncmp(list, name, length))
			return true;
		list += word + (list[word] == ' ');
	}
	return false;
}

void process_add_provider(const char *name)
{
	char *list = record.header->providers;
	size_t used;

	registry_lock();
	used = strlen(list);
	if (!listed(list, name) &&
	    used + 1 + strlen(name) < sizeof(record.header->providers))
		sprintf(list + used, "%s%s", used ? " " : "", name);
	registry_unlock();
}
