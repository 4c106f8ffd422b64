/* A schedule from a table of messages or from GOAL. */
#include <inttypes.h>
#include <stdlib.h>

#include <hopstep/bits.h>
#include <hopstep/node.h>
#include <hopstep/ranks.h>
#include <hopstep/table.h>

#include "algorithms/workload/goal.h"

enum { FROM, TO, TIME, BYTES, COUNT };

/* Only the process that reads the file uses it. */
typedef struct reader {
    hop_run *run;
    goal_parser goal;
    bool is_goal;
    uint64_t bytes, ranks, messages;
} reader;

static bool is_goal(void *user, const char *beginning)
{
    reader *const self = user;
    return self->is_goal = goal_recognises(self->goal.path, beginning);
}

static hop_status read_goal_line(void *user, char *line, hop_vector *statements)
{
    return goal_parse_line(&((reader *)user)->goal, line, statements);
}

/* A number is a rank. A terminal's name stands for the rank that it has without --map. */
static hop_status read_rank(reader *self, const hop_table *row, size_t field, uint64_t *rank)
{
    const hop_topology *const topology = hop_run_topology(self->run);
    const char *text = NULL;
    HOP_TRY(hop_table_text(row, field, &text));
    if (!text[strspn(text, "0123456789+-.eE")] && strchr(text, '.') == strrchr(text, '.')) {
        HOP_TRY(hop_table_count(row, field, rank));
    } else {
        hop_id node = HOP_NO_NODE;
        HOP_TRY(hop_table_terminal(row, field, topology, &node));
        *rank = hop_topology_terminal_index(topology, node);
    }
    if (*rank >= MOST_RANKS)
        return hop_table_fail(row, "a rank is below %d, not %" PRIu64, MOST_RANKS, *rank);
    self->ranks = hop_max(self->ranks, *rank + 1);
    return HOP_OK;
}

static hop_status read_row(void *user, const hop_table *row, void *item)
{
    reader *const self = user;
    statement *const next = item;
    uint64_t from = 0, to = 0, count = 1;
    hop_quantity size = {self->bytes, HOP_BYTES};
    HOP_TRY(read_rank(self, row, FROM, &from));
    HOP_TRY(read_rank(self, row, TO, &to));
    if (hop_table_has(row, TIME))
        HOP_TRY(hop_table_quantity(row, TIME, HOP_OF_TIME, &next->time));
    if (hop_table_has(row, BYTES)) {
        if (self->messages == 0)
            HOP_TRY(hop_run_refuse_option(self->run, "bytes", "to a table that has them"));
        HOP_TRY(hop_table_quantity(row, BYTES, HOP_OF_SIZE, &size));
    }
    if (hop_table_has(row, COUNT))
        HOP_TRY(hop_table_count(row, COUNT, &count));
    if (size.amount > MOST_MESSAGE_BYTES)
        return hop_table_fail(row, "a message has at most 2^40 bytes");
    if (count > MOST_OPERATIONS || (self->messages += count) > MOST_OPERATIONS)
        return hop_table_fail(row, "a table has at most %d messages", MOST_OPERATIONS);
    next->operation =
        (operation){(uint32_t)from, SEND, to, .amount = size.amount, .line = hop_table_line(row)};
    next->count = (uint32_t)count;
    return HOP_OK;
}

static hop_status read_statements(hop_run *run, uint64_t bytes, schedule *self, hop_items *read)
{
    reader in = {
        .run = run, .goal = {.scope = hop_run_scope(run), .path = self->source}, .bytes = bytes};
    const hop_input input = {
        .size = sizeof input,
        .path = self->source,
        .fields = (const char *const[]){"from source src origin orig sender",
                                        "to destination dest dst target receiver", NULL},
        .optional_fields =
            (const char *const[]){"time timestamp start step cycle t", "bytes size length len",
                                  "count messages packets", NULL},
        .ignorable = "tag",
        .recipient = HOP_IN_TURN,
        .item_size = sizeof(statement),
        .user = &in,
        .read_item = read_row,
        .is_no_table = is_goal,
        .read_line = read_goal_line};
    HOP_TRY(hop_run_read(run, &input, read));
    uint64_t facts[] = {hop_max(in.ranks, in.goal.ranks), in.is_goal};
    HOP_TRY(hop_run_reduce(run, HOP_MAX, facts, HOP_COUNT_OF(facts)));
    self->ranks = facts[0];
    self->has_receives = facts[1];
    if (self->ranks == 0)
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT, "%s has no messages", self->source);
    if (!self->has_receives)
        return HOP_OK;
    return hop_run_refuse_option(run, "bytes", "to a GOAL schedule");
}

static hop_status convert_times(hop_run *run, statement *statements, size_t count)
{
    uint64_t physical = false;
    for (statement *each = statements; each < statements + count; each++) {
        physical |= hop_quantity_is_physical(each->time);
        *(each->operation.kind == CALC ? &each->operation.amount : &each->operation.not_before) =
            hop_run_steps(run, each->time);
    }
    HOP_TRY(hop_run_reduce(run, HOP_MAX, &physical, 1));
    if (physical) /* for the processes that have converted none */
        hop_run_steps(run, (hop_quantity){0, HOP_PICOSECONDS});
    return HOP_OK;
}

static hop_status place_ranks(hop_run *run, schedule *self, statement *statements, size_t count)
{
    hop_flow *const flows = hop_alloc(hop_run_scope(run), count, sizeof *flows);
    if (!flows)
        return HOP_NO_RESOURCE;
    size_t sends = 0;
    for (const statement *each = statements; each < statements + count; each++)
        if (each->count > 0 && each->operation.kind == SEND)
            flows[sends++] = (hop_flow){
                each->operation.rank, (uint32_t)each->operation.peer,
                hop_min(each->operation.amount + 1, UINT64_MAX / each->count) * each->count};
    HOP_TRY(hop_run_map_guests(run, self->ranks, flows, sends, &self->node_of));
    hop_free(hop_run_scope(run), flows);
    for (size_t i = 0; i < count; i++)
        statements[i].node = self->node_of[statements[i].operation.rank];
    return HOP_OK;
}

/* Of one node. A rank's dependencies come after its operations. */
static int compare_statements(const void *left, const void *right)
{
    const statement *const a = left, *const b = right;
    const uint64_t keys[][2] = {{a->operation.not_before, b->operation.not_before},
                                {a->operation.rank, b->operation.rank},
                                {a->count == 0, b->count == 0},
                                {a->operation.line, b->operation.line}};
    for (size_t i = 0; i < HOP_COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static hop_status add_statements(hop_run *run, schedule *self, const statement *statements,
                                 size_t count)
{
    hop_scope *const scope = hop_run_scope(run);
    uint32_t base = 0; /* the rank's first operation */
    for (const statement *each = statements; each < statements + count; each++) {
        if (each == statements || each->operation.rank != each[-1].operation.rank)
            base = (uint32_t)self->operations.count;
        if (self->operations.count + each->count > MOST_OPERATIONS)
            return hop_fail(scope, HOP_NO_RESOURCE, "one process holds at most %d operations",
                            MOST_OPERATIONS);
        if (each->count == 0 && self->has_receives) { /* a table's row may count 0 too */
            const dependency order = {base + each->order.waiter,
                                      (base + each->order.awaited) & INT32_MAX,
                                      each->order.on_start};
            HOP_TRY(hop_vector_append(scope, &self->dependencies, &order, sizeof order));
        }
        if (!hop_vector_reserve(scope, &self->operations, each->count, sizeof(operation)))
            return HOP_NO_RESOURCE;
        for (uint32_t i = 0; i < each->count; i++)
            ((operation *)self->operations.items)[self->operations.count++] = each->operation;
    }
    return HOP_OK;
}

/* One sort of all the statements would miss the cache at each comparison, so they are chained by
 * node, and each node's are sorted apart. */
static hop_status add_by_node(hop_run *run, schedule *self, const statement *statements,
                              size_t count)
{
    hop_scope *const scope = hop_run_scope(run);
    const size_t nodes = hop_run_local_nodes(run);
    size_t *const first = hop_alloc(scope, nodes, sizeof *first); /* an index + 1, or 0 */
    size_t *const next = hop_alloc(scope, count, sizeof *next);
    if (!first || !next || !hop_vector_reserve(scope, &self->operations, count, sizeof(operation)))
        return HOP_NO_RESOURCE;
    for (size_t i = count; i > 0; i--) {
        size_t *const head = &first[hop_run_local_index(run, statements[i - 1].node)];
        next[i - 1] = *head;
        *head = i;
    }
    hop_vector own = {0};
    for (size_t node = 0; node < nodes; node++) {
        own.count = 0;
        for (size_t i = first[node]; i > 0; i = next[i - 1])
            HOP_TRY(hop_vector_append(scope, &own, &statements[i - 1], sizeof(statement)));
        if (own.count == 0)
            continue;
        qsort(own.items, own.count, sizeof(statement), compare_statements);
        HOP_TRY(add_statements(run, self, own.items, own.count));
    }
    HOP_FREE_ALL(scope, first, next, own.items);
    return HOP_OK;
}

hop_status schedule_read(hop_run *run, const char *path, uint64_t bytes, schedule *self)
{
    hop_scope *const scope = hop_run_scope(run);
    hop_items read;
    void *mine = NULL;
    size_t count = 0;
    *self = (schedule){.source = path};
    HOP_TRY(read_statements(run, bytes, self, &read));
    HOP_TRY(convert_times(run, read.items, read.count));
    HOP_TRY(place_ranks(run, self, read.items, read.count));
    HOP_TRY(hop_run_deal(run, read.items, read.count, sizeof(statement), &mine, &count));
    hop_free(scope, read.items);
    HOP_TRY(add_by_node(run, self, mine, count));
    hop_free(scope, mine);
    return HOP_OK;
}
