/* The least that a step between two ranks can cost: one word each way, in one neighborhood
 * collective. Run it on 2 ranks; it prints the seconds of one call. */
#include <stdint.h>
#include <stdio.h>

#include <mpi.h>

enum { WARM_UP = 1000, CALLS = 1 << 20 }; /* as many as the token's steps */

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const int peer = 1 - rank, weight = 1;
    MPI_Comm pair;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &peer, &weight, 1, &peer, &weight,
                                   MPI_INFO_NULL, 0, &pair);
    uint64_t received = 0;
    double start = 0;
    for (int call = -WARM_UP; call < CALLS; call++) {
        if (call == 0)
            start = MPI_Wtime();
        const uint64_t sent = received + 1;
        MPI_Neighbor_alltoall(&sent, 1, MPI_UINT64_T, &received, 1, MPI_UINT64_T, pair);
    }
    if (rank == 0)
        printf("%.3e\n", (MPI_Wtime() - start) / CALLS);
    MPI_Comm_free(&pair);
    MPI_Finalize();
    return received != WARM_UP + CALLS;
}
