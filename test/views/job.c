/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * An MPI job for the views to show. Rank r sends LAPS messages of (r + 1) *
 * 1000 bytes to the next rank, creates the file ready.R, and then:
 *
 *   end    finalizes.
 *   hang   rank 1 sends rank 0 STRAYS messages with the tag 7, while rank 0
 *          waits for the tag 8, and each other rank for the one before it.
 *   busy   ranks 0 and 1 exchange 64 KiB for ever, and the others hang.
 *
 * Further arguments are ignored: they are there for the command line.
 */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define LAPS 100
#define STRAYS 3
#define UNIT 1000
#define LARGEST 65536
#define NAP_US 1000

static char out[LARGEST], in[LARGEST];
static int rank, size;

static void exchange(int bytes, int to, int from)
{
	MPI_Sendrecv(out, bytes, MPI_BYTE, to, 1, in, LARGEST, MPI_BYTE, from,
		     1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void announce(void)
{
	char name[32];
	FILE *file;

	snprintf(name, sizeof(name), "ready.%d", rank);
	file = fopen(name, "w");
	if (!file || fclose(file))
		MPI_Abort(MPI_COMM_WORLD, 1);
}

/* It naps between polls, to leave the CPU to the test. */
static void wait_in_vain(int from)
{
	MPI_Request request;
	int done = 0;

	MPI_Irecv(in, LARGEST, MPI_BYTE, from, 8, MPI_COMM_WORLD, &request);
	announce();
	while (!done) {
		MPI_Test(&request, &done, MPI_STATUS_IGNORE);
		usleep(NAP_US);
	}
	MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void keep_busy(void)
{
	announce();
	do
		exchange(LARGEST, !rank, !rank);
	while (!usleep(10 * NAP_US));
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "end";

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	for (int lap = 0; lap < LAPS; lap++)
		exchange((rank + 1) * UNIT, (rank + 1) % size,
			 (rank + size - 1) % size);

	if (!strcmp(mode, "hang") && rank == 1)
		for (int i = 0; i < STRAYS; i++)
			MPI_Send(out, 8, MPI_BYTE, 0, 7, MPI_COMM_WORLD);
	if (!strcmp(mode, "busy") && rank < 2)
		keep_busy();
	else if (strcmp(mode, "end") != 0)
		wait_in_vain(rank ? rank - 1 : 1);
	return MPI_Finalize();
}
