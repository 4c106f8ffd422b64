/* Scatter and gather. Each value leaves at its planned step. Along a tree none waits, and they take
 * as many steps as the largest branch has nodes. If that misses the bound, and there are no
 * switches, each gets its own path. */
#include "algorithms/collectives/schedules/scatter.h"

#include <hopstep/bits.h>

#include "algorithms/collectives/bounds.h"

enum { PATHS_MOST_EDGES = 1 << 20, PATHS_MOST_HOPS = 1 << 24, MOST_ATTEMPTS = 32 };

typedef struct scatter_plan {
    unicast_plan trips;
    tree branches;
    uint32_t *departures; /* by node, if the tree has switches */
    path_table table;
} scatter_plan;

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
static hop_time departure_down(const void *data, unicast trip)
{
    const tree *const plan = &((const scatter_plan *)data)->branches;
    const uint32_t label = plan->label[trip.destination];
    const uint32_t branch = child_towards(plan, trip.source, label);
    return plan->label[branch] + plan->size[branch] - 1 - label;
}

static hop_time departure_up(const void *data, unicast trip)
{
    const tree *const plan = &((const scatter_plan *)data)->branches;
    const uint32_t label = plan->label[trip.source];
    const uint32_t branch = child_towards(plan, trip.destination, label);
    return label - plan->label[branch] + 1 - plan->depth[trip.source];
}

static hop_time departure_by_table(const void *data, unicast trip)
{
    const scatter_plan *const plan = data;
    const bool down = trip.source == tree_root(&plan->branches);
    return plan->departures[down ? trip.destination : trip.source];
}

static next_hop next_down(const void *data, const hop_node *at, unicast trip)
{
    const tree *const plan = &((const scatter_plan *)data)->branches;
    const uint32_t child = child_towards(plan, hop_node_id(at), plan->label[trip.destination]);
    return (next_hop){.port = plan->down[child]};
}

static next_hop next_up(const void *data, const hop_node *at, unicast trip)
{
    (void)trip;
    return (next_hop){.port = tree_up(&((const scatter_plan *)data)->branches, hop_node_id(at))};
}

static hop_time departure_on_path(const void *data, unicast trip)
{
    const path_table *const table = data;
    return table->steps[path_of(table, trip)->first];
}

/* A link that serves the values in the order of their planned steps sends none of them late. */
static next_hop next_on_path(const void *data, const hop_node *at, unicast trip)
{
    (void)at;
    const path_table *const table = data;
    const uint32_t hop = path_of(table, trip)->first + trip.hops;
    return (next_hop){.port = table->ports[hop], .priority = table->steps[hop]};
}

/* Switches get no values, so there each branch is served farthest first. A gather runs that
 * backwards. */
static hop_status time_among_switches(collective *self, scatter_plan *kept)
{
    const tree *const plan = &kept->branches;
    uint32_t *const departures = hop_alloc(self->scope, plan->nodes, sizeof *departures);
    uint32_t *const served = hop_alloc(self->scope, self->facts.ports, sizeof *served);
    HOP_TRY(hop_scope_status(self->scope));
    for (const uint32_t *node = plan->order + plan->count - 1; node > plan->order; node--) {
        if (!is_member(self, *node))
            continue;
        departures[*node] =
            served[plan->down[child_towards(plan, self->root, plan->label[*node])]]++;
        self->expected_steps =
            hop_max(self->expected_steps, departures[*node] + plan->depth[*node]);
    }
    for (const uint32_t *node = plan->order; self->kind->dual && node < plan->order + plan->count;
         node++)
        departures[*node] = (uint32_t)self->expected_steps - departures[*node] - plan->depth[*node];
    kept->departures = departures;
    hop_free(self->scope, served);
    return HOP_OK;
}

static hop_status grow_tree(collective *self, tree *plan)
{
    HOP_TRY(tree_open(self->scope, self->topology, plan));
    self->schedule = "balanced-tree";
    tree_search(plan, self->root);
    self->lower_steps = funnel_bound(self->topology, plan->order, plan->depth);
    HOP_TRY(tree_balance(self->scope, plan));
    HOP_TRY(tree_prune(self, plan));
    HOP_TRY(tree_list_children(self->scope, plan));
    HOP_TRY(tree_label(self->scope, plan));
    self->expected_steps = 0;
    for (uint32_t i = 1; i < plan->count && plan->depth[plan->order[i]] == 1; i++)
        self->expected_steps = hop_max(self->expected_steps, plan->size[plan->order[i]]);
    return HOP_OK;
}

static bool affords_paths(const collective *self, const tree *branches)
{
    uint64_t hops = 0;
    for (uint32_t i = 0; i < branches->count; i++)
        hops += branches->depth[branches->order[i]];
    return !has_switches(self) && self->facts.edges <= PATHS_MOST_EDGES && hops <= PATHS_MOST_HOPS;
}

/* The attempts stop once they have cost as much as an exact search. */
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

/* Leaves the table empty unless its paths beat the tree. */
static hop_status try_paths(collective *self, const tree *branches, path_table *table)
{
    scatter_search goal = {.branches = branches,
                           .gathers = self->kind->dual,
                           .lower_steps = self->lower_steps,
                           .steps = self->expected_steps};
    HOP_TRY(hop_adjacency_build(self->scope, self->topology, &goal.graph));
    goal.opposite = hop_adjacency_reverse_links(self->scope, &goal.graph);
    goal.loads = hop_alloc(self->scope, goal.graph.links, sizeof *goal.loads);
    goal.detours = hop_alloc(self->scope, goal.graph.links, sizeof *goal.detours);
    HOP_TRY(hop_scope_status(self->scope));
    HOP_TRY(try_loads(self, &goal, table));
    if (goal.steps > goal.lower_steps && scatter_exact_is_affordable(&goal))
        HOP_TRY(scatter_exactly(self->scope, &goal, table));
    self->expected_steps = goal.steps;
    self->lower_steps = goal.lower_steps;
    hop_adjacency_free(self->scope, &goal.graph);
    HOP_FREE_ALL(self->scope, goal.opposite, goal.loads, goal.detours);
    return HOP_OK;
}

/* The root's links are all busy. */
static hop_status plan(const collective *self)
{
    const double nodes = (double)self->facts.nodes, timers = nodes * TIMER_BYTES;
    hop_run_expect_packets(self->run, hop_topology_degree(self->topology, self->root),
                           self->words + 1.0, false);
    hop_run_expect_memory(self->run, self->kind->dual ? timers : 0, nodes * LABELLED_TREE_BYTES);
    hop_run_expect_on_one_rank(self->run, self->kind->dual ? 0 : timers);
    return collective_require_small(self);
}

static hop_status setup(collective *self)
{
    scatter_plan *const kept = self->plan;
    HOP_TRY(grow_tree(self, &kept->branches));
    if (has_switches(self))
        HOP_TRY(time_among_switches(self, kept));
    const bool wants_paths = !self->cheap && self->expected_steps > self->lower_steps;
    if (wants_paths && affords_paths(self, &kept->branches))
        HOP_TRY(try_paths(self, &kept->branches, &kept->table));
    else if (wants_paths)
        self->cheap = true;
    if (kept->table.paths) {
        tree_close(self->scope, &kept->branches);
        self->schedule = "maximum-flow";
        return unicasts_use(self, (unicast_plan){.data = &kept->table,
                                                 .departure = departure_on_path,
                                                 .next = next_on_path,
                                                 .counts_hops = true,
                                                 .prioritized = true});
    }
    const bool up = self->kind->dual;
    return unicasts_use(self, (unicast_plan){.data = kept,
                                             .departure = kept->departures ? departure_by_table
                                                          : up             ? departure_up
                                                                           : departure_down,
                                             .next = up ? next_up : next_down});
}

const collective_method scatter_method = {
    .plan_size = sizeof(scatter_plan), .plan = plan, .setup = setup};
