/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "views/figure.h"

struct label mark_quality(struct label number, enum rec_quality quality)
{
	struct label label = { "-" };

	if (quality != REC_ABSENT)
		snprintf(label.text, sizeof(label.text), "%s%.28s%s",
			 quality < REC_LOWER_BOUND ? "~" : "", number.text,
			 quality == REC_LOWER_BOUND ? "+" : "");
	return label;
}

struct label figure_text(struct figure figure, enum value_unit unit)
{
	return mark_quality(format_value(figure.value, unit),
			    figure.verdict.quality);
}
