/* Global moves on the shuffle-exchange network, and the memory map that they leave. */
#include <inttypes.h>
#include <strings.h>

#include <hopstep/bits.h>
#include <hopstep/names.h>
#include <hopstep/normal.h>
#include <hopstep/output.h>
#include <hopstep/vector.h>

enum { MOST_NODES_SHOWN = 64 };

typedef enum move { SHUFFLE, UNSHUFFLE, EXCHANGE, MOVE_KINDS } move;

typedef struct shuffle_run {
    hop_run *run;
    unsigned dimension;
    hop_vector moves;   /* of move */
    hop_columns *items; /* every node has one, at first its own id */
} shuffle_run;

static hop_status parse_moves(hop_scope *scope, const char *list, hop_vector *moves)
{
    static const char *const names[] = {"shuffle", "unshuffle", "exchange"};
    for (const char *name = list, *end = NULL; !end || *end; name = end + 1) {
        name += strspn(name, " \t");
        end = name + strcspn(name, ",");
        size_t length = (size_t)(end - name);
        while (length > 0 && strchr(" \t", name[length - 1]))
            length--;
        move kind = 0;
        while (kind < MOVE_KINDS &&
               (strlen(names[kind]) != length || strncasecmp(name, names[kind], length) != 0))
            kind++;
        if (kind == MOVE_KINDS)
            return hop_fail(scope, HOP_BAD_INPUT,
                            "--moves: '%.*s' is not shuffle, unshuffle or exchange", (int)length,
                            name);
        HOP_TRY(hop_vector_append(scope, moves, &kind, sizeof kind));
    }
    return HOP_OK;
}

static hop_status shuffle_plan(hop_run *run, void *data)
{
    shuffle_run *const self = data;
    const hop_topology *const topology = hop_run_topology(run);
    if (!hop_topology_is(topology, "shuffle-exchange"))
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                        "shuffle needs a whole shuffle-exchange:D, not %s; to use another network, "
                        "run it with --on",
                        hop_topology_facts(topology).spec);
    *self = (shuffle_run){.run = run, .dimension = hop_columns_dimension(topology)};
    hop_columns_expect_memory(run, 1);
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

/* A shuffle takes all columns to the next row, on which they are rotated by one more place. In an
 * exchange they swap their items across the bit that is then in place 0. */
static hop_status shuffle_go(hop_run *run, void *data)
{
    const shuffle_run *const self = data;
    const size_t count = self->moves.count;
    const unsigned bits = self->dimension;
    hop_move *const steps = hop_alloc(hop_run_scope(run), count, sizeof *steps);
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
            steps[i].rows = kind == SHUFFLE ? 1 : -1;
            rotation = (rotation + (kind == SHUFFLE ? 1 : bits - 1)) % bits;
        }
    }
    const hop_normal swap = {.size = sizeof swap, .combine = take_received};
    return hop_run_moves(run, self->items, &swap, steps, count);
}

/* Item i is on the node hop_rotate_left(i, rotation) ^ mask. */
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
        map.mask = hop_rotate_left(map.mask, places, self->dimension) ^ (kind == EXCHANGE);
    }
    return map;
}

static hop_id node_of(memory_map map, hop_id item, unsigned bits)
{
    return hop_rotate_left(item, map.rotation, bits) ^ map.mask;
}

static void report_map(hop_run *run, memory_map map, unsigned bits)
{
    hop_result_count(run, "rotation", map.rotation);
    hop_result_count(run, "mask", map.mask);
    if (hop_power_of_2(bits) > MOST_NODES_SHOWN)
        return;
    int64_t nodes[MOST_NODES_SHOWN];
    for (hop_id item = 0; item < hop_power_of_2(bits); item++)
        nodes[item] = (int64_t)node_of(map, item, bits);
    hop_result_ints(run, "map", nodes, hop_power_of_2(bits));
}

static hop_status shuffle_check(hop_run *run, void *data)
{
    const shuffle_run *const self = data;
    const hop_topology *const topology = hop_run_topology(run);
    const memory_map map = map_of_moves(self);
    /* The columns have not gone home, so the states are in the order of their nodes. */
    const hop_word *const items = hop_columns_states(self->items);
    for (size_t index = 0; index < hop_run_local_nodes(run); index++) {
        const hop_id node = hop_run_local_node(run, index);
        if (items[index] >= hop_topology_nodes(topology) ||
            node_of(map, items[index], self->dimension) != node)
            hop_run_reject(run, "item %" PRIu64 " is on node %s, against the memory map",
                           items[index], hop_topology_name(topology, node).text);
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
    fprintf(out, "%s,%s\n", hop_topology_name(topology, hop_run_local_node(self->run, index)).text,
            hop_topology_name(topology, hop_columns_states(self->items)[index]).text);
}

static hop_status shuffle_write(hop_run *run, void *data, const char *path)
{
    const hop_indexed_text text = {.heading = "node,item\n",
                                   .count = hop_run_local_nodes(run),
                                   .user = data,
                                   .print = print_item};
    return hop_run_write_text(run, path, &text);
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
