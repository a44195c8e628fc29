/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Preloaded, it stands for a host process's own, incompatible hwloc. */
#include <hwloc.h>
#include <stdlib.h>

unsigned int hwloc_get_api_version(void)
{
	return 0x00010b06;
}

int hwloc_topology_init(hwloc_topology_t *topologyp)
{
	abort();
}
