/* VC allocation, switch allocation and the moves of one region. They are passes over flat lists,
 * which keep an item by adding a truth value to a count, since a branch would be mispredicted. */
#include "engine/flits/executor.h"

/* An input lane asks for an output lane, or for its port. Of the requests for one output, the
 * least `for_output` wins, and of an input's winners the least `for_input`. No two rivals are
 * equal. */
typedef struct request {
    uint32_t in, out;
    uint64_t for_output, for_input;
} request;

static HOP_ALWAYS_INLINE void bid(uint64_t *best, uint64_t rank)
{
    *best = hop_min(*best, rank);
}

/* The winner clears the bid, so that the table is ready for the next round. */
static HOP_ALWAYS_INLINE bool wins(uint64_t *best, uint64_t rank)
{
    const bool won = *best == rank;
    *best |= -(uint64_t)won;
    return won;
}

/* One round of iSLIP, between lanes or, with the bits of a VC as `shift`, between ports. Leaves the
 * matches at the front of the list, and returns their number. */
static HOP_ALWAYS_INLINE size_t match(const flit_executor *self, uint32_t region, size_t count,
                                      unsigned shift)
{
    request *restrict const requests = self->requests.items;
    uint64_t *restrict const outputs = self->best_outputs, *restrict const inputs =
                                                               self->best_inputs;
    const uint32_t first = region << REGION_BITS >> shift;
    size_t granted = 0, accepted = 0;
    for (size_t i = 0; i < count; i++)
        bid(&outputs[(requests[i].out >> shift) - first], requests[i].for_output);
    for (size_t i = 0; i < count; i++) {
        const request asked = requests[granted] = requests[i];
        granted += wins(&outputs[(asked.out >> shift) - first], asked.for_output);
    }
    for (size_t i = 0; i < granted; i++)
        bid(&inputs[(requests[i].in >> shift) - first], requests[i].for_input);
    for (size_t i = 0; i < granted; i++) {
        const request asked = requests[accepted] = requests[i];
        accepted += wins(&inputs[(asked.in >> shift) - first], asked.for_input);
    }
    return accepted;
}

/* Keeps the lanes that hold an output lane, or those that do not. */
static HOP_ALWAYS_INLINE void keep_lanes(const flit_executor *self, hop_vector *list, bool holding)
{
    uint32_t *restrict const lanes = list->items;
    const input_lane *const inputs = self->inputs;
    size_t kept = 0;
    for (size_t i = 0, count = list->count; i < count; i++) {
        const uint32_t lane = lanes[kept] = lanes[i];
        kept += (inputs[lane].left > 0) == holding;
    }
    list->count = kept;
}

static size_t ask_for_lanes(const flit_executor *self, const hop_vector *routed)
{
    request *restrict const requests = self->requests.items;
    const uint32_t *const lanes = routed->items, least = credits_for_head(self);
    size_t count = 0;
    for (size_t i = 0; i < routed->count; i++) {
        const uint32_t in = lanes[i];
        const input_lane head = self->inputs[in];
        for (uint32_t out = head.out; out < head.out + head.wanted; out++) {
            const output_lane *const wanted = &self->outputs[out];
            requests[count] = (request){in, out, in - wanted->grant, out - head.accept};
            count += !wanted->held & (wanted->credits >= least);
        }
    }
    return count;
}

static void allocate_lanes(flit_executor *self, uint32_t region)
{
    flit_region *const lists = &self->regions[region];
    const size_t count = match(self, region, ask_for_lanes(self, &lists->routed), 0);
    uint32_t *restrict const holders =
        count > 0 ? hop_vector_extend(self->net->scope, &lists->holders, count, sizeof *holders)
                  : NULL;
    if (!holders)
        return;
    const request *const matches = self->requests.items;
    for (size_t i = 0; i < count; i++) {
        const uint32_t in = holders[i] = matches[i].in, out = matches[i].out;
        input_lane *const head = &self->inputs[in];
        head->left = self->flow.flits;
        head->out = out;
        head->accept = out + 1;
        self->outputs[out].grant = in + 1;
        self->outputs[out].held = true;
    }
    keep_lanes(self, &lists->routed, false);
    self->is_busy = true;
}

/* An input port's pick among its lanes for one output is made at once, in the rank's low bits. */
static size_t ask_for_ports(const flit_executor *self, const uint32_t *holders, size_t asking)
{
    enum { LANE_BITS = 31 };
    request *restrict const requests = self->requests.items;
    const unsigned bits = self->vc_bits;
    size_t count = 0;
    for (size_t i = 0; i < asking; i++) {
        const uint32_t in = holders[i], out = self->inputs[in].out;
        const flit_port *const from = port_of(self, in);
        const uint64_t port_rank = (in >> bits) - port_of(self, out)->grant;
        const uint64_t lane_rank = (in - from->turn) % hop_power_of_2(LANE_BITS);
        requests[count] =
            (request){in, out, port_rank << LANE_BITS | lane_rank, (out >> bits) - from->accept};
        count += (self->inputs[in].flits > 0) & (self->outputs[out].credits > 0);
    }
    return count;
}

static HOP_ALWAYS_INLINE void move(flit_executor *self, uint32_t region, uint32_t in, uint32_t out)
{
    flit_port *const from = port_of(self, in);
    from->turn = in + 1;
    from->accept = (out >> self->vc_bits) + 1;
    port_of(self, out)->grant = (in >> self->vc_bits) + 1;

    input_lane *const lane = &self->inputs[in];
    const bool is_head = lane->left == self->flow.flits;
    send_flit(self, out, is_head ? queue_pop(self, &lane->heads) : NO_PACKET, self->long_lag);
    return_credit(self, in);
    lane->flits--;
    if (--lane->left > 0)
        return;
    self->outputs[out].held = false;
    if (lane->heads.front != NO_PACKET)
        list_number(self, &bin_after(self, region, 1 + self->routing_steps)->fronts, in);
}

void flits_allocate_and_move(flit_executor *self, uint32_t region)
{
    enum { LEAST_DELAY_WITH_TWO_STAGES = 3 };
    flit_region *const lists = &self->regions[region];
    const size_t older = lists->holders.count;
    if (!hop_vector_reserve(self->net->scope, &self->requests,
                            lists->routed.count * self->flow.vcs + older, sizeof(request)))
        return;
    allocate_lanes(self, region);

    const size_t asking =
        self->flow.router_delay >= LEAST_DELAY_WITH_TWO_STAGES ? older : lists->holders.count;
    const size_t count =
        match(self, region, ask_for_ports(self, lists->holders.items, asking), self->vc_bits);
    if (count == 0)
        return;
    const request *const matches = self->requests.items;
    for (size_t i = 0; i < count; i++)
        move(self, region, matches[i].in, matches[i].out);
    keep_lanes(self, &lists->holders, true);
    self->last_move = self->net->now;
    self->is_busy = true;
}
