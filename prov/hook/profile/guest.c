/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "guest.h"
#include "report/format.h"

__thread struct thread this_thread;
unsigned int fork_epoch;

void *guest_alloc(size_t size)
{
	KEEP_ERRNO;
	size_t rounded = roundup(size, CACHE_LINE);
	void *memory = aligned_alloc(CACHE_LINE, rounded);

	return memory ? memset(memory, 0, rounded) : NULL;
}

static void discard_signal(int number, const sigset_t *already_pending)
{
	const struct timespec no_wait = { 0 };
	sigset_t set;

	if (sigismember(already_pending, number))
		return;
	sigemptyset(&set);
	sigaddset(&set, number);
	sigtimedwait(&set, NULL, &no_wait);
}

int guest_write(int fd, const char *text, size_t length)
{
	KEEP_ERRNO;
	sigset_t fatal, saved, pending;
	int ret = 0;

	sigemptyset(&fatal);
	sigaddset(&fatal, SIGPIPE);
	sigaddset(&fatal, SIGXFSZ);
	pthread_sigmask(SIG_BLOCK, &fatal, &saved);
	sigpending(&pending);
	while (length && !ret) {
		ssize_t written = TEMP_FAILURE_RETRY(write(fd, text, length));

		if (written < 0) {
			ret = -errno;
		} else {
			text += written;
			length -= (size_t) written;
		}
	}
	if (ret == -EPIPE || ret == -EFBIG)
		discard_signal(ret == -EPIPE ? SIGPIPE : SIGXFSZ, &pending);
	pthread_sigmask(SIG_SETMASK, &saved, NULL);
	return ret;
}

void guest_warn(const char *format, ...)
{
	KEEP_ERRNO;
	char message[512], line[sizeof(struct phrase) + 16];
	va_list args;
	int length;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	length = snprintf(line, sizeof(line), "fi_profile: %s\n",
			  format_text(message).text);
	guest_write(STDERR_FILENO, line, (size_t) length);
}
