/* Counts the bytes that a rank hands to MPI, and the calls, by their kind, through the profiling
 * interface. At MPI_Finalize it writes them, the rank's neighbours and its peak of memory to
 * audit-RANK.json. A send is point to point on the graph of neighbours, and else dealt. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PEERS = 64 };

static struct counter {
    long long bytes, calls;
} neighborhood, point_to_point, global, dealt;
static int graphs, peer_count, peers[MOST_PEERS];

static long long bytes(int count, MPI_Datatype type)
{
    int size = 0;
    if (type != MPI_DATATYPE_NULL)
        PMPI_Type_size(type, &size);
    return (long long)count * size;
}

static int out_degree(MPI_Comm graph)
{
    int in, out, weighted;
    PMPI_Dist_graph_neighbors_count(graph, &in, &out, &weighted);
    return out;
}

static int size_of(MPI_Comm ranks)
{
    int size;
    PMPI_Comm_size(ranks, &size);
    return size;
}

static struct counter *kind_of_send(MPI_Comm ranks)
{
    int kind;
    PMPI_Topo_test(ranks, &kind);
    return kind == MPI_DIST_GRAPH ? &point_to_point : &dealt;
}

/* Defines MPI_NAME, which adds `amount` to `counter` and calls the library's own. */
#define COUNTED(name, counter, amount, parameters, arguments) \
    int MPI_##name parameters                                 \
    {                                                         \
        (counter).bytes += (amount);                          \
        (counter).calls++;                                    \
        return PMPI_##name arguments;                         \
    }

static long long sum_of(const int *counts, int length, MPI_Datatype type)
{
    long long sum = 0;
    for (int i = 0; i < length; i++)
        sum += bytes(counts[i], type);
    return sum;
}

static long long sum_of_types(const int *counts, int length, const MPI_Datatype *types)
{
    long long sum = 0;
    for (int i = 0; i < length; i++)
        sum += bytes(counts[i], types[i]);
    return sum;
}

#define EVEN_PARAMETERS \
    const void *out, int count, MPI_Datatype type, void *in, int in_count, MPI_Datatype in_type
#define EVEN out, count, type, in, in_count, in_type
#define UNEVEN_PARAMETERS                                                                \
    const void *out, const int *counts, const int *offsets, MPI_Datatype type, void *in, \
        const int *in_counts, const int *in_offsets, MPI_Datatype in_type
#define UNEVEN out, counts, offsets, type, in, in_counts, in_offsets, in_type
#define TYPED_PARAMETERS                                                                    \
    const void *out, const int *counts, const MPI_Aint *offsets, const MPI_Datatype *types, \
        void *in, const int *in_counts, const MPI_Aint *in_offsets, const MPI_Datatype *in_types
#define TYPED out, counts, offsets, types, in, in_counts, in_offsets, in_types
#define SEND_PARAMETERS const void *out, int count, MPI_Datatype type, int to, int tag, MPI_Comm c
#define SEND out, count, type, to, tag, c
#define REDUCE_PARAMETERS const void *out, void *in, int count, MPI_Datatype type, MPI_Op op
#define REDUCE out, in, count, type, op

/* clang-format off */
COUNTED(Neighbor_alltoall, neighborhood, out_degree(c) * bytes(count, type),
        (EVEN_PARAMETERS, MPI_Comm c), (EVEN, c))
COUNTED(Neighbor_alltoallv, neighborhood, sum_of(counts, out_degree(c), type),
        (UNEVEN_PARAMETERS, MPI_Comm c), (UNEVEN, c))
COUNTED(Neighbor_alltoallw, neighborhood, sum_of_types(counts, out_degree(c), types),
        (TYPED_PARAMETERS, MPI_Comm c), (TYPED, c))
COUNTED(Ineighbor_alltoallw, neighborhood, sum_of_types(counts, out_degree(c), types),
        (TYPED_PARAMETERS, MPI_Comm c, MPI_Request *r), (TYPED, c, r))

COUNTED(Send, *kind_of_send(c), bytes(count, type), (SEND_PARAMETERS), (SEND))
COUNTED(Isend, *kind_of_send(c), bytes(count, type), (SEND_PARAMETERS, MPI_Request *r), (SEND, r))
COUNTED(Issend, *kind_of_send(c), bytes(count, type), (SEND_PARAMETERS, MPI_Request *r), (SEND, r))
COUNTED(Sendrecv, *kind_of_send(c), bytes(count, type),
        (const void *out, int count, MPI_Datatype type, int to, int tag, void *in, int in_count,
         MPI_Datatype in_type, int from, int in_tag, MPI_Comm c, MPI_Status *status),
        (out, count, type, to, tag, in, in_count, in_type, from, in_tag, c, status))

COUNTED(Allreduce, global, bytes(count, type), (REDUCE_PARAMETERS, MPI_Comm c), (REDUCE, c))
COUNTED(Ibarrier, global, 0, (MPI_Comm c, MPI_Request *r), (c, r))
COUNTED(Reduce, global, bytes(count, type), (REDUCE_PARAMETERS, int root, MPI_Comm c),
        (REDUCE, root, c))
COUNTED(Scan, global, bytes(count, type), (REDUCE_PARAMETERS, MPI_Comm c), (REDUCE, c))
COUNTED(Bcast, global, bytes(count, type),
        (void *data, int count, MPI_Datatype type, int root, MPI_Comm c),
        (data, count, type, root, c))
COUNTED(Allgather, global, bytes(in_count, in_type), (EVEN_PARAMETERS, MPI_Comm c), (EVEN, c))
COUNTED(Allgatherv, global, sum_of(in_counts, size_of(c), in_type),
        (const void *out, int count, MPI_Datatype type, void *in, const int *in_counts,
         const int *in_offsets, MPI_Datatype in_type, MPI_Comm c),
        (out, count, type, in, in_counts, in_offsets, in_type, c))
COUNTED(Alltoall, global, size_of(c) * bytes(count, type), (EVEN_PARAMETERS, MPI_Comm c), (EVEN, c))
COUNTED(Alltoallv, global, sum_of(counts, size_of(c), type), (UNEVEN_PARAMETERS, MPI_Comm c),
        (UNEVEN, c))
/* clang-format on */

int MPI_Dist_graph_create_adjacent(MPI_Comm comm_old, int indegree, const int sources[],
                                   const int sourceweights[], int outdegree,
                                   const int destinations[], const int destweights[], MPI_Info info,
                                   int reorder, MPI_Comm *comm_dist_graph)
{
    graphs++;
    for (peer_count = 0; peer_count < outdegree && peer_count < MOST_PEERS; peer_count++)
        peers[peer_count] = destinations[peer_count];
    return PMPI_Dist_graph_create_adjacent(comm_old, indegree, sources, sourceweights, outdegree,
                                           destinations, destweights, info, reorder,
                                           comm_dist_graph);
}

static long long status_bytes(const char *field)
{
    FILE *const status = fopen("/proc/self/status", "r");
    long long kibibytes = 0;
    char line[256];
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, field, strlen(field)) == 0)
            kibibytes = strtoll(line + strlen(field), NULL, 10);
    if (status)
        fclose(status);
    return 1024 * kibibytes;
}

int MPI_Finalize(void)
{
    int rank;
    char path[32];
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    snprintf(path, sizeof path, "audit-%d.json", rank);
    FILE *const out = fopen(path, "w");
    if (out) {
        fprintf(out,
                "{\"neighborhood\": %lld, \"point_to_point\": %lld, \"global\": %lld, "
                "\"neighborhood_calls\": %lld, \"global_calls\": %lld, "
                "\"dealt\": %lld, \"dealt_calls\": %lld, \"peak\": %lld, \"shared\": %lld, "
                "\"graphs\": %d, \"peers\": [",
                neighborhood.bytes, point_to_point.bytes, global.bytes, neighborhood.calls,
                global.calls, dealt.bytes, dealt.calls, status_bytes("VmHWM:"),
                status_bytes("RssShmem:"), graphs);
        for (int i = 0; i < peer_count; i++)
            fprintf(out, i ? ", %d" : "%d", peers[i]);
        fputs("]}\n", out);
        fclose(out);
    }
    return PMPI_Finalize();
}
