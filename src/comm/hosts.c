#include "comm/hosts.h"

#include "comm/memory.h"

hop_status hosts_find_leaders(const comm *ranks, int **leaders)
{
    int leader = ranks->rank;
    HOP_TRY(comm_agree(ranks));
    if (ranks->size > 1) {
        MPI_Comm host;
        MPI_Comm_split_type(ranks->handle, MPI_COMM_TYPE_SHARED, ranks->rank, MPI_INFO_NULL, &host);
        MPI_Bcast(&leader, 1, MPI_INT, 0, host);
        MPI_Comm_free(&host);
    }
    size_t count = 0;
    return comm_gather(ranks, &leader, 1, sizeof leader, (void **)leaders, &count);
}

/* The library's name and version, without the build details that follow them. */
static void record_library(const record *out)
{
    char text[MPI_MAX_LIBRARY_VERSION_STRING];
    int length = 0;
    MPI_Get_library_version(text, &length);
    char *end = text;
    for (const char *at = text; *at && *at != ',' && *at != '\n'; at++)
        if (*at != ' ' && *at != '\t')
            *end++ = *at;
        else if (end > text && end[-1] != ' ')
            *end++ = ' ';
    *end = '\0';
    record_text(out, "machine.mpi", text);
}

hop_status hosts_record(const comm *ranks, const record *out)
{
    int *leaders = NULL;
    uint64_t hosts = 0, peak = 0;
    HOP_TRY(hosts_find_leaders(ranks, &leaders));
    for (int rank = 0; rank < ranks->size; rank++)
        hosts += leaders[rank] == rank;
    hop_free(ranks->scope, leaders);
    HOP_TRY(memory_peak(ranks, &peak));
    record_count(out, "machine.ranks", (uint64_t)ranks->size);
    record_count(out, "machine.hosts", hosts);
    record_count(out, "machine.peak_bytes", peak);
    record_library(out);
    return ranks->scope->status;
}
