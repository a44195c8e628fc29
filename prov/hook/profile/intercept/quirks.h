/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Where a provider, named as in fi_info, departs from the manual. */
#ifndef INTERCEPT_QUIRKS_H
#define INTERCEPT_QUIRKS_H

#include <rdma/fabric.h>

#include "common.h"

/* It recognises this domain by its ops pointer, which must then stay. */
bool quirk_compares_domain_ops(const char *provider,
			       const struct fi_info *info);

/* FI_CQ_FORMAT_UNSPEC is known to give FI_CQ_FORMAT_CONTEXT. */
bool quirk_defaults_to_context(const char *provider);

/* Remote CQ data comes without FI_REMOTE_CQ_DATA. */
bool quirk_data_unflagged(const char *provider);

/* The default flags can ask for a completion of fi_recvmsg too. */
bool quirk_receives_with_defaults(const char *provider);

/* fi_av_lookup crashes it. */
bool quirk_cannot_look_up(const char *provider);

/* Such an endpoint on such a domain is its own, opened from any thread. */
bool quirk_opens_connections(const char *provider, enum fi_ep_type domain_type,
			     enum fi_ep_type type);

/* The completion of a call with FI_INJECT comes without its context. */
bool quirk_injects_lose_context(const char *provider);

#endif
