/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which layout a job uses. Where two fit, neither is taken. */
#include <rdma/fabric.h>

#include "job/layouts.h"

/* A layout with no source field sends the source as remote CQ data. */
/* clang-format off */
static const struct layout layouts[] = {
	{ "openmpi", OPEN_MPI,
	  { 0, 32 }, { 0, 0 }, { 34, 30 }, { 32, 2 }, 0, ~0U, NULL },
	{ "openmpi-tag1", OPEN_MPI,
	  { 0, 32 }, { 34, 18 }, { 52, 12 }, { 32, 2 }, 0, ~0U, NULL },
	{ "openmpi-tag2", OPEN_MPI,
	  { 0, 20 }, { 22, 18 }, { 40, 24 }, { 20, 2 }, 0, ~0U, NULL },
	{ "mpich", MPICH,
	  { 0, 31 }, { 0, 0 }, { 31, 20 }, { 51, 6 }, 1, ~0U, NULL },
	{ "mpich-nodata", MPICH,
	  { 0, 19 }, { 19, 23 }, { 42, 16 }, { 58, 6 }, 5, ~0U, NULL },
	{ "mpich-4.2-nodata", MPICH,
	  { 0, 20 }, { 20, 23 }, { 43, 16 }, { 59, 5 }, 4, 4, NULL },
	{ "mpich-4.0-nodata", MPICH,
	  { 0, 20 }, { 20, 24 }, { 44, 16 }, { 60, 4 }, 2, 3, NULL },
	{ "mpich-cxi", MPICH,
	  { 0, 20 }, { 0, 0 }, { 20, 20 }, { 40, 6 }, 0, ~0U, "cxi" },
};
/* clang-format on */

const char *layout_name(const struct layout *layout)
{
	return layout ? layout->name : "raw";
}

char *layout_names(void)
{
	char *names = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++)
		append_text(&names, "%s, ", layouts[i].name);
	append_text(&names, "%s", layout_name(NULL));
	return names;
}

bool layout_named(struct layout_choice *choice, const char *name)
{
	*choice = (struct layout_choice){ NULL, "as --layout says", true };
	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++)
		if (is_word(name, layouts[i].name))
			choice->layout = &layouts[i];
	return is_word(name, layout_name(choice->layout));
}

/* What the records show of the library and its habits. */
struct evidence {
	const struct process *witness;
	enum family family;
	unsigned int minor;
	uint64_t sends_with_data, sends_without;
	bool directed;
	size_t receives;
	size_t fits[ARRAY_SIZE(layouts)], masks;
};

/* Every receive ignores the sync bit, and perhaps a whole tag or source. */
static bool mask_fits(const struct layout *layout, uint64_t ignore)
{
	uint64_t tags = mask_of(layout->tag) >> (layout->family == OPEN_MPI);
	uint64_t sources = mask_of(layout->source);
	uint32_t protocol = value_of(layout->protocol, ignore);
	uint64_t rest = ignore & ~mask_of(layout->protocol);

	if (rest != 0 && rest != tags && rest != sources &&
	    rest != (tags | sources))
		return false;
	if (layout->family == OPEN_MPI)
		return protocol == OPEN_MPI_SYNC;
	return protocol == 3 * MPICH_ACTIVE || protocol == 3 * MPICH_SYNC ||
	       protocol == 6 * MPICH_SYNC;
}

static void weigh_mask(struct evidence *evidence, uint64_t ignore)
{
	evidence->receives++;
	evidence->masks += ignore != 0;
	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++)
		evidence->fits[i] += mask_fits(&layouts[i], ignore);
}

static void weigh_receives(struct evidence *evidence,
			   const struct snap_ops *ops)
{
	const struct rec_op *op;

	array_for_each(op, *ops)
		if (call_descs[op->call].family == FAMILY_TAGGED &&
		    call_descs[op->call].direction == DIRECTION_RECEIVE &&
		    !(op->flags & REC_OP_CLAIM))
			weigh_mask(evidence, op->ignore);
}

static void weigh_library(struct evidence *evidence,
			  const struct process *process)
{
	const char *version = strstr(process->header->mpi_library, ".so.");
	unsigned long major;
	char *rest;

	if (!version || evidence->witness)
		return;
	major = strtoul(version + strlen(".so."), &rest, 10);
	evidence->witness = process;
	evidence->family = major == 40	 ? OPEN_MPI
			   : major == 12 ? MPICH
					 : UNKNOWN_MPI;
	if (*rest == '.')
		evidence->minor = (unsigned int) strtoul(rest + 1, NULL, 10);
}

static void weigh_process(struct evidence *evidence,
			  const struct process *process)
{
	const struct totals *totals = &process->snapshot->totals;
	const struct snap_object *endpoint;

	weigh_library(evidence, process);
	evidence->sends_with_data += totals_count(totals, CALL_TSENDDATA) +
				     totals_count(totals, CALL_TINJECTDATA);
	evidence->sends_without += totals_count(totals, CALL_TSEND) +
				   totals_count(totals, CALL_TINJECT);
	array_for_each(endpoint, process->snapshot->objects) {
		weigh_receives(evidence, &endpoint->pending);
		weigh_receives(evidence, &endpoint->history);
		if (endpoint->rec.probe.first_ns)
			weigh_mask(evidence, endpoint->rec.probe.ignore);
		evidence->directed |= endpoint->rec.type == REC_EP &&
				      (endpoint->rec.caps & FI_DIRECTED_RECV);
	}
}

static bool uses_cq_data(const struct evidence *evidence)
{
	return evidence->sends_with_data ||
	       (!evidence->sends_without && evidence->directed);
}

/* Only acknowledgements have no mask; a finished job keeps no receives. */
static bool is_plausible(const struct evidence *evidence, size_t index,
			 const struct job *job)
{
	const struct rec_header *header = job->processes.at[0].header;
	const struct layout *layout = &layouts[index];
	bool on_cxi = strstr(header->providers, "cxi");

	if (evidence->masks && evidence->fits[index] * 2 <= evidence->masks)
		return false;
	if (uses_cq_data(evidence) == (layout->source.width != 0) ||
	    (layout->family == MPICH && on_cxi != (layout->provider != NULL)))
		return false;
	if (evidence->family == UNKNOWN_MPI)
		return evidence->masks && header->world_size;
	return layout->family == evidence->family &&
	       evidence->minor >= layout->oldest &&
	       evidence->minor <= layout->newest &&
	       (evidence->masks || evidence->receives <= job->processes.count);
}

void layout_recognise(struct layout_choice *choice, const struct job *job)
{
	struct evidence evidence = { 0 };
	const struct process *process;
	size_t plausible = 0;

	if (choice->given)
		return;
	array_for_each(process, job->processes)
		weigh_process(&evidence, process);
	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++) {
		if (is_plausible(&evidence, i, job)) {
			choice->layout = &layouts[i];
			plausible++;
		}
	}
	if (plausible != 1) {
		choice->layout = NULL;
		choice->reason =
			plausible
				? "several layouts fit; name one with --layout"
			: evidence.witness ? "no known layout fits this MPI; "
					     "name one with --layout"
					   : "no MPI library was seen";
	} else if (evidence.family == UNKNOWN_MPI) {
		choice->reason = "recognised from the receives' masks alone";
	} else {
		choice->reason = evidence.masks ? "recognised from the MPI "
						  "library and its receives"
						: "recognised from the MPI "
						  "library and its sends";
	}
}
