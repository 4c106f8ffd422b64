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
    edge *edges;      /* of the graph */
    hop_share lowest; /* from the check, beside the labels: the lowest vertex of each component */
    hop_stream coins, ends;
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
    self->ends = hop_run_stream(run, "pram-input");
    shape->processors = hop_max(self->vertices, self->edge_count);
    shape->registers = REGISTERS;
    self->ballots = shape->model == HOP_CRCW_SUM ? hop_ceil_log2(shape->processors) : 0;

    const uint64_t rounds = 3 * hop_ceil_log2(self->vertices) + SPARE_ROUNDS;
    self->ballot_cells = self->vertices + self->edge_count;
    self->flag_cells = self->ballot_cells + self->vertices;
    shape->cells = self->flag_cells + rounds;
    shape->steps = 1 + rounds * (STEPS_PER_ROUND + self->ballots);
    hop_run_expect_memory(run, 0, path ? (double)self->edge_count * sizeof(edge) : 0);
    return pram_require_half_words(run, self->vertices, "vertices");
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
    if (!self->graph)
        return HOP_OK;
    edge *next = self->edges = hop_alloc(hop_run_scope(run), self->edge_count, sizeof(edge));
    if (!next)
        return HOP_NO_RESOURCE;
    for (uint32_t vertex = 0; vertex < self->vertices; vertex++)
        next = list_edges_upwards(self->graph, vertex, next);
    return HOP_OK;
}

static hop_word end_of(const labelling *self, uint64_t number, unsigned end)
{
    return self->graph ? self->edges[number].ends[end]
                       : hop_random_below(self->ends, number, end, self->vertices);
}

static hop_word initial(const void *data, uint64_t cell)
{
    const labelling *const self = data;
    if (cell >= self->ballot_cells)
        return 0;
    if (cell < self->vertices)
        return cell;
    return end_of(self, cell - self->vertices, 1) << 32 | end_of(self, cell - self->vertices, 0);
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

/* The check finds the components in its own way: a root hooks onto the lowest root beside it. */
typedef struct forest {
    hop_share parents;
    hop_word (*roots)[2]; /* of the ends of this rank's edges */
} forest;

static bool hook_of(void *user, size_t number, void *hook)
{
    const hop_word *const roots = ((const forest *)user)->roots[number];
    ((hop_word *)hook)[0] = hop_max(roots[0], roots[1]);
    ((hop_word *)hook)[1] = hop_min(roots[0], roots[1]);
    return roots[0] != roots[1];
}

static void keep_lower(void *user, void *into, const void *hook)
{
    (void)user;
    ((hop_word *)into)[1] = hop_min(((hop_word *)into)[1], ((const hop_word *)hook)[1]);
}

static void apply_hook(void *user, const void *hook)
{
    const hop_share *const parents = &((const forest *)user)->parents;
    hop_word *const parent = &parents->words[*(const hop_word *)hook - parents->first];
    *parent = hop_min(*parent, ((const hop_word *)hook)[1]);
}

/* Sets `found` to the array's words at the indices. */
static hop_status look_up(hop_run *run, const hop_share *array, const hop_word *indices,
                          size_t count, hop_word *found)
{
    memcpy(found, indices, count * sizeof *found);
    return hop_share_fetch(run, array, found, count);
}

/* Until every parent is a root. */
static hop_status jump_pointers(hop_run *run, const hop_share *parents, size_t count,
                                hop_word *spare)
{
    for (uint64_t moved = true; moved;) {
        HOP_TRY(look_up(run, parents, parents->words, count, spare));
        moved = memcmp(parents->words, spare, count * sizeof *spare) != 0;
        memcpy(parents->words, spare, count * sizeof *spare);
        HOP_TRY(hop_run_reduce(run, HOP_MAX, &moved, 1));
    }
    return HOP_OK;
}

static hop_status find_lowest(hop_run *run, const labelling *self, size_t count, hop_word *spare)
{
    const hop_share edges = hop_share_of(run, self->edge_count);
    forest trees = {self->lowest, hop_alloc(hop_run_scope(run), edges.count, sizeof *trees.roots)};
    if (!trees.roots)
        return HOP_NO_RESOURCE;
    for (size_t i = 0; i < count; i++)
        trees.parents.words[i] = trees.parents.first + i;
    for (size_t i = 0; i < 2 * edges.count; i++)
        trees.roots[i / 2][i % 2] = end_of(self, edges.first + i / 2, i % 2);
    const hop_updates hooks = {edges.count, sizeof *trees.roots, &trees,
                               hook_of,     apply_hook,          keep_lower};
    for (uint64_t apart = true; apart;) {
        HOP_TRY(hop_share_update(run, &trees.parents, &hooks));
        HOP_TRY(jump_pointers(run, &trees.parents, count, spare));
        HOP_TRY(hop_share_fetch(run, &trees.parents, (hop_word *)trees.roots, 2 * edges.count));
        apart = false;
        for (size_t i = 0; i < edges.count; i++)
            apart |= trees.roots[i][0] != trees.roots[i][1];
        HOP_TRY(hop_run_reduce(run, HOP_MAX, &apart, 1));
    }
    hop_free(hop_run_scope(run), trees.roots);
    return HOP_OK;
}

/* A component must have one label, which is one of its own vertices. */
static hop_status check(hop_run *run, void *data, const hop_share *cells)
{
    labelling *const self = data;
    const size_t count =
        hop_min(cells->count, self->vertices - hop_min(cells->first, self->vertices));
    hop_word *const lowest = hop_alloc(hop_run_scope(run), count, 3 * sizeof *lowest);
    if (!lowest)
        return HOP_NO_RESOURCE;
    hop_word *const label_of_lowest = lowest + count, *const lowest_of_label = lowest + 2 * count;
    self->lowest = (hop_share){cells->total, cells->first, cells->count, lowest};
    HOP_TRY(find_lowest(run, self, count, label_of_lowest));
    HOP_TRY(look_up(run, cells, lowest, count, label_of_lowest));
    for (size_t i = 0; i < count; i++)
        lowest_of_label[i] = cells->words[i] % self->vertices;
    HOP_TRY(hop_share_fetch(run, &self->lowest, lowest_of_label, count));
    uint64_t components = 0;
    for (size_t i = 0; i < count; i++) {
        const hop_word vertex = cells->first + i, label = cells->words[i];
        components += label == vertex;
        if (label != label_of_lowest[i] || label >= self->vertices ||
            lowest_of_label[i] != lowest[i])
            hop_run_reject(run, "vertex %s has the wrong label",
                           vertex_name(self, (uint32_t)vertex).text);
    }
    HOP_TRY(hop_run_reduce(run, HOP_SUM, &components, 1));
    hop_result_count(run, "vertices", self->vertices);
    hop_result_count(run, "edges", self->edge_count);
    hop_result_count(run, "components", components);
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
static void print(const void *data, uint64_t cell, hop_word label, char separator, FILE *out)
{
    (void)label, (void)separator;
    const labelling *const self = data;
    if (cell == 0)
        fputs("vertex,component\n", out);
    if (cell >= self->vertices)
        return;
    print_vertex(self, (uint32_t)cell, out);
    fputc(',', out);
    print_vertex(self, (uint32_t)self->lowest.words[cell - self->lowest.first], out);
    fputc('\n', out);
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
    .check_share = check,
    .print_cell = print,
};
