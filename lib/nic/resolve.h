/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* From a libfabric domain to the devices that carry its traffic. */
#ifndef NIC_RESOLVE_H
#define NIC_RESOLVE_H

#include <sys/socket.h>

#include "nic/machine.h"

/* What a provider says of a domain. Any pointer may be NULL. */
struct domain_clues {
	const char *provider;
	const char *nic_name; /* from fid_nic */
	const char *nic_pci;
	const char *domain;
	const struct sockaddr *source;
};

/*
 * Describes the domain in use, and adds its devices to nics unless they are
 * there. Returns false if the clues name nothing; loopback and shared memory
 * are something. With no device, use->reason says why.
 */
bool nics_resolve(struct nics *nics, struct machine *machine,
		  const struct domain_clues *clues, struct rec_nic_use *use);

/* Adds the machine's other NICs, as far as there is room. */
void nics_add_others(struct nics *nics, struct machine *machine);

#endif
