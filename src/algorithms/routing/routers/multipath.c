/* Spreads the packets that one node sends to another over edge-disjoint paths. The paths are a
 * plan that every rank holds, as one list of ports; a packet's tag is its place in that list. */
#include <inttypes.h>
#include <stdlib.h>

#include "algorithms/routing/batch.h"
#include "base/bits.h"
#include "engine/run.h"
#include "graph/paths.h"

/* Finding a pair's paths scans the graph once for each. This much takes about a minute. */
#define MOST_SCANNED_EDGES 0x1p33

/* The place of a packet that is alone between its two nodes, and takes the greedy route. */
#define NO_PLACE HOP_UNKNOWN

typedef struct multipath {
    const hop_parcel *parcels; /* this rank's */
    size_t count;
    uint64_t *places;      /* for each of those */
    const hop_port *ports; /* each path ends with HOP_NO_PORT */
} multipath;

/* A parcel in a list by source, destination and word. */
typedef struct booking {
    const hop_parcel *parcel;
} booking;

/* A path while packets are assigned to it. */
typedef struct lane {
    uint64_t place;
    hop_time next_arrival;
} lane;

static int compare_bookings(const void *left, const void *right)
{
    const hop_parcel *const a = ((const booking *)left)->parcel;
    const hop_parcel *const b = ((const booking *)right)->parcel;
    return a->from == b->from && a->to != b->to ? compare_u64(&a->to, &b->to)
                                                : compare_by_source(a, b);
}

/* How many bookings from `first` on are for the same two nodes. */
static size_t pair_size(const booking *first, const booking *end)
{
    const booking *next = first + 1;
    while (next < end && next->parcel->from == first->parcel->from &&
           next->parcel->to == first->parcel->to)
        next++;
    return (size_t)(next - first);
}

static bool is_spread(const booking *first, size_t size)
{
    return size > 1 && first->parcel->from != first->parcel->to;
}

static hop_status refuse_too_many_pairs(hop_run *run, const booking *bookings, size_t count,
                                        uint64_t *mine)
{
    const hop_topology *const topology = hop_run_topology(run);
    for (size_t first = 0, size; first < count; first += size) {
        size = pair_size(&bookings[first], &bookings[count]);
        *mine += is_spread(&bookings[first], size);
    }
    uint64_t pairs = *mine;
    HOP_TRY(hop_run_reduce(run, HOP_SUM, &pairs, 1));
    const double edges = (double)topology->edges, degree = 2 * edges / (double)topology->nodes;
    if ((double)pairs * edges * degree <= MOST_SCANNED_EDGES)
        return HOP_OK;
    return hop_fail(hop_run_scope(run), HOP_NO_RESOURCE,
                    "--router multipath finds paths for at most %.0f pairs of nodes in %s, and "
                    "%" PRIu64 " have several packets; use --fraction",
                    MOST_SCANNED_EDGES / edges / degree, topology->spec, pairs);
}

static hop_status append_path(hop_run *run, const vector *path, vector *ports)
{
    const hop_id *const nodes = path->items;
    hop_port *const added = vector_extend(hop_run_scope(run), ports, path->count, sizeof *added);
    if (!added)
        return HOP_NO_RESOURCE;
    for (size_t hop = 0; hop + 1 < path->count; hop++)
        added[hop] = topology_port_to(hop_run_topology(run), nodes[hop], nodes[hop + 1]);
    added[path->count - 1] = HOP_NO_PORT;
    return HOP_OK;
}

/* Each packet takes the path on which it would arrive first, if no other pair were sending. */
static hop_status spread_pair(hop_run *run, const multipath *self, const booking *pair, size_t size,
                              vector *ports)
{
    hop_scope *const scope = hop_run_scope(run);
    vector found = {0};
    const char *method;
    HOP_TRY(paths_disjoint(scope, hop_run_topology(run), pair->parcel->from, pair->parcel->to,
                           DISJOINT_EDGES, &found, &method));
    vector *const paths = found.items;
    lane *const lanes = hop_alloc(scope, found.count, sizeof *lanes);
    if (!lanes)
        return HOP_NO_RESOURCE;
    for (size_t path = 0; path < found.count; path++) {
        lanes[path] = (lane){ports->count, paths[path].count - 1};
        HOP_TRY(append_path(run, &paths[path], ports));
        vector_free(scope, &paths[path]);
    }
    for (size_t i = 0; i < size && found.count > 0; i++) {
        lane *best = lanes;
        for (lane *other = lanes; other < lanes + found.count; other++)
            best = other->next_arrival < best->next_arrival ? other : best;
        self->places[pair[i].parcel - self->parcels] = best->place;
        best->next_arrival++;
    }
    hop_free(scope, lanes);
    vector_free(scope, &found);
    return HOP_OK;
}

static hop_status share_paths(hop_run *run, multipath *self, vector *ports)
{
    uint64_t offset = ports->count;
    HOP_TRY(run_prefix_sum(run, &offset));
    for (size_t i = 0; i < self->count; i++)
        if (self->places[i] != NO_PLACE)
            self->places[i] += offset;
    void *all;
    size_t total;
    HOP_TRY(hop_run_gather(run, ports->items, ports->count, sizeof(hop_port), &all, &total));
    self->ports = all;
    vector_free(hop_run_scope(run), ports);
    return HOP_OK;
}

static hop_status setup(hop_run *run, void *data, const hop_parcel *parcels, size_t count)
{
    multipath *const self = data;
    hop_scope *const scope = hop_run_scope(run);
    *self = (multipath){parcels, count, .places = hop_alloc(scope, count, sizeof *self->places)};
    booking *const bookings = hop_alloc(scope, count, sizeof *bookings);
    if (!self->places || !bookings)
        return HOP_NO_RESOURCE;
    for (size_t i = 0; i < count; i++) {
        self->places[i] = NO_PLACE;
        bookings[i].parcel = &parcels[i];
    }
    qsort(bookings, count, sizeof *bookings, compare_bookings);
    uint64_t pairs = 0, done = 0;
    HOP_TRY(refuse_too_many_pairs(run, bookings, count, &pairs));
    vector ports = {0};
    for (size_t first = 0, size; first < count; first += size) {
        size = pair_size(&bookings[first], &bookings[count]);
        if (!is_spread(&bookings[first], size))
            continue;
        HOP_TRY(spread_pair(run, self, &bookings[first], size, &ports));
        scope_progress(scope, "disjoint paths", (double)++done, (double)pairs);
    }
    hop_free(scope, bookings);
    return share_paths(run, self, &ports);
}

static void launch(const void *data, const hop_parcel *parcel, hop_tag *tag)
{
    const multipath *const self = data;
    const hop_parcel *const found =
        bsearch(parcel, self->parcels, self->count, sizeof *found, compare_by_source);
    tag->notes[0] = self->places[found - self->parcels];
}

static hop_port choose(const void *data, const hop_junction *junction, hop_id to, hop_tag *tag)
{
    const multipath *const self = data;
    return tag->notes[0] == NO_PLACE ? hop_junction_route(junction, to)
                                     : self->ports[tag->notes[0]++];
}

static const hop_router_extras extras = {.bytes_per_packet = sizeof(uint64_t)};

HOP_BUILTIN const hop_router multipath_router = {
    .size = sizeof(hop_router),
    .name = "multipath",
    .summary = "the packets between two nodes spread over edge-disjoint paths",
    .data_size = sizeof(multipath),
    .needs_batch = true,
    .setup = setup,
    .launch = launch,
    .choose = choose,
    .extras = &extras,
};
