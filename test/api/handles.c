/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What a handle reads, and for how long: on the mock provider. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "api/rig.h"
#include "provider/cases.h"

CASE(every_counter_is_listed_before_use)
{
	struct rig rig = rig_open(NULL, NULL);
	char name[64];

	for (enum call_id call = 0; call < CALLS; call++) {
		snprintf(name, sizeof(name), "op.%s.count",
			 call_descs[call].name);
		EXPECT(var(rig.prof, name), 0);
	}
	for (enum counter_id counter = 0; counter < COUNTERS; counter++)
		REQUIRE(is_listed(
			rig.prof,
			id_of(rig.prof, counter_descs[counter].name)));
	rig_close(&rig);
}

static ssize_t refusal;

static ssize_t refuse(const struct mock_call *call)
{
	return refusal;
}

CASE(calls_are_counted_by_result_and_size)
{
	struct rig rig = rig_open(NULL, NULL);

	inject(rig.ep, 1, 0);
	inject(rig.ep, 2, 1023);
	inject(rig.ep, 3, 1024);
	inject(rig.ep, 4, 2047);
	mock.script = refuse;
	refusal = -FI_EAGAIN;
	for (int i = 0; i < 5; i++)
		EXPECT(fi_tinject(rig.ep, "", 1, 0, 0), refusal);
	EXPECT(var(rig.prof, "tx.eagain_run"), 5);
	refusal = -FI_EIO;
	EXPECT(fi_tinject(rig.ep, "", 1, 0, 0), refusal);

	EXPECT(var(rig.prof, "op.tinject.count"), 10);
	EXPECT(var(rig.prof, "op.tinject.bytes"), 2046 + 3072 + 8188);
	EXPECT(var(rig.prof, "op.tinject.eagain"), 5);
	EXPECT(var(rig.prof, "op.tinject.errors"), 1);
	EXPECT(var(rig.prof, "op.tinject.size.0"), 1);
	EXPECT(var(rig.prof, "op.tinject.size.1"), 0);
	EXPECT(var(rig.prof, "op.tinject.size.512"), 2);
	EXPECT(var(rig.prof, "op.tinject.size.1024"), 7);
	mock.script = NULL;
	inject(rig.ep, 1, 1);
	EXPECT(var(rig.prof, "tx.eagain_run"), 0);
	rig_close(&rig);
}

CASE(wider_scopes_come_from_ancestors)
{
	struct rig rig = rig_open(NULL, NULL);
	struct port *other = port_open(rig.net, NULL);
	uint64_t opened = var(rig.prof, "mr.opened");
	struct fid_mr *mr;

	inject(other->ep, 3, 1);
	post_receive(other->ep, 1, NULL);
	finish_receive(other->rx_cq, 1, NULL, FI_ETRUNC);
	CHECK(fi_mr_reg(rig.net->domain, &rig, 100, FI_SEND, 0, 0, 0, &mr,
			NULL));
	for (int bracket = 0; bracket < 2; bracket++) {
		EXPECT(var(rig.prof, "op.tinject.count"), 0);
		EXPECT(var(rig.prof, "rx.failed"), 0);
		EXPECT(var(rig.prof, "cq.error.ETRUNC"), 1);
		EXPECT(var(rig.prof, "op.mr_reg.bytes"), 100);
		EXPECT(var(rig.prof, "mr.bytes"), 100);
		EXPECT(var(rig.prof, "mr.opened"), opened + 1);
		EXPECT(var(rig.prof, "endpoint.opened") -
			       var(rig.prof, "endpoint.closed"),
		       2);
		REQUIRE(var(rig.prof, "process.resident_bytes") > 1 << 20);
		fi_profile_start_reads(rig.prof, 0);
	}
	CHECK(fi_close(&mr->fid));
	rig_close(&rig);
}

/* More than the record keeps: the counts of the others are in the domain. */
CASE(a_domain_sums_closed_endpoints)
{
	struct rig rig = rig_open(NULL, NULL);
	struct fid_profile *domain = open_profile(rig.net->domain);
	struct fid_profile *fabric = open_profile(rig.net->fabric);

	for (int i = 1; i <= 100; i++) {
		struct port *port = port_open(rig.net, NULL);

		inject(port->ep, 2, 5);
		post_receive(port->ep, 1, NULL);
		port_close(port);
		EXPECT(var(domain, "op.tinject.bytes"), 10 * i);
	}
	EXPECT(var(fabric, "op.tinject.count"), 200);
	EXPECT(var(domain, "rx.canceled"), 100);
	EXPECT(var(domain, "rx.pending_peak"), 1);
	EXPECT(count_pending(domain), 0);
	CHECK(fi_profile_close(domain));
	CHECK(fi_profile_close(fabric));
	rig_close(&rig);
}

CASE(contexts_have_handles)
{
	struct rig rig = rig_open(NULL, NULL);
	struct fid_ep *scalable, *contexts[3];
	struct fid_profile *prof;

	CHECK(fi_scalable_ep(rig.net->domain, rig.net->info, &scalable, NULL));
	CHECK(fi_tx_context(scalable, 0, NULL, &contexts[0], NULL));
	CHECK(fi_tx_context(scalable, 1, NULL, &contexts[1], NULL));
	CHECK(fi_rx_context(scalable, 0, NULL, &contexts[2], NULL));
	for (int i = 0; i < 3; i++) {
		CHECK(fi_ep_bind(contexts[i], &rig.cq->fid,
				 i < 2 ? FI_TRANSMIT : FI_RECV));
		CHECK(fi_enable(contexts[i]));
	}
	inject(contexts[1], 1, 1);
	post_receive(contexts[2], 1, NULL);
	for (int i = 0; i < 3; i++) {
		prof = open_profile(contexts[i]);
		EXPECT(var(prof, "op.tinject.count"), i == 1);
		EXPECT(count_pending(prof), i == 2);
		CHECK(fi_profile_close(prof));
	}
	prof = open_profile(scalable);
	EXPECT(count_pending(prof), 1);
	for (int i = 0; i < 3; i++)
		CHECK(fi_close(&contexts[i]->fid));
	EXPECT(var(prof, "op.tinject.count"), 1);
	CHECK(fi_profile_close(prof));
	CHECK(fi_close(&scalable->fid));
	rig_close(&rig);
}

CASE(reset_is_one_handles_own)
{
	struct rig rig = rig_open(NULL, NULL);
	struct fid_profile *other = open_profile(rig.ep);
	uint64_t recorded = seen_calls(CALL_TINJECT);

	inject(rig.ep, 3, 8);
	post_receive(rig.ep, 1, NULL);
	post_receive(rig.ep, 2, NULL);
	finish_receive(rig.cq, 1, NULL, 0);
	fi_profile_reset(rig.prof, 0);
	inject(rig.ep, 2, 8);

	EXPECT(var(rig.prof, "op.tinject.count"), 2);
	EXPECT(var(rig.prof, "op.tinject.bytes"), 16);
	EXPECT(var(rig.prof, "cq.completions"), 0);
	EXPECT(var(rig.prof, "endpoint.opened"), 0);
	EXPECT(var(rig.prof, "rx.pending"), 1);
	EXPECT(var(rig.prof, "rx.pending_peak"), 2);
	EXPECT(var(other, "op.tinject.count"), 5);
	EXPECT(seen_calls(CALL_TINJECT), recorded + 5);
	CHECK(fi_profile_close(other));
	rig_close(&rig);
}

CASE(reset_within_a_snapshot_misses_nothing)
{
	struct rig rig = rig_open(NULL, NULL);

	inject(rig.ep, 3, 8);
	fi_profile_start_reads(rig.prof, 0);
	inject(rig.ep, 4, 8);
	EXPECT(var(rig.prof, "op.tinject.count"), 3);
	fi_profile_reset(rig.prof, 0);
	EXPECT(var(rig.prof, "op.tinject.count"), 0);
	fi_profile_end_reads(rig.prof, 0);
	EXPECT(var(rig.prof, "op.tinject.count"), 4);
	rig_close(&rig);
}

static void *read_and_reset(void *prof)
{
	EXPECT(var(prof, "op.tinject.count"), 3);
	fi_profile_end_reads(prof, 0);
	fi_profile_reset(prof, 0);
	return NULL;
}

CASE(snapshots_nest_and_are_per_thread)
{
	struct rig rig = rig_open(NULL, NULL);
	pthread_t thread;

	fi_profile_end_reads(rig.prof, 0);
	inject(rig.ep, 1, 8);
	fi_profile_start_reads(rig.prof, 0);
	inject(rig.ep, 2, 8);
	fi_profile_start_reads(rig.prof, 0);
	EXPECT(var(rig.prof, "op.tinject.count"), 1);
	fi_profile_end_reads(rig.prof, 0);
	EXPECT(pthread_create(&thread, NULL, read_and_reset, rig.prof), 0);
	EXPECT(pthread_join(thread, NULL), 0);
	EXPECT(var(rig.prof, "op.tinject.count"), 1);
	fi_profile_end_reads(rig.prof, 0);
	EXPECT(var(rig.prof, "op.tinject.count"), 0);
	rig_close(&rig);
}

static void expect_dead(struct fid_profile *prof, uint32_t id)
{
	struct fi_profile_info info = { .size = sizeof(info) };
	struct fi_profile_op op = { .size = sizeof(op) };
	const int dead = -FI_EOPBADSTATE;
	uint64_t value;
	size_t count;

	fi_profile_reset(prof, 0);
	fi_profile_start_reads(prof, 0);
	EXPECT(fi_profile_read_u64(prof, id, &value), dead);
	fi_profile_end_reads(prof, 0);
	EXPECT(fi_profile_query_vars(prof, NULL, &count), dead);
	EXPECT(fi_profile_query_events(prof, NULL, &count), dead);
	EXPECT(fi_profile_register_callback(prof, FI_EVENT_PROFILE_STALL,
					    ignore_event, NULL),
	       dead);
	EXPECT(ext->read_vars(prof, &id, &value, 1), dead);
	EXPECT(ext->find_var(prof, "tx.pending", &id), dead);
	EXPECT(ext->describe_var(prof, id, &info), dead);
	EXPECT(ext->describe_event(prof, FI_EVENT_PROFILE_STALL, &info), dead);
	EXPECT(ext->query_pending(prof, NULL, &count), dead);
	EXPECT(ext->find_pending(prof, NULL, &op), dead);
	EXPECT(fi_profile_close(prof), 0);
}

CASE(a_handle_outlives_its_object)
{
	struct rig rig = rig_open(NULL, NULL);
	struct fid_profile *handles[] = { open_profile(rig.net->fabric),
					  rig.prof,
					  open_profile(rig.net->domain) };
	uint32_t id = id_of(rig.prof, "op.tinject.count");
	uint64_t recorded = seen_calls(CALL_TINJECT);

	inject(rig.ep, 3, 8);
	fi_profile_start_reads(rig.prof, 0);
	CHECK(fi_profile_register_callback(rig.prof, FI_EVENT_PROFILE_STALL,
					   ignore_event, NULL));
	net_close(rig.net);
	for (size_t i = 0; i < ARRAY_SIZE(handles); i++) {
		EXPECT(seen_calls(CALL_TINJECT), recorded + 3);
		expect_dead(handles[i], id);
	}
	EXPECT(seen_calls(CALL_TINJECT), recorded + 3);
}

CASE(a_child_cannot_use_its_parents_handle)
{
	struct rig rig = rig_open(NULL, NULL);
	uint32_t id = id_of(rig.prof, "op.tinject.count");
	int status;
	pid_t child;

	inject(rig.ep, 3, 8);
	child = (pid_t) CHECK(fork());
	if (!child) {
		expect_dead(rig.prof, id);
		rig = rig_open(NULL, NULL);
		inject(rig.ep, 1, 8);
		EXPECT(var(rig.prof, "op.tinject.count"), 1);
		EXPECT(var(rig.prof, "endpoint.opened"), 1);
		_exit(0);
	}
	EXPECT(waitpid(child, &status, 0), child);
	EXPECT(status, 0);
	EXPECT(var(rig.prof, "op.tinject.count"), 3);
	rig_close(&rig);
}

static ssize_t serve_vendor_ops(const struct mock_call *call)
{
	if (strcmp(call->name, "open_ops") != 0)
		return MOCK_PASS;
	EXPECT(strcmp(as_context(call->args[0]), "vendor_ops"), 0);
	*(void **) as_context(call->args[2]) = call->fid;
	return 0;
}

CASE(other_names_reach_the_provider)
{
	struct rig rig = rig_open(NULL, NULL);
	struct fid *fids[] = { &rig.ep->fid, &rig.net->domain->fid,
			       &rig.net->fabric->fid };
	struct fi_profile_ext_ops *table;
	struct fid_profile *prof;
	void *ops;

	EXPECT(fi_profile_open(&rig.cq->fid, 0, &prof, NULL), -FI_ENOSYS);
	mock.script = serve_vendor_ops;
	for (size_t i = 0; i < ARRAY_SIZE(fids); i++) {
		CHECK(fi_open_ops(fids[i], "vendor_ops", 0, &ops, NULL));
		REQUIRE(ops == fids[i]);
		CHECK(fi_profile_open_ext(fids[i], &table));
		REQUIRE(table == ext);
	}
	EXPECT(ext->size, sizeof(*ext));
	EXPECT(ext->version, FI_PROFILE_EXT_VERSION);
	rig_close(&rig);
}
