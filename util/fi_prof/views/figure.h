/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A figure in a table cell, marked with how exact it is. */
#ifndef VIEWS_FIGURE_H
#define VIEWS_FIGURE_H

#include "analysis/overview.h"

#define FIGURE_LEGEND \
	"N+ is a lower bound, ~N is sampled or inferred, - is unknown"

struct label mark_quality(struct label number, enum rec_quality quality);
struct label figure_text(struct figure figure, enum value_unit unit);

#endif
