/* Data distribution: every node gets the value of the nearest leader at or below it.
 *
 * Both methods work on 2^D columns. Where the network has more nodes, column x also serves the
 * nodes x + 2^D, x + 2 * 2^D and so on, its tiers: it collects their values first, and hands out
 * their answers last. Only terminals take part, and are numbered as such. */
#include "algorithms/pram/distribute.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <hopstep/bits.h>
#include <hopstep/names.h>
#include <hopstep/normal.h>
#include <hopstep/output.h>
#include <hopstep/ranks.h>
#include <hopstep/table.h>
#include <hopstep/vector.h>

/* A leader in a file, or what a node's predecessor has got. */
typedef struct delivered {
    hop_id node;
    keyed item;
} delivered;

typedef struct distribution {
    tiering tiering; /* first, so that the timed schedule can take the whole as its `user` */
    const hop_run *run;
    bool timed;
    bool collects; /* some terminal is not the home of its column */
    const hop_topology *topology;
    hop_id terminals, leader_count;
    hop_node_set leaders; /* without --input */
    delivered *listed;    /* with it: this rank's, ascending */
    size_t listed_count;
    hop_stream values;
    char *states; /* of this rank's nodes */
    hop_columns *columns;
} distribution;

static follower *follower_at(const distribution *self, size_t index)
{
    return (follower *)(self->states + index * follower_size(&self->tiering));
}

void follower_offer(const tiering *tiers, hop_id column, follower *self, keyed item)
{
    const hop_id leader = item.key - 1;
    const hop_id tier = leader <= column ? 0 : hop_ceil_div(leader - column, tiers->columns);
    if (item.key && tier < tiers->count && item.key > self->best[tier].key)
        self->best[tier] = item;
}

static hop_id number_of(const distribution *self, hop_id node)
{
    return hop_topology_terminal_index(self->topology, node);
}

static hop_status read_leader(void *user, const hop_table *in, void *item)
{
    const distribution *const self = user;
    hop_id node = 0;
    int64_t value = 0;
    HOP_TRY(hop_table_terminal(in, 0, self->topology, &node));
    HOP_TRY(hop_table_int(in, 1, &value));
    *(delivered *)item = (delivered){node, {number_of(self, node) + 1, (hop_word)value}};
    return HOP_OK;
}

static hop_status read_leaders(hop_run *run, distribution *self, const char *path)
{
    const hop_input input = {.size = sizeof input,
                             .path = path,
                             .fields = (const char *const[]){"node leader processor rank id",
                                                             "value item data key *", NULL},
                             .recipient = HOP_TO_NODE,
                             .item_size = sizeof(delivered),
                             .user = self,
                             .read_item = read_leader};
    hop_items items;
    HOP_TRY(hop_run_read(run, &input, &items));
    if (items.rows == 0)
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT, "%s: the file has no entries", path);
    self->leader_count = items.rows;
    self->listed = items.items;
    self->listed_count = items.count;
    if (items.count > 0)
        qsort(self->listed, items.count, sizeof *self->listed, hop_compare_words);
    hop_id twice = HOP_NO_NODE;
    for (size_t i = items.count; i-- > 1;)
        if (self->listed[i].node == self->listed[i - 1].node)
            twice = self->listed[i].node;
    HOP_TRY(hop_run_reduce(run, HOP_MIN, &twice, 1));
    return twice == HOP_NO_NODE
               ? HOP_OK
               : hop_fail(hop_run_scope(run), HOP_BAD_INPUT, "%s: node %s has two values", path,
                          hop_topology_name(self->topology, twice).text);
}

/* What one of this rank's nodes starts with: none, unless it leads. */
static keyed own_item(const distribution *self, hop_id node)
{
    if (hop_node_set_has(&self->leaders, node))
        return (keyed){number_of(self, node) + 1, hop_random_below(self->values, node, 0, 1000000)};
    const delivered *const row =
        self->listed_count > 0
            ? bsearch(&node, self->listed, self->listed_count, sizeof *row, hop_compare_words)
            : NULL;
    return row ? row->item : (keyed){0};
}

static hop_status choose_method(hop_run *run, distribution *self)
{
    const hop_options *const options = hop_run_options(run);
    const hop_topology *const topology = hop_run_topology(run);
    const bool can_time =
        hop_topology_is(topology, "hypercube") || hop_topology_is(topology, "butterfly");
    if (!hop_option_given(options, "method")) {
        self->timed = can_time && hop_run_model(run).plain;
        return HOP_OK;
    }
    self->timed = hop_option_choice(options, "method") == 0;
    if (self->timed && !can_time)
        return hop_fail(
            hop_run_scope(run), HOP_BAD_INPUT,
            "--method timed needs a hypercube or a butterfly without faults or --terminals; "
            "--method scan runs on %s",
            hop_topology_facts(topology).spec);
    return self->timed ? hop_run_require_plain_model(run, "--method timed") : HOP_OK;
}

static hop_status choose_leaders(hop_run *run, distribution *self)
{
    const hop_options *const options = hop_run_options(run);
    if (hop_option_given(options, "input")) {
        HOP_TRY(hop_run_refuse_option(run, "leaders", "with --input, which names them"));
        self->leader_count = (hop_id)hop_table_likely_rows(hop_option_text(options, "input"));
        hop_run_expect_memory(run, (double)self->leader_count * sizeof(delivered), 0);
        return HOP_OK;
    }
    self->values = hop_run_stream(run, "distribute-values");
    return hop_run_count_nodes(run, "leaders", &self->leader_count);
}

static void expect_memory(hop_run *run, const distribution *self)
{
    const hop_topology *const topology = hop_run_topology(run);
    const tiering *const tiers = &self->tiering;
    const double leaders = (double)self->leader_count;
    hop_run_expect_memory(run, (double)hop_topology_nodes(topology) * (double)follower_size(tiers),
                          0);
    if (self->collects)
        hop_run_expect_packets(run, fmax(leaders, (double)tiers->columns), 2, true);
    if (self->timed)
        hop_run_expect_packets(run, (double)tiers->columns, 2 * (double)tiers->count + 1, false);
    else
        hop_columns_expect_memory(run, scan_state_words(tiers->count));
}

static hop_status plan(hop_run *run, void *data)
{
    distribution *const self = data;
    const hop_topology *const topology = hop_run_topology(run);
    self->run = run;
    self->topology = topology;
    self->terminals = hop_topology_facts(topology).terminals;
    HOP_TRY(choose_method(run, self));
    HOP_TRY(choose_leaders(run, self));
    tiering *const tiers = &self->tiering;
    tiers->dimension = hop_columns_dimension(topology);
    tiers->columns = hop_power_of_2(tiers->dimension);
    tiers->count = hop_ceil_div(self->terminals, tiers->columns);
    self->collects = tiers->count > 1;
    expect_memory(run, self);
    return HOP_OK;
}

static hop_status setup(hop_run *run, void *data)
{
    distribution *const self = data;
    hop_scope *const scope = hop_run_scope(run);
    const char *const path = hop_option_text(hop_run_options(run), "input");
    HOP_TRY(path ? read_leaders(run, self, path)
                 : hop_run_read_nodes(run, "leaders", "leaders", &self->leaders));
    self->states = hop_alloc(scope, hop_run_local_nodes(run), follower_size(&self->tiering));
    if (!self->timed)
        self->columns = hop_columns_create(run, scan_state_words(self->tiering.count));
    if (!self->states || (!self->timed && !self->columns))
        return HOP_NO_RESOURCE;
    for (size_t i = 0; i < hop_run_local_nodes(run); i++)
        follower_at(self, i)->held = own_item(self, hop_run_local_node(run, i));
    uint64_t moved = self->collects;
    for (size_t i = 0; i < hop_run_local_nodes(run) && !moved; i++) {
        const hop_id node = hop_run_local_node(run, i);
        moved = hop_column_at_home(self->topology, node) != number_of(self, node);
    }
    HOP_TRY(hop_run_reduce(run, HOP_MAX, &moved, 1));
    self->collects = moved;
    return HOP_OK;
}

static void send_item(hop_node *node, hop_id to, keyed item, uint16_t type)
{
    const hop_word words[] = {item.key, item.value};
    hop_send_to(node, to, &(hop_message){.words = words, .count = 2, .type = type});
}

static void send_to_column(hop_node *node, void *state)
{
    const distribution *const self = hop_node_user(node);
    const keyed held = ((const follower *)state)->held;
    const hop_id column = (held.key - 1) % self->tiering.columns;
    if (held.key)
        send_item(node,
                  self->timed ? timed_first_node(&self->tiering, column)
                              : hop_column_home(hop_node_topology(node), column),
                  held, MESSAGE_COLLECT);
}

/* Tier t also follows the leaders of the tiers before it. One answer leaves in each step. */
static void send_answer(hop_node *node, void *state, uint64_t tier)
{
    const distribution *const self = hop_node_user(node);
    const tiering *const tiers = &self->tiering;
    const hop_topology *const topology = hop_node_topology(node);
    follower *const own = state;
    const hop_id to = hop_column_at_home(topology, hop_node_id(node)) + tier * tiers->columns;
    if (tier > 0 && !own->best[tier].key)
        own->best[tier] = own->best[tier - 1];
    if (own->best[tier].key && to < self->terminals)
        send_item(node, hop_topology_terminal(topology, to), own->best[tier], MESSAGE_ANSWER);
    if (tier + 1 < tiers->count)
        hop_set_timer(node, 1, tier + 1);
}

static void start_answers(hop_node *node, void *state)
{
    if (hop_column_at_home(hop_node_topology(node), hop_node_id(node)) != HOP_NO_NODE)
        send_answer(node, state, 0);
}

static void receive(hop_node *node, void *state, const hop_packet *packet)
{
    const tiering *const tiers = &((const distribution *)hop_node_user(node))->tiering;
    const keyed item = {packet->words[0], packet->words[1]};
    if (packet->type == MESSAGE_COLLECT)
        follower_offer(tiers, (item.key - 1) % tiers->columns, state, item);
    else
        ((follower *)state)->held = item;
}

static void describe(const void *user, const void *state, char *text, size_t size)
{
    const distribution *const self = user;
    const tiering *const tiers = &self->tiering;
    const follower *const own = state;
    keyed shown = own->held;
    for (size_t tier = 0; tier < tiers->count; tier++)
        if (own->best[tier].key > shown.key)
            shown = own->best[tier];
    if (shown.key)
        snprintf(
            text, size, "%" PRId64 " of %s", (int64_t)shown.value,
            hop_topology_name(self->topology, hop_topology_terminal(self->topology, shown.key - 1))
                .text);
    else
        snprintf(text, size, "nothing");
}

static hop_status run_phase(hop_run *run, const distribution *self, hop_program program)
{
    static const char *const type_names[] = {"COLLECT", "CARRY", "OFFER", "ANSWER", NULL};
    program.size = sizeof program;
    program.user = self;
    program.states = self->states;
    program.state_size = follower_size(&self->tiering);
    program.type_names = type_names;
    program.describe = describe;
    return hop_run_program(run, &program);
}

/* Each tier is scanned by itself; the total of one tier then serves the next. */
static hop_status scan(hop_run *run, distribution *self)
{
    const size_t tiers = self->tiering.count, count = hop_columns_local(self->columns);
    keyed *states = (keyed *)hop_columns_states(self->columns);
    for (size_t i = 0; i < count; i++)
        memcpy(&states[2 * tiers * i], follower_at(self, column_host(run, self->columns, i))->best,
               tiers * sizeof *states);
    HOP_TRY(scan_columns(run, self->columns, (column_scan){.width = tiers}));
    states = (keyed *)hop_columns_states(self->columns);
    for (size_t i = 0; i < count; i++) {
        follower *const host = follower_at(self, column_host(run, self->columns, i));
        const hop_id column = hop_columns_id(self->columns, i);
        for (size_t item = 0; item < 2 * tiers; item++)
            follower_offer(&self->tiering, column, host, states[2 * tiers * i + item]);
    }
    return HOP_OK;
}

static hop_status execute(hop_run *run, void *data)
{
    distribution *const self = data;
    const bool tiered = self->collects;
    hop_program routed = {.max_words = 2, .routed = true, .receive = receive, .timer = send_answer};
    routed.start = send_to_column;
    if (tiered)
        HOP_TRY(run_phase(run, self, routed));
    for (size_t i = 0; !tiered && i < hop_run_local_nodes(run); i++)
        follower_at(self, i)->best[0] = follower_at(self, i)->held;

    self->tiering.start = hop_run_now(run);
    HOP_TRY(self->timed ? run_phase(run, self, timed_program(&self->tiering)) : scan(run, self));

    for (size_t i = 0; !tiered && i < hop_run_local_nodes(run); i++)
        follower_at(self, i)->held = follower_at(self, i)->best[0];
    routed.start = start_answers;
    return tiered ? run_phase(run, self, routed) : HOP_OK;
}

/* By induction: a leader keeps its value, and any other node has its predecessor's. */
static void check_follower(const distribution *self, size_t index, keyed before, hop_id *wrong)
{
    const hop_id node = hop_run_local_node(self->run, index);
    const keyed own = own_item(self, node), due = own.key ? own : before;
    const keyed held = follower_at(self, index)->held;
    if (held.key != due.key || held.value != due.value)
        *wrong = hop_min(*wrong, node);
}

static hop_status find_wrong_node(hop_run *run, const distribution *self, hop_id *wrong)
{
    hop_vector elsewhere = {0};
    *wrong = HOP_NO_NODE;
    for (size_t i = 0; i < hop_run_local_nodes(run); i++) {
        const hop_id number = number_of(self, hop_run_local_node(run, i));
        if (number == 0)
            check_follower(self, i, (keyed){0}, wrong);
        if (number >= self->terminals - 1)
            continue;
        const delivered next = {hop_topology_terminal(self->topology, number + 1),
                                follower_at(self, i)->held};
        const size_t index = hop_run_local_index(run, next.node);
        if (index != HOP_NOT_LOCAL)
            check_follower(self, index, next.item, wrong);
        else
            HOP_TRY(hop_vector_append(hop_run_scope(run), &elsewhere, &next, sizeof next));
    }
    void *dealt = NULL;
    size_t count = 0;
    HOP_TRY(hop_run_deal(run, elsewhere.items, elsewhere.count, sizeof(delivered), &dealt, &count));
    for (const delivered *got = dealt; got < (const delivered *)dealt + count; got++)
        check_follower(self, hop_run_local_index(run, got->node), got->item, wrong);
    HOP_FREE_ALL(hop_run_scope(run), elsewhere.items, dealt);
    return hop_run_reduce(run, HOP_MIN, wrong, 1);
}

static hop_status check(hop_run *run, void *data)
{
    const distribution *const self = data;
    hop_id wrong = HOP_NO_NODE;
    HOP_TRY(find_wrong_node(run, self, &wrong));
    if (wrong != HOP_NO_NODE)
        hop_run_reject(run, "node %s does not have the value of its leader",
                       hop_topology_name(self->topology, wrong).text);
    uint64_t farthest = 0, served = 0;
    for (size_t i = 0; i < hop_run_local_nodes(run); i++) {
        const hop_id node = hop_run_local_node(run, i);
        const keyed held = follower_at(self, i)->held;
        if (held.key) {
            served++;
            hop_run_digest(run, node, held.value);
            farthest = hop_max(farthest, hop_count_ones(node ^ (held.key - 1)));
        }
    }
    HOP_TRY(hop_run_reduce(run, HOP_MAX, &farthest, 1));
    HOP_TRY(hop_run_reduce(run, HOP_SUM, &served, 1));
    if (hop_topology_is(self->topology, "hypercube"))
        hop_run_bounds(run, self->timed ? HOP_UNKNOWN : self->tiering.dimension, farthest);
    hop_result_text(run, "method", self->timed ? "timed" : "scan");
    hop_result_count(run, "leaders", self->leader_count);
    hop_result_count(run, "served", served);
    return HOP_OK;
}

static void print_answer(const void *user, size_t item, FILE *out)
{
    const distribution *const self = user;
    const hop_topology *const topology = hop_run_topology(self->run);
    const keyed held = follower_at(self, item)->held;
    const hop_id node = hop_run_local_node(self->run, item);
    if (number_of(self, node) == HOP_NO_NODE)
        return;
    hop_print_node(out, topology, node, ',');
    fputc(',', out);
    if (held.key) {
        hop_print_node(out, topology, hop_topology_terminal(topology, held.key - 1), ',');
        fprintf(out, ",%" PRId64 "\n", (int64_t)held.value);
    } else {
        fputs(",\n", out);
    }
}

static hop_status write_output(hop_run *run, void *data, const char *path)
{
    const hop_indexed_text text = {.heading = "node,leader,value\n",
                                   .count = hop_run_local_nodes(run),
                                   .user = data,
                                   .print = print_answer};
    return hop_run_write_text(run, path, &text);
}

/* The leaders' values come in, and those of all nodes that were served go out. */
static void list_blocks(void *data, bool answer, hop_blocks *blocks)
{
    (void)answer;
    const distribution *const self = data;
    for (size_t i = 0; i < hop_run_local_nodes(self->run); i++) {
        keyed *const held = &follower_at(self, i)->held;
        if (held->key)
            hop_blocks_add(blocks, hop_run_local_node(self->run, i), held, 2);
    }
}

static const hop_option options[] = {
    {.name = "leaders",
     .kind = HOP_TEXT,
     .value = "NODES",
     .fallback = "0",
     .help = "the nodes that have values: all, a list such as 0,1,11-13, or random:K"},
    {.name = "input",
     .kind = HOP_INPUT_FILE,
     .value = "FILE",
     .help = "rows of NODE VALUE, instead of --leaders with random values"},
    {.name = "method",
     .kind = HOP_CHOICE,
     .value = "timed|scan",
     .help = "by default timed where it can run, and otherwise scan"},
    {0},
};

HOP_BUILTIN const hop_algorithm distribute_algorithm = {
    .size = sizeof(hop_algorithm),
    .name = "distribute",
    .summary = "leaders pass their values to the nodes that follow them",
    .help = "Every node gets the value of the nearest leader at or below it. A packet holds a "
            "leader and its value; where the network has more nodes than columns, one such pair "
            "for each node of a column.\n\n"
            "timed sends to the nodes 2^(D-1), ..., 2, 1 further on, at times at which no two "
            "packets want one link: at most 4D-2 steps on hypercube:D, and 10D on butterfly:D. "
            "scan is a normal algorithm: D steps on the hypercube, and it runs on any network.",
    .examples = (const char *const[]){"hypercube:4 --leaders 0,1,11,13 --method timed",
                                      "butterfly:3 --leaders random:5 --method timed",
                                      "ccc:3 --leaders 2,9,20 --method scan",
                                      "ring:11 --leaders random:3", NULL},
    .options = options,
    .needs_connected = true,
    .data_size = sizeof(distribution),
    .plan = plan,
    .setup = setup,
    .run = execute,
    .check = check,
    .write = write_output,
    .list_blocks = list_blocks,
};
