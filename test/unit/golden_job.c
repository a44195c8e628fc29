/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The job whose rank 1 left format1.fiprof, under Open MPI 4.1 on libfabric
 * 1.17's tcp;ofi_rxm with FI_PROFILE_UNEXPECTED=track. That file is never made
 * again: it stands for the records that users already have.
 */
#include <mpi.h>
#include <signal.h>

int main(int argc, char **argv)
{
	char buffer[300] = "";
	MPI_Request never;
	int rank, done;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (int i = 0; i < 5; i++)
		MPI_Sendrecv(buffer, 100, MPI_BYTE, !rank, 1, buffer + 100, 100,
			     MPI_BYTE, !rank, 1, MPI_COMM_WORLD,
			     MPI_STATUS_IGNORE);
	if (rank == 0)
		MPI_Send(buffer, 300, MPI_BYTE, 1, 7, MPI_COMM_WORLD);

	MPI_Irecv(buffer, 200, MPI_BYTE, !rank, 8, MPI_COMM_WORLD, &never);
	for (double end = MPI_Wtime() + 5; MPI_Wtime() < end;)
		MPI_Test(&never, &done, MPI_STATUS_IGNORE);
	/* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): left pending */
	return raise(SIGKILL);
}
