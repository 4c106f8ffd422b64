#include "algorithms/collectives/tree.h"

#include <string.h>

#include <hopstep/bits.h>

enum { CENTRE_WORK = 1 << 23, CENTRE_LEAST_ROUNDS = 2 }; /* the work is in links scanned */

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

/* Searches from `probe`, and raises each node's lower bound on its eccentricity. Returns the
 * node that now has the least. */
static uint32_t probe_eccentricities(tree *self, uint32_t probe, uint32_t *at_least)
{
    tree_search(self, probe);
    const uint32_t height = tree_height(self);
    uint32_t candidate = 0;
    for (uint32_t node = 0; node < self->count; node++) {
        const uint32_t depth = self->depth[node];
        at_least[node] = (uint32_t)hop_max(at_least[node], hop_max(depth, height - depth));
        if (at_least[node] < at_least[candidate])
            candidate = node;
    }
    return candidate;
}

hop_status tree_open_at_centre(hop_scope *scope, const hop_topology *topology, tree *self,
                               uint64_t *diameter)
{
    HOP_TRY(tree_open(scope, topology, self));
    uint32_t *const at_least = node_array(scope, self);
    if (!at_least)
        return HOP_NO_RESOURCE;
    const uint64_t edges = hop_topology_facts(topology).edges;
    const uint64_t rounds = CENTRE_LEAST_ROUNDS + CENTRE_WORK / (4 * edges + 1);
    uint32_t centre = 0, radius = HOP_UNREACHED, candidate = 0;
    *diameter = 0;
    for (uint64_t round = 0; round < rounds && at_least[candidate] < radius; round++) {
        probe_eccentricities(self, candidate, at_least);
        if (tree_height(self) < radius) {
            centre = candidate;
            radius = tree_height(self);
        }
        candidate = probe_eccentricities(self, tree_deepest(self), at_least);
        *diameter = hop_max(*diameter, tree_height(self));
    }
    tree_search(self, candidate);
    if (tree_height(self) > radius)
        tree_search(self, centre);
    hop_free(scope, at_least);
    return HOP_OK;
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

hop_status tree_prune(hop_scope *scope, tree *self, const hop_node_set *kept)
{
    if (!kept->members)
        return HOP_OK;
    bool *const needed = hop_alloc(scope, self->nodes, sizeof *needed);
    if (!needed)
        return HOP_NO_RESOURCE;
    needed[tree_root(self)] = true;
    for (hop_id i = 0; i < kept->count; i++)
        for (hop_id node = kept->members[i]; !needed[node]; node = self->parent[node])
            needed[node] = true;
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
        size[parent] += ++size[node];
    }
    size[tree_root(self)]++;
    for (uint32_t i = 1; i < self->count; i++) {
        const uint32_t node = self->order[i], parent = self->parent[node];
        label[node] = label[parent] + size[parent] - label[node] - size[node];
    }
    return HOP_OK;
}
