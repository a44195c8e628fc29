/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The directories that hold records. */
#ifndef RECORD_FILES_H
#define RECORD_FILES_H

/* Makes a directory and its parents, if need be. Returns 0 or -errno. */
int make_directories(const char *dir);

#endif
