/* Global moves on the shuffle-exchange network, and the memory map that they leave. */
#include <inttypes.h>
#include <strings.h>

#include "base/bits.h"
#include "base/text.h"
#include "engine/lockstep.h"
#include "engine/output.h"
#include "engine/run.h"
#include "topology/names.h"

enum { MOST_NODES_SHOWN = 64 };

typedef enum move { SHUFFLE, UNSHUFFLE, EXCHANGE, MOVE_KINDS } move;

typedef struct shuffle_run {
    hop_run *run;
    unsigned dimension;
    vector moves;       /* of move */
    hop_columns *items; /* every node has one, at first its own id */
} shuffle_run;

static hop_status parse_moves(hop_scope *scope, const char *text, vector *moves)
{
    static const char *const names[] = {"shuffle", "unshuffle", "exchange"};
    char *list = scope_printf(scope, "%s", text);
    if (!list)
        return HOP_NO_RESOURCE;
    while (list) {
        const char *const name = next_list_item(&list);
        move *const added = vector_extend(scope, moves, 1, sizeof *added);
        if (!added)
            return HOP_NO_RESOURCE;
        for (*added = 0; *added < MOVE_KINDS && strcasecmp(name, names[*added]) != 0;)
            ++*added;
        if (*added == MOVE_KINDS)
            return hop_fail(scope, HOP_BAD_INPUT,
                            "--moves: '%s' is not shuffle, unshuffle or exchange", name);
    }
    return HOP_OK;
}

static hop_status shuffle_plan(hop_run *run, void *data)
{
    shuffle_run *const self = data;
    const hop_topology *const topology = hop_run_topology(run);
    if (!topology_is(topology, "shuffle-exchange"))
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                        "shuffle needs a whole shuffle-exchange:D, not %s; to use another network, "
                        "run it with --on",
                        topology->spec);
    *self = (shuffle_run){.run = run, .dimension = hop_columns_dimension(topology)};
    columns_expect_memory(run, 1);
    return parse_moves(hop_run_scope(run), hop_option_text(hop_run_options(run), "moves"),
                       &self->moves);
}

static hop_status shuffle_setup(hop_run *run, void *data)
{
    shuffle_run *const self = data;
    self->items = hop_columns_create(run, 1);
    if (!self->items)
        return HOP_NO_RESOURCE;
    for (size_t i = 0; i < hop_columns_local(self->items); i++)
        hop_columns_states(self->items)[i] = hop_columns_id(self->items, i);
    return HOP_OK;
}

static void take_received(void *user, const hop_operation *operation, hop_id column,
                          hop_word *state, const hop_word *received)
{
    (void)user, (void)operation, (void)column;
    *state = *received;
}

/* A shuffle takes all columns to the next seat. In an exchange they swap their items across
 * the bit that the seat has rotated to place 0. */
static hop_status shuffle_go(hop_run *run, void *data)
{
    const shuffle_run *const self = data;
    const size_t count = self->moves.count;
    const unsigned bits = self->dimension;
    lockstep_move *const steps = hop_alloc(hop_run_scope(run), count, sizeof *steps);
    hop_operation *const swaps = hop_alloc(hop_run_scope(run), bits, sizeof *swaps);
    if (!steps || !swaps)
        return HOP_NO_RESOURCE;
    unsigned rotation = 0;
    for (size_t i = 0; i < count; i++) {
        const move kind = ((const move *)self->moves.items)[i];
        if (kind == EXCHANGE) {
            swaps[rotation].bit = (bits - rotation) % bits;
            steps[i].operation = &swaps[rotation];
        } else {
            rotation = (rotation + (kind == SHUFFLE ? 1 : bits - 1)) % bits;
        }
        steps[i].to = (seat){.rotation = rotation};
    }
    const hop_normal swap = {.size = sizeof swap, .combine = take_received};
    return lockstep_run(run, self->items, &swap, steps, count);
}

/* Item i is on the node rotate_left(i, rotation) ^ mask. */
typedef struct memory_map {
    unsigned rotation;
    hop_id mask;
} memory_map;

static memory_map map_of_moves(const shuffle_run *self)
{
    memory_map map = {0};
    for (size_t i = 0; i < self->moves.count; i++) {
        const move kind = ((const move *)self->moves.items)[i];
        const unsigned places = kind == SHUFFLE ? 1 : kind == UNSHUFFLE ? self->dimension - 1 : 0;
        map.rotation = (map.rotation + places) % self->dimension;
        map.mask = rotate_left(map.mask, places, self->dimension) ^ (kind == EXCHANGE);
    }
    return map;
}

static hop_id node_of(memory_map map, hop_id item, unsigned bits)
{
    return rotate_left(item, map.rotation, bits) ^ map.mask;
}

static void report_map(hop_run *run, memory_map map, unsigned bits)
{
    record_count(run_record(run), "result.rotation", map.rotation);
    record_count(run_record(run), "result.mask", map.mask);
    if (power_of_2(bits) > MOST_NODES_SHOWN)
        return;
    json_t *const nodes = json_array();
    for (hop_id item = 0; item < power_of_2(bits); item++)
        json_push(hop_run_scope(run), nodes, json_integer((json_int_t)node_of(map, item, bits)));
    record_set(run_record(run), "result.map", nodes);
}

static hop_status shuffle_check(hop_run *run, void *data)
{
    const shuffle_run *const self = data;
    const hop_topology *const topology = hop_run_topology(run);
    const memory_map map = map_of_moves(self);
    /* The columns have not gone home, so the states are in the order of their nodes. */
    const hop_word *const items = self->items->states;
    for (size_t index = 0; index < hop_run_local_nodes(run); index++) {
        const hop_id node = hop_run_local_node(run, index);
        if (items[index] >= topology->nodes || node_of(map, items[index], self->dimension) != node)
            hop_run_reject(run, "item %" PRIu64 " is on node %s, against the memory map",
                           items[index], topology_name(topology, node).text);
        hop_run_digest(run, node, items[index]);
    }
    report_map(run, map, self->dimension);
    /* With one bit, a shuffle moves nothing. */
    hop_run_bounds(run, self->dimension > 1 ? self->moves.count : HOP_UNKNOWN, HOP_UNKNOWN);
    return HOP_OK;
}

static void print_item(const void *user, size_t index, FILE *out)
{
    const shuffle_run *const self = user;
    const hop_topology *const topology = hop_run_topology(self->run);
    fprintf(out, "%s,%s\n", topology_name(topology, hop_run_local_node(self->run, index)).text,
            topology_name(topology, self->items->states[index]).text);
}

static hop_status shuffle_write(hop_run *run, void *data, const char *path)
{
    const indexed_text text = {.heading = "node,item\n",
                               .count = hop_run_local_nodes(run),
                               .user = data,
                               .print = print_item};
    return run_write_text(run, path, &text);
}

HOP_BUILTIN const hop_algorithm shuffle_algorithm = {
    .size = sizeof(hop_algorithm),
    .name = "shuffle",
    .summary = "apply global shuffles and exchanges, and give the memory map",
    .help = "Node i starts with item i, of one word. In a move, which takes one step, every item "
            "follows the link of that name. Item i ends on the node whose id is i rotated left by "
            "`rotation` bits, XOR `mask`; up to 64 nodes, `map` lists that node for each item. "
            "--output lists node,item.",
    .examples =
        (const char *const[]){
            "shuffle-exchange:3 --moves shuffle,exchange,unshuffle",
            "shuffle-exchange:4 --moves unshuffle,exchange,unshuffle,unshuffle,exchange",
            "shuffle-exchange:1 --moves shuffle,exchange", NULL},
    .options = (const hop_option[]){{"moves", HOP_TEXT, "LIST", "shuffle",
                                     .help = "any sequence of shuffle, unshuffle and exchange"},
                                    {0}},
    .data_size = sizeof(shuffle_run),
    .plan = shuffle_plan,
    .setup = shuffle_setup,
    .run = shuffle_go,
    .check = shuffle_check,
    .write = shuffle_write,
};
