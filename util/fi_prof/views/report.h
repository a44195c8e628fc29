/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The forms of fi_prof report. */
#ifndef VIEWS_REPORT_H
#define VIEWS_REPORT_H

#include "analysis/overview.h"
#include "job/mpi.h"

/* The part that fits one screen: the job, its endings and its main figures. */
void report_summary(const struct overview *overview, FILE *out);

extern const char *const ending_phrases[PROCESS_STATES];

/* Whether a metric earns a row there. */
bool summary_shows(enum metric_id metric, const struct spread *spread);

/* These write to standard output. */
void report_print(const struct overview *overview,
		  const struct layout_choice *choice);
void report_json(const struct overview *overview,
		 const struct layout_choice *choice);
void report_csv(const struct overview *overview);

/* How to make MPI send through libfabric. */
void print_mpi_settings(FILE *out);

#endif
