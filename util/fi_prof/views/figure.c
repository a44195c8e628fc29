/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "views/figure.h"

struct label figure_text(struct figure figure, enum value_unit unit)
{
	enum rec_quality quality = figure.verdict.quality;
	struct label label = { "-" };

	if (is_known(figure.verdict))
		snprintf(label.text, sizeof(label.text), "%s%.28s%s",
			 quality < REC_LOWER_BOUND ? "~" : "",
			 format_value(figure.value, unit).text,
			 quality == REC_LOWER_BOUND ? "+" : "");
	return label;
}
