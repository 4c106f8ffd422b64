#include "comm/hosts.h"

#include "comm/memory.h"

hop_status hosts_join(const comm *ranks, host_ranks *host)
{
    HOP_TRY(comm_agree(ranks));
    MPI_Comm_split_type(ranks->handle, MPI_COMM_TYPE_SHARED, ranks->rank, MPI_INFO_NULL,
                        &host->handle);
    MPI_Comm_rank(host->handle, &host->index);
    MPI_Comm_size(host->handle, &host->count);
    host->leader = ranks->rank;
    MPI_Bcast(&host->leader, 1, MPI_INT, 0, host->handle);
    return HOP_OK;
}

void hosts_leave(host_ranks *host)
{
    MPI_Comm_free(&host->handle);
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
    host_ranks host;
    HOP_TRY(hosts_join(ranks, &host));
    hosts_leave(&host);
    uint64_t hosts = host.index == 0, peak = 0;
    HOP_TRY(comm_reduce(ranks, HOP_SUM, &hosts, 1));
    HOP_TRY(memory_peak(ranks, &peak));
    record_count(out, "machine.ranks", (uint64_t)ranks->size);
    record_count(out, "machine.hosts", hosts);
    record_count(out, "machine.peak_bytes", peak);
    record_library(out);
    return ranks->scope->status;
}
