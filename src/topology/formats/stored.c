#include "topology/formats/stored.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <hopstep/bits.h>

#include "base/text.h"

static void *allocate(hop_scope *scope, hop_vector *list, size_t count, size_t size)
{
    *list = (hop_vector){hop_alloc(scope, count, size), count, count};
    return list->items;
}

/* Sorts names that are all numbers. Returns each node's new index; NULL after a failure. */
static uint32_t *order_nodes(hop_scope *scope, name_table *names)
{
    const uint32_t nodes = (uint32_t)names->keys.count;
    uint64_t *const keys = names->keys.items;
    uint32_t *const place = hop_alloc(scope, nodes, sizeof *place);
    bool sorted = true;
    for (uint32_t node = 0; place && node < nodes; node++) {
        place[node] = node;
        sorted &= node == 0 || keys[node - 1] < keys[node];
    }
    if (!place || names->text.count > 0)
        return place;
    hop_vector_free(scope, &names->slots);
    if (sorted)
        return place;
    struct {
        uint64_t key, node;
    } *const pairs = hop_alloc(scope, nodes, sizeof *pairs);
    if (!pairs)
        return NULL;
    for (uint32_t node = 0; node < nodes; node++) {
        pairs[node].key = keys[node];
        pairs[node].node = node;
    }
    qsort(pairs, nodes, sizeof *pairs, hop_compare_words);
    for (uint32_t node = 0; node < nodes; node++) {
        keys[node] = pairs[node].key;
        place[pairs[node].node] = node;
    }
    hop_free(scope, pairs);
    return place;
}

/* Lists both links of each edge by their node. The graph is symmetric, so listing them a second
 * time, by their other node, sorts each list. */
static hop_status list_links(graph_draft *draft, const uint32_t *place, stored_graph *graph)
{
    hop_scope *const scope = draft->scope;
    const uint32_t nodes = (uint32_t)graph->names.keys.count;
    const size_t count = draft->edges.count;
    const draft_edge *const edges = draft->edges.items;
    uint32_t *const first = allocate(scope, &graph->first, nodes + 1, sizeof *first);
    uint32_t *const next = hop_alloc(scope, nodes, sizeof *next);
    uint32_t *const unsorted = hop_alloc(scope, 2 * count, sizeof *unsorted);
    if (!first || !next || !unsorted)
        return HOP_NO_RESOURCE;
    for (size_t i = 0; i < count; i++) {
        first[place[edges[i].from] + 1]++;
        first[place[edges[i].to] + 1]++;
    }
    for (uint32_t node = 0; node < nodes; node++)
        first[node + 1] += first[node];
    memcpy(next, first, nodes * sizeof *next);
    for (size_t i = 0; i < count; i++) {
        const uint32_t from = place[edges[i].from], to = place[edges[i].to];
        unsorted[next[from]++] = 2 * to + edges[i].inter;
        unsorted[next[to]++] = 2 * from + edges[i].inter;
    }
    hop_vector_free(scope, &draft->edges);
    uint32_t *const links = allocate(scope, &graph->links, 2 * count, sizeof *links);
    if (!links)
        return HOP_NO_RESOURCE;
    memcpy(next, first, nodes * sizeof *next);
    for (uint32_t node = 0; node < nodes; node++)
        for (uint32_t i = first[node]; i < first[node + 1]; i++)
            links[next[unsorted[i] / 2]++] = 2 * node + unsorted[i] % 2;
    hop_free(scope, unsorted);
    hop_free(scope, next);
    return HOP_OK;
}

static hop_status refuse_two_classes(const graph_draft *draft, const stored_graph *graph,
                                     uint32_t from, uint32_t to)
{
    excerpt one, other;
    name_table_print(&graph->names, from, one.text, sizeof one.text);
    name_table_print(&graph->names, to, other.text, sizeof other.text);
    return draft_fail(draft, "the edge between %s and %s is given as both intra and inter",
                      one.text, other.text);
}

static hop_status drop_repeats(const graph_draft *draft, stored_graph *graph)
{
    uint32_t *const first = graph->first.items, *const links = graph->links.items;
    uint32_t kept = 0;
    for (uint32_t node = 0, i = 0; node + 1 < graph->first.count; node++) {
        for (; i < first[node + 1]; i++)
            if (kept == first[node] || links[kept - 1] / 2 != links[i] / 2)
                links[kept++] = links[i];
            else if (links[kept - 1] != links[i])
                return refuse_two_classes(draft, graph, node, links[i] / 2);
        first[node + 1] = kept;
    }
    const uint64_t repeats = draft->lists_both_ways ? 0 : (graph->links.count - kept) / 2;
    graph->links.count = kept;
    if (repeats || draft->loops)
        hop_warn(draft->scope, "%s: dropped %" PRIu64 " loop%s and %" PRIu64 " repeated edge%s",
                 draft->path, draft->loops, plural(draft->loops), repeats, plural(repeats));
    return HOP_OK;
}

static bool is_placed(const node_facts *facts)
{
    return fabs(facts->xy[0]) < 1e100 && fabs(facts->xy[1]) < 1e100;
}

/* Coordinates are used if most nodes have them: maps often lack a few. */
static hop_status keep_facts(const graph_draft *draft, const uint32_t *place, stored_graph *graph)
{
    const node_facts *const facts = draft->facts.items;
    const size_t nodes = graph->names.keys.count;
    size_t placed = 0;
    for (size_t i = 0; i < draft->facts.count; i++) {
        placed += is_placed(&facts[i]);
        if (!facts[i].terminal)
            continue;
        if (!graph->terminals.items && !allocate(draft->scope, &graph->terminals, nodes, 1))
            return HOP_NO_RESOURCE;
        ((bool *)graph->terminals.items)[place[i]] = true;
    }
    if (2 * placed <= nodes)
        return HOP_OK;
    double *const xy = allocate(draft->scope, &graph->positions, 2 * nodes, sizeof *xy);
    if (!xy)
        return HOP_NO_RESOURCE;
    for (size_t i = 0; i < nodes; i++)
        for (size_t axis = 0; axis < 2; axis++)
            xy[2 * place[i] + axis] =
                i < draft->facts.count && is_placed(&facts[i]) ? facts[i].xy[axis] : NAN;
    stored_graph_settle(draft->scope, graph);
    return HOP_OK;
}

hop_status stored_graph_build(graph_draft *draft, stored_graph *graph)
{
    if (draft->names.keys.count == 0)
        return draft_fail(draft, "the file has no nodes or edges");
    draft->line = 0;
    name_table labels;
    HOP_TRY(draft_labels(draft, &labels));
    *graph = (stored_graph){.names = labels.keys.count ? labels : draft->names};
    if (labels.text.count > 0)
        graph->ids = draft->names;
    const uint32_t *const place = order_nodes(draft->scope, &graph->names);
    if (!place)
        return HOP_NO_RESOURCE;
    HOP_TRY(list_links(draft, place, graph));
    HOP_TRY(drop_repeats(draft, graph));
    return keep_facts(draft, place, graph);
}
