/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "nic/sysfs.h"
#include "record/proc.h"

struct path path_of(const char *format, ...)
{
	struct path path;
	va_list args;

	va_start(args, format);
	if (vsnprintf(path.text, sizeof(path.text), format, args) >=
	    (int) sizeof(path.text))
		path.text[0] = '\0';
	va_end(args);
	return path;
}

const char *sysfs_root(void)
{
	const char *root = getenv("HWLOC_FSROOT");

	return root ? root : "";
}

struct path sysfs_device(const char *root, enum rec_nic_class nic_class,
			 const char *name)
{
	static const char *const classes[REC_NIC_CLASSES] = {
		[REC_NIC_NETDEV] = "net",
		[REC_NIC_RDMA] = "infiniband",
		[REC_NIC_CXI] = "cxi",
	};

	if (!classes[nic_class] || name[0] == '.' || strchr(name, '/'))
		return (struct path){ "" };
	return path_of("%s/sys/class/%s/%s", root, classes[nic_class], name);
}

static struct path join(const char *directory, const char *file)
{
	return directory[0] ? path_of("%s/%s", directory, file)
			    : (struct path){ "" };
}

bool sysfs_exists(const char *directory, const char *file)
{
	return !access(join(directory, file).text, F_OK);
}

bool sysfs_text(const char *directory, const char *file, char *text,
		size_t size)
{
	read_text(join(directory, file).text, text, size);
	text[strcspn(text, "\n")] = '\0';
	return text[0];
}

bool sysfs_number(const char *directory, const char *file, uint64_t *value)
{
	uint64_t number;
	char text[32];

	if (!sysfs_text(directory, file, text, sizeof(text)) ||
	    !isdigit((unsigned char) text[0]))
		return false;
	errno = 0;
	number = strtoull(text, NULL, 10);
	if (errno)
		return false;
	*value = number;
	return true;
}

struct listing sysfs_list(const char *directory, const char *pattern)
{
	struct listing listing = { 0 };
	int count = scandir(directory, &listing.at, NULL, versionsort);

	for (int i = 0; i < count; i++) {
		if (fnmatch(pattern, listing.at[i]->d_name, FNM_PERIOD))
			free(listing.at[i]);
		else
			listing.at[listing.count++] = listing.at[i];
	}
	return listing;
}

void listing_free(struct listing *listing)
{
	for (size_t i = 0; i < listing->count; i++)
		free(listing->at[i]);
	free(listing->at);
}
