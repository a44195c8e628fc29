/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A record is mostly zeros and most changes to it are refused, so blind
 * mutation gets nowhere. This changes fields near data to values that matter.
 */
#include <stdlib.h>
#include <string.h>

#include "fuzz/fuzz.h"

#define MOST_CHANGES 6
#define SEARCH_STEPS 64
/* How far from a word in use a change may land. */
#define REACH 24

static const char *const hostile_texts[] = {
	"\033]0;x\a", "</svg><script>", "\"\\\n",
	"=1+1",	      "\xff\xc0\x9b",	"%n%s",
};

/* SplitMix64 */
static uint64_t draw(uint64_t *state)
{
	uint64_t mixed = *state += UINT64_C(0x9e3779b97f4a7c15);

	mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
	return mixed ^ mixed >> 31;
}

static uint64_t word_at(const uint8_t *data, size_t offset)
{
	uint64_t word;

	memcpy(&word, data + offset, sizeof(word));
	return word;
}

static size_t used_word(const uint8_t *data, size_t size, uint64_t *state)
{
	size_t offset = 0;

	for (int step = 0; step < SEARCH_STEPS; step++) {
		offset = draw(state) % (size / sizeof(uint64_t)) *
			 sizeof(uint64_t);
		if (word_at(data, offset))
			break;
	}
	return offset;
}

static uint64_t new_value(const uint8_t *data, size_t size, uint64_t old,
			  uint64_t *state)
{
	switch (draw(state) % 7) {
	case 0:
		return 0;
	case 1:
		return UINT64_MAX >> draw(state) % 2 * (draw(state) % 64);
	case 2:
		return UINT64_C(1) << draw(state) % 64;
	case 3:
		return draw(state) % 20;
	case 4:
		return old + draw(state) % 9 - 4;
	case 5:
		/* Another field's, which makes ids and addresses collide. */
		return word_at(data, used_word(data, size, state));
	default:
		return draw(state);
	}
}

static void change_one(uint8_t *data, size_t size, uint64_t *state)
{
	size_t width = (size_t) 1 << draw(state) % 4;
	size_t offset = used_word(data, size, state);
	uint64_t value = 0;

	offset += draw(state) % (draw(state) % 2 ? REACH : sizeof(value));
	offset = MIN(offset, size - width) / width * width;
	if (draw(state) % 16 == 0) {
		const char *text =
			hostile_texts[draw(state) % ARRAY_SIZE(hostile_texts)];

		while (*text && offset < size)
			data[offset++] = (uint8_t) *text++;
		return;
	}
	memcpy(&value, data + offset, width);
	value = new_value(data, size, value, state);
	memcpy(data + offset, &value, width);
}

void damage(uint8_t *data, size_t size, uint64_t seed)
{
	if (size < sizeof(uint64_t))
		return;
	for (uint64_t left = 1 + draw(&seed) % MOST_CHANGES; left; left--)
		change_one(data, size, &seed);
}
