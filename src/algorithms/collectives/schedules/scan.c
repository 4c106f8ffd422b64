/* Scan on any network, over a tree of terminals whose preorder is 0, 1, 2, ...: the totals of
 * subtrees go up, and the prefixes before them come down. Its edges are routed. The tree is
 * binomial, where v has the children v+1, v+2, v+4, ... below its lowest one-bit, or on a line or
 * ring a path. */
#include <hopstep/bits.h>

#include "algorithms/collectives/trees/paths.h"

enum { PREFIX, TOTAL };
static const char *const type_names[] = {"prefix", "total", NULL};

typedef struct scan_node {
    buffers own;
    hop_id terminal;  /* its index */
    hop_word *totals; /* of each child's subtree, and then of its own */
    uint64_t arrived; /* a bit for each child whose total has come */
    uint8_t children;
    uint8_t served;     /* children that have been sent their prefix */
    bool has_prefix;    /* the output is final */
    bool reports_total; /* later nodes need it */
} scan_node;

static hop_word *total_of(const collective *self, const scan_node *me, unsigned child)
{
    return me->totals + (size_t)child * self->words;
}

static void send_value(hop_node *node, hop_id terminal, const hop_word *value, uint16_t type)
{
    const collective *const self = hop_node_user(node);
    hop_message message = value_message(self, value);
    message.type = type;
    hop_send_to(node, terminal_at(self, terminal), &message);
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
        send_value(node, me->terminal + hop_power_of_2(child), prefix, PREFIX);
    }
}

static void report_when_complete(hop_node *node, const collective *self, const scan_node *me)
{
    if (me->reports_total && hop_count_ones(me->arrived) == me->children)
        send_value(node, me->terminal & (me->terminal - 1), total_of(self, me, me->children),
                   TOTAL);
}

static void start(hop_node *node, void *state)
{
    const collective *const self = hop_node_user(node);
    scan_node *const me = state;
    if (!me->own.input)
        return;
    me->arrived = me->served = 0;
    me->has_prefix = me->terminal == 0;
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
        const unsigned child = hop_floor_log2(terminal_index(self, packet->source) - me->terminal);
        hop_word *const subtree = total_of(self, me, me->children);
        collective_copy(self, total_of(self, me, child), packet->words);
        collective_combine(self, subtree, subtree, packet->words);
        me->arrived |= hop_power_of_2(child);
        report_when_complete(node, self, me);
    }
    serve_children(node, self, me);
}

static bool is_path(const collective *self)
{
    return !has_switches(self) &&
           (hop_topology_is(self->topology, "line") || hop_topology_is(self->topology, "ring"));
}

static hop_status shape_tree(const collective *self)
{
    const hop_id terminals = self->facts.terminals;
    const bool path = is_path(self);
    const size_t count = hop_run_local_nodes(self->run);
    scan_node *const states = self->program.states;
    size_t totals = 0;
    for (size_t index = 0; index < count; index++) {
        const hop_id id = terminal_index(self, hop_run_local_node(self->run, index));
        if (id == HOP_NO_NODE)
            continue;
        states[index].own = collective_buffers(self, index);
        states[index].terminal = id;
        const hop_id span = id == 0 || path ? terminals - id : hop_min(id & -id, terminals - id);
        states[index].children = (uint8_t)hop_ceil_log2(path ? hop_min(span, 2) : span);
        states[index].reports_total = id + span < terminals;
        totals += states[index].children + 1U;
    }
    hop_word *memory = hop_alloc(self->scope, totals, self->words * sizeof *memory);
    if (!memory)
        return HOP_NO_RESOURCE;
    for (size_t index = 0; index < count; index++) {
        if (!states[index].own.input)
            continue;
        states[index].totals = memory;
        memory = total_of(self, &states[index], states[index].children + 1U);
    }
    return HOP_OK;
}

static bool knows_diameter(const collective *self)
{
    return self->facts.diameter != HOP_UNKNOWN && !has_switches(self);
}

/* Of any two terminals, one needs the other's value. */
static hop_status bound_by_diameter(collective *self)
{
    extent found = {.diameter = self->facts.diameter};
    if (!knows_diameter(self))
        HOP_TRY(paths_find_extent(self, 0, &found));
    self->lower_steps = found.diameter;
    return HOP_OK;
}

static hop_status plan(const collective *self)
{
    const double nodes = (double)self->facts.nodes;
    const double moving = is_path(self) ? 1 : (double)self->facts.terminals / 2;
    hop_run_expect_memory(self->run,
                          nodes * (sizeof(scan_node) + 2.0 * self->words * sizeof(hop_word)), 0);
    hop_run_expect_packets(self->run, moving, self->words, true);
    return knows_diameter(self) ? HOP_OK : paths_plan(self);
}

static hop_status setup(collective *self)
{
    const bool path = is_path(self);
    self->schedule = path ? "chain" : "routed-binomial-tree";
    if (path)
        self->expected_steps = self->facts.terminals - 1;
    HOP_TRY(bound_by_diameter(self));
    HOP_TRY(collective_use_program(self, (hop_program){.state_size = sizeof(scan_node),
                                                       .routed = true,
                                                       .start = start,
                                                       .receive = receive,
                                                       .type_names = type_names}));
    return shape_tree(self);
}

const collective_method scan_method = {.plan = plan, .setup = setup};
