/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Prints every variable and event that a handle can list:
 *   ID NAME CLASS UNIT SCOPE PART:SOURCE
 * A histogram is one line, NAME.N, with its first id and its length.
 */
#include <stdlib.h>
#include <string.h>

#include "api/client.h"

static const char *const classes[] = { "counter", "level",     "high-water",
				       "timer",	  "aggregate", "generic" };
static const char *const units[] = { "items", "calls", "bytes", "microseconds",
				     "none" };
static const char *const scopes[] = { "endpoint", "domain", "fabric", "process",
				      "node" };

static void print(const struct fi_profile_info *info, const char *name,
		  size_t buckets)
{
	REQUIRE(info->var_class < ARRAY_SIZE(classes) &&
		info->unit < ARRAY_SIZE(units) &&
		info->scope < ARRAY_SIZE(scopes));
	EXPECT(info->source.vendor, 0x9f0);
	printf("%08x %s %s %s %s %u:%05x", info->desc.id, name,
	       classes[info->var_class], units[info->unit], scopes[info->scope],
	       info->source.part, info->source.source);
	if (buckets)
		printf(" %zu", buckets);
	printf("\n");
}

/* Counts the buckets that follow on from bucket 0 in name, id and source. */
static size_t print_histogram(struct fid_profile *prof,
			      const struct fi_profile_desc *list, size_t count)
{
	struct fi_profile_info first = info_of(prof, list->name);
	int stem = (int) strlen(list->name) - 1;
	size_t buckets = 1;
	char name[64];

	for (; buckets < count; buckets++) {
		snprintf(name, sizeof(name), "%.*s%ju", stem, list->name,
			 (uintmax_t) 1 << (buckets - 1));
		if (strcmp(list[buckets].name, name) != 0)
			break;
		EXPECT(list[buckets].id, list->id + buckets);
		EXPECT(info_of(prof, name).source.source,
		       first.source.source + buckets);
	}
	snprintf(name, sizeof(name), "%.*sN", stem, list->name);
	print(&first, name, buckets);
	return buckets;
}

static void print_variables(struct fid_profile *prof)
{
	size_t count;
	struct fi_profile_desc *list = list_vars(prof, &count);

	for (size_t i = 0; i < count;) {
		struct fi_profile_info info = info_of(prof, list[i].name);
		const char *leaf = strrchr(list[i].name, '.');

		if (leaf && strcmp(leaf, ".0") == 0)
			i += print_histogram(prof, &list[i], count - i);
		else
			print(&info, list[i++].name, 0);
	}
	free(list);
}

static void print_events(struct fid_profile *prof)
{
	struct fi_profile_info info = { .size = sizeof(info) };
	struct fi_profile_desc list[64];
	size_t count = ARRAY_SIZE(list);

	CHECK(fi_profile_query_events(prof, list, &count));
	REQUIRE(count <= ARRAY_SIZE(list));
	for (size_t i = 0; i < count; i++) {
		CHECK(ext->describe_event(prof, list[i].id, &info));
		print(&info, info.desc.name, 0);
	}
}

int main(void)
{
	struct fi_info *hints = net_hints("sockets"), *info;
	struct net *net = net_open(fi_dupinfo(hints));
	struct fid_profile *prof = open_profile(net->fabric);
	struct fid_pep *pep;

	/* With both kinds of endpoint, a fabric lists the predefined too. */
	port_open(net, NULL);
	hints->ep_attr->type = FI_EP_MSG;
	info = net_find(hints, FIXTURE_API);
	REQUIRE(info);
	CHECK(fi_passive_ep(net->fabric, info, &pep, NULL));
	print_variables(prof);
	print_events(prof);

	CHECK(fi_profile_close(prof));
	CHECK(fi_close(&pep->fid));
	fi_freeinfo(info);
	fi_freeinfo(hints);
	net_close(net);
	return 0;
}
