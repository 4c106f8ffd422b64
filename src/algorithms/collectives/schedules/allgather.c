/* The node program of allgather, and of reduce-scatter, which runs the links' schedules backwards:
 * a partial result leaves a node once all those to whom allgather would pass the value have sent
 * theirs. */
#include <hopstep/bits.h>

#include "algorithms/collectives/bounds.h"
#include "algorithms/collectives/schedules/link_schedules.h"

/* Marks the count of a value of which a switch has no partial result yet. */
#define STILL_EMPTY (UINT32_C(1) << 31)

typedef struct outlet {
    link_schedule values;  /* what it sends, from the first or from the last */
    link_schedule awaited; /* what the edge's other link brings */
    hop_port port;
    uint32_t sent;
} outlet;

typedef struct relay {
    buffers own;
    hop_id terminal;  /* its index; HOP_NO_NODE for a switch */
    hop_word *values; /* one for each terminal */
    /* For each value, the packets that must come before it is sent. In an allgather that is at most
     * one, and a bit for it keeps the table in the cache. */
    uint32_t *missing;
    outlet *outlets;
    uint32_t degree;
    bool has_timer;
} relay;

static hop_word *value_at(const collective *self, const relay *me, hop_id value)
{
    return self->kind->dual && value == me->terminal ? me->own.output
                                                     : me->values + value * self->words;
}

static size_t missing_length(const collective *self)
{
    return self->kind->dual ? self->facts.terminals : hop_ceil_div(self->facts.terminals, 32);
}

static bool is_complete(const collective *self, const relay *me, hop_id value)
{
    return (self->kind->dual ? me->missing[value] : me->missing[value / 32] >> value % 32 & 1) == 0;
}

static void add_missing(const collective *self, relay *me, hop_id value, int packets)
{
    if (self->kind->dual)
        me->missing[value] += (uint32_t)packets;
    else
        me->missing[value / 32] ^= UINT32_C(1) << value % 32;
}

static hop_word next_value(const collective *self, const outlet *out)
{
    return scheduled_value(&out->values,
                           self->kind->dual ? out->values.length - out->sent - 1 : out->sent);
}

/* Sends one packet on each link whose next value is complete. With a single port a link may still
 * be busy, and then the value waits here, where it takes no memory, unless that would be long. */
static void send_ready(hop_node *node, void *state, uint64_t tag)
{
    (void)tag;
    const collective *const self = hop_node_user(node);
    relay *const me = state;
    const bool one_port = self->model.one_port && !self->model.has_bandwidth;
    me->has_timer = false;
    for (outlet *out = me->outlets; out < me->outlets + me->degree; out++) {
        const uint32_t left = out->values.length - out->sent;
        if (left == 0)
            continue;
        const hop_word value = next_value(self, out);
        if (!is_complete(self, me, value))
            continue;
        if (one_port && hop_queue_length(node, out->port) > 0) {
            me->has_timer = true;
            continue;
        }
        hop_message message = value_message(self, me->values + value * self->words);
        message.header = &value;
        hop_send(node, out->port, &message);
        out->sent++;
        me->has_timer |= left > 1;
        if (left > 1)
            __builtin_prefetch(me->values + next_value(self, out) * self->words);
    }
    if (me->has_timer)
        hop_set_timer(node, 1, 0);
}

static void start(hop_node *node, void *state)
{
    const collective *const self = hop_node_user(node);
    relay *const me = state;
    memset(me->missing, 0, missing_length(self) * sizeof *me->missing);
    for (outlet *out = me->outlets; out < me->outlets + me->degree; out++) {
        out->sent = 0;
        for (uint32_t i = 0; i < out->awaited.length; i++)
            add_missing(self, me, scheduled_value(&out->awaited, i), 1);
    }
    for (hop_id value = 0; self->kind->dual && value < self->facts.terminals; value++) {
        if (me->own.input)
            collective_copy(self, value_at(self, me, value), me->own.input + value * self->words);
        else
            me->missing[value] |= STILL_EMPTY;
    }
    if (!self->kind->dual && me->own.input)
        collective_copy(self, value_at(self, me, me->terminal), me->own.input);
    send_ready(node, me, 0);
}

static void receive(hop_node *node, void *state, const hop_packet *packet)
{
    const collective *const self = hop_node_user(node);
    relay *const me = state;
    hop_word *const value = value_at(self, me, packet->header[0]);
    if (self->kind->dual && !(me->missing[packet->header[0]] & STILL_EMPTY))
        collective_combine(self, value, value, packet->words);
    else
        collective_copy(self, value, packet->words);
    if (self->kind->dual)
        me->missing[packet->header[0]] &= ~STILL_EMPTY;
    add_missing(self, me, packet->header[0], -1);
    if (is_complete(self, me, packet->header[0]) && !me->has_timer) {
        me->has_timer = true;
        hop_set_timer(node, 0, 0); /* after this step's other arrivals */
    }
}

static hop_status equip_nodes(const collective *self, const hop_adjacency *graph,
                              const uint32_t *opposite, const link_schedule *schedules)
{
    const size_t count = hop_run_local_nodes(self->run), row = self->facts.terminals * self->words;
    const bool dual = self->kind->dual;
    size_t links = 0;
    for (size_t index = 0; index < count; index++)
        links += hop_adjacency_degree(graph, (uint32_t)hop_run_local_node(self->run, index));
    outlet *out = hop_alloc(self->scope, links, sizeof *out);
    uint32_t *const missing = hop_alloc(self->scope, count, missing_length(self) * sizeof *missing);
    hop_word *const partials = hop_alloc(self->scope, dual ? count : 0, row * sizeof *partials);
    if (!out || !missing || !partials)
        return HOP_NO_RESOURCE;
    for (size_t index = 0; index < count; index++) {
        const uint32_t node = (uint32_t)hop_run_local_node(self->run, index);
        relay *const me = (relay *)self->program.states + index;
        me->own = collective_buffers(self, index);
        me->terminal = terminal_index(self, node);
        me->values = dual ? partials + index * row : me->own.output;
        me->missing = missing + index * missing_length(self);
        me->outlets = out;
        me->degree = hop_adjacency_degree(graph, node);
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++)
            *out++ = (outlet){.values = schedules[dual ? opposite[link] : link],
                              .awaited = schedules[dual ? link : opposite[link]],
                              .port = graph->ports[link]};
    }
    return HOP_OK;
}

static hop_status plan(const collective *self)
{
    const double nodes = (double)self->facts.nodes, links = 2 * (double)self->facts.edges;
    const double partials =
        self->kind->dual ? (double)self->facts.terminals * self->words * sizeof(hop_word) : 0;
    const double node_bytes = partials + (double)(missing_length(self) * sizeof(uint32_t));
    hop_run_expect_memory(self->run, nodes * node_bytes + links * sizeof(outlet),
                          hop_adjacency_bytes(self->topology) + link_schedules_bytes(self));
    hop_run_expect_packets(self->run, links, self->words + 1.0, false);
    return collective_require_small(self);
}

static hop_status setup(collective *self)
{
    hop_adjacency graph;
    HOP_TRY(hop_adjacency_build(self->scope, self->topology, &graph));
    HOP_TRY(allgather_bound(self->scope, self->topology, &graph, &self->lower_steps));
    uint32_t *const opposite = hop_adjacency_reverse_links(self->scope, &graph);
    link_schedule *const schedules = hop_alloc(self->scope, graph.links, sizeof *schedules);
    if (!opposite || !schedules)
        return HOP_NO_RESOURCE;
    HOP_TRY(link_schedules_plan(self, &graph, opposite, schedules));
    HOP_TRY(collective_use_program(self, (hop_program){.state_size = sizeof(relay),
                                                       .header_words = 1,
                                                       .start = start,
                                                       .receive = receive,
                                                       .timer = send_ready}));
    HOP_TRY(equip_nodes(self, &graph, opposite, schedules));
    hop_free(self->scope, schedules);
    hop_free(self->scope, opposite);
    hop_adjacency_free(self->scope, &graph);
    return HOP_OK;
}

const collective_method allgather_method = {.plan = plan, .setup = setup};
