#include "topology/formats/draft.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include <hopstep/bits.h>

#include "base/number.h"
#include "base/record.h"
#include "base/text.h"

hop_status draft_fail(const graph_draft *draft, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const hop_status status =
        fail_at_line(draft->scope, draft->path, draft->line, format, arguments);
    va_end(arguments);
    return status;
}

hop_status draft_sample_table(const graph_draft *draft, const table_layout *layout, hop_table **in)
{
    return table_sample(&(input_file){draft->scope, draft->path, draft->options}, draft->source,
                        layout, in);
}

hop_status draft_require_fit(const graph_draft *draft, uint64_t nodes, uint64_t edges)
{
    if (nodes <= FILE_MOST_NODES && edges <= FILE_MOST_EDGES)
        return HOP_OK;
    const bool by_nodes = nodes > FILE_MOST_NODES;
    return hop_fail(draft->scope, HOP_NO_RESOURCE,
                    "%s:%" PRIu64 ": %" PRIu64 " %s, but the limit for a graph file is %d",
                    draft->path, draft->line, by_nodes ? nodes : edges,
                    by_nodes ? "nodes" : "edges", by_nodes ? FILE_MOST_NODES : FILE_MOST_EDGES);
}

/* Why a text cannot be a name, which must fit a line of any format and of the record; or NULL. */
static const char *flaw_of(const char *name)
{
    bool ascii = true;
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        if (*at < ' ')
            return "has a tab, a line break or another control character";
        ascii &= *at < 0x80;
    }
    if (!*name || strlen(name) > LONGEST_NODE_NAME)
        return *name ? "is longer than 255 bytes" : "is empty";
    return ascii || text_is_utf8(name) ? NULL : "cannot be read";
}

hop_status draft_node(graph_draft *draft, const char *name, uint32_t *node)
{
    const size_t known = draft->names.keys.count;
    HOP_TRY(name_table_add(draft->scope, &draft->names, name, node));
    if (*node < known)
        return HOP_OK;
    const char *const flaw = flaw_of(name);
    return flaw ? draft_fail(draft, "the name '%s' %s", excerpt_of(name).text, flaw)
                : draft_require_fit(draft, known + 1, 0);
}

hop_status draft_numbered_node(graph_draft *draft, uint64_t number, uint32_t *node)
{
    char name[24];
    snprintf(name, sizeof name, "%" PRIu64, number);
    return draft_node(draft, name, node);
}

hop_status draft_number_nodes(graph_draft *draft, uint32_t first, uint32_t count)
{
    if (count == 0)
        return draft_fail(draft, "the graph has no nodes");
    uint64_t *const keys = hop_vector_extend(draft->scope, &draft->names.keys, count, sizeof *keys);
    if (!keys)
        return HOP_NO_RESOURCE;
    for (uint32_t node = 0; node < count; node++)
        keys[node] = first + node;
    return HOP_OK;
}

/* For the edge that comes next. Those before it that had no values get none. */
static hop_status add_speed(graph_draft *draft, hop_link_speed speed)
{
    while (draft->speeds.count < draft->edges.count)
        HOP_TRY(
            hop_vector_append(draft->scope, &draft->speeds, &(hop_link_speed){0}, sizeof speed));
    return hop_vector_append(draft->scope, &draft->speeds, &speed, sizeof speed);
}

hop_status draft_edge_add(graph_draft *draft, uint32_t from, uint32_t to, const edge_facts *facts)
{
    if (from == to) {
        draft->loops++;
        return HOP_OK;
    }
    const char *const class_name = draft->attributes[EDGE_CLASS].name;
    if (class_name && !(facts && facts->has_class))
        return draft_fail(draft, "--link-class %s: an edge lacks it; write intra or inter",
                          class_name);
    HOP_TRY(draft_require_fit(draft, 0, draft->edges.count + 1));
    if (facts &&
        (facts->speed.delay.unit != HOP_NO_VALUE || facts->speed.bandwidth.unit != HOP_NO_VALUE))
        HOP_TRY(add_speed(draft, facts->speed));
    const draft_edge edge = {from, to & INT32_MAX, facts && facts->inter};
    return hop_vector_append(draft->scope, &draft->edges, &edge, sizeof edge);
}

node_facts *draft_facts(graph_draft *draft, uint32_t node)
{
    while (draft->facts.count <= node) {
        node_facts *const facts = hop_vector_extend(draft->scope, &draft->facts, 1, sizeof *facts);
        if (!facts)
            return NULL;
        *facts = NO_FACTS;
    }
    return (node_facts *)draft->facts.items + node;
}

hop_status draft_attribute(graph_draft *draft, node_facts *facts, const char *name,
                           const char *value)
{
    static const struct {
        const char *name;
        int axis, sign;
    } coordinates[] = {{"x", 0, 1},         {"y", 1, 1},   {"longitude", 0, 1},
                       {"latitude", 1, -1}, {"lon", 0, 1}, {"lat", 1, -1}};
    double number = 0;
    for (size_t i = 0; i < HOP_COUNT_OF(coordinates); i++)
        if (strcasecmp(name, coordinates[i].name) == 0 && parse_real(value, &number) == NUMBER_OK)
            facts->xy[coordinates[i].axis] = coordinates[i].sign * number;
    if (strcasecmp(name, "terminal") == 0)
        facts->terminal = strcmp(value, "1") == 0 || strcasecmp(value, "true") == 0;
    if (strcasecmp(name, "label") == 0 && !text_is_utf8(value))
        draft->unreadable_label = draft->unreadable_label ? draft->unreadable_label : draft->line;
    if (strcasecmp(name, "label") == 0 && !flaw_of(value))
        facts->label = hop_format(draft->scope, "%s", value);
    return draft->scope->status;
}

hop_status draft_declare(graph_draft *draft, const char *id, const node_facts *facts)
{
    if (!id)
        return draft_fail(draft, "a node has no id");
    uint32_t node = 0;
    if (facts->is_group)
        return name_table_add(draft->scope, &draft->groups, id, &node);
    HOP_TRY(draft_node(draft, id, &node));
    node_facts *const known = draft_facts(draft, node);
    if (!known)
        return HOP_NO_RESOURCE;
    if (known->declared)
        return draft_fail(draft, "a second node has the id '%s'", excerpt_of(id).text);
    *known = *facts;
    known->declared = true;
    return HOP_OK;
}

static hop_status mention(graph_draft *draft, const char *id, uint32_t *node)
{
    HOP_TRY(draft_node(draft, id, node));
    node_facts *const facts = draft_facts(draft, *node);
    if (!facts)
        return HOP_NO_RESOURCE;
    if (!facts->mentioned)
        facts->mentioned = draft->line;
    return HOP_OK;
}

hop_status draft_connect(graph_draft *draft, const char *from, const char *to,
                         const edge_facts *facts)
{
    if (!from || !to)
        return draft_fail(draft, "an edge has no %s", from ? "target" : "source");
    uint32_t one = 0, other = 0;
    HOP_TRY(mention(draft, from, &one));
    HOP_TRY(mention(draft, to, &other));
    return draft_edge_add(draft, one, other, facts);
}

hop_status draft_require_declared(graph_draft *draft)
{
    const node_facts *const facts = draft->facts.items;
    for (uint32_t node = 0; node < draft->facts.count; node++)
        if (!facts[node].declared) {
            excerpt id;
            name_table_print(&draft->names, node, id.text, sizeof id.text);
            draft->line = facts[node].mentioned;
            return draft_fail(draft, "an edge ends at '%s', %s", id.text,
                              name_table_find(&draft->groups, id.text) == NO_NAME
                                  ? "but no node has that id"
                                  : "which is a nested graph; join it to one of the nodes inside");
        }
    return HOP_OK;
}

hop_status draft_labels(const graph_draft *draft, name_table *labels)
{
    const node_facts *const facts = draft->facts.items;
    *labels = (name_table){0};
    if (draft->unreadable_label)
        hop_warn(draft->scope, "%s:%" PRIu64 ": the nodes go by their ids, not their labels%s",
                 draft->path, draft->unreadable_label, NOT_UTF8_ADVICE);
    for (uint32_t node = 0; node < draft->names.keys.count; node++) {
        uint32_t index = NO_NAME;
        if (node < draft->facts.count && facts[node].label)
            HOP_TRY(name_table_add(draft->scope, labels, facts[node].label, &index));
        if (index != node) {
            name_table_free(draft->scope, labels);
            break;
        }
    }
    return HOP_OK;
}
