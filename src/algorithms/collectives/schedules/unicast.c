#include "algorithms/collectives/schedules/unicast.h"

#include "algorithms/collectives/values.h"

static hop_word pack_ends(unicast trip)
{
    return (hop_word)trip.source << 32 | trip.destination;
}

static unicast unpack_ends(hop_word ends)
{
    return (unicast){.source = (uint32_t)(ends >> 32), .destination = (uint32_t)ends};
}

static void advance(hop_node *node, unicast trip, const hop_word *value)
{
    const collective *const self = hop_node_user(node);
    const unicast_plan *const plan = self->plan;
    if (hop_node_id(node) == trip.destination) {
        const size_t slot = holds_all(self->kind->outputs) ? terminal_index(self, trip.source) : 0;
        collective_copy(self, values_output(self, hop_node_index(node)) + slot * self->words,
                        value);
        return;
    }
    const next_hop next = plan->next(plan->data, node, trip);
    const hop_word header[] = {pack_ends(trip), trip.hops + 1};
    hop_message message = value_message(self, value);
    message.header = header;
    message.priority = next.priority;
    hop_send(node, next.port, &message);
}

static void depart(hop_node *node, void *state, uint64_t ends)
{
    (void)state;
    const collective *const self = hop_node_user(node);
    const unicast trip = unpack_ends(ends);
    const size_t slot = holds_all(self->kind->inputs) ? terminal_index(self, trip.destination) : 0;
    advance(node, trip, collective_buffers(self, hop_node_index(node)).input + slot * self->words);
}

static void start(hop_node *node, void *state)
{
    const collective *const self = hop_node_user(node);
    const unicast_plan *const plan = self->plan;
    if (!collective_buffers(self, hop_node_index(node)).input)
        return;
    const bool to_all = holds_all(self->kind->inputs);
    const hop_id source = hop_node_id(node), count = self->facts.terminals;
    const hop_id own = terminal_index(self, source);
    /* Each terminal begins with its successor, so that they do not all aim at the same first. */
    for (hop_id i = 0; i < (to_all ? count : 1); i++) {
        const unicast trip = {
            .source = (uint32_t)source,
            .destination = (uint32_t)(to_all ? terminal_at(self, (own + i) % count) : self->root)};
        const bool timed = plan->departure && trip.destination != source;
        const hop_time delay = timed ? plan->departure(plan->data, trip) : 0;
        if (delay > 0)
            hop_set_timer(node, delay, pack_ends(trip));
        else
            depart(node, state, pack_ends(trip));
    }
}

static void receive(hop_node *node, void *state, const hop_packet *packet)
{
    (void)state;
    const collective *const self = hop_node_user(node);
    const unicast_plan *const plan = self->plan;
    unicast trip = unpack_ends(packet->header[0]);
    if (plan->counts_hops)
        trip.hops = (uint32_t)packet->header[1];
    advance(node, trip, packet->words);
}

hop_status unicasts_use(collective *self, unicast_plan plan)
{
    *(unicast_plan *)self->plan = plan;
    return collective_use_program(self, (hop_program){.header_words = plan.counts_hops ? 2 : 1,
                                                      .routed = plan.routed,
                                                      .prioritized = plan.prioritized,
                                                      .start = start,
                                                      .receive = receive,
                                                      .timer = depart});
}
