#include "algorithms/collectives/schedules/link_schedules.h"

#include "algorithms/collectives/schedules/chain.h"
#include "algorithms/collectives/trees/paths.h"

enum { GREEDY_MOST_NODES = 8192 };

/* Each node passes on its own value and then those from behind it, nearest first. Round a ring
 * they go halfway, and to the antipode upwards. */
static hop_status plan_chain(collective *self, const hop_adjacency *graph, link_schedule *schedules)
{
    chain walk;
    HOP_TRY(chain_walk(self->scope, graph, &walk));
    const uint32_t nodes = walk.nodes;
    for (uint32_t here = 0; here < (walk.closed ? nodes : nodes - 1); here++) {
        const uint32_t low = walk.order[here], high = walk.order[here + 1];
        schedules[hop_adjacency_link(graph, low, high)] = (link_schedule){
            .list = walk.reversed + nodes - 1 - here, .length = walk.closed ? nodes / 2 : here + 1};
        schedules[hop_adjacency_link(graph, high, low)] =
            (link_schedule){.list = walk.order + here + 1,
                            .length = walk.closed ? (nodes - 1) / 2 : nodes - 1 - here};
    }
    self->schedule = "flooding";
    self->expected_steps = walk.closed ? nodes / 2 : nodes - 1;
    return HOP_OK;
}

/* Source s runs the broadcast of node 0 with every id flipped by s. */
static hop_status plan_cube(collective *self, const hop_adjacency *graph, link_schedule *schedules)
{
    cube_broadcast from_zero;
    HOP_TRY(cube_plan_broadcast(self->scope, graph->max_degree, &from_zero));
    for (uint32_t link = 0; link < graph->links; link++) {
        const hop_port bit = graph->ports[link];
        schedules[link] = (link_schedule){.list = from_zero.receivers + bit * from_zero.steps,
                                          .length = from_zero.counts[bit],
                                          .flipped = graph->neighbors[link]};
    }
    self->schedule = "translated-trees";
    self->expected_steps = from_zero.steps;
    return HOP_OK;
}

/* In preorder, a subtree's values go up its edge of one spanning tree and all others go down. */
static hop_status plan_tree(collective *self, const hop_adjacency *graph, link_schedule *schedules)
{
    tree spanning;
    extent found;
    HOP_TRY(paths_find_extent(self, self->bytes, &found));
    HOP_TRY(tree_open(self->scope, self->topology, &spanning));
    tree_search(&spanning, found.centre);
    HOP_TRY(tree_label(self->scope, &spanning));
    const uint32_t terminals = (uint32_t)self->facts.terminals;
    uint32_t *const preorder = hop_alloc(self->scope, terminals, sizeof *preorder);
    if (!preorder)
        return HOP_NO_RESOURCE;
    for (uint32_t node = 0; node < graph->nodes; node++) {
        const uint32_t label = spanning.label[node], size = spanning.size[node];
        if (is_member(self, node))
            preorder[label] = (uint32_t)terminal_index(self, node);
        if (node == tree_root(&spanning) || size == 0 || size == terminals)
            continue;
        schedules[hop_adjacency_link(graph, node, spanning.parent[node])] =
            (link_schedule){.list = preorder + label, .length = size};
        schedules[hop_adjacency_link(graph, spanning.parent[node], node)] = (link_schedule){
            .list = preorder, .length = terminals - size, .gap_at = label, .gap = size};
    }
    tree_close(self->scope, &spanning);
    self->cheap |= !has_switches(self);
    self->schedule = "pipelined-tree";
    return HOP_OK;
}

hop_status link_schedules_plan(collective *self, const hop_adjacency *graph,
                               const uint32_t *opposite, link_schedule *schedules)
{
    if (has_switches(self))
        return plan_tree(self, graph, schedules);
    if (!self->cheap && is_chain(graph))
        return plan_chain(self, graph, schedules);
    if (!self->cheap && hop_topology_is(self->topology, "hypercube"))
        return plan_cube(self, graph, schedules);
    if (!self->cheap && graph->nodes <= GREEDY_MOST_NODES)
        HOP_TRY(link_schedules_plan_greedily(self, graph, opposite, schedules));
    return self->schedule ? HOP_OK : plan_tree(self, graph, schedules);
}

double link_schedules_bytes(const collective *self)
{
    const double nodes = (double)self->facts.nodes;
    const bool has_table = !self->cheap && !has_switches(self) &&
                           self->facts.nodes <= GREEDY_MOST_NODES && self->facts.ports > 2 &&
                           !hop_topology_is(self->topology, "hypercube");
    return 2 * (double)self->facts.edges * sizeof(link_schedule) +
           (has_table ? nodes * nodes * (sizeof(uint32_t) + sizeof(uint16_t)) : 0);
}
