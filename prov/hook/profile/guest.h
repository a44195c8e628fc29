/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Manners for living in someone else's process. */
#ifndef PROFILE_GUEST_H
#define PROFILE_GUEST_H

#include <errno.h>

#include "common.h"

#define CACHE_LINE 64

/* Puts errno back at the end of the enclosing block. */
#define KEEP_ERRNO                                 \
	__attribute__((__cleanup__(restore_errno), \
		       __unused__)) int kept_errno = errno

static inline void restore_errno(const int *kept)
{
	errno = *kept;
}

#define LOAD_RELAXED(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)
#define STORE_RELAXED(variable, value) \
	__atomic_store_n(&(variable), value, __ATOMIC_RELAXED)

struct thread {
	uintptr_t token; /* 0 until the thread first takes a guard */
	bool inside;	 /* within one of the hook's wrappers */
};

extern __thread struct thread this_thread
	__attribute__((__tls_model__("initial-exec")));

/* Rises in a forked child, where what was made before is the parent's. */
extern unsigned int fork_epoch;

/* Whether this is the application's own call, rather than a provider's. */
static always_inline bool call_enter(void)
{
	bool outermost = !this_thread.inside;

	this_thread.inside = true;
	return outermost;
}

static always_inline void call_leave(bool outermost)
{
	this_thread.inside = !outermost;
}

/* Zeroed, on cache lines of its own. Keeps errno. Release it with free(). */
void *guest_alloc(size_t size);

/* One write that raises no SIGPIPE or SIGXFSZ. Returns 0 or -errno. */
int guest_write(int fd, const char *text, size_t length);

/* A line on standard error, for what the user must hear of. */
printf_like(1, 2) void guest_warn(const char *format, ...);

#endif
