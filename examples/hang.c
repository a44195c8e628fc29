/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* An MPI program with a bug: rank 0 sends tag 7, and rank 1 expects tag 8. */
#include <mpi.h>

int main(int argc, char **argv)
{
	int rank, value = 42;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	if (rank == 0)
		MPI_Send(&value, 1, MPI_INT, 1, 7, MPI_COMM_WORLD);
	if (rank == 1)
		MPI_Recv(&value, 1, MPI_INT, 0, 8, MPI_COMM_WORLD,
			 MPI_STATUS_IGNORE);
	MPI_Barrier(MPI_COMM_WORLD);
	return MPI_Finalize();
}
