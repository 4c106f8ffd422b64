/* Connected components by random mating, in O(log n) rounds with high probability. Every vertex is
 * labelled with the root of its group. In a round each root tosses a coin, a group with tails
 * hooks onto any neighbouring group with heads, and its vertices take the new label.
 *
 * Processor p serves edge p and vertex p. The cells are the labels, the edges, a ballot for each
 * vertex, and for each round a flag that says whether an edge still joins two groups. */
#include <inttypes.h>

#include <hopstep/bits.h>
#include <hopstep/names.h>
#include <hopstep/output.h>
#include <hopstep/ranks.h>

#include "algorithms/pram/programs.h"

typedef struct edge {
    uint32_t ends[2];
} edge;

typedef struct labelling {
    const hop_topology *graph; /* NULL for a random one */
    uint64_t vertices, edge_count;
    edge *edges;
    uint32_t *lowest; /* from the check: the lowest vertex of each one's component */
    hop_stream coins;
    uint64_t ballot_cells, flag_cells; /* where those begin */
    /* Under crcw-sum no write wins, so the edges of a group elect one among them, bit by bit. */
    unsigned ballots;
} labelling;

/* After step 0, which reads the edges, each round has these steps, and the ballots before HOOK. */
typedef enum action { READ_EDGE, READ_ONE_END, READ_OTHER_END, VOTE, HOOK, RELABEL } action;
enum { STEPS_PER_ROUND = 4 };

/* A round leaves at most 3/4 of the unfinished groups on average, and (3/4)^(3 log2 n) < 1/n. */
enum { SPARE_ROUNDS = 160 };

/* ENDS is 0 once the edge lies within a group, and HOOKS is 1 while it may hook TAIL to HEAD. */
enum { ENDS, TAIL, HEAD, HOOKS, LABEL, REGISTERS };

typedef struct moment {
    action action;
    uint64_t round;
    unsigned ballot; /* those held so far */
} moment;

static hop_status plan(hop_run *run, void *data, hop_pram_shape *shape)
{
    labelling *const self = data;
    const char *path = NULL;
    HOP_TRY(pram_single_input(run, &path));
    if (path)
        HOP_TRY(hop_run_load_topology(run, path, &self->graph));
    self->vertices = path ? hop_topology_nodes(self->graph) : pram_size(run, 256);
    self->edge_count = path ? hop_topology_facts(self->graph).edges : self->vertices;
    self->coins = hop_run_stream(run, "pram-coins");
    shape->processors = hop_max(self->vertices, self->edge_count);
    shape->registers = REGISTERS;
    self->ballots = shape->model == HOP_CRCW_SUM ? hop_ceil_log2(shape->processors) : 0;

    const uint64_t rounds = 3 * hop_ceil_log2(self->vertices) + SPARE_ROUNDS;
    self->ballot_cells = self->vertices + self->edge_count;
    self->flag_cells = self->ballot_cells + self->vertices;
    shape->cells = self->flag_cells + rounds;
    shape->steps = 1 + rounds * (STEPS_PER_ROUND + self->ballots);
    hop_run_expect_memory(run, 0, (double)self->edge_count * sizeof(edge));
    return HOP_OK;
}

static edge *list_edges_upwards(const hop_topology *graph, uint32_t vertex, edge *next)
{
    for (hop_port port = 0; port < hop_topology_ports(graph, vertex); port++) {
        const hop_id other = hop_topology_neighbor(graph, vertex, port);
        if (other != HOP_NO_NODE && other > vertex)
            *next++ = (edge){{vertex, (uint32_t)other}};
    }
    return next;
}

static hop_status setup(hop_run *run, void *data)
{
    labelling *const self = data;
    edge *next = self->edges = hop_alloc(hop_run_scope(run), self->edge_count, sizeof(edge));
    if (!next)
        return HOP_NO_RESOURCE;
    const hop_stream stream = hop_run_stream(run, "pram-input");
    for (uint32_t vertex = 0; vertex < self->vertices; vertex++) {
        if (self->graph)
            next = list_edges_upwards(self->graph, vertex, next);
        else
            *next++ = (edge){{(uint32_t)hop_random_below(stream, vertex, 0, self->vertices),
                              (uint32_t)hop_random_below(stream, vertex, 1, self->vertices)}};
    }
    return HOP_OK;
}

static hop_word initial(const void *data, uint64_t cell)
{
    const labelling *const self = data;
    if (cell >= self->ballot_cells)
        return 0;
    if (cell < self->vertices)
        return cell;
    const edge *const joins = &self->edges[cell - self->vertices];
    return (hop_word)joins->ends[1] << 32 | joins->ends[0];
}

static moment moment_of(const labelling *self, uint64_t step)
{
    if (step == 0)
        return (moment){.action = READ_EDGE};
    const uint64_t length = STEPS_PER_ROUND + self->ballots, round = (step - 1) / length;
    const unsigned index = (unsigned)((step - 1) % length);
    if (index < 2)
        return (moment){index == 0 ? READ_ONE_END : READ_OTHER_END, round, 0};
    if (index == length - 1)
        return (moment){RELABEL, round, 0};
    return (moment){index - 2 < self->ballots ? VOTE : HOOK, round, index - 2};
}

static uint64_t read_cell(const void *data, const hop_processor *processor)
{
    const labelling *const self = data;
    const hop_word *const own = processor->registers;
    const moment now = moment_of(self, processor->step);
    if (now.action == READ_EDGE)
        return processor->id < self->edge_count ? self->vertices + processor->id : HOP_PRAM_IDLE;
    if (now.action == RELABEL)
        return processor->id < self->vertices ? own[LABEL] : HOP_PRAM_IDLE;
    if (now.action == READ_ONE_END)
        return own[ENDS] ? (uint32_t)own[ENDS] : HOP_PRAM_IDLE;
    if (now.action == READ_OTHER_END)
        return own[ENDS] ? own[ENDS] >> 32 : HOP_PRAM_IDLE;
    if (now.ballot == 0)
        return self->flag_cells + now.round;
    return own[HOOKS] ? self->ballot_cells + own[TAIL] : HOP_PRAM_IDLE;
}

static hop_store compare_ends(const labelling *self, hop_word *own, uint64_t round, hop_word other)
{
    const hop_word one = own[TAIL];
    own[HOOKS] = false;
    if (one == other) {
        own[ENDS] = 0;
        return NO_STORE;
    }
    const bool heads = hop_random(self->coins, one, round) & 1;
    own[HOOKS] = heads != (hop_random(self->coins, other, round) & 1);
    own[TAIL] = heads ? other : one;
    own[HEAD] = heads ? one : other;
    return (hop_store){self->flag_cells + round, 1};
}

/* A ballot counts the rivals that have a 1 in one bit of their numbers. If any has, the others
 * give up. `found` is the last ballot's count, or before the first the round's flag. */
static hop_store vote_or_hook(const labelling *self, const hop_processor *processor, moment now,
                              hop_word found)
{
    hop_word *const own = processor->registers;
    if (now.ballot == 0 && !found)
        return (hop_store){.address = HOP_PRAM_HALT};
    if (now.ballot > 0 && found && !(processor->id >> (now.ballot - 1) & 1))
        own[HOOKS] = false;
    if (!own[HOOKS])
        return NO_STORE;
    if (now.action == VOTE)
        return (hop_store){self->ballot_cells + own[TAIL], processor->id >> now.ballot & 1};
    return (hop_store){own[TAIL], own[HEAD]};
}

static hop_store compute(const void *data, const hop_processor *processor, hop_word value)
{
    const labelling *const self = data;
    hop_word *const own = processor->registers;
    const moment now = moment_of(self, processor->step);
    switch (now.action) {
    case READ_EDGE:
        own[ENDS] = value;
        own[LABEL] = processor->id;
        return NO_STORE;
    case READ_ONE_END:
        own[TAIL] = value;
        return NO_STORE;
    case READ_OTHER_END:
        return compare_ends(self, own, now.round, value);
    case RELABEL:
        if (processor->id >= self->vertices || value == own[LABEL])
            return NO_STORE;
        own[LABEL] = value;
        return (hop_store){processor->id, value};
    default:
        return vote_or_hook(self, processor, now, value);
    }
}

static hop_name vertex_name(const labelling *self, uint32_t vertex)
{
    if (self->graph)
        return hop_topology_name(self->graph, vertex);
    hop_name name = {.is_number = true};
    snprintf(name.text, sizeof name.text, "%" PRIu32, vertex);
    return name;
}

static uint32_t root_of(uint32_t *parent, uint32_t vertex)
{
    for (; parent[vertex] != vertex; vertex = parent[vertex])
        parent[vertex] = parent[parent[vertex]];
    return vertex;
}

/* Makes each component a tree whose root is its lowest vertex. */
static void join_components(const labelling *self, uint32_t *parent)
{
    for (uint32_t vertex = 0; vertex < self->vertices; vertex++)
        parent[vertex] = vertex;
    for (const edge *at = self->edges; at < self->edges + self->edge_count; at++) {
        const uint32_t one = root_of(parent, at->ends[0]), other = root_of(parent, at->ends[1]);
        parent[hop_max(one, other)] = (uint32_t)hop_min(one, other);
    }
}

/* Against union-find: a component must have one label, which is one of its own vertices. */
static hop_status check(hop_run *run, void *data, const hop_word *labels)
{
    labelling *const self = data;
    uint32_t *const lowest = hop_alloc(hop_run_scope(run), self->vertices, sizeof *lowest);
    if (!lowest)
        return HOP_NO_RESOURCE;
    join_components(self, lowest);
    int64_t count = 0;
    for (uint32_t vertex = 0; vertex < self->vertices; vertex++) {
        const uint32_t first = lowest[vertex] = root_of(lowest, vertex);
        const hop_word label = labels[vertex];
        count += label == vertex;
        if (label != labels[first] || label >= self->vertices ||
            root_of(lowest, (uint32_t)label) != first)
            hop_run_reject(run, "vertex %s has the wrong label", vertex_name(self, vertex).text);
    }
    self->lowest = lowest;
    hop_result_count(run, "vertices", self->vertices);
    hop_result_count(run, "edges", self->edge_count);
    hop_result_int(run, "components", count);
    return HOP_OK;
}

static void print_vertex(const labelling *self, uint32_t vertex, FILE *out)
{
    if (self->graph)
        hop_print_node(out, self->graph, vertex, ',');
    else
        fprintf(out, "%" PRIu32, vertex);
}

/* A component is named after its lowest vertex, whichever became its root. */
static void print(const void *data, const hop_word *labels, char separator, FILE *out)
{
    (void)separator;
    const labelling *const self = data;
    fputs("vertex,component\n", out);
    for (uint32_t vertex = 0; vertex < self->vertices; vertex++) {
        print_vertex(self, vertex, out);
        fputc(',', out);
        print_vertex(self, self->lowest[labels[vertex]], out);
        fputc('\n', out);
    }
}

HOP_BUILTIN const hop_pram_program components_program = {
    .size = sizeof(hop_pram_program),
    .name = "components",
    .summary =
        "a graph's connected components, in O(log n) steps by random mating (crcw-arbitrary)",
    .options = (const char *const[]){"size", "input", NULL},
    .data_size = sizeof(labelling),
    .model = HOP_CRCW_ARBITRARY,
    .plan = plan,
    .setup = setup,
    .initial = initial,
    .read = read_cell,
    .compute = compute,
    .check = check,
    .print = print,
};
