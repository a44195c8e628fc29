/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * usage: mpi ORDERS pingpong|rate [WAITING]
 *
 * Two ranks exchange 8-byte messages, with WAITING unexpected ones left in rank
 * 1's queue meanwhile. Rank N reads its orders from the FIFO ORDERS.N, so that
 * neither spins between slices. The last answer is the messages sent in all.
 */
#include <limits.h>
#include <mpi.h>
#include <string.h>

#include "worker.h"

#define WINDOW 16
#define WARM_UP 256

enum {
	TAG_DATA,
	TAG_ACK,
	TAG_WAITING
};

static int rank;
static uint64_t sent;

static void pass(int from, int tag)
{
	uint64_t word = 0;

	if (rank == from)
		MPI_Send(&word, 1, MPI_UINT64_T, !from, tag, MPI_COMM_WORLD);
	else
		MPI_Recv(&word, 1, MPI_UINT64_T, from, tag, MPI_COMM_WORLD,
			 MPI_STATUS_IGNORE);
	sent++;
}

static void ping_pong(uint64_t count)
{
	for (uint64_t i = 0; i < count; i++)
		pass((int) (i % 2), TAG_DATA);
}

static void stream(uint64_t count)
{
	MPI_Request requests[WINDOW];
	MPI_Status statuses[WINDOW];
	uint64_t words[WINDOW] = { 0 };

	for (uint64_t done = 0; done < count; done += WINDOW) {
		for (int i = 0; i < WINDOW; i++) {
			if (rank == 0)
				MPI_Isend(&words[i], 1, MPI_UINT64_T, 1,
					  TAG_DATA, MPI_COMM_WORLD,
					  &requests[i]);
			else
				MPI_Irecv(&words[i], 1, MPI_UINT64_T, 0,
					  TAG_DATA, MPI_COMM_WORLD,
					  &requests[i]);
		}
		MPI_Waitall(WINDOW, requests, statuses);
		sent += WINDOW;
		pass(1, TAG_ACK);
	}
}

/* One half of each waiting message's journey: the send, or the receive. */
static void move_waiting(int mover, uint64_t count)
{
	for (uint64_t i = 0; rank == mover && i < count; i++)
		pass(0, TAG_WAITING);
}

int main(int argc, char **argv)
{
	uint64_t waiting = argc > 3 ? strtoull(argv[3], NULL, 10) : 0;
	void (*exchange)(uint64_t count);
	char path[PATH_MAX];
	uint64_t count;
	FILE *orders;

	if (argc < 3)
		return 2;
	exchange = strcmp(argv[2], "rate") == 0 ? stream : ping_pong;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	snprintf(path, sizeof(path), "%s.%d", argv[1], rank);
	orders = fopen(path, "r");
	if (!orders) {
		perror(path);
		return MPI_Abort(MPI_COMM_WORLD, 2);
	}

	move_waiting(0, waiting);
	exchange(WARM_UP);
	if (rank == 0)
		answer(0);
	while ((count = next_order(orders))) {
		uint64_t start;

		/* Both ranks are awake after this. */
		ping_pong(2);
		start = clock_ns(CLOCK_MONOTONIC);
		exchange(count);
		if (rank == 0)
			answer(clock_ns(CLOCK_MONOTONIC) - start);
	}
	move_waiting(1, waiting);
	if (rank == 0)
		answer(sent);
	fclose(orders);
	return MPI_Finalize();
}
