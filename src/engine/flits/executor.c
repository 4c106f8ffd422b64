/* The steps of the executor under flow control; see executor.h. */
#include "engine/flits/executor.h"

#include <inttypes.h>
#include <stdio.h>

#include "engine/trace.h"

static void take_in_arrivals(flit_executor *restrict self, uint32_t region, flit_bin *due)
{
    const uint32_t *const credits = due->credits.items;
    output_lane *const outputs = self->outputs;
    for (size_t i = 0, count = due->credits.count; i < count; i++)
        outputs[credits[i]].credits++;
    due->credits.count = 0;

    hop_vector *const fronts = &bin_after(self, region, self->routing_steps)->fronts;
    const flit *const flits = due->flits.items;
    uint64_t fullest = self->net->tally.max_queue;
    for (size_t i = 0, count = due->flits.count; i < count; i++) {
        input_lane *const lane = &self->inputs[flits[i].lane];
        if (lane->is_sink) {
            flits_consume(self, flits[i]);
            continue;
        }
        fullest = hop_max(fullest, ++lane->flits);
        if (flits[i].head == NO_PACKET)
            continue;
        if (lane->flits == 1)
            list_number(self, fronts, flits[i].lane);
        push_packet(self, &lane->heads, flits[i].head);
    }
    self->net->tally.max_queue = fullest;
    due->flits.count = 0;
}

static void route_fronts(flit_executor *self, flit_region *lists, hop_vector *fronts)
{
    uint32_t *const routed =
        hop_vector_extend(self->net->scope, &lists->routed, fronts->count, sizeof *routed);
    if (routed)
        flits_route(self, memcpy(routed, fronts->items, fronts->count * sizeof *routed),
                    fronts->count);
    fronts->count = 0;
}

static void take_turn(flit_executor *self, uint32_t region)
{
    flit_region *const lists = &self->regions[region];
    flit_bin *const due = bin_after(self, region, 0);
    if (flit_bin_is_empty(due) &&
        (lists->senders.count | lists->routed.count | lists->holders.count) == 0)
        return;
    take_in_arrivals(self, region, due);
    flits_inject(self, lists);
    if (due->fronts.count > 0)
        route_fronts(self, lists, &due->fronts);
    flits_allocate_and_move(self, region);
}

void flits_note_crossing(flit_executor *self, uint32_t out, uint32_t head, hop_time lag)
{
    network *const net = self->net;
    const flit_port *const port = port_of(self, out);
    if (net->link_loads)
        net->link_loads[network_link(net, index_of(self, port->node), port->number)]++;
    if (!net->trace)
        return;
    const hop_routed *const program = self->program;
    const stored_packet *const packet = packet_numbered(self, head);
    const hop_word *const words = packet->body + self->tag_words;
    const hop_message message = {
        .words = words + program->header_words, .count = program->words, .bytes = program->bytes};
    char name[TRACE_TEXT];
    snprintf(name, sizeof name, "VC %" PRIu32, vc_of(self, out));
    /* A packet has no room for a number, but its address and first word stay the same. */
    const uint64_t number = hop_hash(hop_hash(packet->from, packet->to), words[0]);
    trace_packet(net, TRACE_HOP, port->node, port->number, net->now + port_delay(self, port) + lag,
                 &(traced_packet){number, packet->from, packet->to, name, .message = message});
}

static void trace_fills(const flit_executor *self)
{
    for (uint32_t lane = 0; lane < lane_count(self); lane++) {
        const input_lane *const buffer = &self->inputs[lane];
        if (buffer->is_sink || buffer->flits == self->traced_fills[lane])
            continue;
        self->traced_fills[lane] = buffer->flits;
        const flit_port *const port = port_of(self, lane);
        trace_fill(self->net, port->node, port->number, vc_of(self, lane), buffer->flits);
    }
}

static void count_crossings(flit_executor *self)
{
    tally *const counted = &self->net->tally;
    links_count(counted, self->crossings, hop_ceil_div(self->flow.bytes, sizeof(hop_word)));
    for (unsigned i = 0; self->net->topology->two_level && i <= HOP_INTER; i++)
        counted->step[CLASS_ENTERED + i] = self->classes_entered >> i & 1;
    self->crossings = self->classes_entered = 0;
}

static uint64_t lowest_busy(const void *executor)
{
    const flit_executor *const self = executor;
    hop_id lowest = HOP_NO_NODE;
    for (uint32_t lane = 0; lane < lane_count(self) && lowest == HOP_NO_NODE; lane++)
        if (self->inputs[lane].flits > 0)
            lowest = port_of(self, lane)->node;
    for (size_t i = 0; i < (size_t)self->region_count << self->wheel_bits; i++) {
        const flit *const flits = self->bins[i].flits.items;
        for (size_t k = 0; k < self->bins[i].flits.count; k++)
            lowest = hop_min(lowest, port_of(self, flits[k].lane)->node);
    }
    uint64_t index = lowest == HOP_NO_NODE ? HOP_UNKNOWN : index_of(self, lowest);
    for (uint32_t region = 0; region < self->region_count; region++) {
        const hop_vector *const senders = &self->regions[region].senders;
        for (size_t i = 0; i < senders->count; i++)
            index = hop_min(index, ((const uint32_t *)senders->items)[i]);
    }
    index = hop_min(index, calendar_lowest_index(&self->later, NULL, NULL));
    return index < UINT32_MAX ? index : HOP_UNKNOWN;
}

static hop_time next_step_with_work(const flit_executor *self)
{
    const hop_time now = self->now, later = hop_min(self->busy_at, calendar_next(&self->later));
    for (hop_time steps = 1; steps >> self->wheel_bits == 0 && now + steps < later; steps++)
        for (uint32_t region = 0; region < self->region_count; region++)
            if (!flit_bin_is_empty(bin_after(self, region, steps)))
                return now + steps;
    return later;
}

/* The last credits return after the last arrival, and do not count against --max-steps. */
static hop_time unless_over(const flit_executor *self, hop_time step)
{
    const bool too_late = step != HOP_UNKNOWN && step > self->net->max_steps;
    return too_late && lowest_busy(self) == HOP_UNKNOWN ? HOP_UNKNOWN : step;
}

static hop_time play(void *executor)
{
    flit_executor *const self = executor;
    self->now = self->net->now;
    self->busy_at = HOP_UNKNOWN;
    if (self->net->now == self->first_step)
        flits_start_sources(self);
    flits_bring_due(self);
    for (uint32_t region = 0; region < self->region_count; region++)
        take_turn(self, region);
    flits_send_far(self);
    count_crossings(self);
    if (self->traced_fills)
        trace_fills(self);
    return unless_over(self, next_step_with_work(self));
}

static hop_time receive(void *executor)
{
    flit_executor *const self = executor;
    self->now = self->net->now;
    return unless_over(self, flits_receive(self));
}

hop_status flits_run(network *net, const hop_routed *program)
{
    flit_executor self = {0};
    if (flits_settle(net, program) == HOP_OK)
        flits_open(net, program, &self);
    HOP_TRY(comm_agree(net->ranks));
    HOP_TRY(clock_run(net, &(stepper){.executor = &self,
                                      .play = play,
                                      .receive = receive,
                                      .packet_words = flits_transfer_words(&self),
                                      .lowest_busy = lowest_busy}));
    HOP_TRY(flits_check_deadlock(&self));
    flits_close(&self);
    net->ran_fast = !net->reference_only;
    net->cost.phases++;
    return HOP_OK;
}
