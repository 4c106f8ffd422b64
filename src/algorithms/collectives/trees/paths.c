#include "algorithms/collectives/trees/paths.h"

#include <hopstep/bits.h>
#include <hopstep/ranks.h>
#include <hopstep/routes.h>

enum { CENTRE_WORK = 1 << 23, CENTRE_LEAST_ROUNDS = 2 }; /* the work is in links scanned */

static bool weighs_links(const collective *call)
{
    return call->model.links_differ && hop_adjacency_fits(call->topology);
}

/* Whether the cost, apart from the plain model's steps, depends on which shortest paths are taken.
 */
static bool shape_counts(const collective *call)
{
    const hop_options *const options = hop_run_options(call->run);
    return call->model.one_port || call->model.jitter > 0 || call->facts.two_level ||
           call->group.count < call->facts.terminals || hop_option_given(options, "on") ||
           hop_option_given(options, "link-loads") || hop_option_given(options, "link-loads-file");
}

/* Where the shape counts, a small network has that of a breadth-first search, as a copy of it in a
 * file would. */
path_source paths_source(const collective *call)
{
    const hop_rule rule = hop_topology_rule(call->topology);
    if (rule == HOP_NO_RULE || weighs_links(call) || (is_small(call) && shape_counts(call)))
        return WHOLE;
    return rule == HOP_SHORTEST_RULE ? BY_RULE : SPREAD;
}

hop_status paths_plan(const collective *call)
{
    const double nodes = (double)call->facts.nodes;
    const path_source source = paths_source(call);
    if (source == SPREAD)
        hop_run_expect_memory(call->run, nodes * (sizeof(uint32_t) + sizeof(hop_port)), 0);
    if (source != WHOLE)
        return HOP_OK;
    hop_run_expect_memory(call->run, 0, nodes * (weighs_links(call) ? 2 : 1) * TREE_BYTES);
    return collective_require_small(call);
}

hop_status paths_open(const collective *call, path_source source, uint64_t bytes,
                      quickest_paths *self)
{
    hop_scope *const scope = call->scope;
    *self = (quickest_paths){.call = call, .source = source, .bytes = bytes, .hop_steps = 1};
    if (!call->model.links_differ && call->facts.edges > 0)
        self->hop_steps = link_steps(call->run, call->root, first_port(call, call->root), bytes);
    if (source == WHOLE)
        HOP_TRY(tree_open(scope, call->topology, &self->whole));
    if (source == WHOLE && weighs_links(call))
        self->arrival = hop_alloc(scope, call->facts.nodes, sizeof *self->arrival);
    if (source == SPREAD) {
        self->depth = hop_alloc(scope, hop_run_local_nodes(call->run), sizeof *self->depth);
        self->up = hop_alloc(scope, hop_run_local_nodes(call->run), sizeof *self->up);
    }
    return hop_scope_status(scope);
}

void paths_close(quickest_paths *self)
{
    tree_close(self->call->scope, &self->whole);
    HOP_FREE_ALL(self->call->scope, self->depth, self->up, self->arrival);
}

/* The nodes that this rank knows of, in ascending order. */
static size_t known_count(const quickest_paths *self)
{
    return self->source == WHOLE ? self->call->facts.nodes : hop_run_local_nodes(self->call->run);
}

static hop_id known_node(const quickest_paths *self, size_t index)
{
    return self->source == WHOLE ? index : hop_run_local_node(self->call->run, index);
}

static hop_time steps_to(const quickest_paths *self, size_t index, hop_id node)
{
    if (self->source == BY_RULE)
        return self->hop_steps * hop_run_route_length(self->call->run, node, self->root);
    if (self->arrival)
        return self->arrival[node];
    return self->hop_steps * (self->source == SPREAD ? self->depth : self->whole.depth)[index];
}

hop_time paths_steps_to(const quickest_paths *self, hop_id node)
{
    return steps_to(self, node, node);
}

hop_port paths_up(const quickest_paths *self, hop_id node)
{
    if (self->source == BY_RULE)
        return hop_topology_rule_port(self->call->topology, node, self->root);
    return self->source == WHOLE ? tree_up(&self->whole, node)
                                 : self->up[hop_run_local_index(self->call->run, node)];
}

/* Gives all ranks the least or the greatest of their pairs, by `steps` and then by `node`. */
static hop_status agree(const quickest_paths *self, hop_reduction how, hop_time *steps,
                        hop_id *node)
{
    if (self->source == WHOLE)
        return HOP_OK;
    const hop_time own = *steps;
    HOP_TRY(hop_run_reduce(self->call->run, how, steps, 1));
    if (own != *steps)
        *node = how == HOP_MIN ? HOP_NO_NODE : 0;
    return hop_run_reduce(self->call->run, how, node, 1);
}

/* Of several parents a node takes that at its lowest port, whichever rank offers first. */
static hop_status reach(const quickest_paths *self, size_t index, hop_port port, uint32_t depth,
                        hop_vector *level)
{
    if (self->depth[index] == depth)
        self->up[index] = (hop_port)hop_min(self->up[index], port);
    if (self->depth[index] != HOP_UNREACHED)
        return HOP_OK;
    self->depth[index] = depth;
    self->up[index] = port;
    return hop_vector_append(self->call->scope, level, &index, sizeof index);
}

static hop_status reach_neighbors(const quickest_paths *self, size_t index, hop_vector *level,
                                  hop_vector *elsewhere)
{
    const collective *const call = self->call;
    const hop_id node = hop_run_local_node(call->run, index);
    for (hop_port port = 0, ports = hop_topology_ports(call->topology, node); port < ports;
         port++) {
        const hop_id next = hop_topology_neighbor(call->topology, node, port);
        if (next == HOP_NO_NODE)
            continue;
        const size_t there = hop_run_local_index(call->run, next);
        if (there != HOP_NOT_LOCAL && self->depth[there] <= self->depth[index])
            continue;
        const link_end back = {next, hop_topology_return_port(call->topology, node, port)};
        HOP_TRY(there == HOP_NOT_LOCAL
                    ? hop_vector_append(call->scope, elsewhere, &back, sizeof back)
                    : reach(self, there, (hop_port)back.port, self->depth[index] + 1, level));
    }
    return HOP_OK;
}

/* Replaces this rank's nodes of the depth before by those of this one. */
static hop_status search_level(const quickest_paths *self, uint32_t depth, hop_vector *level)
{
    const collective *const call = self->call;
    hop_vector next = {0}, elsewhere = {0};
    for (size_t i = 0; i < level->count; i++)
        HOP_TRY(reach_neighbors(self, ((const size_t *)level->items)[i], &next, &elsewhere));
    void *received = NULL;
    size_t count = 0;
    HOP_TRY(hop_run_deal(call->run, elsewhere.items, elsewhere.count, sizeof(link_end), &received,
                         &count));
    for (size_t i = 0; i < count; i++) {
        const link_end back = ((const link_end *)received)[i];
        HOP_TRY(reach(self, hop_run_local_index(call->run, back.node), (hop_port)back.port, depth,
                      &next));
    }
    HOP_FREE_ALL(call->scope, received, elsewhere.items, level->items);
    *level = next;
    return HOP_OK;
}

static hop_status search_together(const quickest_paths *self)
{
    hop_run *const run = self->call->run;
    hop_vector level = {0};
    memset(self->depth, 0xff, hop_run_local_nodes(run) * sizeof *self->depth);
    if (hop_run_local_index(run, self->root) != HOP_NOT_LOCAL)
        HOP_TRY(reach(self, hop_run_local_index(run, self->root), HOP_NO_PORT, 0, &level));
    for (uint64_t depth = 1, width = 1; width > 0; depth++) {
        HOP_TRY(search_level(self, (uint32_t)depth, &level));
        HOP_TRY(hop_progress(self->call->scope, "planning", (double)depth, 0));
        width = level.count;
        HOP_TRY(hop_run_reduce(run, HOP_MAX, &width, 1));
    }
    return HOP_OK;
}

static hop_status search_alone(quickest_paths *self)
{
    if (self->arrival)
        HOP_TRY(tree_search_by_time(self->call->run, &self->whole, self->root, self->bytes,
                                    self->arrival));
    else
        tree_search(&self->whole, self->root);
    const uint32_t *last = self->whole.order + self->whole.count - 1;
    while (!is_member(self->call, *last))
        last--;
    self->farthest = *last;
    self->steps = paths_steps_to(self, *last);
    return HOP_OK;
}

hop_status paths_from(quickest_paths *self, hop_id root)
{
    self->root = root;
    if (self->source == WHOLE)
        return search_alone(self);
    if (self->source == SPREAD)
        HOP_TRY(search_together(self));
    self->steps = self->farthest = 0;
    for (size_t index = 0, count = known_count(self); index < count; index++) {
        const hop_id node = known_node(self, index);
        const hop_time steps =
            is_member(self->call, node) ? steps_to(self, index, node) : HOP_UNKNOWN;
        if (steps != HOP_UNKNOWN && steps >= self->steps) {
            self->steps = steps;
            self->farthest = node;
        }
    }
    return agree(self, HOP_MAX, &self->steps, &self->farthest);
}

/* For each known node, a lower bound on the steps to its farthest member. */
typedef struct centre_search {
    quickest_paths paths;
    hop_time *at_least, least;
    hop_id candidate; /* the first node that has the least */
} centre_search;

static hop_status probe(centre_search *self, hop_id from)
{
    const quickest_paths *const paths = &self->paths;
    HOP_TRY(paths_from(&self->paths, from));
    const bool from_member = is_member(paths->call, from);
    self->least = HOP_UNKNOWN;
    for (size_t index = 0, count = known_count(paths); index < count; index++) {
        const hop_id node = known_node(paths, index);
        const hop_time steps = steps_to(paths, index, node);
        const hop_time beyond = paths->steps - hop_min(steps, paths->steps);
        self->at_least[index] =
            hop_max(self->at_least[index], hop_max(from_member ? steps : 0, beyond));
        if (self->at_least[index] < self->least) {
            self->least = self->at_least[index];
            self->candidate = node;
        }
    }
    return agree(paths, HOP_MIN, &self->least, &self->candidate);
}

hop_status paths_find_extent(const collective *call, uint64_t bytes, extent *found)
{
    centre_search self = {0};
    /* A small network is searched so often that the ranks should not meet each time. */
    HOP_TRY(paths_open(call, is_small(call) ? WHOLE : paths_source(call), bytes, &self.paths));
    if (!(self.at_least = hop_alloc(call->scope, known_count(&self.paths), sizeof(hop_time))))
        return HOP_NO_RESOURCE;
    const uint64_t rounds = CENTRE_LEAST_ROUNDS + CENTRE_WORK / (4 * call->facts.edges + 1);
    hop_time radius = HOP_UNKNOWN;
    *found = (extent){0};
    for (uint64_t round = 0; round < rounds && self.least < radius; round++) {
        HOP_TRY(probe(&self, self.candidate));
        if (self.paths.steps < radius) {
            found->centre = self.paths.root;
            radius = self.paths.steps;
        }
        HOP_TRY(probe(&self, self.paths.farthest));
        found->diameter = hop_max(found->diameter, self.paths.steps);
    }
    HOP_TRY(paths_from(&self.paths, self.candidate));
    if (self.paths.steps <= radius)
        found->centre = self.candidate;
    hop_free(call->scope, self.at_least);
    paths_close(&self.paths);
    return HOP_OK;
}
