#include "algorithms/routing/route_sample.h"

#include "base/bits.h"
#include "base/random.h"
#include "engine/run.h"
#include "graph/pair_search.h"
#include "topology/faults.h"

/* Limits of the links scanned by searches, and of the nodes passed over as silent, for each hop
 * that is asked for. */
enum { SEARCH_WORK = 64, SILENT_NODES = 4 };

/* Faults that take a smaller share of the edges change few routes. */
#define FEW_FAULTS 0.02

/* Where a link has its number: open addressing by a hash, which is taken to be unique. */
typedef struct link_entry {
    uint32_t key, number; /* the number is one too high, so that 0 is free */
} link_entry;

typedef struct walker {
    hop_scope *scope;
    const hop_topology *topology; /* the run's own, or the intact one */
    route_shape shape;
    const model *variants;
    hop_stream stream;
    adjacency graph; /* these two only without a rule */
    pair_search search;
    uint64_t searched;
    link_entry *entries;
    size_t entry_count, most_hops;
    route_sample *sample;
} walker;

static uint32_t link_number(const walker *self, hop_id node, hop_port port)
{
    const uint64_t hash = hop_hash(node, self->variants->one_port ? 0 : port);
    const uint32_t key = (uint32_t)(hash >> 32);
    size_t place = (uint32_t)hash % self->entry_count;
    while (self->entries[place].number && self->entries[place].key != key)
        place = (place + 1) % self->entry_count;
    if (!self->entries[place].number)
        self->entries[place] = (link_entry){key, ++self->sample->links};
    return self->entries[place].number - 1;
}

static hop_port any_nearer_port(const walker *self, hop_id at, hop_id to)
{
    enum { TRIES = 8 };
    const hop_topology *const topology = self->topology;
    const uint64_t distance = topology_distance(topology, at, to);
    for (uint64_t try = 0; try < TRIES; try++) {
        const hop_port port =
            (hop_port)(hop_hash(self->sample->hops.count, try) % topology_ports(topology, at));
        const hop_id next = topology_neighbor(topology, at, port);
        if (next != HOP_NO_NODE && topology_distance(topology, next, to) < distance)
            return port;
    }
    return topology->family->route(topology->data, at, to);
}

static hop_port next_port(walker *self, hop_id at, hop_id to)
{
    const hop_topology *const topology = self->topology;
    if (!topology->family->route)
        return pair_search_find(&self->search, (uint32_t)at, (uint32_t)to).port;
    if (self->shape == ANY_SHORTEST_PATH && topology->extras->distance)
        return any_nearer_port(self, at, to);
    return topology->family->route(topology->data, at, to);
}

/* A route that is longer than the whole sample ends early. */
static hop_status walk(walker *self, hop_id at, hop_id to)
{
    vector *const hops = &self->sample->hops;
    while (at != to && hops->count < self->most_hops) {
        const hop_port port = next_port(self, at, to);
        if (port == HOP_NO_PORT)
            break;
        HOP_TRY(vector_append(self->scope, hops, &(uint32_t){link_number(self, at, port)},
                              sizeof(uint32_t)));
        self->sample->delays += model_delay(self->variants, self->topology, at, port) - 1;
        at = topology_neighbor(self->topology, at, port);
    }
    self->searched += self->search.source.work + self->search.target.work;
    return HOP_OK;
}

static hop_id walked_id(const walker *self, const demand *wanted, hop_id node)
{
    return self->topology->intact ? node : topology_intact_id(wanted->ends.topology, node);
}

static hop_status add_route(walker *self, const demand *wanted, hop_id node, uint64_t round)
{
    const hop_id source = demand_source(wanted, node);
    if (source == HOP_NO_NODE)
        return HOP_OK;
    const hop_id to = demand_destination(wanted, source, wanted->pattern->permutes ? 0 : round);
    if (to != HOP_NO_NODE) {
        const hop_id from = walked_id(self, wanted, node);
        const hop_id stop = self->shape == BY_A_RANDOM_NODE
                                ? hop_random_below(self->stream, node, round, self->topology->nodes)
                                : from;
        HOP_TRY(walk(self, from, stop));
        HOP_TRY(walk(self, stop, walked_id(self, wanted, to)));
    }
    self->sample->routes++;
    return vector_append(self->scope, &self->sample->hops, &(uint32_t){END_OF_ROUTE},
                         sizeof(uint32_t));
}

static hop_status add_routes(walker *self, const demand *wanted, size_t hops)
{
    route_sample *const sample = self->sample;
    const hop_id nodes = wanted->ends.topology->nodes;
    const size_t most_searched = SEARCH_WORK * hops, most_tries = SILENT_NODES * hops;
    for (uint64_t i = 0; sample->hops.count < hops && self->searched < most_searched &&
                         i < most_tries && !sample->complete;
         i++) {
        HOP_TRY(
            add_route(self, wanted, random_permuted(self->stream, nodes, i % nodes), i / nodes));
        sample->complete = sample->same_routes && i + 1 == nodes;
    }
    return HOP_OK;
}

bool route_sample_possible(const endpoints *ends)
{
    return ends->intact->family->route || ends->intact->edges <= PAIR_SEARCH_MOST_PLANNED_EDGES;
}

static const hop_topology *topology_to_walk(const endpoints *ends)
{
    const bool few_faults =
        (double)ends->topology->edges >= (1 - FEW_FAULTS) * (double)ends->intact->edges;
    return few_faults || ends->topology->edges > PAIR_SEARCH_MOST_PLANNED_EDGES ? ends->intact
                                                                                : ends->topology;
}

hop_status route_sample_take(hop_run *run, const demand *wanted, route_shape shape, size_t hops,
                             route_sample *sample)
{
    hop_scope *const scope = hop_run_scope(run);
    const hop_topology *const topology = topology_to_walk(&wanted->ends);
    *sample = (route_sample){.same_routes = wanted->pattern->permutes && shape == ALONG_THE_RULE};
    walker self = {scope,
                   topology,
                   shape,
                   run_model(run),
                   hop_stream_for(0, "route sample"),
                   .most_hops = hops + hops / 2,
                   .sample = sample};
    self.entry_count = 2 * min_u64(hops, 2 * min_u64(topology->edges, hops) + 1);
    if (!(self.entries = hop_alloc(scope, self.entry_count, sizeof *self.entries)))
        return HOP_NO_RESOURCE;
    if (!topology->family->route) {
        HOP_TRY(adjacency_build(scope, topology, &self.graph));
        HOP_TRY(pair_search_open(scope, &self.graph, &self.search));
    }
    HOP_TRY(add_routes(&self, wanted, hops));
    pair_search_close(scope, &self.search);
    adjacency_free(scope, &self.graph);
    hop_free(scope, self.entries);
    return HOP_OK;
}
