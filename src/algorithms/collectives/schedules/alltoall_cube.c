/* Total exchange on the hypercube, in N/2 rounds in which every link is busy. A value's tag is its
 * source XOR its destination, and a node always holds one value of each tag: in a round it swaps
 * one with each neighbour. It keeps them in its outputs, where they are right at the end. */
#include <hopstep/bits.h>

#include "algorithms/collectives/collective.h"

/* A packet's type is the parity of its round, so that it may overtake the one before. */
static const char *const type_names[] = {"even", "odd", NULL};

typedef struct swapper {
    hop_word *values; /* its outputs */
    hop_word *early;  /* for each port, a value that came before this node began its round */
    uint32_t round;
    uint32_t arrived, is_early; /* a bit for each port */
} swapper;

/* Over the rounds a bit sees each tag that has it, and in one round no two bits see the same. */
static uint64_t tag_for(unsigned dimension, uint64_t round, unsigned bit)
{
    const uint64_t odd = (2 * round + 1) ^ (bit + 1 < dimension ? hop_power_of_2(bit + 1) : 0);
    return odd >> bit & 1 ? odd : odd ^ 1 ^ hop_power_of_2(bit);
}

static hop_word *swapped(const hop_node *node, const swapper *me, unsigned bit)
{
    const collective *const self = hop_node_user(node);
    const uint64_t tag = tag_for(self->facts.ports, me->round, bit);
    return me->values + (hop_node_id(node) ^ tag) * self->words;
}

/* A node begins a round once it has finished the last, so a neighbour is at most one ahead. */
static void begin_round(hop_node *node, swapper *me)
{
    const collective *const self = hop_node_user(node);
    for (unsigned bit = 0; bit < self->facts.ports; bit++) {
        hop_word *const value = swapped(node, me, bit);
        hop_message message = value_message(self, value);
        message.type = me->round % 2;
        hop_send(node, bit, &message);
        if (me->is_early >> bit & 1)
            collective_copy(self, value, me->early + (size_t)bit * self->words);
    }
    me->arrived = me->is_early;
    me->is_early = 0;
}

static void start(hop_node *node, void *state)
{
    const collective *const self = hop_node_user(node);
    swapper *const me = state;
    const buffers own = collective_buffers(self, hop_node_index(node));
    me->values = memcpy(own.output, own.input, self->facts.nodes * self->words * sizeof(hop_word));
    me->round = 0;
    begin_round(node, me);
}

static void receive(hop_node *node, void *state, const hop_packet *packet)
{
    const collective *const self = hop_node_user(node);
    swapper *const me = state;
    const uint32_t port = UINT32_C(1) << packet->port;
    if (packet->type != me->round % 2 || me->arrived & port) {
        collective_copy(self, me->early + (size_t)packet->port * self->words, packet->words);
        me->is_early |= port;
        return;
    }
    collective_copy(self, swapped(node, me, packet->port), packet->words);
    me->arrived |= port;
    if (me->arrived == self->facts.nodes - 1 && ++me->round < self->facts.nodes / 2)
        begin_round(node, me);
}

static bool is_hypercube(const hop_topology *topology)
{
    return hop_topology_is(topology, "hypercube");
}

static hop_status plan(const collective *self)
{
    const double links = 2 * (double)self->facts.edges;
    hop_run_expect_packets(self->run, links, self->words, false);
    return collective_require_small(self);
}

static hop_status setup(collective *self)
{
    const size_t count = hop_run_local_nodes(self->run);
    const size_t row = (size_t)self->facts.ports * self->words;
    hop_word *const early = hop_alloc(self->scope, count, row * sizeof *early);
    if (!early)
        return HOP_NO_RESOURCE;
    HOP_TRY(collective_use_program(self, (hop_program){.state_size = sizeof(swapper),
                                                       .start = start,
                                                       .receive = receive,
                                                       .type_names = type_names}));
    for (size_t index = 0; index < count; index++)
        ((swapper *)self->program.states)[index].early = early + index * row;
    self->schedule = "tag-order";
    /* The bound: (N/2)^2 values cross each way between two halves, over N/2 edges. */
    self->expected_steps = self->lower_steps = self->facts.nodes / 2;
    return HOP_OK;
}

const collective_method cube_alltoall_method = {
    .applies = is_hypercube, .plan = plan, .setup = setup};
