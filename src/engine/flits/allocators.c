/* VC allocation, switch allocation and the moves of one region, as passes over flat lists. Rivals
 * bid their ranks in one pass, and learn in the next whose was the least. Who wins cannot be
 * predicted, so the passes use truth values as masks and counts, where they can, and not branches.
 */
#include "engine/flits/executor.h"

/* An input lane asks for the port of its output lane. */
typedef struct request {
    uint32_t in, out, rank;
} request;

/* The first candidate at or cyclically after a pointer has the least. */
static HOP_ALWAYS_INLINE uint32_t rank_of(uint32_t candidate, uint32_t pointer)
{
    return (candidate - pointer) & INT32_MAX;
}

static HOP_ALWAYS_INLINE uint32_t rank_if(bool takes_part, uint32_t rank)
{
    return rank | ((uint32_t)takes_part - 1);
}

static HOP_ALWAYS_INLINE void bid(uint32_t *best, uint32_t rank)
{
    *best = rank < *best ? rank : *best;
}

/* The winner clears the bid for the next round. */
static HOP_ALWAYS_INLINE bool wins(uint32_t *best, uint32_t rank)
{
    const bool won = *best == rank;
    *best |= -(uint32_t)won;
    return won;
}

static void bid_for_lanes(const flit_executor *restrict self, const hop_vector *routed)
{
    const uint32_t *const lanes = routed->items, least = credits_for_head(self);
    for (size_t i = 0; i < routed->count; i++) {
        const uint32_t in = lanes[i];
        output_lane *out = &self->outputs[self->inputs[in].out];
        for (const output_lane *const end = out + self->inputs[in].wanted; out < end; out++)
            bid(&out->best, rank_if(!out->held & (out->credits >= least), rank_of(in, out->grant)));
    }
}

/* Each head takes the first of the lanes that it has won, and joins the holders. */
static void accept_lanes(flit_executor *restrict self, flit_region *restrict lists)
{
    uint32_t *const routed = lists->routed.items, *const holders = lists->holders.items;
    size_t waiting = 0, holding = lists->holders.count;
    for (size_t i = 0; i < lists->routed.count; i++) {
        const uint32_t in = routed[i];
        input_lane *const head = &self->inputs[in];
        uint32_t first = NO_BID;
        for (uint32_t out = head->out, end = out + head->wanted; out < end; out++) {
            output_lane *const wanted = &self->outputs[out];
            bid(&first, rank_if(wins(&wanted->best, rank_of(in, wanted->grant)),
                                rank_of(out, head->accept)));
        }
        if (first == NO_BID) {
            routed[waiting++] = in;
            continue;
        }
        const uint32_t out = (head->accept + first) & INT32_MAX;
        head->left = self->flow.flits;
        head->out = out;
        head->accept = out + 1;
        self->outputs[out].grant = in + 1;
        self->outputs[out].held = true;
        holders[holding++] = in;
    }
    if (waiting < lists->routed.count)
        stay_busy(self);
    lists->routed.count = waiting;
    lists->holders.count = holding;
}

/* An input port's pick among its lanes for one output is made at once, in the rank's low bits. */
static size_t bid_for_outputs(flit_executor *restrict self, const uint32_t *holders, size_t asking)
{
    request *const requests = self->requests.items;
    const uint32_t vc_mask = vc_of(self, UINT32_MAX);
    size_t count = 0;
    for (size_t i = 0; i < asking; i++) {
        const uint32_t in = holders[i], out = self->inputs[in].out;
        flit_port *const to = port_of(self, out);
        const uint32_t rank =
            rank_of(in & ~vc_mask, to->grant) | ((in - port_of(self, in)->turn) & vc_mask);
        bool asks = (self->inputs[in].flits > 0) & (self->outputs[out].credits > 0);
        if (self->paces && asks)
            asks = flits_link_is_free(self, out);
        bid(&to->best_input, rank_if(asks, rank));
        requests[count] = (request){in, out, rank};
        count += asks;
    }
    return count;
}

/* Keeps the requests that their outputs have picked, with their ranks for the inputs. */
static size_t bid_for_inputs(const flit_executor *restrict self, size_t asking)
{
    request *const requests = self->requests.items;
    size_t count = 0;
    for (size_t i = 0; i < asking; i++) {
        const request asked = requests[i];
        flit_port *const from = port_of(self, asked.in);
        const bool picked = wins(&port_of(self, asked.out)->best_input, asked.rank);
        const uint32_t rank = rank_of(asked.out >> self->vc_bits, from->accept);
        bid(&from->best_output, rank_if(picked, rank));
        requests[count] = (request){asked.in, asked.out, rank};
        count += picked;
    }
    return count;
}

static HOP_ALWAYS_INLINE void move(flit_executor *self, uint32_t region, uint32_t in, uint32_t out)
{
    flit_port *const from = port_of(self, in);
    from->turn = (uint16_t)(in + 1);
    from->accept = (out >> self->vc_bits) + 1;
    port_of(self, out)->grant = (in | vc_of(self, UINT32_MAX)) + 1;

    input_lane *const lane = &self->inputs[in];
    const bool is_head = lane->left == self->flow.flits;
    send_flit(self, out, is_head ? pop_packet(self, &lane->heads) : NO_PACKET, self->long_lag);
    return_credit(self, in);
    lane->flits--;
    if (--lane->left > 0)
        return;
    self->outputs[out].held = false;
    if (lane->heads.front != NO_PACKET)
        list_number(self, &bin_after(self, region, 1 + self->routing_steps)->fronts, in);
}

static void move_winners(flit_executor *restrict self, uint32_t region, size_t count)
{
    const request *const requests = self->requests.items;
    for (const request *each = requests; each < requests + count; each++)
        if (wins(&port_of(self, each->in)->best_output, each->rank))
            move(self, region, each->in, each->out);
    self->last_move = self->now;
    stay_busy(self);
}

static void drop_finished(const input_lane *inputs, hop_vector *holders)
{
    uint32_t *restrict const lanes = holders->items;
    size_t kept = 0;
    for (size_t i = 0; i < holders->count; i++) {
        const uint32_t lane = lanes[kept] = lanes[i];
        kept += inputs[lane].left > 0;
    }
    holders->count = kept;
}

void flits_allocate_and_move(flit_executor *self, uint32_t region)
{
    enum { LEAST_DELAY_WITH_TWO_STAGES = 3 };
    hop_scope *const scope = self->net->scope;
    flit_region *const lists = &self->regions[region];
    const size_t older = lists->holders.count, heads = lists->routed.count;
    if (!hop_vector_reserve(scope, &lists->holders, heads, sizeof(uint32_t)) ||
        !hop_vector_reserve(scope, &self->requests, older + heads, sizeof(request)))
        return;
    bid_for_lanes(self, &lists->routed);
    accept_lanes(self, lists);

    const size_t asking =
        self->flow.router_delay >= LEAST_DELAY_WITH_TWO_STAGES ? older : lists->holders.count;
    const size_t picked = bid_for_inputs(self, bid_for_outputs(self, lists->holders.items, asking));
    if (picked == 0)
        return;
    move_winners(self, region, picked);
    drop_finished(self->inputs, &lists->holders);
}
