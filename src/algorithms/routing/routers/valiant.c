/* Valiant and Brebner's two legs, without a barrier between them. */
#include <hopstep/bits.h>
#include <hopstep/router.h>

/* A tag's notes. The stop is HOP_NO_NODE on the second leg. */
enum { STOP, LOT };

typedef struct valiant {
    hop_stream stream;
    hop_id stops;
    const hop_topology *switched; /* if the stops are its switches, and not all nodes */
} valiant;

static hop_status plan(hop_run *run, void *data)
{
    const hop_topology *const topology = hop_run_topology(run);
    const hop_facts facts = hop_topology_facts(topology);
    const bool at_switches = facts.terminals < facts.nodes;
    *(valiant *)data =
        (valiant){hop_run_stream(run, "valiant"), at_switches ? facts.switches : facts.nodes,
                  at_switches ? topology : NULL};
    return HOP_OK;
}

static void launch(const void *data, const hop_parcel *parcel, hop_tag *tag)
{
    const valiant *const self = data;
    /* Both notes come from one block of the generator. The stop is as hop_random_below draws it. */
    hop_random_fill(self->stream, parcel->word, 0, tag->notes, HOP_COUNT_OF(tag->notes));
    tag->notes[STOP] = (hop_id)((unsigned __int128)tag->notes[STOP] * self->stops >> 64);
    if (self->switched)
        tag->notes[STOP] = hop_topology_switch(self->switched, tag->notes[STOP]);
}

static hop_port choose(const void *data, const hop_junction *junction, hop_id to, hop_tag *tag)
{
    (void)data;
    const hop_id at = hop_junction_node(junction);
    /* A packet that faults have cut off from its destination does not set out. */
    const bool at_source = tag->priority == 0;
    if (at_source && at != to && hop_junction_route(junction, to) == HOP_NO_PORT)
        return HOP_NO_PORT;
    tag->notes[LOT] = hop_hash(at, tag->notes[LOT]);
    /* Which leg a packet is on cannot be predicted, so it is a mask and not a branch. */
    const hop_id stop = tag->notes[STOP] |= -(hop_word)(tag->notes[STOP] == at);
    const hop_word second_leg = -(hop_word)(stop == HOP_NO_NODE);
    tag->priority = tag->notes[LOT] >> 1 | second_leg << 63;
    const hop_port port = hop_junction_route(junction, stop ^ ((stop ^ to) & second_leg));
    if (port != HOP_NO_PORT || second_leg)
        return port;
    /* Faults have cut the stop off. */
    tag->notes[STOP] = HOP_NO_NODE;
    tag->priority |= hop_power_of_2(63);
    return hop_junction_route(junction, to);
}

static uint64_t legs(const void *data, uint64_t longest_route)
{
    (void)data, (void)longest_route;
    return 2;
}

static uint64_t leg_of(const void *data, hop_id at, hop_port port, hop_id to, const hop_tag *tag)
{
    (void)data, (void)at, (void)port, (void)to;
    return tag->notes[STOP] == HOP_NO_NODE;
}

#define VALIANT                                                                               \
    .size = sizeof(hop_router), .data_size = sizeof(valiant), .plan = plan, .launch = launch, \
    .choose = choose, .classes = legs, .choose_class = leg_of, .follows_routes = true

/* While new packets keep coming, a priority for first legs would starve the second. */
static const hop_router steady_valiant = {VALIANT, .name = "valiant"};

HOP_BUILTIN const hop_router valiant_router = {
    VALIANT,
    .name = "valiant",
    .summary = "greedy to a random switch or node, and then to the destination",
    .prioritized = true,
    .steady = &steady_valiant,
};
