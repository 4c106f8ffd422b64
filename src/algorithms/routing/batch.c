#include "algorithms/routing/batch.h"

#include <inttypes.h>
#include <stdlib.h>

#include <hopstep/bits.h>
#include <hopstep/names.h>
#include <hopstep/ranks.h>
#include <hopstep/table.h>

#include "algorithms/workload/goal.h"

hop_status batch_draw(hop_run *run, const demand *wanted, uint64_t rounds, delivery_check *sent,
                      hop_vector *batch)
{
    hop_scope *const scope = hop_run_scope(run);
    const size_t nodes = hop_run_local_nodes(run);
    for (size_t index = 0; index < nodes; index++) {
        const hop_id node = hop_run_local_node(run, index), source = demand_source(wanted, node);
        for (uint64_t round = 0; source != HOP_NO_NODE && round < rounds; round++) {
            const hop_parcel parcel = {node, demand_destination(wanted, source, round),
                                       round * hop_topology_nodes(hop_run_topology(run)) + node};
            delivery_check_sent(sent, &parcel);
            if (parcel.to != HOP_NO_NODE)
                HOP_TRY(hop_vector_append(scope, batch, &parcel, sizeof parcel));
        }
    }
    return HOP_OK;
}

typedef struct batch_file {
    hop_scope *scope;
    const char *path;
    pair_reader pairs;
} batch_file;

static bool is_goal(void *user, const char *beginning)
{
    return goal_recognises(((const batch_file *)user)->path, beginning);
}

static hop_status refuse_goal(void *user, char *line, hop_vector *items)
{
    (void)line, (void)items;
    const batch_file *const file = user;
    return hop_fail(file->scope, HOP_BAD_INPUT, "%s is a GOAL schedule; use `hopstep run workload`",
                    file->path);
}

static hop_status read_pair(void *user, const hop_table *in, void *item)
{
    pair_reader *const reader = &((batch_file *)user)->pairs;
    hop_parcel *const parcel = item;
    if (hop_table_has(in, 2))
        return hop_table_fail(in, "route sends all packets at step 0; for a file with times use "
                                  "`hopstep run workload`, or leave them out with --columns");
    parcel->word = reader->rows;
    return endpoints_read_pair(reader, in, &parcel->from, &parcel->to);
}

int compare_by_source(const void *left, const void *right)
{
    const hop_parcel *const a = left, *const b = right;
    return a->from != b->from ? hop_compare_words(&a->from, &b->from)
                              : hop_compare_words(&a->word, &b->word);
}

/* Until here a parcel's word is its row in the file. */
static hop_status number_parcels(hop_run *run, delivery_check *sent, hop_vector *batch)
{
    const hop_id nodes = hop_topology_nodes(hop_run_topology(run));
    hop_parcel *const parcels = batch->items;
    if (batch->count > 0)
        qsort(parcels, batch->count, sizeof *parcels, compare_by_source);
    size_t kept = 0;
    hop_parcel parcel = {.from = HOP_NO_NODE};
    for (size_t i = 0; i < batch->count; i++) {
        if (parcels[i].from != parcel.from)
            parcel.word = parcel.from = parcels[i].from;
        else if (__builtin_add_overflow(parcel.word, nodes, &parcel.word))
            return hop_fail(hop_run_scope(run), HOP_NO_RESOURCE, "too many packets leave one node");
        parcel.to = parcels[i].to;
        delivery_check_sent(sent, &parcel);
        if (parcel.to != HOP_NO_NODE)
            parcels[kept++] = parcel;
    }
    batch->count = kept;
    return HOP_OK;
}

hop_status batch_read(hop_run *run, const endpoints *ends, const char *path, delivery_check *sent,
                      hop_vector *batch)
{
    batch_file file = {hop_run_scope(run), path, {.ends = ends}};
    const hop_input input = {
        .size = sizeof input,
        .path = path,
        .fields = (const char *const[]){PAIR_HEADINGS, NULL},
        .optional_fields = (const char *const[]){"time timestamp start step cycle t", NULL},
        /* All packets have one length, which matters only where links have a bandwidth. */
        .ignorable = hop_run_model(run).has_bandwidth ? NULL : "bytes size",
        .recipient = HOP_TO_NODE,
        .item_size = sizeof(hop_parcel),
        .user = &file,
        .read_item = read_pair,
        .is_no_table = is_goal,
        .read_line = refuse_goal};
    hop_items pairs;
    HOP_TRY(hop_run_read(run, &input, &pairs));
    *batch = (hop_vector){pairs.items, pairs.count, pairs.count};
    if (pairs.rows == 0)
        hop_warn(hop_run_scope(run), "%s has no pairs, so nothing is sent", path);
    if (file.pairs.from_failed_nodes > 0)
        hop_warn(hop_run_scope(run), "%s: left out %" PRIu64 " packets whose sources have failed",
                 path, file.pairs.from_failed_nodes);
    return number_parcels(run, sent, batch);
}

/* The lowest node that a list of nodes has twice. `size` is the distance between them. */
static hop_id lowest_repeated(const void *ascending, size_t count, size_t size)
{
    const char *item = ascending;
    for (size_t i = 1; i < count; i++, item += size)
        if (hop_compare_words(item, item + size) == 0)
            return *(const hop_id *)item;
    return HOP_NO_NODE;
}

/* Collective. The destinations of all ranks' packets that are this rank's nodes, ascending. */
static hop_status destinations_here(hop_run *run, const hop_vector *batch, void **here,
                                    size_t *count)
{
    const hop_parcel *const parcels = batch->items;
    hop_id *const destinations = hop_alloc(hop_run_scope(run), batch->count, sizeof *destinations);
    if (!destinations)
        return HOP_NO_RESOURCE;
    for (size_t i = 0; i < batch->count; i++)
        destinations[i] = parcels[i].to;
    HOP_TRY(hop_run_deal(run, destinations, batch->count, sizeof(hop_id), here, count));
    hop_free(hop_run_scope(run), destinations);
    qsort(*here, *count, sizeof(hop_id), hop_compare_words);
    return HOP_OK;
}

hop_status batch_require(hop_run *run, const hop_vector *batch, const chosen_router *chosen)
{
    const hop_router *const router = chosen->program.router;
    if (router->takes == HOP_ANY_BATCH)
        return HOP_OK;
    void *destinations;
    size_t count;
    HOP_TRY(destinations_here(run, batch, &destinations, &count));
    hop_id twice[] = {lowest_repeated(batch->items, batch->count, sizeof(hop_parcel)),
                      lowest_repeated(destinations, count, sizeof(hop_id))};
    hop_free(hop_run_scope(run), destinations);
    uint64_t total = batch->count;
    HOP_TRY(hop_run_reduce(run, HOP_MIN, twice, HOP_COUNT_OF(twice)));
    HOP_TRY(hop_run_reduce(run, HOP_SUM, &total, 1));

    const char *const input = hop_option_text(hop_run_options(run), "input");
    const char *const path = input ? input : "--pattern";
    for (size_t end = 0; end < HOP_COUNT_OF(twice); end++)
        if (twice[end] != HOP_NO_NODE)
            return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                            "%s: --router %s needs a permutation, but two packets %s node %s", path,
                            router->name, end ? "go to" : "leave",
                            hop_topology_name(hop_run_topology(run), twice[end]).text);
    if (router->takes == HOP_FULL_PERMUTATION && total != chosen->ends.count)
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                        "%s: --router %s needs a full permutation of %" PRIu64
                        " packets, not %" PRIu64,
                        path, router->name, chosen->ends.count, total);
    return HOP_OK;
}
