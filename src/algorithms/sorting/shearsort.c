/* Shearsort (Scherson, Sen and Shamir) sorts the rows and the columns of a mesh in turn, each by
 * odd-even transposition. A line is a mesh with one row. */
#include <hopstep/bits.h>
#include <hopstep/node.h>

#include "algorithms/sorting/key_sort.h"
#include "algorithms/sorting/schedule.h"

/* The rows of the mesh, or its columns. */
typedef struct lines {
    hop_id length, stride;
} lines;

typedef struct shearsort {
    key_sort sort; /* first, for the functions of key_sort.h */
    lines rows, columns;
    lines current;
    hop_id round; /* pairs the places round and round + 1 of each line, modulo 2 */
} shearsort;

/* In a line of two, every second round would have no pair. */
static hop_id rounds_for(lines each)
{
    return each.length > 2 ? each.length : each.length - 1;
}

/* Each sort of the rows and then the columns halves the rows that can still be out of order.
 * A single column needs only one. */
static unsigned halvings(const shearsort *self)
{
    return self->rows.length > 1 ? hop_ceil_log2(self->columns.length) : 1;
}

static hop_time expected_steps(const shearsort *self)
{
    return rounds_for(self->rows) +
           halvings(self) * (rounds_for(self->columns) + rounds_for(self->rows));
}

static hop_status plan(hop_run *run, void *data)
{
    shearsort *const self = data;
    const hop_topology *const topology = hop_run_topology(run);
    const hop_facts facts = hop_topology_facts(topology);
    const bool is_grid = hop_topology_is(topology, "mesh") || hop_topology_is(topology, "torus") ||
                         hop_topology_is(topology, "line") || hop_topology_is(topology, "ring");
    if (!is_grid || facts.side_count > 2 || facts.switches > 0)
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                        "shearsort needs a line, a ring, or a mesh or torus with two sides, all "
                        "without faults or switches; --on runs it on any other network");
    self->rows = (lines){facts.sides[facts.side_count - 1], 1};
    self->columns = (lines){facts.nodes / self->rows.length, self->rows.length};
    HOP_TRY(key_sort_plan(run, &self->sort, HOP_KEYS_ON_NODES | HOP_KEYS_IN_SNAKE));
    hop_run_expect_packets(run, (double)facts.nodes, (double)self->sort.space.keys, false);
    return HOP_OK;
}

/* In this round; HOP_NO_NODE at the end of a line. */
static hop_id partner_of(const shearsort *self, hop_id node)
{
    const lines each = self->current;
    const hop_id place = node / each.stride % each.length;
    if ((place + self->round) % 2 == 0)
        return place + 1 < each.length ? node + each.stride : HOP_NO_NODE;
    return place > 0 ? node - each.stride : HOP_NO_NODE;
}

static void send_block(hop_node *node, void *block)
{
    const shearsort *const self = hop_node_user(node);
    const hop_id partner = partner_of(self, hop_node_id(node));
    if (partner != HOP_NO_NODE)
        hop_send(node, hop_topology_port_to(hop_node_topology(node), hop_node_id(node), partner),
                 &(hop_message){.words = block, .count = (uint32_t)self->sort.space.keys});
}

static void split_blocks(hop_node *node, void *block, const hop_packet *packet)
{
    const shearsort *const self = hop_node_user(node);
    const hop_id own = hop_node_id(node), width = self->rows.length;
    const bool is_later =
        hop_snake_place(own, width) > hop_snake_place(partner_of(self, own), width);
    block_space space = self->sort.space;
    combine_blocks(&space, &(hop_operation){.kind = SORT_COMPARE}, is_later, block, packet->words);
}

static void describe_packet(const void *user, const hop_message *message, char *text, size_t size)
{
    key_sort_describe(user, message->words, text, size);
}

static hop_status sort_lines(hop_run *run, shearsort *self, lines each)
{
    const hop_program program = {.size = sizeof program,
                                 .user = self,
                                 .states = hop_keys_words(self->sort.keys),
                                 .state_size = self->sort.space.keys * sizeof(hop_word),
                                 .max_words = (uint32_t)self->sort.space.keys,
                                 .start = send_block,
                                 .receive = split_blocks,
                                 .describe = key_sort_describe,
                                 .describe_payload = describe_packet};
    self->current = each;
    for (self->round = 0; self->round < rounds_for(each); self->round++)
        HOP_TRY(hop_run_program(run, &program));
    return HOP_OK;
}

static hop_status shear(hop_run *run, void *data)
{
    shearsort *const self = data;
    if (hop_run_model(run).plain)
        hop_run_expect_steps(run, expected_steps(self));
    HOP_TRY(key_sort_blocks(run, &self->sort));
    for (unsigned i = 0; i < halvings(self); i++) {
        HOP_TRY(sort_lines(run, self, self->rows));
        HOP_TRY(sort_lines(run, self, self->columns));
    }
    return sort_lines(run, self, self->rows);
}

static hop_status check(hop_run *run, void *data)
{
    hop_run_bounds(run, expected_steps(data), hop_topology_facts(hop_run_topology(run)).diameter);
    return key_sort_check(run, data);
}

HOP_BUILTIN const hop_algorithm shearsort_algorithm = {
    .size = sizeof(hop_algorithm),
    .name = "shearsort",
    .summary = "sort keys on a mesh by rows and columns, or on a line by odd-even transposition",
    .help = "Each node has a block of keys, and a packet is one block. They end ascending along a "
            "snake: row 0 forwards, row 1 backwards, and so on. In a round, neighbours in a line "
            "compare their blocks, the even pairs and the odd in turn, and n rounds sort a line "
            "of n. A mesh of R rows sorts its rows and its columns ceil(log2 R) times, and then "
            "its rows again.",
    .examples = (const char *const[]){"mesh:4x4", "line:7 --keys-per-node 3",
                                      "torus:5x3 --key-type real", NULL},
    .options = key_sort_options,
    .data_size = sizeof(shearsort),
    .plan = plan,
    .setup = key_sort_load,
    .run = shear,
    .check = check,
    .write = key_sort_write,
    .list_blocks = key_sort_list_blocks,
};
