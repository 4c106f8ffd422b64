/* Spreads the packets that one node sends to another over edge-disjoint paths. The paths are a
 * plan that every rank holds, as one list of ports; a packet's tag is its place in that list. */
#include <inttypes.h>
#include <stdlib.h>

#include <hopstep/bits.h>
#include <hopstep/graph.h>
#include <hopstep/node.h>
#include <hopstep/ranks.h>

#include "algorithms/routing/batch.h"

/* Finding a pair's paths scans the graph once for each. This much takes about a minute. */
#define MOST_SCANNED_EDGES 0x1p33

/* The place of a packet that is alone between its two nodes, and takes the greedy route. */
#define NO_PLACE HOP_UNKNOWN

typedef struct multipath {
    const hop_parcel *parcels; /* this rank's, by source, destination and word */
    size_t count;
    uint64_t *places;      /* for each of those */
    const hop_port *ports; /* each path ends with HOP_NO_PORT */
    size_t port_count;
} multipath;

/* A path while packets are assigned to it. */
typedef struct path_choice {
    uint64_t place;
    hop_time next_arrival, interval; /* between two packets' arrivals */
} path_choice;

static int compare_by_pair(const void *left, const void *right)
{
    const hop_parcel *const a = left, *const b = right;
    return a->from == b->from && a->to != b->to ? hop_compare_words(&a->to, &b->to)
                                                : compare_by_source(a, b);
}

/* How many parcels from `first` on are for the same two nodes. */
static size_t pair_size(const hop_parcel *first, const hop_parcel *end)
{
    const hop_parcel *next = first + 1;
    while (next < end && next->from == first->from && next->to == first->to)
        next++;
    return (size_t)(next - first);
}

static bool is_spread(const hop_parcel *first, size_t size)
{
    return size > 1 && first->from != first->to;
}

static hop_status refuse_too_many_pairs(hop_run *run, const hop_parcel *sorted, size_t count,
                                        uint64_t *mine)
{
    const hop_facts facts = hop_topology_facts(hop_run_topology(run));
    for (size_t first = 0, size; first < count; first += size) {
        size = pair_size(&sorted[first], &sorted[count]);
        *mine += is_spread(&sorted[first], size);
    }
    uint64_t pairs = *mine;
    HOP_TRY(hop_run_reduce(run, HOP_SUM, &pairs, 1));
    const double edges = (double)facts.edges, degree = 2 * edges / (double)facts.nodes;
    if ((double)pairs * edges * degree <= MOST_SCANNED_EDGES)
        return HOP_OK;
    return hop_fail(hop_run_scope(run), HOP_NO_RESOURCE,
                    "--router multipath finds paths for at most %.0f pairs of nodes in %s, and "
                    "%" PRIu64 " have several packets; use --fraction",
                    MOST_SCANNED_EDGES / edges / degree, facts.spec, pairs);
}

/* Appends the ports of a path, and works out when packets that had it to themselves would arrive.
 */
static hop_status append_path(hop_run *run, const hop_vector *path, hop_vector *ports,
                              path_choice *choice)
{
    const hop_model model = hop_run_model(run);
    const uint64_t bytes = hop_option_count(hop_run_options(run), "bytes");
    const hop_id *const nodes = path->items;
    *choice = (path_choice){.place = ports->count};
    hop_port *const added =
        hop_vector_extend(hop_run_scope(run), ports, path->count, sizeof *added);
    if (!added)
        return HOP_NO_RESOURCE;
    for (size_t hop = 0; hop + 1 < path->count; hop++) {
        added[hop] = hop_topology_port_to(hop_run_topology(run), nodes[hop], nodes[hop + 1]);
        const hop_time occupancy =
            hop_run_link_occupancy(run, nodes[hop], added[hop], bytes ? bytes : sizeof(hop_word));
        choice->next_arrival += hop_run_link_delay(run, nodes[hop], added[hop]) +
                                model.router_delay + (model.cut_through ? 0 : occupancy - 1);
        choice->interval = hop_max(choice->interval, occupancy);
    }
    choice->next_arrival += model.cut_through ? choice->interval - 1 : 0;
    added[path->count - 1] = HOP_NO_PORT;
    return HOP_OK;
}

/* Each packet takes the path on which it would arrive first, if no other pair were sending. */
static hop_status spread_pair(hop_run *run, const multipath *self, const hop_parcel *pair,
                              size_t size, hop_vector *ports)
{
    hop_scope *const scope = hop_run_scope(run);
    hop_vector found = {0};
    HOP_TRY(
        hop_topology_disjoint_paths(scope, hop_run_topology(run), pair->from, pair->to, &found));
    hop_vector *const paths = found.items;
    path_choice *const choices = hop_alloc(scope, found.count, sizeof *choices);
    if (!choices)
        return HOP_NO_RESOURCE;
    for (size_t path = 0; path < found.count; path++) {
        HOP_TRY(append_path(run, &paths[path], ports, &choices[path]));
        hop_vector_free(scope, &paths[path]);
    }
    for (size_t i = 0; i < size && found.count > 0; i++) {
        path_choice *best = choices;
        for (path_choice *other = choices; other < choices + found.count; other++)
            best = other->next_arrival < best->next_arrival ? other : best;
        self->places[pair + i - self->parcels] = best->place;
        best->next_arrival += best->interval;
    }
    hop_free(scope, choices);
    hop_vector_free(scope, &found);
    return HOP_OK;
}

static hop_status share_paths(hop_run *run, multipath *self, hop_vector *ports)
{
    uint64_t offset = ports->count;
    HOP_TRY(hop_run_prefix_sum(run, &offset));
    for (size_t i = 0; i < self->count; i++)
        if (self->places[i] != NO_PLACE)
            self->places[i] += offset;
    void *all;
    HOP_TRY(
        hop_run_gather(run, ports->items, ports->count, sizeof(hop_port), &all, &self->port_count));
    self->ports = all;
    hop_vector_free(hop_run_scope(run), ports);
    return HOP_OK;
}

static hop_status setup(hop_run *run, void *data, const hop_parcel *parcels, size_t count)
{
    multipath *const self = data;
    hop_scope *const scope = hop_run_scope(run);
    hop_parcel *const sorted = hop_alloc(scope, count, sizeof *sorted);
    *self = (multipath){sorted, count, .places = hop_alloc(scope, count, sizeof *self->places)};
    if (!self->places || !sorted)
        return HOP_NO_RESOURCE;
    for (size_t i = 0; i < count; i++) {
        self->places[i] = NO_PLACE;
        sorted[i] = parcels[i];
    }
    qsort(sorted, count, sizeof *sorted, compare_by_pair);
    uint64_t pairs = 0, done = 0;
    HOP_TRY(refuse_too_many_pairs(run, sorted, count, &pairs));
    hop_vector ports = {0};
    for (size_t first = 0, size; first < count; first += size) {
        size = pair_size(&sorted[first], &sorted[count]);
        if (!is_spread(&sorted[first], size))
            continue;
        HOP_TRY(spread_pair(run, self, &sorted[first], size, &ports));
        hop_progress(scope, "disjoint paths", (double)++done, (double)pairs);
    }
    return share_paths(run, self, &ports);
}

static void launch(const void *data, const hop_parcel *parcel, hop_tag *tag)
{
    const multipath *const self = data;
    const hop_parcel *const found =
        bsearch(parcel, self->parcels, self->count, sizeof *found, compare_by_pair);
    tag->notes[0] = self->places[found - self->parcels];
}

static hop_port choose(const void *data, const hop_junction *junction, hop_id to, hop_tag *tag)
{
    const multipath *const self = data;
    return tag->notes[0] == NO_PLACE ? hop_junction_route(junction, to)
                                     : self->ports[tag->notes[0]++];
}

/* A class for each link of the longest path. */
static uint64_t classes(const void *data, uint64_t longest_route)
{
    const multipath *const self = data;
    for (size_t i = 0, links = 0; i < self->port_count; i++) {
        links = self->ports[i] == HOP_NO_PORT ? 0 : links + 1;
        longest_route = hop_max(longest_route, links);
    }
    return longest_route;
}

HOP_BUILTIN const hop_router multipath_router = {
    .size = sizeof(hop_router),
    .name = "multipath",
    .summary = "the packets between two nodes spread over edge-disjoint paths",
    .data_size = sizeof(multipath),
    .needs_batch = true,
    .setup = setup,
    .launch = launch,
    .choose = choose,
    .classes = classes,
};
