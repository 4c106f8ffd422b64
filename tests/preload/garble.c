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

int MPI_Recv(void *buf, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
             MPI_Status *status)
{
    const int outcome = PMPI_Recv(buf, count, type, source, tag, comm, status);
    if (type == MPI_BYTE && count == VALUE_WORDS * sizeof(uint64_t))
        ((uint64_t *)buf)[VALUE_WORDS - 1] ^= 1;
    return outcome;
}

/* This one's data goes elsewhere. */
int MPI_Irecv(void *buf, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    static uint64_t elsewhere[VALUE_WORDS];
    return PMPI_Irecv(type == MPI_BYTE && count == sizeof elsewhere ? elsewhere : buf, count, type,
                      source, tag, comm, request);
}
