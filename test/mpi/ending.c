/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Each rank sends 10 messages of 1000 bytes around a ring. Then rank 1 ends as
 * the argument says: abort, kill, segv or return.
 */
#include <mpi.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define PATIENCE_SECONDS 20

int main(int argc, char **argv)
{
	char out[1000] = "", in[1000];
	int rank, size;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	for (int i = 0; i < 10; i++)
		MPI_Sendrecv(out, sizeof(out), MPI_BYTE, (rank + 1) % size, 0,
			     in, sizeof(in), MPI_BYTE, (rank + size - 1) % size,
			     0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	MPI_Barrier(MPI_COMM_WORLD);

	/*
	 * The others wait until the launcher ends them. MPICH's never does if
	 * it reaps a rank that returned 0 before it sees its socket close.
	 */
	if (!strcmp(argv[1], "return"))
		alarm(PATIENCE_SECONDS);
	if (rank != 1)
		MPI_Recv(in, 0, MPI_BYTE, 1, 1, MPI_COMM_WORLD,
			 MPI_STATUS_IGNORE);
	else if (!strcmp(argv[1], "abort"))
		MPI_Abort(MPI_COMM_WORLD, 1);
	else if (!strcmp(argv[1], "kill"))
		raise(SIGKILL);
	else if (!strcmp(argv[1], "segv"))
		raise(SIGSEGV);
	return 0;
}
