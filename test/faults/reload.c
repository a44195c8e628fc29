/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Loads libfabric, opens a domain and unloads it, again and again, as a library
 * that probes for transports does. It must not be linked with libfabric.
 */
#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>

#include <rdma/fi_domain.h>

#define LIBRARY "libfabric.so.1"
#define ROUNDS 10
#define FIND(library, name) ((__typeof__(name) *) dlsym(library, #name))

static void check(int result, const char *what)
{
	if (result)
		errx(EXIT_FAILURE, "%s gave %d", what, result);
}

static void register_memory(struct fi_info *info, struct fid_fabric *fabric)
{
	static char buffer[100];
	struct fid_domain *domain;
	struct fid_mr *mr;

	check(fi_domain(fabric, info, &domain, NULL), "fi_domain");
	check(fi_mr_reg(domain, buffer, sizeof(buffer), FI_SEND, 0, 1, 0, &mr,
			NULL),
	      "fi_mr_reg");
	check(fi_close(&mr->fid), "fi_close");
	check(fi_close(&domain->fid), "fi_close");
}

int main(void)
{
	for (int round = 0; round < ROUNDS; round++) {
		void *library = dlopen(LIBRARY, RTLD_NOW);
		struct fid_fabric *fabric;
		struct fi_info *info;

		if (!library)
			errx(EXIT_FAILURE, "%s", dlerror());
		check(FIND(library, fi_getinfo)(FI_VERSION(1, 17), "127.0.0.1",
						NULL, FI_SOURCE, NULL, &info),
		      "fi_getinfo");
		check(FIND(library, fi_fabric)(info->fabric_attr, &fabric,
					       NULL),
		      "fi_fabric");
		register_memory(info, fabric);
		check(fi_close(&fabric->fid), "fi_close");
		FIND(library, fi_freeinfo)(info);
		check(dlclose(library), "dlclose");
	}
	return 0;
}
