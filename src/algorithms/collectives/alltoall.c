/* Total exchange. All values leave at once, and the itineraries differ in the paths that they
 * take and in which packet a link serves first. */
#include <math.h>

#include "algorithms/collectives/chain.h"
#include "algorithms/collectives/path_table.h"
#include "algorithms/collectives/tree.h"
#include "analysis/collective_bounds.h"
#include "base/bits.h"

enum { TABLE_MOST_NODES = 1536, TABLE_MOST_HOPS = 1 << 26 };
enum { TABLE_MOST_WORK = 1 << 27 }; /* in links scanned to find all distances */

static uint64_t farthest_first(uint64_t hops_left)
{
    return UINT32_MAX - hops_left;
}

static turn turn_on_chain(const void *data, const hop_node *at, journey trip)
{
    const chain *const walk = data;
    const uint32_t here = walk->position[hop_node_id(at)], there = walk->position[trip.destination];
    const uint32_t ahead = there > here ? there - here : there + walk->nodes - here;
    const uint32_t behind = walk->nodes - ahead;
    /* Round a ring, neighbours go opposite ways to their antipodes. */
    const bool up =
        walk->closed ? ahead < behind || (ahead == behind && here % 2 == 0) : there > here;
    const uint32_t next = walk->order[up ? here + 1 : here + walk->nodes - 1];
    return (turn){topology_port_to(hop_node_topology(at), hop_node_id(at), next),
                  farthest_first(up ? ahead : behind)};
}

static turn turn_on_path(const void *data, const hop_node *at, journey trip)
{
    (void)at;
    const path_table *const table = data;
    const path *const way = path_of(table, trip);
    return (turn){table->ports[way->first + trip.hops], farthest_first(way->length - trip.hops)};
}

static turn turn_on_route(const void *data, const hop_node *at, journey trip)
{
    (void)data;
    return (turn){.port = hop_node_route(at, trip.destination)};
}

static hop_status use_chain(collective *self, const adjacency *graph)
{
    chain *const walk = hop_alloc(self->scope, 1, sizeof *walk);
    if (!walk)
        return HOP_NO_RESOURCE;
    HOP_TRY(chain_walk(self->scope, graph, walk));
    const uint64_t square = (uint64_t)walk->nodes * walk->nodes;
    self->schedule = "farthest-first";
    self->expected_steps = walk->closed ? ceil_div(square - 1, 8) : square / 4;
    return journeys_use(self,
                        (itinerary){.data = walk, .next = turn_on_chain, .prioritized = true});
}

static hop_status use_table(collective *self, const adjacency *graph, uint64_t hops)
{
    path_table *const table = hop_alloc(self->scope, 1, sizeof *table);
    if (!table)
        return HOP_NO_RESOURCE;
    HOP_TRY(paths_for_alltoall(self->scope, graph, hops, table));
    self->schedule = "balanced-paths";
    return journeys_use(
        self,
        (itinerary){.data = table, .next = turn_on_path, .counts_hops = true, .prioritized = true});
}

static bool affords_table(const collective *self)
{
    const hop_topology *const topology = self->topology;
    return !self->cheap && topology->nodes <= TABLE_MOST_NODES &&
           2 * topology->edges * topology->nodes <= TABLE_MOST_WORK;
}

static hop_status choose_itinerary(collective *self, const adjacency *graph, uint64_t hops)
{
    if (!self->cheap && is_chain(graph))
        return use_chain(self, graph);
    if (affords_table(self) && hops <= TABLE_MOST_HOPS)
        return use_table(self, graph, hops);
    self->cheap = true;
    self->schedule = "greedy-routes";
    return journeys_use(self, (itinerary){.next = turn_on_route, .routed = true});
}

/* The sum of all distances, judged from a few sources. */
static hop_status sample_hops(const collective *self, double *hops)
{
    enum { SOURCES = 16 };
    const hop_id nodes = self->topology->nodes;
    tree probe;
    HOP_TRY(tree_open(self->scope, self->topology, &probe));
    *hops = 0;
    for (unsigned i = 0; i < SOURCES; i++) {
        tree_search(&probe, hop_hash(i, 0) % nodes);
        *hops += (double)(tree_hops(&probe) * nodes) / SOURCES;
    }
    tree_close(self->scope, &probe);
    return HOP_OK;
}

static hop_status plan(const collective *self)
{
    const hop_topology *const topology = self->topology;
    const double pairs = (double)topology->nodes * (double)(topology->nodes - 1);
    const double links = 2 * (double)topology->edges;
    double hops = INFINITY;
    if (affords_table(self))
        HOP_TRY(sample_hops(self, &hops));
    hop_run_expect_memory(self->run, 0, adjacency_bytes(topology));
    const bool on_chain = !self->cheap && topology->ports <= 2;
    const bool by_table = !on_chain && hops <= TABLE_MOST_HOPS, planned = on_chain || by_table;
    journeys_expect_memory(
        self, (itinerary){.counts_hops = by_table, .prioritized = planned, .routed = !planned},
        links, pairs - links);
    if (by_table)
        hop_run_expect_memory(self->run, 0, pairs * sizeof(path) + hops * sizeof(hop_port));
    return HOP_OK;
}

static hop_status setup(collective *self)
{
    adjacency graph;
    uint64_t hops = 0;
    HOP_TRY(adjacency_build(self->scope, self->topology, &graph));
    HOP_TRY(alltoall_bound(self->scope, self->topology, &graph, &self->lower_steps, &hops));
    HOP_TRY(choose_itinerary(self, &graph, hops));
    adjacency_free(self->scope, &graph);
    return HOP_OK;
}

const collective_method alltoall_method = {.plan = plan, .setup = setup};
