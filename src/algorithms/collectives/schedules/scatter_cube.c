/* Scatter and gather on the hypercube, without a table. In each step the root sends a value over
 * every link, the farthest first. One that leaves across bit b crosses its other bits in cyclic
 * order from b upwards, so that no two of them want the same link. Ids are relative to the root. */
#include <hopstep/bits.h>

#include "algorithms/collectives/values.h"

enum { FAR_END, FIRST_BIT, HEADER_WORDS };

/* Goes through the ids by falling weight, and through all rotations of one before the next. The
 * id at position p has bit p mod D, and is sent across that bit in step p / D. */
typedef struct dealer {
    unsigned dimension, weight;
    uint64_t necklace; /* the least of its rotations, and so odd */
    unsigned rotations_left;
    uint64_t position, end;
} dealer;

typedef struct cube_plan {
    dealer of_root;
    uint64_t *positions; /* for a gather: of this rank's nodes */
} cube_plan;

/* The first step is the one that may not be full. */
static dealer start_dealing(unsigned dimension)
{
    const uint64_t values = hop_power_of_2(dimension) - 1;
    const uint64_t end = hop_ceil_div(values, dimension) * dimension;
    return (dealer){dimension, dimension, values, 1, end - values, end};
}

/* The number of different rotations; 0 if one of them is less. */
static unsigned necklace_period(uint64_t x, unsigned dimension)
{
    unsigned places = 1;
    while (hop_rotate_right(x, places, dimension) > x)
        places++;
    return hop_rotate_right(x, places, dimension) == x ? places : 0;
}

/* The next larger number of the same weight, by Gosper's method. */
static uint64_t next_of_weight(uint64_t x)
{
    const uint64_t carried = x + (x & -x);
    return carried | (x ^ carried) >> 2 >> hop_lowest_bit(x);
}

static hop_id deal(dealer *self)
{
    while (self->rotations_left == 0) {
        self->necklace = next_of_weight(self->necklace);
        if (self->necklace >> (self->dimension - 1))
            self->necklace = hop_power_of_2(--self->weight) - 1;
        self->rotations_left = necklace_period(self->necklace, self->dimension);
    }
    self->rotations_left--;
    return hop_rotate_left(self->necklace, (unsigned)(self->position++ % self->dimension),
                           self->dimension);
}

static void pass_on(hop_node *node, const hop_word *header, const hop_word *value)
{
    const collective *const self = hop_node_user(node);
    const unsigned dimension = self->facts.ports, first = (unsigned)header[FIRST_BIT];
    const bool gathers = self->kind->dual;
    const hop_id left = hop_node_id(node) ^ (gathers ? self->root : header[FAR_END]);
    if (left == 0) {
        hop_word *const output = collective_buffers(self, hop_node_index(node)).output;
        collective_copy(self, output + (gathers ? header[FAR_END] : 0) * self->words, value);
        return;
    }
    const uint64_t turned = hop_rotate_right(left, first, dimension);
    hop_message message = value_message(self, value);
    message.header = header;
    hop_send(node,
             (first + (gathers ? hop_floor_log2(turned) : hop_lowest_bit(turned))) % dimension,
             &message);
}

/* Sends the value of a node on its way, out of the input of the node whose turn it is. */
static void launch(hop_node *node, hop_id far_end, uint64_t position)
{
    const collective *const self = hop_node_user(node);
    const hop_word header[] = {[FAR_END] = far_end, [FIRST_BIT] = position % self->facts.ports};
    const hop_word *const input = collective_buffers(self, hop_node_index(node)).input;
    pass_on(node, header, input + (self->kind->dual ? 0 : far_end) * self->words);
}

/* The root deals no faster than its links take the values. */
static void scatter_some(hop_node *node, void *state, uint64_t tag)
{
    (void)state, (void)tag;
    const collective *const self = hop_node_user(node);
    dealer *const order = &((cube_plan *)self->plan)->of_root;
    do {
        const uint64_t position = order->position;
        launch(node, self->root ^ deal(order), position);
    } while (order->position % order->dimension != 0);
    if (order->position < order->end)
        hop_set_timer(node, hop_run_link_occupancy(self->run, self->root, 0, self->bytes), 0);
}

static void gather_own(hop_node *node, void *state, uint64_t position)
{
    (void)state;
    launch(node, hop_node_id(node), position);
}

/* In a gather a value leaves as long before the end as a scatter delivers it after the start. */
static void start(hop_node *node, void *state)
{
    const collective *const self = hop_node_user(node);
    cube_plan *const plan = self->plan;
    const hop_id id = hop_node_id(node);
    if (id == self->root) {
        launch(node, id, 0);
        plan->of_root = start_dealing(self->facts.ports);
        if (!self->kind->dual)
            scatter_some(node, state, 0);
    } else if (self->kind->dual) {
        const uint64_t position = plan->positions[hop_node_index(node)];
        const hop_time delivery = position / self->facts.ports + hop_count_ones(id ^ self->root);
        hop_set_timer(node, self->expected_steps - delivery, position);
    }
}

static void receive(hop_node *node, void *state, const hop_packet *packet)
{
    (void)state;
    pass_on(node, packet->header, packet->words);
}

static bool is_hypercube(const hop_topology *topology)
{
    return hop_topology_is(topology, "hypercube") && hop_topology_nodes(topology) > 1;
}

static hop_status plan(const collective *self)
{
    const double dimension = self->facts.ports;
    if (self->kind->dual)
        hop_run_expect_memory(self->run,
                              (double)self->facts.nodes * (sizeof(uint64_t) + TIMER_BYTES), 0);
    hop_run_expect_packets(self->run, dimension, self->words + (double)HEADER_WORDS, false);
    return HOP_OK;
}

/* Every rank goes through all ids, which takes less time than the root needs to receive them. */
static hop_status find_positions(const collective *self, cube_plan *plan)
{
    plan->positions = hop_alloc(self->scope, hop_run_local_nodes(self->run), sizeof(uint64_t));
    if (!plan->positions)
        return HOP_NO_RESOURCE;
    for (dealer order = start_dealing(self->facts.ports); order.position < order.end;) {
        const size_t index = hop_run_local_index(self->run, self->root ^ deal(&order));
        if (index != HOP_NOT_LOCAL)
            plan->positions[index] = order.position - 1;
    }
    return HOP_OK;
}

static hop_status setup(collective *self)
{
    self->schedule = "rotation-tree";
    self->expected_steps = self->lower_steps =
        hop_ceil_div(self->facts.nodes - 1, self->facts.ports);
    if (self->kind->dual)
        HOP_TRY(find_positions(self, self->plan));
    return collective_use_program(
        self, (hop_program){.header_words = HEADER_WORDS,
                            .start = start,
                            .receive = receive,
                            .timer = self->kind->dual ? gather_own : scatter_some});
}

const collective_method cube_scatter_method = {
    .applies = is_hypercube, .plan_size = sizeof(cube_plan), .plan = plan, .setup = setup};
