/* Sources and sinks: where packets come from the program, and go back to it. */
#include "engine/flits/executor.h"
#include "engine/routed/junction.h"

/* A node's terminal has its last port. */
static uint32_t first_lane_of_source(const flit_executor *self, size_t index)
{
    return (self->first_ports[index + 1] - 1) << self->vc_bits;
}

/* The parts of a packet's time that no router adds. */
static void count_transit(const flit_executor *self, size_t index, hop_word first_word)
{
    hop_transit *const transit = self->program->transit;
    if (!transit || !routed_is_measured(transit, first_word))
        return;
    transit->propagation +=
        port_delay(self, port_of(self, first_lane_of_source(self, index))) + self->short_lag;
    transit->transmission += self->flow.flits - 1;
}

/* Takes the packet that is due; false after a failure. */
static bool take(flit_executor *self, size_t index)
{
    network *const net = self->net;
    const hop_routed *const program = self->program;
    uint32_t number;
    if (!store_take(net->scope, &self->store, &number))
        return false;
    stored_packet *const packet = packet_numbered(self, number);
    hop_word *const words = packet->body + self->tag_words;
    const hop_id from = placement_node(&net->placement, index);
    hop_id to = HOP_NO_NODE;
    self->sources[index].due = program->take(program->user, index, &to, words);
    if (!routed_check_destination(net, from, to))
        return false;
    *packet = (stored_packet){(uint32_t)to, (uint32_t)from, NO_PACKET};
    if (self->tag_words > 0) {
        *(hop_tag *)packet->body = routed_launch(program, from, to, words[0]);
        if (!flits_has_router(net->topology, from))
            flits_pass_source(self, packet);
    }
    push_packet(self, &self->sources[index].taken, number);
    count_transit(self, index, words[0]);
    return true;
}

/* Whether a source has a packet in this step; if not, it is woken for its next. */
static bool stays_awake(flit_executor *self, size_t index, hop_time step)
{
    const source *const sender = &self->sources[index];
    if (sender->left > 0 || sender->taken.front != NO_PACKET || sender->due <= step)
        return true;
    if (sender->due != HOP_UNKNOWN)
        calendar_add(self->net->scope, &self->later, sender->due,
                     (event){.index = (uint32_t)index, .kind = BIRTH});
    return false;
}

void flits_start_sources(flit_executor *self)
{
    network *const net = self->net;
    for (size_t index = 0; index < net->placement.local_count; index++) {
        source *const sender = &self->sources[index];
        *sender = (source){self->program->first_due(self->program->user, index),
                           .vc = self->flow.vcs - 1};
        const hop_id node = placement_node(&net->placement, index);
        for (uint64_t number = 1; sender->due <= net->now; number++)
            if (!routed_may_take(net, node, number) || !take(self, index))
                return;
        if (stays_awake(self, index, net->now))
            list_number(self, &self->regions[region_of(self, index)].senders, (uint32_t)index);
    }
}

/* Picks the VC for a source's next packet; false if none has the credits. */
static bool pick_vc(const flit_executor *self, source *sender, const output_lane *lanes)
{
    const uint64_t least = hop_max(credits_for_head(self), 1);
    for (uint32_t tried = 0, vc = sender->vc; tried < self->flow.vcs; tried++) {
        vc = vc + 1 < self->flow.vcs ? vc + 1 : 0;
        if (lanes[vc].credits >= least) {
            sender->vc = vc;
            return true;
        }
    }
    return false;
}

static void send_one_flit(flit_executor *self, size_t index)
{
    source *const sender = &self->sources[index];
    const uint32_t first = first_lane_of_source(self, index);
    uint32_t head = NO_PACKET;
    if (self->paces && !flits_link_is_free(self, first))
        return;
    if (sender->left == 0) {
        if (!pick_vc(self, sender, &self->outputs[first]) ||
            (sender->taken.front == NO_PACKET && !take(self, index)))
            return;
        head = pop_packet(self, &sender->taken);
        sender->left = self->flow.flits;
    } else if (self->outputs[first + sender->vc].credits == 0) {
        return;
    }
    send_flit(self, first + sender->vc, head, self->short_lag);
    sender->left--;
    self->last_move = self->now;
    stay_busy(self);
}

void flits_inject(flit_executor *self, flit_region *region)
{
    uint32_t *const senders = region->senders.items;
    size_t kept = 0;
    for (size_t i = 0; i < region->senders.count; i++) {
        const uint32_t index = senders[kept] = senders[i];
        send_one_flit(self, index);
        kept += stays_awake(self, index, self->now + 1);
    }
    region->senders.count = kept;
}

void flits_consume(flit_executor *self, flit arrived)
{
    input_lane *const sink = &self->inputs[arrived.lane];
    return_credit(self, arrived.lane);
    if (arrived.head != NO_PACKET)
        push_packet(self, &sink->heads, arrived.head);
    if (++sink->flits < self->flow.flits)
        return;
    sink->flits = 0;
    const uint32_t number = pop_packet(self, &sink->heads);
    const stored_packet *const packet = packet_numbered(self, number);
    const hop_outcome outcome = {port_of(self, arrived.lane)->node, packet->to, self->now,
                                 .words = packet->body + self->tag_words};
    self->program->end(self->program->user, &outcome, 1);
    store_release(&self->store, number);
    self->net->tally.last_arrival = hop_max(self->net->tally.last_arrival, self->now);
}
