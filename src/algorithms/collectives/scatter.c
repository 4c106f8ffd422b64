/* Scatter and gather. Each value leaves at its planned step. Along a tree none waits, and they take
 * as many steps as the largest branch has nodes. If that misses the bound, each gets its own path.
 */
#include "algorithms/collectives/scatter.h"

#include <math.h>

#include "algorithms/collectives/cube.h"
#include "analysis/collective_bounds.h"
#include "base/bits.h"
#include "engine/footprint.h"
#include "engine/run.h"

enum { PATHS_MOST_EDGES = 1 << 20, PATHS_MOST_HOPS = 1 << 24, MOST_ATTEMPTS = 32 };

/* The child of `node` above the node with this label. */
static uint32_t child_towards(const tree *plan, hop_id node, uint32_t label)
{
    uint32_t low = plan->first_child[node], high = plan->first_child[node + 1];
    while (high - low > 1) {
        const uint32_t middle = low + (high - low) / 2;
        if (plan->label[plan->children[middle]] <= label)
            low = middle;
        else
            high = middle;
    }
    return plan->children[low];
}

/* A branch is served in reverse preorder, so a node's ancestors, and so enough steps for its
 * hops, come after it. */
static hop_time departure_down(const void *data, journey trip)
{
    const tree *const plan = data;
    const uint32_t label = plan->label[trip.destination];
    const uint32_t branch = child_towards(plan, trip.source, label);
    return plan->label[branch] + plan->size[branch] - 1 - label;
}

static hop_time departure_up(const void *data, journey trip)
{
    const tree *const plan = data;
    const uint32_t label = plan->label[trip.source];
    const uint32_t branch = child_towards(plan, trip.destination, label);
    return label - plan->label[branch] + 1 - plan->depth[trip.source];
}

static turn turn_down(const void *data, const hop_node *at, journey trip)
{
    const tree *const plan = data;
    const uint32_t child = child_towards(plan, hop_node_id(at), plan->label[trip.destination]);
    return (turn){.port = plan->down[child]};
}

static turn turn_up(const void *data, const hop_node *at, journey trip)
{
    (void)trip;
    return (turn){.port = tree_up(data, hop_node_id(at))};
}

static hop_time departure_on_path(const void *data, journey trip)
{
    const path_table *const table = data;
    return table->steps[path_of(table, trip)->first];
}

/* A link that serves the values in the order of their planned steps sends none of them late. */
static turn turn_on_path(const void *data, const hop_node *at, journey trip)
{
    (void)at;
    const path_table *const table = data;
    const uint32_t hop = path_of(table, trip)->first + trip.hops;
    return (turn){.port = table->ports[hop], .priority = table->steps[hop]};
}

static hop_status grow_tree(collective *self, tree *plan)
{
    HOP_TRY(tree_open(self->scope, self->topology, plan));
    if (!self->cheap && topology_is(self->topology, "hypercube")) {
        self->schedule = "rotation-tree";
        HOP_TRY(cube_scatter_tree(self->scope, self->root, plan));
    } else {
        self->schedule = "balanced-tree";
        tree_search(plan, self->root);
        HOP_TRY(tree_balance(self->scope, plan));
    }
    HOP_TRY(tree_list_children(self->scope, plan));
    HOP_TRY(tree_label(self->scope, plan));
    self->expected_steps = 0;
    for (uint32_t i = 1; i < plan->count && plan->depth[plan->order[i]] == 1; i++)
        self->expected_steps = max_u64(self->expected_steps, plan->size[plan->order[i]]);
    self->lower_steps = funnel_bound(plan->order, plan->depth, plan->count);
    return HOP_OK;
}

static bool wants_paths(const collective *self)
{
    return !self->cheap && self->expected_steps > self->lower_steps;
}

static bool affords_paths(const tree *branches)
{
    return branches->topology->edges <= PATHS_MOST_EDGES && tree_hops(branches) <= PATHS_MOST_HOPS;
}

static hop_status open_search(const collective *self, const tree *branches, scatter_search *goal)
{
    *goal = (scatter_search){.branches = branches,
                             .gathers = self->kind->dual,
                             .lower_steps = self->lower_steps,
                             .steps = self->expected_steps};
    HOP_TRY(adjacency_build(self->scope, self->topology, &goal->graph));
    goal->opposite = adjacency_reverse_links(self->scope, &goal->graph);
    goal->loads = hop_alloc(self->scope, goal->graph.links, sizeof *goal->loads);
    goal->detours = hop_alloc(self->scope, goal->graph.links, sizeof *goal->detours);
    return self->scope->status;
}

static void close_search(hop_scope *scope, scatter_search *goal)
{
    adjacency_free(scope, &goal->graph);
    FREE_ALL(scope, goal->opposite, goal->loads, goal->detours);
}

/* The attempts stop once they have cost as much as an exact search. Without a table they only
 * count steps. */
static hop_status try_loads(collective *self, scatter_search *goal, path_table *table)
{
    bool found = true;
    for (unsigned i = 0; i < MOST_ATTEMPTS && found && goal->steps > goal->lower_steps; i++) {
        HOP_TRY(scatter_find_loads(self->scope, goal, i, &found));
        if (found && goal->steps > goal->lower_steps)
            HOP_TRY(scatter_time_loads(self->scope, goal, table));
        if (scatter_exact_is_affordable(goal) && goal->work >= scatter_slots(goal))
            return HOP_OK;
    }
    self->cheap = !found && goal->steps == self->expected_steps;
    return HOP_OK;
}

static bool wants_exact_search(const scatter_search *goal)
{
    return goal->steps > goal->lower_steps && scatter_exact_is_affordable(goal);
}

/* Leaves the table empty unless its paths beat the tree. */
static hop_status try_paths(collective *self, const tree *branches, path_table *table)
{
    scatter_search goal;
    HOP_TRY(open_search(self, branches, &goal));
    HOP_TRY(try_loads(self, &goal, table));
    if (wants_exact_search(&goal))
        HOP_TRY(scatter_exactly(self->scope, &goal, table));
    self->expected_steps = goal.steps;
    self->lower_steps = goal.lower_steps;
    close_search(self->scope, &goal);
    return HOP_OK;
}

/* Each of the root's links feeds a path, which is about half as long as the longest. */
static double pipelined_values(const hop_topology *topology)
{
    const uint64_t diameter = topology_formulas(topology).diameter;
    const double nodes = (double)topology->nodes;
    const double length = diameter == HOP_UNKNOWN ? log2(nodes) : (double)diameter;
    return fmin(nodes - 1, topology->ports * fmax(1, length / 2));
}

static hop_status expect_searches(collective *trial, const tree *branches)
{
    const hop_topology *const topology = trial->topology;
    hop_run_expect_memory(trial->run, 0,
                          adjacency_bytes(topology) +
                              scatter_timing_bytes(topology, tree_hops(branches)));
    /* On paths, all values of a gather leave at once. */
    const double half = (double)topology->nodes / 2;
    journeys_expect_memory(trial, (itinerary){.counts_hops = true, .prioritized = true},
                           trial->kind->dual ? half : pipelined_values(topology),
                           trial->kind->dual ? half : 0);
    scatter_search goal;
    HOP_TRY(open_search(trial, branches, &goal));
    if (wants_exact_search(&goal))
        HOP_TRY(try_loads(trial, &goal, NULL));
    if (wants_exact_search(&goal))
        hop_run_expect_memory(trial->run, 0, scatter_exact_bytes(&goal));
    close_search(trial->scope, &goal);
    return HOP_OK;
}

/* Only the cheaper plans tell whether the dearer ones are needed, so a small network's are made
 * here too. */
static hop_status expect_paths(const collective *self)
{
    if (self->cheap || self->topology->edges > PATHS_MOST_EDGES)
        return HOP_OK;
    collective trial = *self;
    tree branches;
    HOP_TRY(grow_tree(&trial, &branches));
    const bool connected = branches.count == self->topology->nodes; /* else refused later */
    if (connected && wants_paths(&trial) && affords_paths(&branches))
        HOP_TRY(expect_searches(&trial, &branches));
    tree_close(self->scope, &branches);
    return HOP_OK;
}

static hop_status plan(const collective *self)
{
    const double nodes = (double)self->topology->nodes;
    journeys_expect_memory(self, (itinerary){0}, pipelined_values(self->topology), 0);
    /* Every value has a timer: in a scatter at the root, and in a gather at its own node. */
    hop_run_expect_memory(self->run, self->kind->dual ? timer_bytes(nodes) : 0,
                          nodes * LABELLED_TREE_BYTES);
    run_expect_on_one_rank(self->run, self->kind->dual ? 0 : timer_bytes(nodes));
    return expect_paths(self);
}

static hop_status setup(collective *self)
{
    tree *const branches = hop_alloc(self->scope, 1, sizeof *branches);
    path_table *const table = hop_alloc(self->scope, 1, sizeof *table);
    if (!branches || !table)
        return HOP_NO_RESOURCE;
    HOP_TRY(grow_tree(self, branches));
    if (wants_paths(self) && affords_paths(branches))
        HOP_TRY(try_paths(self, branches, table));
    else if (wants_paths(self))
        self->cheap = true;
    if (table->paths) {
        tree_close(self->scope, branches);
        self->schedule = "maximum-flow";
        return journeys_use(self, (itinerary){.data = table,
                                              .departure = departure_on_path,
                                              .next = turn_on_path,
                                              .counts_hops = true,
                                              .prioritized = true});
    }
    const bool up = self->kind->dual;
    return journeys_use(self, (itinerary){.data = branches,
                                          .departure = up ? departure_up : departure_down,
                                          .next = up ? turn_up : turn_down});
}

const collective_method scatter_method = {.plan = plan, .setup = setup};
