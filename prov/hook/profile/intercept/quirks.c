/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <strings.h>

#include "intercept/quirks.h"

static bool is(const char *provider, const char *name)
{
	return !strcasecmp(provider, name);
}

static bool layered(const char *provider, const char *utility)
{
	const char *top = rindex(provider, ';');

	return top && is(top + 1, utility);
}

bool quirk_compares_domain_ops(const char *provider, const struct fi_info *info)
{
	return is(provider, "tcp") && info->ep_attr && info->domain_attr &&
	       info->ep_attr->type == FI_EP_RDM &&
	       info->domain_attr->threading == FI_THREAD_COMPLETION;
}

bool quirk_defaults_to_context(const char *provider)
{
	static const char *const known[] = { "tcp", "net", "udp",    "shm",
					     "sm2", "lnx", "sockets" };

	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (is(provider, known[i]))
			return true;
	return layered(provider, "ofi_rxm") || layered(provider, "ofi_rxd");
}

bool quirk_data_unflagged(const char *provider)
{
	return is(provider, "sockets") || (layered(provider, "ofi_rxm") &&
					   fi_version() < FI_VERSION(2, 0));
}

bool quirk_receives_with_defaults(const char *provider)
{
	return is(provider, "net") ||
	       (is(provider, "tcp") && fi_version() >= FI_VERSION(1, 18));
}

/* It copies from a NULL pointer, unless FI_UCX_ENABLE_SPAWN is set. */
bool quirk_cannot_look_up(const char *provider)
{
	return is(provider, "ucx");
}

bool quirk_opens_connections(const char *provider, enum fi_ep_type domain_type,
			     enum fi_ep_type type)
{
	return (is(provider, "net") || is(provider, "tcp")) &&
	       domain_type == FI_EP_RDM && type == FI_EP_MSG;
}

bool quirk_injects_lose_context(const char *provider)
{
	return layered(provider, "ofi_rxd");
}
