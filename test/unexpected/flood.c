/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Ranks 1 and 2 each send rank 0 EARLY messages before it posts a receive for
 * any. Then come the other ways in which MPI meets a waiting message.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define EARLY 2000
#define TAGS 10
#define LARGE 100000

enum {
	TAG_SENT = TAGS,
	TAG_GO,
	TAG_PROBED,
	TAG_SYNC,
	TAG_LARGE,
	TAG_UNSENT
};

#define WORLD MPI_COMM_WORLD
#define REQUIRE(condition) ((condition) ? (void) 0 : give_up(#condition))

static int large[LARGE];

static void give_up(const char *condition)
{
	fprintf(stderr, "FAIL: %s\n", condition);
	MPI_Abort(WORLD, 1);
}

static int receive(int source, int tag)
{
	int value = -1;

	MPI_Recv(&value, 1, MPI_INT, source, tag, WORLD, MPI_STATUS_IGNORE);
	return value;
}

static void send_all(int rank)
{
	static int values[EARLY];
	static MPI_Request requests[EARLY];

	for (int i = 0; i < EARLY; i++) {
		values[i] = rank * EARLY + i;
		MPI_Isend(&values[i], 1, MPI_INT, 0, i % TAGS, WORLD,
			  &requests[i]);
	}
	MPI_Send(&rank, 1, MPI_INT, 0, TAG_SENT, WORLD);
	for (int i = 0; i < EARLY; i++)
		MPI_Wait(&requests[i], MPI_STATUS_IGNORE);

	receive(0, TAG_GO);
	large[LARGE - 1] = rank;
	MPI_Send(&rank, 1, MPI_INT, 0, TAG_PROBED, WORLD);
	MPI_Ssend(&rank, 1, MPI_INT, 0, TAG_SYNC, WORLD);
	MPI_Send(large, LARGE, MPI_INT, 0, TAG_LARGE, WORLD);
}

static void receive_flood(void)
{
	int next[] = { 0, EARLY, 2 * EARLY };

	REQUIRE(receive(1, TAG_SENT) == 1);
	REQUIRE(receive(2, TAG_SENT) == 2);
	for (int i = TAGS - 1; i < EARLY; i += TAGS) {
		REQUIRE(receive(2, TAGS - 1) == 2 * EARLY + i);
		REQUIRE(receive(1, TAGS - 1) == EARLY + i);
	}
	for (int i = 0; i < 2 * (EARLY - EARLY / TAGS); i++) {
		int value = receive(MPI_ANY_SOURCE, MPI_ANY_TAG);
		int *wanted = &next[1 + (value >= 2 * EARLY)];

		REQUIRE(value == *wanted);
		*wanted += value % TAGS == TAGS - 2 ? 2 : 1;
	}
}

static void probe_and_receive(int source)
{
	MPI_Message message;
	MPI_Request request;
	MPI_Status status;
	int value = source;

	MPI_Send(&value, 1, MPI_INT, source, TAG_GO, WORLD);
	MPI_Probe(source, TAG_SYNC, WORLD, &status);
	MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &message, &status);
	REQUIRE(status.MPI_SOURCE == source && status.MPI_TAG == TAG_PROBED);
	REQUIRE(receive(MPI_ANY_SOURCE, MPI_ANY_TAG) == source);
	value = 0;
	MPI_Mrecv(&value, 1, MPI_INT, &message, &status);
	REQUIRE(value == source);

	MPI_Probe(source, TAG_LARGE, WORLD, &status);
	MPI_Get_count(&status, MPI_INT, &value);
	REQUIRE(value == LARGE);
	MPI_Recv(large, LARGE, MPI_INT, source, TAG_LARGE, WORLD, &status);
	REQUIRE(large[LARGE - 1] == source);

	MPI_Irecv(&value, 1, MPI_INT, source, TAG_UNSENT, WORLD, &request);
	MPI_Cancel(&request);
	MPI_Wait(&request, &status);
	MPI_Test_cancelled(&status, &value);
	REQUIRE(value);
}

int main(int argc, char **argv)
{
	int rank;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(WORLD, &rank);
	if (rank) {
		send_all(rank);
		receive(0, TAG_GO);
	} else {
		receive_flood();
		probe_and_receive(1);
		probe_and_receive(2);
		MPI_Send(&rank, 1, MPI_INT, 1, TAG_GO, WORLD);
		MPI_Send(&rank, 1, MPI_INT, 2, TAG_GO, WORLD);
	}
	MPI_Finalize();
	return 0;
}
