/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "common.h"
#include "record/files.h"

int make_directories(const char *dir)
{
	char path[PATH_MAX];

	if (!mkdir(dir, 0777) || errno == EEXIST)
		return 0;
	if (errno != ENOENT || !dir[0])
		return -errno;
	SET_TEXT(path, dir);
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0777);
		*slash = '/';
	}
	return !mkdir(path, 0777) || errno == EEXIST ? 0 : -errno;
}
