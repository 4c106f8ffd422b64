/* Notes a rank's calls in the file order-RANK: S and R for the start of a long send and receive,
 * and a blank for each wait. */
#include <mpi.h>
#include <stdio.h>

enum { LONG_MESSAGE = 1024 }; /* in elements */

static void note(char letter)
{
    int rank;
    char path[32];
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    snprintf(path, sizeof path, "order-%d", rank);
    FILE *const log = fopen(path, "a");
    if (log) {
        fputc(letter, log);
        fclose(log);
    }
}

int MPI_Isend(const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    if (count >= LONG_MESSAGE)
        note('S');
    return PMPI_Isend(buf, count, type, dest, tag, comm, request);
}

int MPI_Irecv(void *buf, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    if (count >= LONG_MESSAGE)
        note('R');
    return PMPI_Irecv(buf, count, type, source, tag, comm, request);
}

int MPI_Waitall(int count, MPI_Request array_of_requests[], MPI_Status array_of_statuses[])
{
    note(' ');
    return PMPI_Waitall(count, array_of_requests, array_of_statuses);
}

int MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    note(' ');
    return PMPI_Wait(request, status);
}
