/* GML: nested lists of keys and values, as in graph [ node [ id 0 ] edge [ source 0 ... ] ]. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "topology/formats/format.h"
#include "topology/formats/gml_tokens.h"
#include "topology/names.h"

typedef enum list_kind { IN_FILE, IN_GRAPH, IN_NODE, IN_GRAPHICS, IN_EDGE, IN_OTHER } list_kind;

/* One byte more than a name may have, so that a longer one is refused instead of cut. */
typedef struct field {
    char text[LONGEST_NODE_NAME + 2];
    bool given;
} field;

typedef struct gml_reader {
    gml_tokens tokens;
    graph_draft *draft;
    hop_vector open_lists; /* of list_kind */
    bool has_graph;
    struct item { /* the node or edge being read */
        uint64_t line;
        field id, source, target;
        node_facts facts;
        edge_facts link;
    } item;
} gml_reader;

static void set_field(field *to, const char *text)
{
    const size_t length = strnlen(text, sizeof to->text - 1);
    memcpy(to->text, text, length);
    to->text[length] = '\0';
    to->given = true;
}

static const char *text_of(const field *from)
{
    return from->given ? from->text : NULL;
}

static list_kind current_list(const gml_reader *gml)
{
    const hop_vector *const lists = &gml->open_lists;
    return lists->count ? ((const list_kind *)lists->items)[lists->count - 1] : IN_FILE;
}

static list_kind kind_of_list(list_kind outer, const char *key)
{
    if (outer == IN_FILE && strcasecmp(key, "graph") == 0)
        return IN_GRAPH;
    if (outer == IN_GRAPH && strcasecmp(key, "node") == 0)
        return IN_NODE;
    if (outer == IN_GRAPH && strcasecmp(key, "edge") == 0)
        return IN_EDGE;
    return outer == IN_NODE && strcasecmp(key, "graphics") == 0 ? IN_GRAPHICS : IN_OTHER;
}

static hop_status open_list(gml_reader *gml, const char *key)
{
    const list_kind kind = kind_of_list(current_list(gml), key);
    if (kind == IN_GRAPH && gml->has_graph)
        return draft_fail(gml->draft, "a second graph; a file may hold one");
    if (kind == IN_OTHER && (strcasecmp(key, "node") == 0 || strcasecmp(key, "edge") == 0))
        return draft_fail(gml->draft,
                          "this %s is not directly in the graph; look for a missing or "
                          "extra ] above",
                          key);
    gml->has_graph |= kind == IN_GRAPH;
    if (kind == IN_NODE || kind == IN_EDGE)
        gml->item = (struct item){.line = gml->draft->line, .facts = NO_FACTS};
    return hop_vector_append(gml->draft->scope, &gml->open_lists, &kind, sizeof kind);
}

static hop_status close_list(gml_reader *gml)
{
    const list_kind kind = current_list(gml);
    const struct item *const item = &gml->item;
    if (kind == IN_FILE)
        return draft_fail(gml->draft, "this ] closes nothing");
    gml->open_lists.count--;
    if (kind != IN_NODE && kind != IN_EDGE)
        return HOP_OK;
    gml->draft->line = item->line;
    HOP_TRY(kind == IN_NODE ? draft_declare(gml->draft, text_of(&item->id), &item->facts)
                            : draft_connect(gml->draft, text_of(&item->source),
                                            text_of(&item->target), &item->link));
    gml->draft->line = gml->draft->source->line;
    return HOP_OK;
}

static hop_status take_value(gml_reader *gml, const char *key, const char *value)
{
    const list_kind kind = current_list(gml);
    if (kind == IN_NODE && strcasecmp(key, "id") == 0)
        set_field(&gml->item.id, value);
    else if (kind == IN_NODE && strcasecmp(key, "isGroup") == 0) /* as yEd writes it */
        gml->item.facts.is_group = strcmp(value, "0") != 0;
    else if (kind == IN_NODE || kind == IN_GRAPHICS)
        return draft_attribute(gml->draft, &gml->item.facts, key, value);
    else if (kind == IN_EDGE && strcasecmp(key, "source") == 0)
        set_field(&gml->item.source, value);
    else if (kind == IN_EDGE && strcasecmp(key, "target") == 0)
        set_field(&gml->item.target, value);
    else if (kind == IN_EDGE)
        return draft_edge_attribute(gml->draft, &gml->item.link, key, value);
    else if (kind == IN_GRAPH && strcasecmp(key, "directed") == 0)
        gml->draft->direction = strcmp(value, "0") == 0 ? TWO_WAY : ARCS;
    else if (kind == IN_GRAPH && strcasecmp(key, "multigraph") == 0 &&
             gml->draft->direction == UNSAID)
        gml->draft->direction = TWO_WAY;
    return HOP_OK;
}

static hop_status read_pair(gml_reader *gml)
{
    gml_tokens *const tokens = &gml->tokens;
    field key;
    set_field(&key, tokens->text.items);
    if (tokens->kind != GML_WORD || !(isalpha((unsigned char)*key.text) || *key.text == '_'))
        return draft_fail(gml->draft, "'%s' stands where a key should; GML is pairs such as 'id 3'",
                          excerpt_of(key.text).text);
    HOP_TRY(gml_advance(tokens));
    if (tokens->kind == GML_END || tokens->kind == GML_CLOSE)
        return draft_fail(gml->draft, "'%s' has no value%s", excerpt_of(key.text).text,
                          tokens->kind == GML_END ? "; is the file cut off?" : "");
    return tokens->kind == GML_OPEN ? open_list(gml, key.text)
                                    : take_value(gml, key.text, tokens->text.items);
}

static hop_status read_gml(graph_draft *draft)
{
    gml_reader gml = {.tokens.in = words_begin(draft), .draft = draft};
    HOP_TRY(gml_advance(&gml.tokens));
    while (gml.tokens.kind != GML_END) {
        HOP_TRY(gml.tokens.kind == GML_CLOSE ? close_list(&gml) : read_pair(&gml));
        HOP_TRY(gml_advance(&gml.tokens));
    }
    if (gml.open_lists.count > 0)
        return draft_fail(draft, "the file ends before its last ]; is it cut off?");
    return draft_require_declared(draft);
}

static void write_node(FILE *out, const hop_topology *topology, hop_id node)
{
    fprintf(out, "  node [ id %" PRIu64 " label ", node);
    gml_write_string(out, hop_topology_name(topology, node).text);
    if (graph_marks_terminal(topology, node))
        fputs(" terminal 1", out);
    double xy[2];
    if (graph_position(topology, node, xy))
        fprintf(out, " graphics [ x %.2f y %.2f ]", xy[0], xy[1]);
    fputs(" ]\n", out);
}

static hop_status write_gml(hop_scope *scope, const link_timing *network, FILE *out)
{
    const hop_topology *const topology = network->topology;
    fputs("graph [\n  directed 0\n", out);
    for (hop_id node = 0; graph_writes_node(topology, node); node++)
        write_node(out, topology, node);
    for (edge_walk edge = {.topology = topology}; graph_writes_edge(&edge);) {
        fprintf(out, "  edge [ source %" PRIu64 " target %" PRIu64, edge.from, edge.to);
        for (attribute_walk each = attributes_of(network, &edge); attribute_walk_next(&each);)
            fprintf(out, each.is_number ? " %s %s" : " %s \"%s\"", each.name, each.value.text);
        fputs(" ]\n", out);
    }
    fputs("]\n", out);
    return scope->status;
}

HOP_BUILTIN const graph_format gml_format = {
    .name = "gml",
    .extensions = ".gml",
    .summary = "GML (Topology Zoo, networkx, Gephi), with labels and coordinates",
    .keeps = KEEPS_ALL,
    .read = read_gml,
    .write = write_gml,
};
