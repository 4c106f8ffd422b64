#include "comm/machine.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "comm/binding.h"
#include "comm/hosts.h"

/* What each rank tells rank 0. */
typedef struct report {
    int leader, package;
    site_label label;
} report;

/* What holds if it does for any rank. */
enum { BOUND_BY_LAUNCHER, BOUND_HERE, CROWDED, FINDINGS };

static void bind_if_free(hop_scope *scope, const host_ranks *host, binding *own, bool bind,
                         uint64_t *findings)
{
    int bound = !binding_is_free(own);
    MPI_Allreduce(MPI_IN_PLACE, &bound, 1, MPI_INT, MPI_MAX, host->handle);
    findings[BOUND_BY_LAUNCHER] = bound != 0;
    if (bind && !bound && host->count > 1)
        binding_take_share(scope, own, (unsigned)host->index, (unsigned)host->count);
    findings[BOUND_HERE] = !hwloc_bitmap_isequal(own->current, own->original);
}

/* Launchers bind ranks to the same processors or to disjoint ones, so those of one set have the
 * same first. */
static bool is_crowded(const host_ranks *host, const binding *own)
{
    MPI_Comm sharers;
    int count = 0;
    MPI_Comm_split(host->handle, abs(hwloc_bitmap_first(own->current)), 0, &sharers);
    MPI_Comm_size(sharers, &count);
    MPI_Comm_free(&sharers);
    return count > hwloc_bitmap_weight(own->current);
}

static void describe(const binding *own, report *mine)
{
    mine->package = binding_package(own);
    gethostname(mine->label.host, sizeof mine->label.host - 1);
    char *const cores = mine->label.cores;
    if (hwloc_bitmap_list_snprintf(cores, sizeof mine->label.cores, own->current) >=
        (int)sizeof mine->label.cores)
        memcpy(cores + sizeof mine->label.cores - sizeof "...", "...", sizeof "...");
}

/* Binds this rank, and gives rank 0 all ranks' reports. */
static hop_status survey(const comm *ranks, bool bind, machine *layout, report **reports)
{
    binding *own;
    host_ranks host;
    uint64_t findings[FINDINGS];
    HOP_TRY(binding_open(ranks->scope, &own));
    HOP_TRY(hosts_join(ranks, &host));
    bind_if_free(ranks->scope, &host, own, bind, findings);
    findings[CROWDED] = is_crowded(&host, own);
    hosts_leave(&host);
    HOP_TRY(comm_reduce(ranks, HOP_MAX, findings, FINDINGS));
    layout->oversubscribed = findings[CROWDED];
    layout->binding = findings[BOUND_HERE]          ? "hopstep"
                      : findings[BOUND_BY_LAUNCHER] ? "launcher"
                                                    : "none";
    report mine = {.leader = host.leader, .label.launched_as = ranks->rank};
    describe(own, &mine);
    size_t count = 0;
    return comm_collect(ranks, 0, &mine, 1, sizeof mine, (void **)reports, &count);
}

typedef struct sort_key {
    int host, package, rank;
} sort_key;

static int compare_keys(const void *left, const void *right)
{
    const sort_key *const a = left, *const b = right;
    return a->host != b->host         ? a->host - b->host
           : a->package != b->package ? a->package - b->package
                                      : a->rank - b->rank;
}

hop_status machine_order(hop_scope *scope, const site *sites, int ranks, int *order)
{
    sort_key *const keys = hop_alloc(scope, (size_t)ranks, sizeof *keys);
    if (!keys)
        return HOP_NO_RESOURCE;
    for (int rank = 0; rank < ranks; rank++) {
        const bool beside_first = sites[rank].package == sites[0].package;
        keys[rank] =
            (sort_key){sites[rank].host, beside_first ? NO_PACKAGE - 1 : sites[rank].package, rank};
    }
    qsort(keys, (size_t)ranks, sizeof *keys, compare_keys);
    for (int i = 0; i < ranks; i++)
        order[i] = keys[i].rank;
    hop_free(scope, keys);
    return HOP_OK;
}

/* Nothing may fail between the last agreement on the old communicator and the switch. */
static hop_status renumber(comm *ranks, const int *order)
{
    int position = 0;
    bool changes = false;
    for (int i = 0; i < ranks->size; i++) {
        position = order[i] == ranks->rank ? i : position;
        changes |= order[i] != i;
    }
    if (!changes)
        return HOP_OK;
    MPI_Comm *const handle = hop_alloc(ranks->scope, 1, sizeof *handle);
    if (!handle)
        return HOP_NO_RESOURCE;
    HOP_TRY(comm_free_with_scope(ranks->scope, handle));
    HOP_TRY(comm_agree(ranks));
    MPI_Comm_split(ranks->handle, 0, position, handle);
    ranks->handle = *handle;
    ranks->rank = position;
    return HOP_OK;
}

/* On rank 0. Gives the sites and labels in the new order of the ranks, and that order. */
static hop_status lay_out(hop_scope *scope, const report *reports, bool reorder, machine *layout,
                          site *sites, int *order)
{
    const int count = layout->ranks;
    site *const launched = hop_alloc(scope, (size_t)count, sizeof *launched);
    site_label *const labels = hop_alloc(scope, (size_t)count, sizeof *labels);
    HOP_TRY(scope->status);
    for (int rank = 0, hosts = 0; rank < count; rank++) {
        const int leader = reports[rank].leader;
        launched[rank] =
            (site){leader == rank ? hosts++ : launched[leader].host, reports[rank].package};
        order[rank] = rank;
    }
    if (reorder)
        HOP_TRY(machine_order(scope, launched, count, order));
    for (int i = 0; i < count; i++) {
        sites[i] = launched[order[i]];
        labels[i] = reports[order[i]].label;
    }
    layout->labels = labels;
    hop_free(scope, launched);
    return HOP_OK;
}

hop_status machine_arrange(comm *ranks, bool bind, bool reorder)
{
    const size_t count = (size_t)ranks->size;
    machine *const layout = hop_alloc(ranks->scope, 1, sizeof *layout);
    site *const sites = hop_alloc(ranks->scope, count, sizeof *sites);
    int *const order = hop_alloc(ranks->scope, count, sizeof *order);
    HOP_TRY(ranks->scope->status);
    *layout = (machine){.ranks = ranks->size, .sites = sites};
    report *reports = NULL;
    HOP_TRY(survey(ranks, bind, layout, &reports));
    if (ranks->rank == 0)
        HOP_TRY(lay_out(ranks->scope, reports, reorder, layout, sites, order));
    HOP_TRY(comm_broadcast(ranks, 0, sites, count * sizeof *sites));
    HOP_TRY(comm_broadcast(ranks, 0, order, count * sizeof *order));
    HOP_TRY(renumber(ranks, order));
    ranks->machine = layout;
    HOP_FREE_ALL(ranks->scope, reports, order);
    return HOP_OK;
}

const machine *machine_imagine(hop_scope *scope, int ranks, int per_host)
{
    machine *const layout = hop_alloc(scope, 1, sizeof *layout);
    site *const sites = hop_alloc(scope, (size_t)ranks, sizeof *sites);
    if (!layout || !sites)
        return NULL;
    for (int rank = 0; rank < ranks; rank++)
        sites[rank] = (site){rank / per_host, NO_PACKAGE};
    *layout = (machine){.ranks = ranks, .sites = sites, .binding = "none"};
    return layout;
}
