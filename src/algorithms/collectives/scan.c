/* Scan on any network, over a tree of ids whose preorder is 0, 1, 2, ...: the totals of subtrees
 * go up, and the prefixes before them come down. Its edges are routed. The tree is binomial, where
 * v has the children v+1, v+2, v+4, ... below its lowest one-bit, or on a line or ring a path. */
#include <hopstep/bits.h>

#include "algorithms/collectives/collective.h"
#include "algorithms/collectives/tree.h"

enum { PREFIX, TOTAL };
static const char *const type_names[] = {"prefix", "total", NULL};

typedef struct scan_node {
    buffers own;
    hop_word *totals; /* of each child's subtree, and then of its own */
    uint32_t arrived; /* a bit for each child whose total has come */
    uint8_t children;
    uint8_t served;     /* children that have been sent their prefix */
    bool has_prefix;    /* the output is final */
    bool reports_total; /* later nodes need it */
} scan_node;

static hop_word *total_of(const collective *self, const scan_node *me, unsigned child)
{
    return me->totals + (size_t)child * self->words;
}

/* A child's prefix needs the totals of the children before it, and replaces the last of them. */
static void serve_children(hop_node *node, const collective *self, scan_node *me)
{
    for (; me->has_prefix && me->served < me->children; me->served++) {
        const unsigned child = me->served;
        const hop_word *prefix = me->own.output;
        if (child > 0) {
            if (!(me->arrived >> (child - 1) & 1))
                return;
            hop_word *const total = total_of(self, me, child - 1);
            collective_combine(self, total, total, child > 1 ? total - self->words : prefix);
            prefix = total;
        }
        hop_send_to(node, hop_node_id(node) + hop_power_of_2(child),
                    &(hop_message){.words = prefix, .count = self->words, .type = PREFIX});
    }
}

static void report_when_complete(hop_node *node, const collective *self, const scan_node *me)
{
    const hop_id id = hop_node_id(node);
    if (me->reports_total && hop_count_ones(me->arrived) == me->children)
        hop_send_to(node, id & (id - 1),
                    &(hop_message){.words = total_of(self, me, me->children),
                                   .count = self->words,
                                   .type = TOTAL});
}

static void start(hop_node *node, void *state)
{
    const collective *const self = hop_node_user(node);
    scan_node *const me = state;
    me->arrived = me->served = 0;
    me->has_prefix = hop_node_id(node) == 0;
    collective_copy(self, total_of(self, me, me->children), me->own.input);
    if (me->has_prefix)
        collective_copy(self, me->own.output, me->own.input);
    report_when_complete(node, self, me);
    serve_children(node, self, me);
}

static void receive(hop_node *node, void *state, const hop_packet *packet)
{
    const collective *const self = hop_node_user(node);
    scan_node *const me = state;
    if (packet->type == PREFIX) {
        collective_combine(self, me->own.output, packet->words, me->own.input);
        me->has_prefix = true;
    } else {
        const unsigned child = hop_floor_log2(packet->source - hop_node_id(node));
        hop_word *const subtree = total_of(self, me, me->children);
        collective_copy(self, total_of(self, me, child), packet->words);
        collective_combine(self, subtree, subtree, packet->words);
        me->arrived |= UINT32_C(1) << child;
        report_when_complete(node, self, me);
    }
    serve_children(node, self, me);
}

static bool is_path(const hop_topology *topology)
{
    return hop_topology_is(topology, "line") || hop_topology_is(topology, "ring");
}

static hop_status shape_tree(const collective *self)
{
    const hop_id nodes = self->facts.nodes;
    const bool path = is_path(self->topology);
    const size_t count = hop_run_local_nodes(self->run);
    scan_node *const states = self->program.states;
    size_t totals = 0;
    for (size_t index = 0; index < count; index++) {
        const hop_id id = hop_run_local_node(self->run, index);
        const hop_id span = id == 0 || path ? nodes - id : hop_min(id & -id, nodes - id);
        states[index].children = (uint8_t)hop_ceil_log2(path ? hop_min(span, 2) : span);
        states[index].reports_total = id + span < nodes;
        totals += states[index].children + 1U;
    }
    hop_word *memory = hop_alloc(self->scope, totals, self->words * sizeof *memory);
    if (!memory)
        return HOP_NO_RESOURCE;
    for (size_t index = 0; index < count; index++) {
        states[index].totals = memory;
        memory = total_of(self, &states[index], states[index].children + 1U);
    }
    return HOP_OK;
}

/* Of any two nodes, one needs the other's value. */
static hop_status bound_by_diameter(collective *self)
{
    self->lower_steps = self->facts.diameter;
    if (self->lower_steps != HOP_UNKNOWN)
        return HOP_OK;
    tree probe;
    HOP_TRY(tree_open_at_centre(self->scope, self->topology, &probe, &self->lower_steps));
    tree_close(self->scope, &probe);
    return HOP_OK;
}

static hop_status plan(const collective *self)
{
    const double nodes = (double)self->facts.nodes;
    const bool searches = self->facts.diameter == HOP_UNKNOWN;
    const double moving = is_path(self->topology) ? 1 : nodes / 2;
    hop_run_expect_memory(self->run,
                          nodes * (sizeof(scan_node) + 2.0 * self->words * sizeof(hop_word)),
                          searches ? nodes * TREE_BYTES : 0);
    hop_run_expect_packets(self->run, moving, self->words, true);
    return HOP_OK;
}

static hop_status setup(collective *self)
{
    const bool path = is_path(self->topology);
    self->schedule = path ? "chain" : "routed-binomial-tree";
    if (path)
        self->expected_steps = self->facts.nodes - 1;
    HOP_TRY(bound_by_diameter(self));
    HOP_TRY(collective_use_program(self, (hop_program){.state_size = sizeof(scan_node),
                                                       .routed = true,
                                                       .start = start,
                                                       .receive = receive,
                                                       .type_names = type_names}));
    return shape_tree(self);
}

const collective_method scan_method = {.plan = plan, .setup = setup};
