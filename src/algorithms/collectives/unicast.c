#include "algorithms/collectives/unicast.h"

#include "algorithms/collectives/values.h"

static hop_word pack_ends(unicast trip)
{
    return (hop_word)trip.source << 32 | trip.destination;
}

static unicast unpack_ends(hop_word ends)
{
    return (unicast){.source = (uint32_t)(ends >> 32), .destination = (uint32_t)ends};
}

static void advance(hop_node *node, const buffers *own, unicast trip, const hop_word *value)
{
    const collective *const self = hop_node_user(node);
    const unicast_plan *const plan = self->plan;
    if (hop_node_id(node) == trip.destination) {
        const size_t slot = holds_all(self->kind->outputs) ? trip.source : 0;
        collective_copy(self, own->output + slot * self->words, value);
        return;
    }
    const next_hop next = plan->next(plan->data, node, trip);
    const hop_word header[] = {pack_ends(trip), trip.hops + 1};
    hop_send(
        node, next.port,
        &(hop_message){
            .words = value, .count = self->words, .header = header, .priority = next.priority});
}

static void depart(hop_node *node, void *state, uint64_t ends)
{
    const collective *const self = hop_node_user(node);
    const buffers *const own = state;
    const unicast trip = unpack_ends(ends);
    const size_t slot = holds_all(self->kind->inputs) ? trip.destination : 0;
    advance(node, own, trip, own->input + slot * self->words);
}

static void start(hop_node *node, void *state)
{
    const collective *const self = hop_node_user(node);
    const unicast_plan *const plan = self->plan;
    if (!((const buffers *)state)->input)
        return;
    const bool to_all = holds_all(self->kind->inputs);
    const hop_id source = hop_node_id(node), nodes = self->facts.nodes;
    /* Each node begins with its successor, so that they do not all aim at node 0 first. */
    for (hop_id i = 0; i < (to_all ? nodes : 1); i++) {
        const unicast trip = {.source = (uint32_t)source,
                              .destination =
                                  (uint32_t)(to_all ? (source + i) % nodes : self->root)};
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
    const collective *const self = hop_node_user(node);
    const unicast_plan *const plan = self->plan;
    unicast trip = unpack_ends(packet->header[0]);
    if (plan->counts_hops)
        trip.hops = (uint32_t)packet->header[1];
    advance(node, state, trip, packet->words);
}

hop_status unicasts_use(collective *self, unicast_plan plan)
{
    *(unicast_plan *)self->plan = plan;
    return collective_use_program(self, (hop_program){.state_size = sizeof(buffers),
                                                      .header_words = plan.counts_hops ? 2 : 1,
                                                      .routed = plan.routed,
                                                      .prioritized = plan.prioritized,
                                                      .start = start,
                                                      .receive = receive,
                                                      .timer = depart});
}

void unicasts_expect_memory(const collective *self, double packets, bool routed)
{
    hop_run_expect_memory(self->run, (double)self->facts.nodes * sizeof(buffers), 0);
    hop_run_expect_packets(self->run, packets, self->words + 1.0, routed);
}
