/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The report that a process prints of itself. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "record/snapshot.h"

/* Returns text to free, or NULL if there is no memory. */
char *report_text(const struct snapshot *snapshot, size_t *length);

#endif
