/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <stdlib.h>

#include "common.h"
#include "record/launcher.h"

/* Launchers nest, so the innermost comes first and Slurm last. */
static const struct launcher {
	const char *rank;
	const char *size;
	const char *job;
	const char *step;
} launchers[] = {
	{ "PMIX_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE", NULL },
	{ "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
	  "OMPI_MCA_ess_base_jobid", NULL },
	{ "PMI_RANK", "PMI_SIZE", NULL, NULL },
	{ "PALS_RANKID", NULL, "PALS_APID", NULL },
	{ "FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_JOB_ID", NULL },
	{ "RANK", "WORLD_SIZE", NULL, NULL },
	{ "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_JOB_ID",
	  "SLURM_STEP_ID" },
};

static const char *variable(const char *name)
{
	const char *value = name ? getenv(name) : NULL;

	return value ? value : "";
}

/* -1 unless the variable holds a number that can be a rank. */
static int32_t number(const char *name)
{
	const char *text = variable(name);
	char *end;
	long value = strtol(text, &end, 10);

	return end != text && !*end && value >= 0 && value <= INT32_MAX
		       ? (int32_t) value
		       : -1;
}

/*
 * An outer launcher that gives the same rank started this very process, so it
 * may supply what the inner one leaves out, as srun does for PMI.
 */
void read_launcher(struct rec_header *header)
{
	for (size_t i = 0; i < ARRAY_SIZE(launchers); i++) {
		const struct launcher *launcher = &launchers[i];
		int32_t rank = number(launcher->rank);
		int32_t size = number(launcher->size);
		bool same_job;

		if (header->rank == REC_NO_RANK)
			header->rank = rank;
		if (rank < 0 || rank != header->rank)
			continue;
		if (!header->world_size && size > rank)
			header->world_size = (uint32_t) size;
		/* Hydra under srun has one Slurm task per node, not per rank.
		 */
		same_job = size < 0 || (uint32_t) size == header->world_size;
		if (launcher->step && !variable(launcher->step)[0])
			same_job = false;
		if (!header->job[0] && same_job && variable(launcher->job)[0])
			snprintf(header->job, sizeof(header->job), "%s%s%s",
				 variable(launcher->job),
				 launcher->step ? "." : "",
				 variable(launcher->step));
	}
}
