/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * An MPI ring that knows nothing of the hook. In each lap, rank r sends
 * (r + 1) * 1000 bytes to the next rank. usage: ring [LAPS]
 */
#include <mpi.h>
#include <stdlib.h>

#define DEFAULT_LAPS 100
#define UNIT 1000

int main(int argc, char **argv)
{
	long laps = argc > 1 ? strtol(argv[1], NULL, 10) : DEFAULT_LAPS;
	int rank, size;
	char *out, *in;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	out = calloc(size, 2 * UNIT);
	if (!out)
		return MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
	in = out + size * UNIT;

	for (int lap = 0; lap < laps; lap++)
		MPI_Sendrecv(out, (rank + 1) * UNIT, MPI_BYTE,
			     (rank + 1) % size, lap, in, size * UNIT, MPI_BYTE,
			     (rank + size - 1) % size, lap, MPI_COMM_WORLD,
			     MPI_STATUS_IGNORE);

	free(out);
	return MPI_Finalize();
}
