/* Broadcast, reduce and allreduce: a value goes down a tree of quickest paths, or up it, or up
 * and then down. Its segments follow each other, and say in a header which they are. */
#include <math.h>

#include <hopstep/bits.h>

#include "algorithms/collectives/forecast.h"
#include "algorithms/collectives/trees/branches.h"

enum { DOWN, UP };
static const char *const type_names[] = {"value", "partial", NULL};

/* A broadcast needs no state. */
typedef struct tree_node {
    uint32_t children;
    uint32_t heard[]; /* for each segment: children whose partial results have come */
} tree_node;

static hop_word *output_of(const collective *self, const hop_node *node)
{
    return self->values.outputs + hop_node_index(node) * self->words;
}

static slice segment_of(const collective *self, hop_word segment)
{
    return self->segments == 1 ? (slice){0, self->words, self->bytes}
                               : collective_slice(self, segment, 1);
}

static hop_message segment_message(const collective *self, const hop_word *value,
                                   const hop_word *segment, uint16_t type)
{
    hop_message message = slice_message(value, segment_of(self, *segment));
    message.header = self->segments > 1 ? segment : NULL;
    message.type = type;
    return message;
}

static void send_down(hop_node *node, const collective *self, const hop_word *value,
                      hop_word segment)
{
    const hop_message message = segment_message(self, value, &segment, DOWN);
    for (hop_port cursor = 0, port;
         (port = branches_down(self->plan, node, &cursor)) != HOP_NO_PORT;)
        hop_send(node, port, &message);
}

/* Once a node has the result of its whole subtree. */
static void send_up(hop_node *node, const collective *self, const hop_word *partial,
                    hop_word segment)
{
    const hop_port up = branches_up(self->plan, node);
    const hop_message message = segment_message(self, partial, &segment, UP);
    if (up != HOP_NO_PORT)
        hop_send(node, up, &message);
    else if (self->kind->outputs == EACH_HAS_ONE)
        send_down(node, self, partial, segment);
}

/* For the root of a broadcast, and the leaves of a reduce. */
static void send_input(hop_node *node, const collective *self)
{
    const hop_word *const input = collective_buffers(self, hop_node_index(node)).input;
    if (branches_up(self->plan, node) == HOP_NO_PORT)
        collective_copy(self, output_of(self, node), input);
    for (hop_word segment = 0; segment < self->segments; segment++)
        send_up(node, self, input, segment);
}

static void start_broadcast(hop_node *node, void *state)
{
    (void)state;
    const collective *const self = hop_node_user(node);
    if (hop_node_id(node) == self->root)
        send_input(node, self);
}

static void start_reduce(hop_node *node, void *state)
{
    const collective *const self = hop_node_user(node);
    tree_node *const me = state;
    me->children = 0;
    memset(me->heard, 0, self->segments * sizeof *me->heard);
    for (hop_port cursor = 0; branches_down(self->plan, node, &cursor) != HOP_NO_PORT;)
        me->children++;
    if (me->children == 0 && is_member(self, hop_node_id(node)))
        send_input(node, self);
}

static void receive(hop_node *node, void *state, const hop_packet *packet)
{
    const collective *const self = hop_node_user(node);
    tree_node *const me = state;
    const hop_word segment = self->segments > 1 ? packet->header[0] : 0;
    const size_t at = segment_of(self, segment).first;
    hop_word *const output = output_of(self, node);
    const hop_word *so_far = NULL;
    if (packet->type == UP)
        so_far = me->heard[segment] ? output : collective_buffers(self, hop_node_index(node)).input;
    if (so_far)
        collective_combine_words(self, output + at, so_far + at, packet->words, packet->count);
    else
        memcpy(output + at, packet->words, packet->count * sizeof *output);
    if (packet->type == DOWN)
        send_down(node, self, output, segment);
    else if (++me->heard[segment] == me->children)
        send_up(node, self, output, segment);
}

static hop_status cut_in_segments(collective *self, uint64_t *parts)
{
    *parts = self->segments;
    return HOP_OK;
}

static size_t state_size(const collective *self)
{
    return self->kind->combines == COMBINES_NONE
               ? 0
               : sizeof(tree_node) + self->segments * sizeof(uint32_t);
}

/* A level of the tree moves at once, and in a reduce all the leaves. A grid's levels are about
 * alike; those of other networks swell in the middle, and half their nodes may be leaves. Below
 * switches all terminals may be on one level. */
static double widest_wave(const collective *self)
{
    const hop_facts *const net = &self->facts;
    const double edges = (double)self->group.count - 1;
    const double levels =
        fmax(1, net->diameter != HOP_UNKNOWN ? (double)net->diameter : log2((double)net->nodes));
    if (has_switches(self))
        return edges;
    if (net->sides)
        return fmin(edges, 2 * edges / levels);
    return ceil(edges / (self->kind->combines == COMBINES_NONE ? sqrt(2 * levels) : 2));
}

static hop_status plan_tree(const collective *self)
{
    hop_run_expect_memory(self->run, (double)self->facts.nodes * (double)state_size(self), 0);
    hop_run_expect_packets(self->run, widest_wave(self) * self->segments,
                           (double)self->words / self->segments + (self->segments > 1), false);
    return branches_plan(self);
}

/* Sets `expected_steps` to those of one segment, one way. */
static hop_status use_tree(collective *self, hop_id root)
{
    quickest_paths paths;
    HOP_TRY(paths_open(self, paths_source(self), self->bytes / self->segments, &paths));
    HOP_TRY(paths_from(&paths, root));
    HOP_TRY(branches_grow(&paths, self->plan));
    self->expected_steps = paths.steps;
    paths_close(&paths);
    return collective_use_program(
        self, (hop_program){
                  .state_size = state_size(self),
                  .header_words = self->segments > 1,
                  .start = self->kind->combines == COMBINES_NONE ? start_broadcast : start_reduce,
                  .receive = receive,
                  .type_names = type_names,
              });
}

static hop_status setup_tree(collective *self)
{
    HOP_TRY(use_tree(self, self->root));
    self->schedule = "shortest-path-tree";
    self->lower_steps = self->expected_steps;
    self->expected_steps += self->expected_steps > 0 ? self->segments - 1 : 0;
    return HOP_OK;
}

const collective_method tree_method = {
    .plan_size = sizeof(branches), .cut = cut_in_segments, .plan = plan_tree, .setup = setup_tree};

static hop_status cut_to_suit(collective *self, uint64_t *parts)
{
    schedule_forecast best;
    HOP_TRY(forecast_schedule(self, &best));
    *parts = self->segments = best.segments;
    return HOP_OK;
}

const collective_method pipeline_method = {
    .plan_size = sizeof(branches), .cut = cut_to_suit, .plan = plan_tree, .setup = setup_tree};

static hop_status setup_allreduce(collective *self)
{
    extent found;
    HOP_TRY(paths_find_extent(self, self->bytes / self->segments, &found));
    HOP_TRY(use_tree(self, found.centre));
    self->schedule = "central-tree";
    self->expected_steps +=
        self->expected_steps > 0 ? self->expected_steps + self->segments - 1 : 0;
    self->lower_steps = found.diameter;
    return HOP_OK;
}

const collective_method allreduce_method = {.plan_size = sizeof(branches),
                                            .cut = cut_in_segments,
                                            .plan = plan_tree,
                                            .setup = setup_allreduce};
