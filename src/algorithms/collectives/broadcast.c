/* Broadcast, reduce and allreduce: a value goes down a tree of shortest paths, or up it, or up
 * and then down. */
#include <hopstep/bits.h>

#include "algorithms/collectives/collective.h"
#include "algorithms/collectives/tree.h"

enum { DOWN, UP };
static const char *const type_names[] = {"value", "partial", NULL};

typedef struct tree_node {
    buffers own;
    uint32_t heard; /* children whose partial results have come */
} tree_node;

static void send_down(hop_node *node, const collective *self, const hop_word *value)
{
    const tree *const plan = self->plan;
    const hop_id id = hop_node_id(node);
    const hop_message message = {.words = value, .count = self->words, .type = DOWN};
    for (uint32_t i = plan->first_child[id]; i < plan->first_child[id + 1]; i++)
        hop_send(node, plan->down[plan->children[i]], &message);
}

/* Once a node has the result of its whole subtree. */
static void send_up(hop_node *node, const collective *self, const tree_node *me,
                    const hop_word *partial)
{
    const tree *const plan = self->plan;
    if (hop_node_id(node) != tree_root(plan)) {
        hop_send(node, tree_up(plan, hop_node_id(node)),
                 &(hop_message){.words = partial, .count = self->words, .type = UP});
        return;
    }
    if (partial != me->own.output)
        collective_copy(self, me->own.output, partial);
    if (self->kind->outputs == EACH_HAS_ONE)
        send_down(node, self, partial);
}

static uint32_t child_count(const tree *plan, hop_id node)
{
    return plan->first_child[node + 1] - plan->first_child[node];
}

static void start_broadcast(hop_node *node, void *state)
{
    const tree_node *const me = state;
    if (me->own.input)
        send_up(node, hop_node_user(node), me, me->own.input);
}

static void start_reduce(hop_node *node, void *state)
{
    const collective *const self = hop_node_user(node);
    const tree *const plan = self->plan;
    const hop_id id = hop_node_id(node);
    tree_node *const me = state;
    me->heard = 0;
    if (child_count(plan, id) == 0 && plan->depth[id] != HOP_UNREACHED)
        send_up(node, self, me, me->own.input);
}

static void receive(hop_node *node, void *state, const hop_packet *packet)
{
    const collective *const self = hop_node_user(node);
    tree_node *const me = state;
    hop_word *const output = me->own.output;
    if (packet->type == DOWN) {
        collective_copy(self, output, packet->words);
        send_down(node, self, output);
        return;
    }
    collective_combine(self, output, me->heard ? output : me->own.input, packet->words);
    if (++me->heard == child_count(self->plan, hop_node_id(node)))
        send_up(node, self, me, output);
}

static hop_status use_tree(collective *self)
{
    HOP_TRY(tree_list_children(self->scope, self->plan));
    return collective_use_program(
        self, (hop_program){
                  .state_size = sizeof(tree_node),
                  .start = self->kind->combines == COMBINES_NONE ? start_broadcast : start_reduce,
                  .receive = receive,
                  .type_names = type_names,
              });
}

/* A level of the tree moves at once; this takes one of the mean width. */
static hop_status plan_tree(const collective *self)
{
    const hop_facts *const net = &self->facts;
    const double nodes = (double)net->nodes;
    const uint64_t levels =
        net->diameter != HOP_UNKNOWN ? net->diameter : hop_ceil_log2(net->nodes);
    hop_run_expect_memory(self->run, nodes * sizeof(tree_node), nodes * TREE_BYTES);
    const uint64_t width = (self->group.count - 1) / hop_max(levels, 1);
    hop_run_expect_packets(self->run, (double)width, self->words, false);
    return HOP_OK;
}

static hop_status setup_tree(collective *self)
{
    tree *const plan = self->plan;
    /* Beyond the size of an adjacency, only the hops count. */
    const bool by_delay = hop_run_model(self->run).slow_links && hop_adjacency_fits(self->topology);
    HOP_TRY(tree_open(self->scope, self->topology, plan));
    if (by_delay)
        HOP_TRY(
            tree_search_by_delay(self->run, plan, self->root, &self->group, &self->lower_steps));
    else
        tree_search(plan, self->root);
    HOP_TRY(tree_prune(self->scope, plan, &self->group));
    if (!by_delay)
        self->expected_steps = self->lower_steps = tree_height(plan);
    self->schedule = "shortest-path-tree";
    return use_tree(self);
}

const collective_method tree_method = {
    .plan_size = sizeof(tree), .plan = plan_tree, .setup = setup_tree};

static hop_status setup_allreduce(collective *self)
{
    HOP_TRY(tree_open_at_centre(self->scope, self->topology, self->plan, &self->lower_steps));
    self->schedule = "central-tree";
    self->expected_steps = 2 * (hop_time)tree_height(self->plan);
    return use_tree(self);
}

const collective_method allreduce_method = {
    .plan_size = sizeof(tree), .plan = plan_tree, .setup = setup_allreduce};
