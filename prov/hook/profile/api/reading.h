/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A handle's variables at one moment. */
#ifndef API_READING_H
#define API_READING_H

#include "api/handle.h"

/* What a reading must hold: these, and a bit for each enum value_scope. */
#define NEED_MESSAGES (1U << SCOPES)
#define NEED_SCOPES (NEED_MESSAGES - 1)

/* One thread's own. */
struct reading {
	struct handle *handle;
	struct figures *figures;
	struct figures *baseline;
	bool is_baseline; /* the handle was reset to it */
	struct {
		struct fi_profile_entry *at; /* NULL if there was no memory */
		size_t count;
	} messages;

	unsigned int refs;
	/* Between start_reads and end_reads */
	unsigned int depth;
	pthread_t thread;
	struct list link;
};

unsigned int variable_needs(const struct variable *variable);

/* The snapshot of this thread's start_reads, or else a new one. */
int reading_get(struct handle *handle, unsigned int needs,
		struct reading **reading);
void reading_put(struct reading *reading);

/* The variable's needs are among the reading's. */
void reading_value(struct reading *reading, const struct variable *variable,
		   struct value *value);

/* Whether this thread is between start_reads and end_reads. */
bool reading_is_held(struct handle *handle);

void readings_start(struct handle *handle);
void readings_end(struct handle *handle);
int readings_reset(struct handle *handle);

/* Drops the baseline, and every snapshot that was never ended. */
void readings_release(struct handle *handle);

struct fi_profile_entry message_entry(const struct rec_message *message);

#endif
