/* Node-link JSON, as networkx, D3 and TopoHub write it:
 * {"nodes": [{"id": 0}, {"id": "b"}], "edges": [{"source": 0, "target": "b"}]}. */
#include <ctype.h>
#include <string.h>

#include <hopstep/bits.h>

#include "base/record.h"
#include "base/text.h"
#include "topology/formats/format.h"
#include "topology/names.h"

enum { MOST_BYTES = 1 << 27, BYTES_PER_OBJECT = 600 }; /* jansson's, for a small edge */

typedef struct node_link_reader {
    graph_draft *draft;
    const json_t *nodes, *edges;
    name_table ids; /* as JSON, so that 1 and "1" differ; in the order of the nodes */
    hop_vector text;
} node_link_reader;

/* A value as JSON, until the next call; NULL after a failure. To Python 1.0 is 1. */
static char *spell(node_link_reader *reader, const json_t *value)
{
    reader->text.count = 0;
    if (json_append(reader->draft->scope, &reader->text, value,
                    JSON_ENCODE_ANY | JSON_REAL_PRECISION(15), "") != HOP_OK)
        return NULL;
    char *const text = reader->text.items;
    if (json_is_real(value) && ends_with(text, ".0"))
        text[strlen(text) - 2] = '\0';
    return text;
}

/* The same, with a string as itself. */
static const char *text_of(node_link_reader *reader, const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : spell(reader, value);
}

/* A node without an id has its position for one. */
static hop_status list_id(node_link_reader *reader, size_t position)
{
    graph_draft *const draft = reader->draft;
    json_t *const node = json_array_get(reader->nodes, position);
    if (!json_is_object(node))
        return draft_fail(draft, "node %zu is no object such as {\"id\": 0}", position + 1);
    if (!json_object_get(node, "id"))
        HOP_TRY(json_put(draft->scope, node, "id", json_integer((json_int_t)position)));
    const char *const id = spell(reader, json_object_get(node, "id"));
    uint32_t index = 0;
    HOP_TRY(id ? name_table_add(draft->scope, &reader->ids, id, &index) : HOP_NO_RESOURCE);
    return index == position
               ? HOP_OK
               : draft_fail(draft, "a second node has the id %s", excerpt_of(id).text);
}

/* A string loses its quotes unless it then is another node's id. An array is a tuple of Python. */
static const char *name_of(node_link_reader *reader, const json_t *id)
{
    if (json_is_string(id) && name_table_find(&reader->ids, json_string_value(id)) == NO_NAME)
        return json_string_value(id);
    char *const name = spell(reader, id);
    if (name && json_is_array(id)) {
        name[0] = '(';
        name[strlen(name) - 1] = ')';
    }
    return name;
}

static hop_status read_node(node_link_reader *reader, json_t *node)
{
    node_facts facts = NO_FACTS;
    const char *key;
    const json_t *value;
    json_object_foreach (node, key, value) {
        const bool is_label = strcmp(key, "name") == 0 && !json_object_get(node, "label");
        if (json_is_object(value) || json_is_array(value) || json_is_null(value))
            continue;
        const char *const text = text_of(reader, value);
        HOP_TRY(text ? draft_attribute(reader->draft, &facts, is_label ? "label" : key, text)
                     : HOP_NO_RESOURCE);
    }
    const json_t *const position = json_object_get(node, "pos");
    if (json_is_number(json_array_get(position, 0)) &&
        json_is_number(json_array_get(position, 1))) {
        facts.xy[0] = json_number_value(json_array_get(position, 0));
        facts.xy[1] = -json_number_value(json_array_get(position, 1));
    }
    const char *const name = name_of(reader, json_object_get(node, "id"));
    return name ? draft_declare(reader->draft, name, &facts) : HOP_NO_RESOURCE;
}

static const char *const end_keys[2] = {"source", "target"};

/* NO_NAME if it is no node. */
static uint32_t find_end(node_link_reader *reader, const json_t *end, bool by_position)
{
    if (by_position)
        return json_is_integer(end) && (size_t)json_integer_value(end) < reader->ids.keys.count
                   ? (uint32_t)json_integer_value(end)
                   : NO_NAME;
    const char *const id = end ? spell(reader, end) : NULL;
    return id ? name_table_find(&reader->ids, id) : NO_NAME;
}

static bool all_ends_exist(node_link_reader *reader, bool by_position)
{
    for (size_t i = 0; i < 2 * json_array_size(reader->edges); i++)
        if (find_end(reader, json_object_get(json_array_get(reader->edges, i / 2), end_keys[i % 2]),
                     by_position) == NO_NAME)
            return false;
    return true;
}

static hop_status read_edge(node_link_reader *reader, size_t position, bool by_position)
{
    graph_draft *const draft = reader->draft;
    json_t *const edge = json_array_get(reader->edges, position);
    uint32_t ends[2];
    for (size_t i = 0; i < 2; i++) {
        const json_t *const end = json_object_get(edge, end_keys[i]);
        if (!end)
            return draft_fail(draft, "edge %zu has no \"%s\"", position + 1, end_keys[i]);
        if ((ends[i] = find_end(reader, end, by_position)) == NO_NAME)
            return spell(reader, end)
                       ? draft_fail(draft, "edge %zu ends at %s, but no node has that id",
                                    position + 1, excerpt_of(reader->text.items).text)
                       : HOP_NO_RESOURCE;
    }
    edge_facts facts = {0};
    const char *key;
    const json_t *value;
    json_object_foreach (edge, key, value) {
        if (strcmp(key, end_keys[0]) == 0 || strcmp(key, end_keys[1]) == 0)
            continue;
        const char *const text = text_of(reader, value);
        HOP_TRY(text ? draft_edge_attribute(draft, &facts, key, text) : HOP_NO_RESOURCE);
    }
    return draft_edge_add(draft, ends[0], ends[1], &facts);
}

/* networkx 1 has positions for the ends, whatever the ids are. Until 1.10 "graph" is a list. */
static hop_status read_edges(node_link_reader *reader, const json_t *root)
{
    const bool is_old = json_is_array(json_object_get(root, "graph"));
    const bool by_position =
        (is_old || (json_object_get(root, "links") && !all_ends_exist(reader, false))) &&
        all_ends_exist(reader, true);
    if (by_position && !is_old &&
        json_is_number(json_object_get(json_array_get(reader->nodes, 0), "id")))
        hop_warn(reader->draft->scope,
                 "%s: took the links' ends for positions among the nodes, as in networkx 1, since "
                 "some are no ids",
                 reader->draft->path);
    for (size_t i = 0; i < json_array_size(reader->edges); i++)
        HOP_TRY(read_edge(reader, i, by_position));
    return HOP_OK;
}

/* NULL after a failure. jansson's memory is not the scope's, so the room for it is tried first. */
static const json_t *parse(graph_draft *draft)
{
    char *text = NULL;
    if (lines_rest(draft->source, MOST_BYTES, &text) != HOP_OK)
        return NULL;
    size_t objects = 0;
    for (const char *at = text; (at = strchr(at, '{')); at++)
        objects++;
    hop_free(draft->scope, hop_resize(draft->scope, NULL, objects + 1, BYTES_PER_OBJECT));
    json_error_t error = {0};
    json_t *const root = json_parse(draft->scope, text, strlen(text), 0, &error);
    if (root)
        return json_keep(draft->scope, root);
    draft->line = (uint64_t)hop_max((uint64_t)error.line, 1);
    draft_fail(draft, "the JSON is malformed or cut off: %s%s", error.text,
               json_error_code(&error) == json_error_invalid_utf8 ? NOT_UTF8_ADVICE : "");
    return NULL;
}

static hop_status read_node_link(graph_draft *draft)
{
    const json_t *const root = parse(draft);
    if (!root)
        return draft->scope->status;
    const json_t *const edges = json_object_get(root, "edges"), *const links =
                                                                    json_object_get(root, "links");
    const json_t *const directed = json_object_get(root, "directed");
    node_link_reader reader = {
        .draft = draft, .nodes = json_object_get(root, "nodes"), .edges = edges ? edges : links};
    if (!json_is_array(reader.nodes) || !json_is_array(reader.edges) || (edges && links))
        return draft_fail(draft, "node-link JSON has a list of \"nodes\", and one of either "
                                 "\"edges\" or \"links\"");
    draft->direction = json_is_true(directed) ? ARCS : json_is_false(directed) ? TWO_WAY : UNSAID;
    for (size_t i = 0; i < json_array_size(reader.nodes); i++)
        HOP_TRY(list_id(&reader, i));
    for (size_t i = 0; i < json_array_size(reader.nodes); i++)
        HOP_TRY(read_node(&reader, json_array_get(reader.nodes, i)));
    return read_edges(&reader, root);
}

static bool starts_object(const char *text)
{
    int end = 0;
    (void)sscanf(text, " { \"%*[^\"]\" :%n", &end);
    return end > 0;
}

/* Names hold no control characters. */
static void write_id(FILE *out, const char *key, const hop_topology *topology, hop_id node)
{
    const hop_name name = hop_topology_name(topology, node);
    fprintf(out, "\"%s\": %s", key, name.is_number ? "" : "\"");
    for (const char *at = name.text; *at; at++)
        fprintf(out, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
    fputs(name.is_number ? "" : "\"", out);
}

static hop_status write_node_link(hop_scope *scope, const link_timing *network, FILE *out)
{
    const hop_topology *const topology = network->topology;
    fputs("{\"directed\": false, \"multigraph\": false, \"graph\": {},\n\"nodes\": [", out);
    for (hop_id node = 0; graph_writes_node(topology, node); node++) {
        fputs(node ? ",\n  {" : "\n  {", out);
        write_id(out, "id", topology, node);
        if (graph_marks_terminal(topology, node))
            fputs(", \"terminal\": true", out);
        double xy[2];
        if (graph_position(topology, node, xy))
            fprintf(out, ", \"pos\": [%.2f, %.2f]", xy[0], 0 - xy[1]);
        fputc('}', out);
    }
    fputs("\n],\n\"edges\": [", out);
    const char *opening = "\n  {";
    for (edge_walk edge = {.topology = topology}; graph_writes_edge(&edge); opening = ",\n  {") {
        fputs(opening, out);
        write_id(out, "source", topology, edge.from);
        fputs(", ", out);
        write_id(out, "target", topology, edge.to);
        for (attribute_walk each = attributes_of(network, &edge); attribute_walk_next(&each);)
            fprintf(out, each.is_number ? ", \"%s\": %s" : ", \"%s\": \"%s\"", each.name,
                    each.value.text);
        fputc('}', out);
    }
    fputs("\n]}\n", out);
    return scope->status;
}

HOP_BUILTIN const graph_format node_link_format = {
    .name = "node-link",
    .extensions = ".json .node-link",
    .summary = "node-link JSON (networkx, D3, TopoHub), with names and coordinates",
    .keeps = KEEPS_ALL,
    .recognises = starts_object,
    .read = read_node_link,
    .write = write_node_link,
};
