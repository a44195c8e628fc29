/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "commands.h"
#include "output/table.h"

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	if (key != ARGP_KEY_INIT)
		return ARGP_ERR_UNKNOWN;
	state->child_inputs[0] = state->input;
	return 0;
}

static const struct argp report_argp = {
	.parser = parse_option,
	.children = target_options,
	.doc = "Show a job, live or ended.\vExample:\n"
	       "  fi_prof report fi_prof.data",
};

int report_command(int argc, char **argv)
{
	struct targets targets = { 0 };
	const struct process *process;
	struct table *table;
	struct job *job;

	argp_parse(&report_argp, argc, argv, 0, NULL, &targets);
	job = job_load(&targets);
	if (!job)
		return EXIT_TROUBLE;
	table = table_new("process|state|>lifetime");
	array_for_each(process, job->processes) {
		table_text(table, process_name(process).text);
		table_text(table, process_state_names[process->state]);
		table_text(table,
			   format_duration(process_lifetime(process)).text);
	}
	table_print(table, stdout);
	job_free(job);
	return EXIT_SUCCESS;
}
