/* Flips a bit of each value of VALUE_WORDS words that a rank receives from its only neighbour. The
 * emulator's own packets come in other lengths, so only what `bench` times is hit. */
#include <mpi.h>
#include <stdint.h>

enum { VALUE_WORDS = 512 };

int MPI_Neighbor_alltoallw(const void *sendbuf, const int sendcounts[], const MPI_Aint sdispls[],
                           const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[],
                           const MPI_Aint rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm)
{
    const int status = PMPI_Neighbor_alltoallw(sendbuf, sendcounts, sdispls, sendtypes, recvbuf,
                                               recvcounts, rdispls, recvtypes, comm);
    if (recvcounts[0] == VALUE_WORDS)
        ((uint64_t *)((char *)recvbuf + rdispls[0]))[VALUE_WORDS - 1] ^= 1;
    return status;
}
