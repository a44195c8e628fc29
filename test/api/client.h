/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Shorthand for using the profile interface. A failure ends the test. */
#ifndef TEST_API_CLIENT_H
#define TEST_API_CLIENT_H

#include <rdma/fi_ext_profile.h>

#include "provider/fixture.h"

/* Set by the first open_profile(). */
extern struct fi_profile_ext_ops *ext;

/* Takes the address of any fid_* structure. */
struct fid_profile *open_profile(void *fid);

uint32_t id_of(struct fid_profile *prof, const char *name);
bool is_listed(struct fid_profile *prof, uint32_t id);
uint64_t var(struct fid_profile *prof, const char *name);

/* What a read of the variable returns. */
ssize_t try_var(struct fid_profile *prof, const char *name);

struct fi_profile_info info_of(struct fid_profile *prof, const char *name);

/* Both lists are for the caller to free. */
struct fi_profile_desc *list_vars(struct fid_profile *prof, size_t *count);
struct fi_profile_op *list_pending(struct fid_profile *prof, size_t *count);

size_t count_pending(struct fid_profile *prof);

/* The pending operation with this context; its call is NULL if there is none.
 */
struct fi_profile_op pending_with(struct fid_profile *prof,
				  const void *context);

int ignore_event(struct fid_profile *prof, struct fi_profile_desc *event,
		 void *param, size_t size, void *context);

/* Ends the test once this loop has waited for two minutes. */
#define WHILE_WAITING(condition)                          \
	for (uint64_t since_ = clock_ns(CLOCK_MONOTONIC); \
	     (condition) && still_patient(since_, #condition);)

bool still_patient(uint64_t since, const char *what);

static inline void *as_context(uint64_t number)
{
	return (void *) (uintptr_t) number;
}

#endif
