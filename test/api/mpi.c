/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * After traffic of every kind, what is pending under MPI is the receives that
 * nobody matched, and MPI's own standing buffers.
 */
#include <mpi.h>
#include <stdlib.h>

#include "api/client.h"
#include "provider/observe.h"

#define UNMATCHED 50
#define FIRST_TAG 0x4000
#define LARGEST (1 << 20)

/* Every layout of either MPI starts with at least this much of the tag. */
#define TAG_MASK 0xffff

static char out[LARGEST], in[LARGEST], unmatched[UNMATCHED][100];
static int rank, size, left, right;

/* MPI does not hand out its fids, but the record has them. */
static struct fid_profile *open_busiest_fabric(void)
{
	const struct snapshot *snapshot = observe();
	const struct snap_object *object, *busiest = NULL;

	array_for_each(object, snapshot->objects)
		if (!object->rec.closed_ns &&
		    object->counters[COUNTER_RX_COMPLETED] >
			    (busiest ? busiest->counters[COUNTER_RX_COMPLETED]
				     : 0))
			busiest = object;
	if (!busiest)
		fail("no traffic went through libfabric");
	object = snapshot_ancestor(snapshot, busiest, REC_FABRIC);
	return open_profile(as_context(object->rec.fid));
}

static void exchange(int length)
{
	MPI_Request request;
	MPI_Message message;

	MPI_Sendrecv(out, length, MPI_CHAR, right, 1, in, length, MPI_CHAR,
		     left, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);

	MPI_Issend(out, length, MPI_CHAR, right, 2, MPI_COMM_WORLD, &request);
	MPI_Probe(MPI_ANY_SOURCE, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	MPI_Recv(in, length, MPI_CHAR, MPI_ANY_SOURCE, 2, MPI_COMM_WORLD,
		 MPI_STATUS_IGNORE);
	MPI_Wait(&request, MPI_STATUS_IGNORE);

	MPI_Isend(out, length, MPI_CHAR, right, 3, MPI_COMM_WORLD, &request);
	MPI_Mprobe(left, 3, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
	MPI_Mrecv(in, length, MPI_CHAR, &message, MPI_STATUS_IGNORE);
	MPI_Wait(&request, MPI_STATUS_IGNORE);

	MPI_Bcast(in, length, MPI_CHAR, 0, MPI_COMM_WORLD);
}

static void make_traffic(void)
{
	int found, sum;

	for (int length = 1; length <= LARGEST; length *= 32)
		exchange(length);
	exchange(0);
	MPI_Iprobe(left, 99, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
	MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

static size_t count_standing(struct fid_profile *prof)
{
	size_t count, standing = 0;
	struct fi_profile_op *list = list_pending(prof, &count);

	while (count--)
		standing += (list[count].flags & FI_MULTI_RECV) != 0;
	free(list);
	return standing;
}

/* Receives first, first + step ... are listed, and nothing else. */
static void expect_unmatched(struct fid_profile *prof, int first, int step)
{
	size_t wanted = (size_t) (UNMATCHED - first + step - 1) / step, count;
	struct fi_profile_op *list;
	int found, next = first;

	/* MPI may return before it has read the completion of a send. */
	WHILE_WAITING(var(prof, "tx.pending"))
		MPI_Iprobe(left, 99, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
	EXPECT(count_pending(prof), wanted + count_standing(prof));
	list = list_pending(prof, &count);
	for (struct fi_profile_op *op = list; op < list + count; op++) {
		if (op->flags & FI_MULTI_RECV)
			continue;
		EXPECT(op->flags, FI_TAGGED | FI_RECV);
		EXPECT(op->tag & TAG_MASK, FIRST_TAG + next);
		EXPECT(op->len, next + 1);
		REQUIRE(op->buf == unmatched[next]);
		EXPECT(pending_with(prof, op->context).tag, op->tag);
		next += step;
	}
	EXPECT(seen(COUNTER_RX_PENDING), count);
	EXPECT(info_of(prof, "rx.pending").quality, FI_PROFILE_EXACT);
	free(list);
}

int main(int argc, char **argv)
{
	MPI_Request requests[UNMATCHED];
	struct fid_profile *prof;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	left = (rank + size - 1) % size;
	right = (rank + 1) % size;
	make_traffic();
	prof = open_busiest_fabric();
	expect_unmatched(prof, UNMATCHED, 1);

	for (int i = 0; i < UNMATCHED; i++)
		MPI_Irecv(unmatched[i], i + 1, MPI_CHAR,
			  i % 3 ? left : MPI_ANY_SOURCE, FIRST_TAG + i,
			  MPI_COMM_WORLD, &requests[i]);
	make_traffic();
	expect_unmatched(prof, 0, 1);
	MPI_Barrier(MPI_COMM_WORLD);

	for (int i = 0; i < UNMATCHED; i += 2) {
		MPI_Send(out, i + 1, MPI_CHAR, right, FIRST_TAG + i,
			 MPI_COMM_WORLD);
		MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
	}
	expect_unmatched(prof, 1, 2);

	for (int i = 1; i < UNMATCHED; i += 2) {
		MPI_Cancel(&requests[i]);
		MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
	}
	expect_unmatched(prof, UNMATCHED, 1);
	EXPECT(var(prof, "rx.canceled"), UNMATCHED / 2);
	CHECK(fi_profile_close(prof));
	MPI_Finalize();
	return 0;
}
