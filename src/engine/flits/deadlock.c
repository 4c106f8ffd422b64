/* Names a cycle of buffers that wait for each other. Once nothing moves, every lane that holds
 * flits waits for exactly one other such lane, so following those from anywhere ends in a cycle.
 * The search starts at the first of them. Sources stop in the end, so a deadlock in a part of the
 * network comes to this too. */
#include <inttypes.h>
#include <stdio.h>

#include "engine/flits/executor.h"
#include "topology/names.h"

/* A lane as all ranks know it: its node, and in the low half its number at that node. */
typedef uint64_t lane_name;

static lane_name name_of(const flit_executor *self, uint64_t node, hop_port port, uint32_t vc)
{
    return node << 32 | port << self->vc_bits | vc;
}

static lane_name name_of_own(const flit_executor *self, uint32_t lane)
{
    const flit_port *const port = port_of(self, lane);
    return name_of(self, port->node, port->number, vc_of(self, lane));
}

/* A holder waits for the lane downstream. A head waits for the holder of the lowest lane that it
 * asks for or, if that has none, for the lane beyond it. */
static lane_name awaited_by(const flit_executor *self, size_t index, uint32_t lane)
{
    const hop_topology *const topology = self->net->topology;
    const uint32_t out = self->inputs[lane].out;
    if (self->inputs[lane].left == 0 && self->outputs[out].held) {
        uint32_t holder = first_lane(self, index);
        while (self->inputs[holder].left == 0 || self->inputs[holder].out != out)
            holder++;
        return name_of_own(self, holder);
    }
    const flit_port *const port = port_of(self, out);
    return name_of(self, topology_neighbor(topology, port->node, port->number),
                   topology_return_port(topology, port->node, port->number), vc_of(self, out));
}

/* Collective. */
static hop_status follow(const flit_executor *self, lane_name *lane)
{
    const placement *const where = &self->net->placement;
    const location at = placement_locate(where, *lane >> 32);
    *lane = at.rank != where->rank
                ? HOP_UNKNOWN
                : awaited_by(self, at.index, first_lane(self, at.index) + (uint32_t)*lane);
    return comm_reduce(self->net->ranks, HOP_MIN, lane, 1);
}

typedef struct cycle {
    lane_name least;
    uint64_t length;
} cycle;

/* Brent's method: walks twice as far each time, until a walk returns to its start. */
static hop_status find_cycle(const flit_executor *self, lane_name lane, cycle *found)
{
    for (uint64_t most = 1;; most *= 2) {
        const lane_name start = lane;
        for (*found = (cycle){start, 1}; found->length <= most; found->length++) {
            HOP_TRY(follow(self, &lane));
            if (lane == start)
                return HOP_OK;
            found->least = hop_min(found->least, lane);
        }
    }
}

static hop_status report(const flit_executor *self, cycle found, hop_time last_move)
{
    enum { MOST_SHOWN = 40 };
    const network *const net = self->net;
    char text[MESSAGE_SIZE / 2] = "";
    lane_name lane = found.least;
    uint64_t shown = 0;
    for (size_t used = 0; shown < hop_min(found.length, MOST_SHOWN); shown++) {
        const int length =
            snprintf(text + used, sizeof text - used, " (%s,%" PRIu32 ",%" PRIu32 ")",
                     hop_topology_name(net->topology, lane >> 32).text,
                     (uint32_t)lane >> self->vc_bits, vc_of(self, (uint32_t)lane));
        if (used + (size_t)length >= sizeof text) {
            text[used] = '\0';
            break;
        }
        used += (size_t)length;
        HOP_TRY(follow(self, &lane));
    }
    return hop_fail(net->scope, HOP_FAILED,
                    "deadlock after step %" PRIu64 ": each of these %" PRIu64
                    " buffers (router,port,VC) waits for the next:%s%s",
                    last_move, found.length, text, shown < found.length ? " ..." : "");
}

hop_status flits_check_deadlock(const flit_executor *self)
{
    const comm *const ranks = self->net->ranks;
    lane_name first = HOP_UNKNOWN;
    for (uint32_t lane = 0; lane < lane_count(self) && first == HOP_UNKNOWN; lane++)
        if (self->inputs[lane].flits > 0 && !self->inputs[lane].is_sink)
            first = name_of_own(self, lane);
    HOP_TRY(comm_reduce(ranks, HOP_MIN, &first, 1));
    if (first == HOP_UNKNOWN)
        return HOP_OK;
    hop_time last_move = self->last_move;
    cycle found;
    HOP_TRY(comm_reduce(ranks, HOP_MAX, &last_move, 1));
    HOP_TRY(find_cycle(self, first, &found));
    return report(self, found, last_move);
}
