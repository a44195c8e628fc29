/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "params.h"
#include "unexpected/policy.h"
#include "unexpected/scout.h"

#define V(major, minor) FI_VERSION(major, minor)
#define LATEST V(2, 0xffff)

/* Capabilities of libfabric 2 that direct receives in other ways. */
#define OTHERWISE_DIRECTED ((UINT64_C(1) << 45) | (UINT64_C(1) << 48))
/* A mode of libfabric 1, in which FI_CLAIM means something else. */
#define BUFFERED_RECV (UINT64_C(1) << 51)

#define TCP_DEFAULT_SAVED 64

#define UTIL_SRX (TRAIT_PEEK_COMPLETES | TRAIT_DISCARDS_AT_CLOSE)
#define SHM (UTIL_SRX | TRAIT_DATA_COMPLETES)
#define LNX (TRAIT_PEEK_COMPLETES | TRAIT_ALIASES | TRAIT_DATA_MAY_COMPLETE)
#define SOCKETS                                                           \
	(TRAIT_PEEK_COUNTS | TRAIT_MATCHES_LATE | TRAIT_STRANGERS_MATCH | \
	 TRAIT_ALIASES | TRAIT_SLEEPS_THROUGH_ERRORS | TRAIT_PROGRESS_LINGERS)

/* The first row that fits applies. A name that starts with ; is a suffix. */
static const struct row {
	const char *provider;
	uint32_t first, last;
	enum rec_method method; /* UNDECIDED: untried */
	unsigned int traits;
	const char *fault; /* that rules out a stronger method */
} rows[] = {
	{ "tcp;ofi_rxm", V(1, 17), V(1, 17), REC_METHOD_CLAIM,
	  TRAIT_PEEK_COMPLETES, NULL },
	{ "tcp;ofi_rxm", V(2, 0), LATEST, REC_METHOD_CLAIM, UTIL_SRX, NULL },
	{ "tcp", V(2, 0), LATEST, REC_METHOD_CLAIM,
	  TRAIT_SHARES_QUEUE | TRAIT_SAVES_FEW, NULL },
	{ "shm", V(2, 0), LATEST, REC_METHOD_CLAIM, SHM, NULL },
	{ "sm2", V(2, 0), LATEST, REC_METHOD_CLAIM, SHM, NULL },
	{ "lnx", V(2, 0), LATEST, REC_METHOD_CLAIM, LNX, NULL },
	{ "sockets", 0, LATEST, REC_METHOD_CLAIM, SOCKETS, NULL },
	{ "udp;ofi_rxd", 0, LATEST, REC_METHOD_PEEK, 0,
	  "claims fail or crash on rxd" },
	{ "net", V(1, 17), V(1, 17), REC_METHOD_PEEK, TRAIT_SHARES_QUEUE,
	  "net claims the same message for ever" },
	{ "shm", 0, V(1, 18), REC_METHOD_LEDGER, 0,
	  "a peek swallows a message on shm before libfabric 1.19" },

	{ "tcp", 0, UINT32_MAX, REC_METHOD_UNDECIDED,
	  TRAIT_SHARES_QUEUE | TRAIT_SAVES_FEW, NULL },
	{ "sockets", 0, UINT32_MAX, REC_METHOD_UNDECIDED, SOCKETS, NULL },
	{ ";ofi_rxd", 0, UINT32_MAX, REC_METHOD_UNDECIDED, 0,
	  "claims fail or crash on rxd" },
	{ "ucx", 0, UINT32_MAX, REC_METHOD_UNDECIDED, 0,
	  "ucx matches claims by tag" },
	{ "cxi", 0, UINT32_MAX, REC_METHOD_LEDGER, 0,
	  "cxi answers peeks late, and they move its counters" },
	{ ";ofi_rxm", 0, V(1, 0xffff), REC_METHOD_UNDECIDED,
	  TRAIT_PEEK_COMPLETES, NULL },
	{ ";ofi_rxm", 0, UINT32_MAX, REC_METHOD_UNDECIDED, UTIL_SRX, NULL },
	{ "efa", 0, UINT32_MAX, REC_METHOD_UNDECIDED, UTIL_SRX, NULL },
	{ "shm", 0, UINT32_MAX, REC_METHOD_UNDECIDED, SHM, NULL },
	{ "sm2", 0, UINT32_MAX, REC_METHOD_UNDECIDED, SHM, NULL },
	{ "lnx", 0, UINT32_MAX, REC_METHOD_UNDECIDED, LNX, NULL },
	{ NULL, 0, UINT32_MAX, REC_METHOD_UNDECIDED, 0, NULL },
};

static bool named(const char *provider, const char *name)
{
	const char *suffix = strrchr(provider, ';');

	if (name[0] == ';')
		return suffix && !strcasecmp(suffix, name);
	return !strcasecmp(provider, name);
}

static const struct row *row_of(const char *provider)
{
	const struct row *row = rows;
	uint32_t version = fi_version();

	while (row->provider &&
	       !(named(provider, row->provider) && row->first <= version &&
		 version <= row->last))
		row++;
	return row;
}

static void weaken(struct policy *policy, enum rec_method method,
		   const char *reason)
{
	if (reason && method < policy->method) {
		policy->method = method;
		policy->reason = reason;
	}
}

/* As libfabric reads a boolean. */
static bool setting_is(const char *name, bool wanted)
{
	static const char *const words[2][4] = { { "0", "false", "no", "off" },
						 { "1", "true", "yes", "on" } };
	const char *value = getenv(name);

	for (size_t i = 0; value && i < ARRAY_SIZE(words[0]); i++)
		if (!strcasecmp(value, words[wanted][i]))
			return true;
	return false;
}

static const char *rxm_fault(const char *provider)
{
	bool segments = setting_is("FI_OFI_RXM_ENABLE_DYN_RBUF", false) ||
			getenv("FI_OFI_RXM_SAR_LIMIT") ||
			!named(provider, "tcp;ofi_rxm");

	if (!named(provider, ";ofi_rxm"))
		return NULL;
	if (setting_is("FI_OFI_RXM_ENABLE_PASSTHRU", true))
		return "FI_OFI_RXM_ENABLE_PASSTHRU hands matching to another "
		       "provider";
	if (segments && fi_version() < V(2, 0))
		return "rxm may cut messages up, and a peek then sees each "
		       "piece";
	return NULL;
}

static const char *domain_fault(const struct object *domain)
{
	uint32_t threading = domain->rec->threading;

	if (params.mode == REC_MODE_OFF)
		return "FI_PROFILE_UNEXPECTED is off";
	if (params.above_other_hooks)
		return "another hook comes before profile in FI_HOOK";
	if (threading != FI_THREAD_SAFE && threading != FI_THREAD_DOMAIN &&
	    threading != FI_THREAD_COMPLETION)
		return "the threading model lets no reader of a CQ use its "
		       "endpoints";
	if (domain->api_version < V(1, 5))
		return "the application asks for an API older than 1.5";
	return rxm_fault(domain->rec->provider);
}

static struct policy domain_policy(const struct object *domain)
{
	const char *provider = domain->rec->provider;
	const struct row *row = row_of(provider);
	struct policy policy = { .method = REC_METHOD_CLAIM,
				 .traits = row->traits };

	weaken(&policy, REC_METHOD_LEDGER, domain_fault(domain));
	if (row->method != REC_METHOD_UNDECIDED) {
		weaken(&policy, row->method, row->fault);
	} else if (params.try_method && named(provider, params.try_provider)) {
		weaken(&policy, REC_METHOD_PEEK, row->fault);
		weaken(&policy, params.try_method,
		       "FI_PROFILE_TRY allows only peeks");
	} else {
		weaken(&policy, REC_METHOD_LEDGER,
		       "peeks are untried on this provider and version; see "
		       "FI_PROFILE_TRY");
	}
	return policy;
}

void policy_foresee(struct object *domain)
{
	STORE_RELAXED(domain->may_look,
		      domain_policy(domain).method > REC_METHOD_LEDGER);
}

struct receive_facts receive_facts_of(const struct fi_info *info)
{
	struct receive_facts facts = { 0 };

	if (!info)
		return facts;
	facts.caps = info->caps;
	facts.mode = info->mode;
	if (info->rx_attr) {
		facts.caps =
			info->rx_attr->caps ? info->rx_attr->caps : info->caps;
		facts.mode |= info->rx_attr->mode;
	}
	return facts;
}

static uint32_t open_in_domain(const struct object *endpoint,
			       enum rec_type type)
{
	return LOAD_RELAXED(endpoint->parent->open_children[type]);
}

const char *policy_against_looks(const struct object *endpoint,
				 unsigned int traits)
{
	if (LOAD_RELAXED(registry.process->counters[COUNTER_UNCOUNTED]))
		return "the record had no room to follow everything";
	if ((traits & TRAIT_SHARES_QUEUE) &&
	    open_in_domain(endpoint, REC_EP) > 1)
		return "a peek would see the other endpoints of the domain";
	if ((traits & TRAIT_PEEK_COUNTS) && endpoint->rec->queue[REC_RX].cntr)
		return "a peek would move the receive counter";
	return NULL;
}

const char *policy_against_claims(const struct object *endpoint)
{
	if ((endpoint->rec->caps & FI_TRIGGER) &&
	    open_in_domain(endpoint, REC_CNTR))
		return "a triggered receive would miss a claimed message";
	if (endpoint->rec->caps & FI_COLLECTIVE)
		return "a claim could take a collective's message";
	return NULL;
}

static const char *endpoint_fault(const struct object *endpoint,
				  const struct receive_facts *facts)
{
	const struct rec_object *rec = endpoint->rec;
	const struct object *cq = endpoint->queue[REC_RX].cq;
	bool version_1 = fi_version() < V(2, 0);

	if (endpoint->type != REC_EP || rec->shared_rx)
		return "peeks are untried on shared and scalable contexts";
	if (rec->ep_type != FI_EP_RDM)
		return "peeks are untried on endpoints other than FI_EP_RDM";
	if ((facts->mode & FI_MSG_PREFIX) ||
	    (version_1 && (facts->mode & BUFFERED_RECV)))
		return "peeks are untried with prefixed or buffered receives";
	if (!version_1 && (rec->caps & OTHERWISE_DIRECTED) &&
	    !(rec->caps & FI_DIRECTED_RECV))
		return "peeks are untried with this kind of directed receive";
	if (!cq || cq->rec->cq_format != FI_CQ_FORMAT_TAGGED)
		return "the receive CQ's format has no tags";
	if (!cq->scout)
		return "the hook ran out of memory";
	return scout_obstacle(cq->scout);
}

/* Providers go by the domain's, the endpoint's or its receive side's. */
static void decide_direction(struct policy *policy,
			     const struct object *endpoint,
			     const struct receive_facts *facts)
{
	uint64_t domain = endpoint->parent->rec->caps,
		 own = endpoint->rec->caps;
	bool some = (domain | own | facts->caps) & FI_DIRECTED_RECV;

	policy->directed = (domain & own & facts->caps & FI_DIRECTED_RECV) &&
			   endpoint->av && endpoint->av->book;
	if (some && !policy->directed)
		weaken(policy, REC_METHOD_PEEK,
		       "a claim would not learn the sender that receives name");
}

static void find_peer_limit(struct policy *policy,
			    const struct object *endpoint)
{
	const char *setting = "FI_TCP_MAX_SAVED", *value = getenv(setting);
	long limit = value ? strtol(value, NULL, 0) : TCP_DEFAULT_SAVED;

	if (!(policy->traits & TRAIT_SAVES_FEW) ||
	    endpoint->rec->ep_type != FI_EP_RDM)
		return;
	policy->peer_limit = (uint32_t) MIN(MAX(limit, 0), INT32_MAX);
	policy->limit_setting = setting;
	if (!policy->peer_limit)
		weaken(policy, REC_METHOD_PEEK, "FI_TCP_MAX_SAVED is 0");
	if (endpoint->rec->queue[REC_RX].cntr)
		weaken(policy, REC_METHOD_PEEK,
		       "claims on tcp would disturb the receive counter");
}

/* Where a claim's completion could not be made to behave as the real one. */
static const char *completion_fault(const struct object *endpoint,
				    unsigned int traits)
{
	const struct queue *queue = &endpoint->queue[REC_RX];

	if ((traits & TRAIT_DATA_MAY_COMPLETE) &&
	    !(queue->implied_flags & FI_COMPLETION))
		return "with selective completion, a claim hides whether a "
		       "receive would complete";
	if ((traits & TRAIT_SLEEPS_THROUGH_ERRORS) &&
	    endpoint->rec->threading == FI_THREAD_SAFE && queue->cq &&
	    queue->cq->scout && queue->cq->scout->has_wait_object)
		return "a peek at a claimed message would not wake another "
		       "thread";
	return NULL;
}

static bool receives_tags(const struct object *endpoint)
{
	uint64_t caps = endpoint->rec->caps;

	return (endpoint->type == REC_EP || endpoint->type == REC_RX_CTX) &&
	       (caps & FI_TAGGED) && ((caps & FI_RECV) || !(caps & FI_SEND));
}

struct policy policy_choose(const struct object *endpoint,
			    const struct receive_facts *facts)
{
	const struct object *domain = endpoint->parent;
	struct policy policy = { .method = REC_METHOD_UNDECIDED };

	if (!receives_tags(endpoint))
		return policy;
	while (domain->type != REC_DOMAIN)
		domain = domain->parent;
	policy = domain_policy(domain);
	weaken(&policy, REC_METHOD_LEDGER, endpoint_fault(endpoint, facts));
	weaken(&policy, REC_METHOD_LEDGER,
	       policy_against_looks(endpoint, policy.traits));
	weaken(&policy, REC_METHOD_PEEK, policy_against_claims(endpoint));
	weaken(&policy, REC_METHOD_PEEK,
	       completion_fault(endpoint, policy.traits));
	decide_direction(&policy, endpoint, facts);
	find_peer_limit(&policy, endpoint);
	return policy;
}
