/* A ping-pong or a stream between 2 ranks, in loops as the OSU micro-benchmarks have them: one
 * reading of the clock at each end.
 *
 *     bare_links ping|stream|both BYTES ITERATIONS
 *
 * prints the seconds of one way, or between two messages of a stream: the median of several loops.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <mpi.h>

enum { MOST_BYTES = 1 << 22, WINDOW = 64, LOOPS = 11 };

static _Alignas(4096) char sent[MOST_BYTES], received[MOST_BYTES];

static void ping(int rank, int bytes)
{
    if (rank == 0)
        MPI_Send(sent, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    MPI_Recv(received, bytes, MPI_BYTE, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1)
        MPI_Send(sent, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
}

static void stream(int rank, int bytes, int both_ways)
{
    MPI_Request requests[2 * WINDOW];
    MPI_Status statuses[2 * WINDOW];
    int count = 0;
    for (int i = 0; i < WINDOW && (rank == 1 || both_ways); i++)
        MPI_Irecv(received, bytes, MPI_BYTE, !rank, 0, MPI_COMM_WORLD, &requests[count++]);
    for (int i = 0; i < WINDOW && (rank == 0 || both_ways); i++)
        MPI_Isend(sent, bytes, MPI_BYTE, !rank, 0, MPI_COMM_WORLD, &requests[count++]);
    MPI_Waitall(count, requests, statuses);
    if (!both_ways && rank == 1)
        MPI_Send(sent, 1, MPI_BYTE, 0, 1, MPI_COMM_WORLD);
    if (!both_ways && rank == 0)
        MPI_Recv(received, 1, MPI_BYTE, 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static int compare(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    const int pings = strcmp(argv[1], "ping") == 0, both_ways = strcmp(argv[1], "both") == 0;
    const int bytes = (int)strtol(argv[2], NULL, 10);
    const long iterations = strtol(argv[3], NULL, 10) / LOOPS + 1;
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    memset(sent, 1 + rank, sizeof sent);
    double seconds[LOOPS];
    for (int loop = -1; loop < LOOPS; loop++) {
        const double start = MPI_Wtime();
        for (long i = 0; i < iterations; i++)
            pings ? ping(rank, bytes) : stream(rank, bytes, both_ways);
        seconds[loop < 0 ? 0 : loop] = MPI_Wtime() - start;
    }
    qsort(seconds, LOOPS, sizeof *seconds, compare);
    if (rank == 0)
        printf("%.4e\n", seconds[LOOPS / 2] / (double)iterations / (pings ? 2 : WINDOW));
    MPI_Finalize();
    return 0;
}
