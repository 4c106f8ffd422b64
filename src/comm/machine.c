#include "comm/machine.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "comm/binding.h"
#include "comm/hosts.h"

/* What each rank tells the others. */
typedef struct report {
    int package;
    int first_processor, processors;
    bool bound_here;
    site_label label;
} report;

typedef struct survey {
    comm *ranks;
    int *leaders; /* for each rank, the lowest on its host */
    binding *own;
    bool bound_by_launcher; /* any rank */
    report *reports;
} survey;

static hop_status bind_free_hosts(survey *self, bool bind)
{
    const comm *const ranks = self->ranks;
    uint64_t *const bound = hop_alloc(ranks->scope, (size_t)ranks->size, sizeof *bound);
    if (!bound)
        return HOP_NO_RESOURCE;
    const int leader = self->leaders[ranks->rank];
    bound[leader] = !binding_is_free(self->own);
    HOP_TRY(comm_reduce(ranks, HOP_MAX, bound, (size_t)ranks->size));
    unsigned index = 0, count = 0;
    for (int rank = 0; rank < ranks->size; rank++) {
        self->bound_by_launcher |= bound[rank] != 0;
        count += self->leaders[rank] == leader;
        index += self->leaders[rank] == leader && rank < ranks->rank;
    }
    if (bind && !bound[leader] && count > 1)
        binding_take_share(ranks->scope, self->own, index, count);
    hop_free(ranks->scope, bound);
    return HOP_OK;
}

static hop_status gather_reports(survey *self)
{
    hwloc_const_cpuset_t processors = self->own->current;
    report mine;
    memset(&mine, 0, sizeof mine); /* the padding travels too */
    mine.package = binding_package(self->own);
    mine.first_processor = hwloc_bitmap_first(processors);
    mine.processors = hwloc_bitmap_weight(processors);
    mine.bound_here = !hwloc_bitmap_isequal(processors, self->own->original);
    mine.label.launched_as = self->ranks->rank;
    gethostname(mine.label.host, sizeof mine.label.host - 1);
    char *const cores = mine.label.cores;
    if (hwloc_bitmap_list_snprintf(cores, sizeof mine.label.cores, processors) >=
        (int)sizeof mine.label.cores)
        memcpy(cores + sizeof mine.label.cores - sizeof "...", "...", sizeof "...");
    size_t count = 0;
    return comm_gather(self->ranks, &mine, 1, sizeof mine, (void **)&self->reports, &count);
}

/* Launchers bind ranks to the same processors or to disjoint ones. */
static hop_status find_crowding(const survey *self, bool *oversubscribed)
{
    const comm *const ranks = self->ranks;
    const report *const mine = &self->reports[ranks->rank];
    int rivals = 0;
    for (int rank = 0; rank < ranks->size; rank++)
        rivals +=
            self->leaders[rank] == self->leaders[ranks->rank] &&
            hwloc_bitmap_isset(self->own->current, (unsigned)self->reports[rank].first_processor) &&
            self->reports[rank].processors <= mine->processors;
    uint64_t crowded = rivals > mine->processors;
    HOP_TRY(comm_reduce(ranks, HOP_MAX, &crowded, 1));
    *oversubscribed = crowded;
    return HOP_OK;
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

static hop_status lay_out(const survey *self, bool reorder, machine *layout)
{
    hop_scope *const scope = self->ranks->scope;
    const int count = layout->ranks = self->ranks->size;
    site *const launched = hop_alloc(scope, (size_t)count, sizeof *launched);
    site *const sites = hop_alloc(scope, (size_t)count, sizeof *sites);
    site_label *const labels = hop_alloc(scope, (size_t)count, sizeof *labels);
    int *const order = hop_alloc(scope, (size_t)count, sizeof *order);
    HOP_TRY(scope->status);
    layout->binding = self->bound_by_launcher ? "launcher" : "none";
    for (int rank = 0, hosts = 0; rank < count; rank++) {
        const int leader = self->leaders[rank];
        launched[rank] =
            (site){leader == rank ? hosts++ : launched[leader].host, self->reports[rank].package};
        order[rank] = rank;
        layout->binding = self->reports[rank].bound_here ? "hopstep" : layout->binding;
    }
    if (reorder)
        HOP_TRY(machine_order(scope, launched, count, order));
    for (int i = 0; i < count; i++) {
        sites[i] = launched[order[i]];
        labels[i] = self->reports[order[i]].label;
    }
    layout->sites = sites;
    layout->labels = labels;
    return renumber(self->ranks, order);
}

hop_status machine_arrange(comm *ranks, bool bind, bool reorder)
{
    survey self = {.ranks = ranks};
    machine *const layout = hop_alloc(ranks->scope, 1, sizeof *layout);
    if (!layout)
        return HOP_NO_RESOURCE;
    HOP_TRY(binding_open(ranks->scope, &self.own));
    HOP_TRY(hosts_find_leaders(ranks, &self.leaders));
    HOP_TRY(bind_free_hosts(&self, bind));
    HOP_TRY(gather_reports(&self));
    HOP_TRY(find_crowding(&self, &layout->oversubscribed));
    HOP_TRY(lay_out(&self, reorder, layout));
    ranks->machine = layout;
    hop_free(ranks->scope, self.reports);
    hop_free(ranks->scope, self.leaders);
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
