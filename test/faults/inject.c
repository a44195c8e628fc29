/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* With it, glibc defines some of these functions inline. */
#undef _FORTIFY_SOURCE

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "faults/inject.h"

#define MAX_FRAMES 8

/* ASan itself allocates before it is ready to check anything. */
#define unchecked __attribute__((__no_sanitize__("address", "undefined")))

static struct injection *current;
static __thread bool unwinding;

void inject(struct injection *injection)
{
	void *frame;

	/* Its first call loads the unwinder. */
	backtrace(&frame, 1);
	current = injection;
}

enum owner {
	UNKNOWN,
	LIBC,
	PLUGIN,
	OTHER
};

/* Not dladdr, which searches for the symbol too and is far slower. */
static int owner_of(struct dl_phdr_info *file, size_t size, void *address)
{
	uintptr_t offset = (uintptr_t) address - file->dlpi_addr;

	for (int i = 0; i < file->dlpi_phnum; i++) {
		if (offset - file->dlpi_phdr[i].p_vaddr >=
		    file->dlpi_phdr[i].p_memsz)
			continue;
		if (strstr(file->dlpi_name, "/libc.so") ||
		    strstr(file->dlpi_name, "/libasan.so"))
			return LIBC;
		return strstr(file->dlpi_name, "/libhook_profile-fi.so")
			       ? PLUGIN
			       : OTHER;
	}
	return UNKNOWN;
}

static bool plugin_is_first(void *const *frames, int count)
{
	enum owner owner = LIBC;

	for (int i = 0; i < count && owner == LIBC; i++)
		owner = dl_iterate_phdr(owner_of, frames[i]);
	return owner == PLUGIN;
}

unchecked __attribute__((__noinline__)) static bool fails(const char *function,
							  int error)
{
	void *frames[MAX_FRAMES];
	int count, own = 0;
	bool ours;

	if (!current || unwinding)
		return false;
	unwinding = true;
	count = backtrace(frames, MAX_FRAMES);
	while (own < count && frames[own++] != __builtin_return_address(0))
		;
	ours = plugin_is_first(frames + own, count - own);
	unwinding = false;
	if (!ours || ++current->calls < current->first ||
	    current->calls > current->last)
		return false;
	current->latest = function;
	errno = error;
	return true;
}

#define REAL(name)                                                           \
	({                                                                   \
		static __typeof__(name) *real;                               \
		real ?: (real = (__typeof__(real)) dlsym(RTLD_NEXT, #name)); \
	})

#define STAND_IN(type, name, failure, error, parameters, ...)         \
	unchecked type name parameters                                \
	{                                                             \
		return fails(#name, error) ? (failure)                \
					   : REAL(name)(__VA_ARGS__); \
	}

STAND_IN(void *, malloc, NULL, ENOMEM, (size_t size), size)
STAND_IN(void *, calloc, NULL, ENOMEM, (size_t count, size_t size), count, size)
STAND_IN(void *, realloc, NULL, ENOMEM, (void *old, size_t size), old, size)
STAND_IN(void *, reallocarray, NULL, ENOMEM,
	 (void *old, size_t count, size_t size), old, count, size)
STAND_IN(void *, aligned_alloc, NULL, ENOMEM, (size_t to, size_t size), to,
	 size)
STAND_IN(void *, mmap, MAP_FAILED, ENOMEM,
	 (void *at, size_t size, int access, int flags, int fd, off_t from), at,
	 size, access, flags, fd, from)
STAND_IN(int, mkdir, -1, EIO, (const char *path, mode_t mode), path, mode)
STAND_IN(int, mkostemps, -1, EMFILE, (char *path, int suffix, int flags), path,
	 suffix, flags)
STAND_IN(int, memfd_create, -1, EMFILE, (const char *name, unsigned int flags),
	 name, flags)
STAND_IN(int, posix_fallocate, ENOSPC, ENOSPC, (int fd, off_t from, off_t size),
	 fd, from, size)
STAND_IN(int, unlink, -1, EIO, (const char *path), path)
STAND_IN(int, stat, -1, EIO, (const char *path, struct stat *to), path, to)
STAND_IN(int, fstat, -1, EIO, (int fd, struct stat *to), fd, to)
STAND_IN(ssize_t, read, -1, EIO, (int fd, void *to, size_t size), fd, to, size)
STAND_IN(ssize_t, pread, -1, EIO, (int fd, void *to, size_t size, off_t from),
	 fd, to, size, from)
STAND_IN(ssize_t, write, -1, EIO, (int fd, const void *from, size_t size), fd,
	 from, size)
STAND_IN(ssize_t, readlink, -1, EIO, (const char *path, char *to, size_t size),
	 path, to, size)
STAND_IN(char *, realpath, NULL, EIO, (const char *path, char *to), path, to)
STAND_IN(DIR *, opendir, NULL, EMFILE, (const char *path), path)

unchecked int open(const char *path, int flags, ...)
{
	mode_t mode = 0;
	va_list args;

	va_start(args, flags);
	if (flags & O_CREAT)
		mode = va_arg(args, mode_t);
	va_end(args);
	return fails("open", EMFILE) ? -1 : REAL(open)(path, flags, mode);
}
