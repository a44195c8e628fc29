/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the parts of the report share. */
#ifndef REPORT_SECTIONS_H
#define REPORT_SECTIONS_H

#include "record/summary.h"
#include "report/format.h"

/* How many peers, tags or messages are named. */
#define REPORT_TOP 3

/* Starts a line. An empty heading continues the section above. */
void report_line(FILE *out, const char *heading);

/* Lists the largest entries that any endpoint has in one kind of table. */
void report_largest(FILE *out, const struct snapshot *snapshot,
		    enum rec_table table, const char *heading);

void report_waiting(FILE *out, const struct snapshot *snapshot);
void report_nics(FILE *out, const struct nics *nics);

#endif
