/* Total exchange. All values leave at once, and the plans differ in the paths that they
 * take and in which packet a link serves first. */
#include <hopstep/bits.h>

#include "algorithms/collectives/bounds.h"
#include "algorithms/collectives/schedules/chain.h"
#include "algorithms/collectives/schedules/path_table.h"

enum { TABLE_MOST_NODES = 1536, TABLE_MOST_HOPS = 1 << 26 };
enum { TABLE_MOST_WORK = 1 << 27 }; /* in links scanned to find all distances */

typedef struct alltoall_plan {
    unicast_plan trips;
    chain walk;
    path_table table;
} alltoall_plan;

static uint64_t farthest_first(uint64_t hops_left)
{
    return UINT32_MAX - hops_left;
}

static next_hop next_on_chain(const void *data, const hop_node *at, unicast trip)
{
    const chain *const walk = data;
    const uint32_t here = walk->position[hop_node_id(at)], there = walk->position[trip.destination];
    const uint32_t ahead = there > here ? there - here : there + walk->nodes - here;
    const uint32_t behind = walk->nodes - ahead;
    /* Round a ring, neighbours go opposite ways to their antipodes. */
    const bool up =
        walk->closed ? ahead < behind || (ahead == behind && here % 2 == 0) : there > here;
    const uint32_t next = walk->order[up ? here + 1 : here + walk->nodes - 1];
    return (next_hop){hop_topology_port_to(hop_node_topology(at), hop_node_id(at), next),
                      farthest_first(up ? ahead : behind)};
}

static next_hop next_on_path(const void *data, const hop_node *at, unicast trip)
{
    (void)at;
    const path_table *const table = data;
    const path *const way = path_of(table, trip);
    return (next_hop){table->ports[way->first + trip.hops],
                      farthest_first(way->length - trip.hops)};
}

static next_hop next_on_route(const void *data, const hop_node *at, unicast trip)
{
    (void)data;
    return (next_hop){.port = hop_node_route(at, trip.destination)};
}

static hop_status use_chain(collective *self, const hop_adjacency *graph)
{
    chain *const walk = &((alltoall_plan *)self->plan)->walk;
    HOP_TRY(chain_walk(self->scope, graph, walk));
    const uint64_t square = (uint64_t)walk->nodes * walk->nodes;
    self->schedule = "farthest-first";
    self->expected_steps = walk->closed ? hop_ceil_div(square - 1, 8) : square / 4;
    return unicasts_use(self,
                        (unicast_plan){.data = walk, .next = next_on_chain, .prioritized = true});
}

static hop_status use_table(collective *self, const hop_adjacency *graph, uint64_t hops)
{
    path_table *const table = &((alltoall_plan *)self->plan)->table;
    HOP_TRY(alltoall_balance_paths(self, graph, hops, table));
    self->schedule = "balanced-paths";
    return unicasts_use(
        self, (unicast_plan){
                  .data = table, .next = next_on_path, .counts_hops = true, .prioritized = true});
}

static bool affords_table(const collective *self)
{
    return !self->cheap && self->facts.nodes <= TABLE_MOST_NODES &&
           2 * self->facts.edges * self->facts.nodes <= TABLE_MOST_WORK;
}

static hop_status choose_paths(collective *self, const hop_adjacency *graph, uint64_t hops)
{
    if (!self->cheap && !has_switches(self) && is_chain(graph))
        return use_chain(self, graph);
    if (affords_table(self) && hops <= TABLE_MOST_HOPS)
        return use_table(self, graph, hops);
    self->cheap = true;
    self->schedule = "greedy-routes";
    return unicasts_use(self, (unicast_plan){.next = next_on_route, .routed = true});
}

static hop_status plan(const collective *self)
{
    const double pairs = (double)self->facts.terminals * (double)(self->facts.terminals - 1);
    const bool on_chain = !self->cheap && !has_switches(self) && self->facts.ports <= 2;
    const bool by_table = !on_chain && affords_table(self);
    const double table_bytes = by_table ? pairs * (sizeof(path) + sizeof(hop_port)) : 0;
    hop_run_expect_memory(self->run, 0, hop_adjacency_bytes(self->topology) + table_bytes);
    hop_run_expect_packets(self->run, pairs, self->words + 1.0, !on_chain && !by_table);
    return collective_require_small(self);
}

static hop_status setup(collective *self)
{
    hop_adjacency graph;
    exchange_bound bound;
    HOP_TRY(hop_adjacency_build(self->scope, self->topology, &graph));
    HOP_TRY(alltoall_bound(self->scope, self->topology, &graph, &bound));
    self->lower_steps = bound.steps;
    HOP_TRY(choose_paths(self, &graph, bound.hops));
    hop_adjacency_free(self->scope, &graph);
    return HOP_OK;
}

const collective_method alltoall_method = {
    .plan_size = sizeof(alltoall_plan), .plan = plan, .setup = setup};
