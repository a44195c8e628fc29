/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "nic/set.h"

bool set_is_empty(const struct rec_set *set)
{
	return !set_intersects(set, set);
}

bool set_intersects(const struct rec_set *one, const struct rec_set *other)
{
	for (size_t i = 0; i < ARRAY_SIZE(one->words); i++)
		if (one->words[i] & other->words[i])
			return true;
	return false;
}

bool set_is_within(const struct rec_set *part, const struct rec_set *whole)
{
	for (size_t i = 0; i < ARRAY_SIZE(part->words); i++)
		if (part->words[i] & ~whole->words[i])
			return false;
	return true;
}

struct set_text set_list(const struct rec_set *set)
{
	struct set_text list = { "" };
	char *end = list.text;

	set_for_each(index, set) {
		if (!set_has(set, index - 1))
			end += sprintf(end, "%s%u", end > list.text ? "," : "",
				       index);
		else if (!set_has(set, index + 1))
			end += sprintf(end, "-%u", index);
	}
	return list;
}

struct set_text set_mask(const struct rec_set *set)
{
	struct set_text mask = { "0x0" };
	char *end = mask.text;

	for (size_t half = REC_SET_BITS / 32; half--;) {
		uint32_t bits =
			(uint32_t) (set->words[half / 2] >> half % 2 * 32);

		if (bits || end > mask.text)
			end += sprintf(end, "0x%08x%s", bits, half ? "," : "");
	}
	return mask;
}
