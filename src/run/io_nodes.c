#include "run/io_nodes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <hopstep/bits.h>
#include <hopstep/node.h>
#include <hopstep/routes.h>

#include "graph/catchments.h"
#include "topology/node_sets.h"

typedef struct block {
    hop_id node;
    hop_word number; /* among its node's, which is its packet's header */
    hop_id io_node;
    void *words;
    size_t count;
} block;

struct hop_blocks {
    hop_run *run;
    hop_vector list; /* of this rank's blocks, by node and number */
};

/* A block away from its node. All have room for the longest. */
typedef struct copy {
    hop_id keeper;               /* the node that has it, or is to get it */
    uint64_t hops, home, number; /* which order the input at an I/O node */
    uint64_t count;
    hop_word words[];
} copy;

/* A node's first block and its first copy, if it has any. */
typedef struct firsts {
    size_t block, copy;
} firsts;

struct io_nodes {
    hop_run *run;
    hop_node_set nodes;
    hop_blocks blocks;
    uint64_t longest; /* block, in words */
    hop_vector copies;
    firsts *states; /* for each of this rank's nodes */
};

void hop_blocks_add(hop_blocks *blocks, hop_id node, void *words, size_t count)
{
    hop_run *const run = blocks->run;
    const block added = {node, blocks->list.count, .words = words, .count = count};
    if (hop_run_local_index(run, node) == HOP_NOT_LOCAL || count > UINT32_MAX)
        hop_fail(hop_run_scope(run), HOP_FAILED,
                 "%s lists a block of node %" PRIu64 " that is on another rank, or too long",
                 run->algorithm->name, node);
    else if (count > 0)
        hop_vector_append(hop_run_scope(run), &blocks->list, &added, sizeof added);
}

hop_status io_nodes_plan(hop_run *run, io_nodes **planned)
{
    const char *const text = hop_option_text(run->options, "io-nodes");
    if (!text)
        return HOP_OK;
    hop_scope *const scope = hop_run_scope(run);
    const hop_topology *const topology = hop_run_topology(run);
    if (!run->algorithm->list_blocks)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "--io-nodes does not apply to %s; the sorts, matmul and distribute take it",
                        run->algorithm->name);
    io_nodes *const self = *planned = hop_alloc(scope, 1, sizeof *self);
    if (!self)
        return HOP_NO_RESOURCE;
    *self = (io_nodes){run, .blocks = {.run = run}};
    HOP_TRY(topology_parse_set(scope, topology, "--io-nodes", text, SET_OF_TERMINALS,
                               hop_run_stream(run, "io-nodes"), &self->nodes));
    if (self->nodes.count == 0)
        return hop_fail(scope, HOP_BAD_INPUT, "--io-nodes must name at least one node");
    double bytes = 0;
    HOP_TRY(catchments_plan(scope, topology, &self->nodes, "--io-nodes", &bytes));
    const double nodes = (double)topology->nodes;
    hop_run_expect_memory(run, nodes * (sizeof(firsts) + sizeof(block) + sizeof(copy)), bytes);
    hop_run_expect_packets(run, nodes, 1, true);
    return HOP_OK;
}

static size_t copy_size(const io_nodes *self)
{
    return sizeof(copy) + self->longest * sizeof(hop_word);
}

static copy *copy_at(const io_nodes *self, size_t index)
{
    return (copy *)((char *)self->copies.items + index * copy_size(self));
}

static block *block_at(const io_nodes *self, size_t index)
{
    return (block *)self->blocks.list.items + index;
}

static int compare(uint64_t one, uint64_t other, int if_equal)
{
    return one == other ? if_equal : one < other ? -1 : 1;
}

static int compare_blocks(const void *first, const void *second)
{
    const block *const one = first, *const other = second;
    return compare(one->node, other->node, compare(one->number, other->number, 0));
}

/* The farthest leave an I/O node first, so that the others travel in their shadow. */
static int compare_copies(const void *first, const void *second)
{
    const copy *const one = first, *const other = second;
    const int by_block = compare(one->home, other->home, compare(one->number, other->number, 0));
    return compare(one->keeper, other->keeper, compare(other->hops, one->hops, by_block));
}

/* The nodes that have blocks, of all ranks and ascending. */
static hop_status gather_holders(const io_nodes *self, hop_node_set *holders)
{
    hop_scope *const scope = hop_run_scope(self->run);
    hop_vector own = {0};
    for (size_t i = 0; i < self->blocks.list.count; i++)
        if (i == 0 || block_at(self, i)->node != block_at(self, i - 1)->node)
            HOP_TRY(hop_vector_append(scope, &own, &block_at(self, i)->node, sizeof(hop_id)));
    void *all = NULL;
    size_t count = 0;
    HOP_TRY(hop_run_gather(self->run, own.items, own.count, sizeof(hop_id), &all, &count));
    if (count > 0)
        qsort(all, count, sizeof(hop_id), hop_compare_words);
    *holders = (hop_node_set){count, all};
    hop_free(scope, own.items);
    return HOP_OK;
}

static hop_status choose_io_nodes(const io_nodes *self)
{
    hop_scope *const scope = hop_run_scope(self->run);
    const hop_topology *const topology = hop_run_topology(self->run);
    hop_node_set holders = {0};
    hop_id *chosen = NULL;
    if (catchments_need_search(topology, &self->nodes)) {
        HOP_TRY(gather_holders(self, &holders));
        HOP_TRY(catchments_divide(scope, topology, &self->nodes, &holders, &chosen));
    }
    for (size_t i = 0; i < self->blocks.list.count; i++) {
        block *const each = block_at(self, i);
        each->io_node = hop_node_set_has(&self->nodes, each->node) ? each->node
                        : chosen ? chosen[hop_node_set_count_below(&holders, each->node)]
                                 : node_set_member(&self->nodes, 0);
    }
    HOP_FREE_ALL(scope, (void *)holders.members, chosen);
    return HOP_OK;
}

/* Asks the algorithm for its blocks, and forgets those that it gave before. */
static hop_status list_blocks(io_nodes *self, void *data, bool answer)
{
    hop_run *const run = self->run;
    hop_vector *const list = &self->blocks.list;
    hop_free(hop_run_scope(run), self->copies.items);
    self->copies = (hop_vector){0};
    self->longest = list->count = 0;
    run->algorithm->list_blocks(data, answer, &self->blocks);
    HOP_TRY(hop_run_scope(run)->status);
    if (list->count > 0)
        qsort(list->items, list->count, sizeof(block), compare_blocks);
    for (size_t i = 0; i < list->count; i++) {
        block *const each = block_at(self, i);
        each->number = i > 0 && each[-1].node == each->node ? each[-1].number + 1 : 0;
        self->longest = hop_max(self->longest, each->count);
    }
    HOP_TRY(hop_run_reduce(run, HOP_MAX, &self->longest, 1));
    return choose_io_nodes(self);
}

static void keep(io_nodes *self, const copy *heading, const void *words)
{
    hop_vector *const copies = &self->copies;
    if (!hop_vector_reserve(hop_run_scope(self->run), copies, 1, copy_size(self)))
        return;
    copy *const kept = memset(copy_at(self, copies->count++), 0, copy_size(self));
    *kept = *heading;
    memcpy(kept->words, words, heading->count * sizeof(hop_word));
}

/* Takes each copy to the rank of its keeper, beside the network. */
static hop_status deal_copies(io_nodes *self)
{
    hop_vector dealt = {0};
    HOP_TRY(hop_run_deal(self->run, self->copies.items, self->copies.count, copy_size(self),
                         &dealt.items, &dealt.count));
    hop_free(hop_run_scope(self->run), self->copies.items);
    self->copies = dealt;
    return HOP_OK;
}

static void erase(const block *gone)
{
    memset(gone->words, 0, gone->count * sizeof(hop_word));
}

hop_status io_nodes_take_input(io_nodes *self, void *data)
{
    hop_run *const run = self->run;
    if (!(self->states = hop_alloc(hop_run_scope(run), hop_run_local_nodes(run), sizeof(firsts))))
        return HOP_NO_RESOURCE;
    HOP_TRY(list_blocks(self, data, false));
    for (size_t i = 0; i < self->blocks.list.count; i++) {
        const block *const each = block_at(self, i);
        const uint64_t hops = hop_run_route_length(run, each->node, each->io_node);
        keep(self, &(copy){each->io_node, hops, each->node, each->number, each->count},
             each->words);
        erase(each);
    }
    HOP_TRY(deal_copies(self));
    if (self->copies.count > 0)
        qsort(self->copies.items, self->copies.count, copy_size(self), compare_copies);
    return HOP_OK;
}

static firsts *firsts_of(const io_nodes *self, hop_id node)
{
    return &self->states[hop_run_local_index(self->run, node)];
}

static void find_firsts(const io_nodes *self)
{
    memset(self->states, 0xff, hop_run_local_nodes(self->run) * sizeof(firsts));
    for (size_t i = self->blocks.list.count; i-- > 0;)
        firsts_of(self, block_at(self, i)->node)->block = i;
    for (size_t i = self->copies.count; i-- > 0;)
        firsts_of(self, copy_at(self, i)->keeper)->copy = i;
}

static void fill_block(const io_nodes *self, const firsts *at, hop_word number,
                       const hop_word *words)
{
    const block *const filled = block_at(self, at->block + number);
    memcpy(filled->words, words, filled->count * sizeof *words);
}

static void send_words(hop_node *node, hop_id to, hop_word number, const void *words, size_t count)
{
    hop_send_to(node, to, &(hop_message){words, (uint32_t)count, .header = &number});
}

static void send_copies(hop_node *node, void *state)
{
    const io_nodes *const self = hop_node_user(node);
    for (size_t i = ((const firsts *)state)->copy;
         i < self->copies.count && copy_at(self, i)->keeper == hop_node_id(node); i++) {
        const copy *const each = copy_at(self, i);
        send_words(node, each->home, each->number, each->words, each->count);
    }
}

static void receive_input(hop_node *node, void *state, const hop_packet *packet)
{
    fill_block(hop_node_user(node), state, *packet->header, packet->words);
}

static void send_blocks(hop_node *node, void *state)
{
    const io_nodes *const self = hop_node_user(node);
    for (size_t i = ((const firsts *)state)->block;
         i < self->blocks.list.count && block_at(self, i)->node == hop_node_id(node); i++) {
        const block *const each = block_at(self, i);
        send_words(node, each->io_node, each->number, each->words, each->count);
        erase(each);
    }
}

static void receive_answer(hop_node *node, void *state, const hop_packet *packet)
{
    (void)state;
    keep((io_nodes *)hop_node_user(node),
         &(copy){packet->source, .number = *packet->header, .count = packet->count}, packet->words);
}

static hop_status run_phase(io_nodes *self, bool answer)
{
    hop_run *const run = self->run;
    const hop_time before = hop_run_cost(run).steps;
    const hop_program program = {.size = sizeof program,
                                 .user = self,
                                 .states = self->states,
                                 .state_size = sizeof(firsts),
                                 .max_words = (uint32_t)self->longest,
                                 .header_words = 1,
                                 .routed = true,
                                 .start = answer ? send_blocks : send_copies,
                                 .receive = answer ? receive_answer : receive_input,
                                 .type_names =
                                     (const char *const[]){answer ? "OUTPUT" : "INPUT", NULL}};
    find_firsts(self);
    HOP_TRY(hop_run_program(run, &program));
    hop_result_count(run, answer ? "output_steps" : "input_steps",
                     hop_run_cost(run).steps - before);
    return HOP_OK;
}

hop_status io_nodes_send_input(io_nodes *self)
{
    return run_phase(self, false);
}

/* The I/O nodes hand what they got back to the nodes, where `check` and `write` look for it. */
hop_status io_nodes_send_answer(io_nodes *self, void *data)
{
    hop_run *const run = self->run;
    HOP_TRY(run_end_stage(run));
    HOP_TRY(list_blocks(self, data, true));
    run->stage = IN_RUN;
    HOP_TRY(run_phase(self, true));
    run->stage = IN_OTHER_STAGES;
    HOP_TRY(deal_copies(self));
    find_firsts(self);
    for (size_t i = 0; i < self->copies.count; i++) {
        const copy *const each = copy_at(self, i);
        fill_block(self, firsts_of(self, each->keeper), each->number, each->words);
    }
    return HOP_OK;
}
