#include "topology/formats/stored.h"

#include <math.h>
#include <stdlib.h>

#include <hopstep/bits.h>

#include "topology/formats/cables.h"

void *stored_array(hop_scope *scope, hop_vector *list, size_t count, size_t size)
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
        if (!graph->terminals.items && !stored_array(draft->scope, &graph->terminals, nodes, 1))
            return HOP_NO_RESOURCE;
        ((bool *)graph->terminals.items)[place[i]] = true;
    }
    if (2 * placed <= nodes)
        return HOP_OK;
    double *const xy = stored_array(draft->scope, &graph->positions, 2 * nodes, sizeof *xy);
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
    HOP_TRY(draft_require_attributes(draft));
    name_table labels;
    HOP_TRY(draft_labels(draft, &labels));
    *graph = (stored_graph){.names = labels.keys.count ? labels : draft->names};
    if (labels.text.count > 0)
        graph->ids = draft->names;
    const uint32_t *const place = order_nodes(draft->scope, &graph->names);
    if (!place)
        return HOP_NO_RESOURCE;
    HOP_TRY(cables_merge(draft, place, graph));
    return keep_facts(draft, place, graph);
}
