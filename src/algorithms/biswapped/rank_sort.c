/* Sorts M keys by counting, for each, the keys that are not greater. */
#include <hopstep/bits.h>
#include <hopstep/names.h>
#include <hopstep/sorting.h>

#include "algorithms/biswapped/array.h"

/* Node (i,g,p) has key g as its own, and key p as the other; at the end that is sorted key p. */
typedef struct ranking_node {
    hop_word for_phases, own, other, rank;
    hop_word has_sorted_key;
} ranking_node;

typedef struct rank_sort {
    biswapped net;
    hop_keys *keys; /* on the nodes 0..M-1 */
} rank_sort;

static hop_status rank_plan(hop_run *run, void *data)
{
    rank_sort *const self = data;
    HOP_TRY(biswapped_plan_or_array(run, "rank-sort", false, &self->net));
    biswapped_plan_memory(&self->net, sizeof(ranking_node), self->net.size, 1);
    return hop_keys_plan(run, HOP_KEYS_ON_NODES, NULL);
}

/* Gives every rank those keys, in new memory. */
static hop_status share_keys(const rank_sort *self, hop_word **all)
{
    hop_run *const run = self->net.run;
    if (!(*all = hop_alloc(hop_run_scope(run), self->net.size, sizeof **all)))
        return HOP_NO_RESOURCE;
    for (size_t index = 0; hop_run_local_node(run, index) < self->net.size; index++)
        (*all)[hop_run_local_node(run, index)] = hop_keys_words(self->keys)[index];
    return hop_run_reduce(run, HOP_SUM, *all, self->net.size);
}

static bool is_on_diagonal(const void *user, site at, const void *state)
{
    (void)user, (void)state;
    return at.group == at.processor;
}

/* Key g starts on the first processor of both groups g, or in an array on the diagonal. */
static bool starts_with_key(const biswapped *net, site at)
{
    return at.part != NO_PART && at.processor == (net->layout == TWO_PARTS ? 0 : at.group);
}

static hop_status rank_setup(hop_run *run, void *data)
{
    rank_sort *const self = data;
    HOP_TRY(hop_keys_load_on_first(run, self->net.size, &self->keys));
    HOP_TRY(biswapped_require_size(&self->net, "the number of keys", hop_keys_count(self->keys)));
    HOP_TRY(biswapped_setup(&self->net));
    hop_word *keys;
    HOP_TRY(share_keys(self, &keys));
    for (size_t index = 0; index < hop_run_local_nodes(run); index++) {
        const site at = biswapped_local_site(&self->net, index);
        if (starts_with_key(&self->net, at))
            ((ranking_node *)biswapped_state(&self->net, index))->own = keys[at.group];
    }
    return biswapped_plan_all_trees(&self->net);
}

/* Equal keys are ordered by their numbers; otherwise they would get the same rank. */
static void compare(const void *user, site at, void *state)
{
    (void)user;
    ranking_node *const me = state;
    me->rank =
        me->own == me->other ? at.group >= at.processor : (int64_t)me->own > (int64_t)me->other;
}

static void add(const void *user, void *into, const hop_word *received)
{
    (void)user;
    *(hop_word *)into += *received;
}

static bool is_at_its_rank(const void *user, site at, const void *state)
{
    (void)user;
    return ((const ranking_node *)state)->rank == at.processor + 1;
}

/* Of each group, one node gets a key by the swap. */
static void take_sorted_key(const void *user, void *state, const hop_word *received)
{
    (void)user;
    ranking_node *const me = state;
    me->own = *received;
    me->has_sorted_key = true;
}

static bool has_sorted_key(const void *user, site at, const void *state)
{
    (void)user, (void)at;
    return ((const ranking_node *)state)->has_sorted_key;
}

static void offer_own_key(const void *user, site at, void *state)
{
    (void)user, (void)at;
    ((ranking_node *)state)->other = ((ranking_node *)state)->own;
}

/* Key i spreads from cell (i,i) along its row and its column. Each row adds up its rank, and the
 * key spreads along the column of that number. */
static hop_status sort_on_array(const biswapped *net, const hop_keys *keys)
{
    const size_t own = offsetof(ranking_node, own), other = offsetof(ranking_node, other);
    biswapped_compute(net, NULL, offer_own_key);
    HOP_TRY(array_spread(net, &(phase){.sends = is_on_diagonal,
                                       .along = {[OWN_ROW] = own, [OWN_COLUMN] = other},
                                       .keys = keys}));
    biswapped_compute(net, NULL, compare);
    HOP_TRY(array_sum_rows(net, offsetof(ranking_node, rank)));
    biswapped_compute(net, NULL, offer_own_key);
    return array_spread(
        net, &(phase){.sends = is_at_its_rank, .along[OWN_COLUMN] = other, .keys = keys});
}

static hop_status rank_run(hop_run *run, void *data)
{
    (void)run;
    const biswapped *const net = &((const rank_sort *)data)->net;
    const hop_keys *const keys = ((const rank_sort *)data)->keys;
    if (net->layout != TWO_PARTS)
        return sort_on_array(net, keys);
    const size_t own = offsetof(ranking_node, own), rank = offsetof(ranking_node, rank);
    const phase swap_keys = {
        .from = own, .keys = keys, .to = offsetof(ranking_node, other), .words = 1};
    HOP_TRY(biswapped_spread(
        net, &(phase){.from = own, .keys = keys, .words = 1, .sends = is_first_processor}));
    HOP_TRY(biswapped_swap(net, &swap_keys));
    biswapped_compute(net, NULL, compare);
    HOP_TRY(biswapped_fold(net, &(phase){.from = rank, .words = 1, .combine = add}));
    HOP_TRY(biswapped_spread(net, &(phase){.from = rank, .words = 1, .sends = is_first_processor}));
    HOP_TRY(biswapped_swap(net, &(phase){.from = own,
                                         .keys = keys,
                                         .words = 1,
                                         .sends = is_at_its_rank,
                                         .combine = take_sorted_key}));
    HOP_TRY(biswapped_spread(
        net, &(phase){.from = own, .keys = keys, .words = 1, .sends = has_sorted_key}));
    return biswapped_swap(net, &swap_keys);
}

static hop_word sorted_key(const rank_sort *self, size_t index)
{
    return ((const ranking_node *)biswapped_state(&self->net, index))->other;
}

/* The first group's keys are checked as any sort's, and the other groups against them. */
static hop_status rank_check(hop_run *run, void *data)
{
    const rank_sort *const self = data;
    hop_word *sorted;
    HOP_TRY(biswapped_gather(&self->net, OWN_ROW, offsetof(ranking_node, other), 1, &sorted));
    for (size_t index = 0; hop_run_local_node(run, index) < self->net.size; index++)
        hop_keys_words(self->keys)[index] = sorted[hop_run_local_node(run, index)];
    HOP_TRY(hop_keys_check(run, self->keys));
    for (size_t index = 0; index < hop_run_local_nodes(run); index++) {
        const site at = biswapped_local_site(&self->net, index);
        if (at.part != NO_PART && sorted_key(self, index) != sorted[at.processor])
            hop_run_reject(
                run, "node %s has another key than its processor in the first group",
                hop_topology_name(hop_run_topology(run), hop_run_local_node(run, index)).text);
    }
    hop_time diameter = 0;
    for (hop_id root = 0; root < self->net.size; root++)
        diameter = hop_max(diameter, self->net.trees[root].height);
    if (self->net.layout == TWO_PARTS)
        hop_run_bounds(run, 3 * self->net.trees[0].height + diameter + 3, HOP_UNKNOWN);
    hop_word *ranks; /* from 1, for the keys as they were given */
    HOP_TRY(biswapped_gather(&self->net, OWN_COLUMN, offsetof(ranking_node, rank), 1, &ranks));
    hop_result_ints(run, "ranks", (const int64_t *)ranks, hop_keys_count(self->keys));
    return HOP_OK;
}

static hop_status rank_write(hop_run *run, void *data, const char *path)
{
    return hop_keys_write(run, ((rank_sort *)data)->keys, path);
}

/* Of the many copies of the sorted keys, those of the first group leave. */
static void rank_list_blocks(void *data, bool answer, hop_blocks *blocks)
{
    const rank_sort *const self = data;
    const biswapped *const net = &self->net;
    for (size_t index = 0; index < hop_run_local_nodes(net->run); index++) {
        const site at = biswapped_local_site(net, index);
        ranking_node *const me = biswapped_state(net, index);
        if ((answer ? at.part == 0 && at.group == 0 : starts_with_key(net, at)) &&
            (answer ? at.processor : at.group) < hop_keys_count(self->keys))
            hop_blocks_add(blocks, hop_run_local_node(net->run, index),
                           answer ? &me->other : &me->own, 1);
    }
}

HOP_BUILTIN const hop_algorithm rank_sort_algorithm = {
    .size = sizeof(hop_algorithm),
    .name = "rank-sort",
    .summary = "on a biswapped network, mmt or omult, sort a few keys by counting",
    .help = "Group g compares key g with all M keys, adds up its rank, and sends the key to the "
            "group of that number. At the end processor p of every group has sorted key p. A "
            "packet is one key or one count. On bsn-mot:N it takes 6h + d intra and 3 inter steps, "
            "for h = floor(log2 N) and a group's diameter d. On mmt:N and omult:N the rows of an "
            "array of N^2 or N cells a side take the place of the groups.",
    .examples =
        (const char *const[]){"bsn-mot:3", "bsn:ring:5 --key-type real", "mmt:3", "omult:4", NULL},
    .options = (const hop_option[]){HOP_KEY_OPTIONS, {0}},
    .needs_connected = true,
    .data_size = sizeof(rank_sort),
    .plan = rank_plan,
    .setup = rank_setup,
    .run = rank_run,
    .check = rank_check,
    .write = rank_write,
    .list_blocks = rank_list_blocks,
};
