#include "algorithms/collectives/trees/branches.h"

#include <stdlib.h>

#include <hopstep/bits.h>
#include <hopstep/ranks.h>
#include <hopstep/routes.h>

/* A node cannot compute whether a member lies behind a neighbour, unless all nodes are members. */
static tree_form form_for(const collective *call)
{
    if (paths_source(call) != BY_RULE || call->group.count < call->facts.nodes)
        return LISTED;
    return hop_topology_is(call->topology, "hypercube") ? BINOMIAL : OF_RULE;
}

hop_status branches_plan(const collective *call)
{
    const double each = 2 * sizeof(hop_port) + sizeof(size_t);
    if (form_for(call) == LISTED)
        hop_run_expect_memory(call->run, (double)call->facts.nodes * each, 0);
    /* A tree has an edge for each member, and both ranks list one that lies between two. */
    if (paths_source(call) != WHOLE && call->group.count < call->facts.terminals)
        hop_run_expect_memory(call->run, 1.5 * (double)call->group.count * sizeof(link_end), 0);
    return paths_plan(call);
}

/* The hypercube's tree clears the lowest bit first, so a block of ids has one edge to a parent. */
hop_port branches_up(const branches *self, const hop_node *node)
{
    const hop_id id = hop_node_id(node);
    if (self->form == BINOMIAL)
        return id == self->root ? HOP_NO_PORT : hop_lowest_bit(id ^ self->root);
    return self->form == LISTED ? self->up[hop_node_index(node)]
                                : hop_topology_rule_port(self->topology, id, self->root);
}

static hop_port next_child_by_rule(const branches *self, hop_id node, hop_port *cursor)
{
    const hop_topology *const topology = self->topology;
    for (const hop_port ports = hop_topology_ports(topology, node); *cursor < ports;) {
        const hop_port port = (*cursor)++;
        const hop_id next = hop_topology_neighbor(topology, node, port);
        if (next != HOP_NO_NODE && hop_topology_rule_port(topology, next, self->root) ==
                                       hop_topology_return_port(topology, node, port))
            return port;
    }
    return HOP_NO_PORT;
}

hop_port branches_down(const branches *self, const hop_node *node, hop_port *cursor)
{
    if (self->form == OF_RULE)
        return next_child_by_rule(self, hop_node_id(node), cursor);
    if (self->form == BINOMIAL) { /* the largest subtree first */
        const hop_port children = (hop_port)hop_min(branches_up(self, node), self->dimension);
        return *cursor < children ? children - ++*cursor : HOP_NO_PORT;
    }
    const size_t *const first = self->first + hop_node_index(node);
    return first[0] + *cursor < first[1] ? self->down[first[0] + (*cursor)++] : HOP_NO_PORT;
}

/* The edges of the tree by the parent's end: those of this rank's parents, and others. */
typedef struct edge_lists {
    hop_vector own, foreign;
} edge_lists;

static link_end parents_end(const hop_topology *topology, hop_id node, hop_port up)
{
    return (link_end){hop_topology_neighbor(topology, node, up),
                      hop_topology_return_port(topology, node, up)};
}

/* Adds the path from one of this rank's nodes to the tree, as far as it stays on the rank. */
static hop_status climb(const quickest_paths *paths, const branches *self, hop_id node,
                        edge_lists *edges)
{
    const collective *const call = paths->call;
    size_t index = hop_run_local_index(call->run, node);
    while (index != HOP_NOT_LOCAL && node != self->root && self->up[index] == HOP_NO_PORT) {
        self->up[index] = paths_up(paths, node);
        const link_end parent = parents_end(self->topology, node, self->up[index]);
        node = parent.node;
        index = hop_run_local_index(call->run, node);
        HOP_TRY(hop_vector_append(call->scope,
                                  index != HOP_NOT_LOCAL ? &edges->own : &edges->foreign, &parent,
                                  sizeof parent));
    }
    return HOP_OK;
}

/* Collective. Hands the paths that have left the rank over, and goes on with those that enter. */
static hop_status climb_on(const quickest_paths *paths, const branches *self, edge_lists *edges)
{
    const collective *const call = paths->call;
    void *received = NULL;
    size_t count = 0;
    HOP_TRY(hop_run_deal(call->run, edges->foreign.items, edges->foreign.count, sizeof(link_end),
                         &received, &count));
    edges->foreign.count = 0;
    for (size_t i = 0; i < count; i++) {
        const link_end *const parent = (const link_end *)received + i;
        HOP_TRY(hop_vector_append(call->scope, &edges->own, parent, sizeof *parent));
        HOP_TRY(climb(paths, self, parent->node, edges));
    }
    hop_free(call->scope, received);
    return HOP_OK;
}

static hop_status climb_from_members(const quickest_paths *paths, const branches *self,
                                     edge_lists *edges)
{
    const collective *const call = paths->call;
    for (size_t index = 0, count = hop_run_local_nodes(call->run); index < count; index++)
        if (is_member(call, hop_run_local_node(call->run, index)))
            HOP_TRY(climb(paths, self, hop_run_local_node(call->run, index), edges));
    for (;;) {
        uint64_t leaving = edges->foreign.count;
        HOP_TRY(hop_run_reduce(call->run, HOP_MAX, &leaving, 1));
        if (leaving == 0)
            return HOP_OK;
        HOP_TRY(climb_on(paths, self, edges));
    }
}

static hop_status copy_own_part(quickest_paths *paths, const branches *self, hop_vector *own)
{
    const collective *const call = paths->call;
    const tree *const whole = &paths->whole;
    HOP_TRY(tree_prune(call, &paths->whole));
    for (const uint32_t *node = whole->order + 1; node < whole->order + whole->count; node++) {
        const link_end parent = {whole->parent[*node], whole->down[*node]};
        if (hop_run_local_index(call->run, *node) != HOP_NOT_LOCAL)
            self->up[hop_run_local_index(call->run, *node)] = tree_up(whole, *node);
        if (hop_run_local_index(call->run, parent.node) != HOP_NOT_LOCAL)
            HOP_TRY(hop_vector_append(call->scope, own, &parent, sizeof parent));
    }
    return HOP_OK;
}

static int compare_ports(const void *left, const void *right)
{
    const hop_port a = *(const hop_port *)left, b = *(const hop_port *)right;
    return (a > b) - (a < b);
}

/* Edges that have come from several ranks need an order that does not depend on those. */
static hop_status list_children(const collective *call, const hop_vector *own, bool by_port,
                                branches *self)
{
    const link_end *const edges = own->items;
    const size_t count = hop_run_local_nodes(call->run);
    size_t *const first = self->first = hop_alloc(call->scope, count + 1, sizeof *first);
    self->down = hop_alloc(call->scope, own->count, sizeof *self->down);
    HOP_TRY(hop_scope_status(call->scope));
    for (size_t i = 0; i < own->count; i++)
        first[hop_run_local_index(call->run, edges[i].node)]++;
    for (size_t index = 0; index < count; index++)
        first[index + 1] += first[index];
    for (size_t i = own->count; i-- > 0;)
        self->down[--first[hop_run_local_index(call->run, edges[i].node)]] =
            (hop_port)edges[i].port;
    for (size_t index = 0; by_port && index < count; index++)
        qsort(self->down + first[index], first[index + 1] - first[index], sizeof(hop_port),
              compare_ports);
    return HOP_OK;
}

hop_status branches_grow(quickest_paths *paths, branches *self)
{
    const collective *const call = paths->call;
    *self = (branches){form_for(call), call->topology, paths->root, .dimension = call->facts.ports};
    if (self->form != LISTED)
        return HOP_OK;
    const size_t count = hop_run_local_nodes(call->run);
    if (!(self->up = hop_alloc(call->scope, count, sizeof *self->up)))
        return HOP_NO_RESOURCE;
    memset(self->up, 0xff, count * sizeof *self->up);
    edge_lists edges = {0};
    HOP_TRY(paths->source == WHOLE ? copy_own_part(paths, self, &edges.own)
                                   : climb_from_members(paths, self, &edges));
    HOP_TRY(list_children(call, &edges.own, paths->source != WHOLE, self));
    HOP_FREE_ALL(call->scope, edges.own.items, edges.foreign.items);
    return HOP_OK;
}
