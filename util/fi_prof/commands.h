/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The commands, and the options that they share. */
#ifndef FI_PROF_COMMANDS_H
#define FI_PROF_COMMANDS_H

#include <argp.h>

#include "job/ranges.h"

#define COMMAND(name, summary) int name##_command(int argc, char **argv);
#include "commands.def"
#undef COMMAND

/*
 * Parses TARGET... and --run. Make it a command's argp children, and point
 * state->child_inputs[0] at a zeroed struct targets on ARGP_KEY_INIT.
 */
extern const struct argp_child target_options[];

/* The same, and --layout into a zeroed struct layout_choice at [1]. */
extern const struct argp_child target_and_layout_options[];

/* A positive time such as 3, 0.5s or 200ms; otherwise exits with the cause. */
uint64_t option_duration(const struct argp_state *state, const char *option,
			 const char *text);

/* Adds a list such as 0,4-7; otherwise exits with the cause. */
void option_ranks(const struct argp_state *state, const char *option,
		  const char *text, struct ranges *ranks);

/* The index of text among names; otherwise exits, listing them. */
unsigned int option_choice(const struct argp_state *state, const char *option,
			   const char *text, const char *const *names,
			   size_t count);

#endif
