#include "algorithms/collectives/trees/tree.h"

#include <string.h>

static uint32_t *node_array(hop_scope *scope, const tree *self)
{
    return hop_alloc(scope, self->nodes + 1, sizeof(uint32_t));
}

hop_status tree_open(hop_scope *scope, const hop_topology *topology, tree *self)
{
    const hop_facts facts = hop_topology_facts(topology);
    *self = (tree){.topology = topology, .nodes = facts.nodes};
    self->order = node_array(scope, self);
    self->depth = node_array(scope, self);
    self->parent = node_array(scope, self);
    self->down = node_array(scope, self);
    self->neighbors = hop_alloc(scope, facts.ports, sizeof *self->neighbors);
    return hop_scope_status(scope);
}

void tree_close(hop_scope *scope, tree *self)
{
    HOP_FREE_ALL(scope, self->order, self->depth, self->parent, self->down, self->neighbors,
                 self->first_child, self->children, self->label, self->size);
    *self = (tree){0};
}

/* It asks the family for neighbours: an adjacency would take several times the tree's memory. */
void tree_search(tree *self, hop_id root)
{
    memset(self->depth, 0xff, self->nodes * sizeof *self->depth);
    self->depth[root] = 0;
    self->order[0] = (uint32_t)root;
    self->count = 1;
    for (uint32_t next = 0; next < self->count && self->count < self->nodes; next++) {
        const uint32_t node = self->order[next];
        const hop_port ports = hop_topology_neighbors(self->topology, node, self->neighbors);
        for (hop_port port = 0; port < ports; port++) {
            const hop_id child = self->neighbors[port];
            if (child == HOP_NO_NODE || self->depth[child] != HOP_UNREACHED)
                continue;
            self->depth[child] = self->depth[node] + 1;
            self->parent[child] = node;
            self->down[child] = port;
            self->order[self->count++] = (uint32_t)child;
        }
    }
}

hop_status tree_balance(hop_scope *scope, tree *self)
{
    const hop_topology *const topology = self->topology;
    uint32_t *const branch = node_array(scope, self), *const weight = node_array(scope, self);
    if (!branch || !weight)
        return HOP_NO_RESOURCE;
    for (uint32_t i = 1; i < self->count; i++) {
        const uint32_t node = self->order[i];
        const hop_port ports =
            self->depth[node] > 1 ? hop_topology_neighbors(topology, node, self->neighbors) : 0;
        for (hop_port port = 0; port < ports; port++) {
            const hop_id other = self->neighbors[port];
            if (other != HOP_NO_NODE && self->depth[other] < self->depth[node] &&
                weight[branch[other]] < weight[branch[self->parent[node]]]) {
                self->parent[node] = (uint32_t)other;
                self->down[node] = hop_topology_return_port(topology, node, port);
            }
        }
        branch[node] = self->depth[node] > 1 ? branch[self->parent[node]] : node;
        weight[branch[node]]++;
    }
    hop_free(scope, branch);
    hop_free(scope, weight);
    return HOP_OK;
}

hop_status tree_prune(const collective *call, tree *self)
{
    hop_scope *const scope = call->scope;
    if (call->group.count == self->nodes)
        return HOP_OK;
    bool *const needed = hop_alloc(scope, self->nodes, sizeof *needed);
    if (!needed)
        return HOP_NO_RESOURCE;
    needed[tree_root(self)] = true;
    for (uint32_t i = self->count - 1; i > 0; i--) {
        const uint32_t node = self->order[i];
        if (needed[node] || is_member(call, node))
            needed[node] = needed[self->parent[node]] = true;
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        if (needed[self->order[i]])
            self->order[count++] = self->order[i];
        else
            self->depth[self->order[i]] = HOP_UNREACHED;
    }
    self->count = count;
    hop_free(scope, needed);
    return HOP_OK;
}

hop_status tree_list_children(hop_scope *scope, tree *self)
{
    uint32_t *const first = self->first_child = node_array(scope, self);
    self->children = node_array(scope, self);
    if (!first || !self->children)
        return HOP_NO_RESOURCE;
    for (uint32_t i = 1; i < self->count; i++)
        first[self->parent[self->order[i]]]++;
    for (hop_id node = 0; node < self->nodes; node++)
        first[node + 1] += first[node];
    for (uint32_t i = self->count - 1; i > 0; i--)
        self->children[--first[self->parent[self->order[i]]]] = self->order[i];
    return HOP_OK;
}

hop_status tree_label(hop_scope *scope, tree *self)
{
    uint32_t *const size = self->size = node_array(scope, self);
    uint32_t *const label = self->label = node_array(scope, self);
    if (!size || !label)
        return HOP_NO_RESOURCE;
    /* Backwards, a label first counts the descendants of the parent that follow the subtree. */
    for (uint32_t i = self->count - 1; i > 0; i--) {
        const uint32_t node = self->order[i], parent = self->parent[node];
        label[node] = size[parent];
        size[node] += hop_topology_is_terminal(self->topology, node);
        size[parent] += size[node];
    }
    size[tree_root(self)] += hop_topology_is_terminal(self->topology, tree_root(self));
    for (uint32_t i = 1; i < self->count; i++) {
        const uint32_t node = self->order[i], parent = self->parent[node];
        label[node] = label[parent] + size[parent] - label[node] - size[node];
    }
    return HOP_OK;
}
