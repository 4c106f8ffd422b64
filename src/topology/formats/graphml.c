/* GraphML, read with libxml2 one node or edge at a time. */
#include <string.h>

#include "io/xml.h"
#include "topology/formats/format.h"
#include "topology/names.h"

#ifdef HAVE_LIBXML2
#include <libxml/xmlreader.h>

enum { MOST_BYTES = 1 << 30 };

typedef struct graphml_reader {
    graph_draft *draft;
    xmlTextReader *xml;
    name_table key_ids;
    hop_vector key_names; /* of const char *, for each of those */
    edge_facts edge_defaults;
    node_facts node_defaults;
    unsigned graphs;
    hop_vector texts; /* of xmlChar *: libxml2's strings for the current element */
} graphml_reader;

static void free_texts(graphml_reader *reader)
{
    while (reader->texts.count > 0)
        xmlFree(((xmlChar **)reader->texts.items)[--reader->texts.count]);
}

/* Keeps a string of libxml2, or NULL, until the next element. */
static char *borrow(graphml_reader *reader, xmlChar *text)
{
    xmlChar **const slot = hop_vector_extend(reader->draft->scope, &reader->texts, 1, sizeof *slot);
    if (slot)
        return (char *)(*slot = text);
    xmlFree(text);
    return NULL;
}

static const char *attribute(graphml_reader *reader, const xmlNode *element, const char *name)
{
    return borrow(reader, xmlGetProp(element, (const xmlChar *)name));
}

/* Without the white space of pretty-printing. */
static const char *content(graphml_reader *reader, const xmlNode *element)
{
    char *text = borrow(reader, xmlNodeGetContent(element));
    if (!text)
        return "";
    text += strspn(text, " \t\n");
    for (size_t end = strlen(text); end > 0 && strchr(" \t\n", text[end - 1]);)
        text[--end] = '\0';
    return text;
}

static bool is_element(const xmlNode *node, const char *name)
{
    return node->type == XML_ELEMENT_NODE && strcmp((const char *)node->name, name) == 0;
}

/* The attribute name behind a <data> element; "" for other elements. */
static const char *data_name(graphml_reader *reader, const xmlNode *data)
{
    const char *const key = is_element(data, "data") ? attribute(reader, data, "key") : NULL;
    if (!key)
        return "";
    const uint32_t index = name_table_find(&reader->key_ids, key);
    return index == NO_NAME ? key : ((const char **)reader->key_names.items)[index];
}

/* A key without `for` is for all elements. */
static hop_status read_default(graphml_reader *reader, const char *owner, const char *name,
                               const char *value)
{
    const bool for_all = !owner || strcmp(owner, "all") == 0;
    if (for_all || strcmp(owner, "edge") == 0)
        HOP_TRY(draft_edge_attribute(reader->draft, &reader->edge_defaults, name, value));
    if (for_all || strcmp(owner, "node") == 0)
        return draft_attribute(reader->draft, &reader->node_defaults, name, value);
    return HOP_OK;
}

static hop_status read_key(graphml_reader *reader, const xmlNode *key)
{
    hop_scope *const scope = reader->draft->scope;
    const char *const id = attribute(reader, key, "id");
    const char *const name = attribute(reader, key, "attr.name");
    if (!id || name_table_find(&reader->key_ids, id) != NO_NAME)
        return HOP_OK;
    uint32_t index = 0;
    HOP_TRY(name_table_add(scope, &reader->key_ids, id, &index));
    const char **const slot = hop_vector_extend(scope, &reader->key_names, 1, sizeof *slot);
    if (!slot)
        return HOP_NO_RESOURCE;
    *slot = hop_format(scope, "%s", name ? name : id);
    for (const xmlNode *child = key->children; child; child = child->next)
        if (is_element(child, "default"))
            HOP_TRY(read_default(reader, attribute(reader, key, "for"), name ? name : id,
                                 content(reader, child)));
    return scope->status;
}

static hop_status read_node(graphml_reader *reader, const xmlNode *node)
{
    node_facts facts = reader->node_defaults;
    for (const xmlNode *child = node->children; child; child = child->next)
        if (is_element(child, "graph"))
            facts.is_group = true;
        else if (is_element(child, "data"))
            HOP_TRY(draft_attribute(reader->draft, &facts, data_name(reader, child),
                                    content(reader, child)));
    return draft_declare(reader->draft, attribute(reader, node, "id"), &facts);
}

static hop_status read_edge(graphml_reader *reader, const xmlNode *edge)
{
    edge_facts facts = reader->edge_defaults;
    for (const xmlNode *child = edge->children; child; child = child->next)
        if (is_element(child, "data"))
            HOP_TRY(draft_edge_attribute(reader->draft, &facts, data_name(reader, child),
                                         content(reader, child)));
    return draft_connect(reader->draft, attribute(reader, edge, "source"),
                         attribute(reader, edge, "target"), &facts);
}

static hop_status read_element(graphml_reader *reader, const xmlNode *element)
{
    graph_draft *const draft = reader->draft;
    const xmlDtd *const dtd = element->doc->intSubset;
    draft->line = (uint64_t)xmlGetLineNo(element);
    if (dtd && dtd->entities)
        return draft_fail(draft, "the file declares entities, which GraphML has no need of");
    const xmlNode *const parent = element->parent;
    if (parent->type == XML_DOCUMENT_NODE && !is_element(element, "graphml"))
        return draft_fail(draft, "the file does not start with <graphml>");
    if (is_element(element, "graph") && is_element(parent, "graphml") && ++reader->graphs > 1)
        return draft_fail(draft, "a second graph; a file may hold one");
    const char *const edges =
        is_element(parent, "graphml") ? attribute(reader, element, "edgedefault") : NULL;
    if (edges)
        draft->direction = strcmp(edges, "directed") == 0 ? ARCS : TWO_WAY;
    if (is_element(element, "hyperedge"))
        return draft_fail(draft, "a hyperedge; a link joins two nodes");
    const bool is_key = is_element(element, "key"), is_node = is_element(element, "node");
    if (!is_key && !(is_element(parent, "graph") && (is_node || is_element(element, "edge"))))
        return HOP_OK;
    if (!xmlTextReaderExpand(reader->xml))
        return draft_fail(draft, "the file ends inside this element");
    return (is_key ? read_key : is_node ? read_node : read_edge)(reader, element);
}

static void note_error(void *user, const char *message, xmlParserSeverities severity,
                       xmlTextReaderLocatorPtr place)
{
    graph_draft *const draft = user;
    if (severity != XML_PARSER_SEVERITY_ERROR)
        return;
    /* The locator knows the current element, which may be far behind the parser. */
    const xmlError *const error = xmlGetLastError();
    draft->line = (uint64_t)(error ? error->line : xmlTextReaderLocatorLineNumber(place));
    draft_fail(draft, "the XML is malformed or cut off: %.*s", (int)strcspn(message, "\n"),
               message);
}

static hop_status read_graphml(graph_draft *draft)
{
    char *text = NULL;
    HOP_TRY(lines_rest(draft->source, MOST_BYTES, &text));
    if (!*text)
        return draft_fail(draft, "the file is empty");
    graphml_reader reader = {.draft = draft, .node_defaults = NO_FACTS};
    reader.xml = xmlReaderForMemory(text, (int)strlen(text), NULL, NULL,
                                    XML_PARSE_NONET | XML_PARSE_BIG_LINES |
                                        (draft->source->encoding ? XML_PARSE_IGNORE_ENC : 0));
    if (!reader.xml)
        return hop_fail(draft->scope, HOP_NO_RESOURCE, "out of memory for reading %s", draft->path);
    xmlTextReaderSetErrorHandler(reader.xml, note_error, draft);
    int step = 0;
    while (draft->scope->status == HOP_OK && (step = xmlTextReaderRead(reader.xml)) == 1) {
        if (xmlTextReaderNodeType(reader.xml) == XML_READER_TYPE_ELEMENT)
            read_element(&reader, xmlTextReaderCurrentNode(reader.xml));
        free_texts(&reader);
    }
    xmlFreeTextReader(reader.xml);
    if (step != 0)
        return draft_fail(draft, "the XML is malformed or cut off");
    HOP_TRY(draft->scope->status);
    return draft_require_declared(draft);
}
#else
static hop_status read_graphml(graph_draft *draft)
{
    return draft_fail(draft, "reading GraphML needs libxml2: install libxml2-dev and build again");
}
#endif

static void write_name(FILE *out, const char *attribute_name, const hop_topology *topology,
                       hop_id node)
{
    fprintf(out, " %s=\"", attribute_name);
    xml_write_text(out, hop_topology_name(topology, node).text);
    fputc('"', out);
}

static void write_key(FILE *out, const char *name, const char *owner, const char *type)
{
    fprintf(out, "  <key id=\"%s\" for=\"%s\" attr.name=\"%s\" attr.type=\"%s\"/>\n", name, owner,
            name, type);
}

static void write_node(FILE *out, const hop_topology *topology, hop_id node)
{
    fputs("    <node", out);
    write_name(out, "id", topology, node);
    fputc('>', out);
    if (graph_marks_terminal(topology, node))
        fputs("<data key=\"terminal\">true</data>", out);
    double xy[2];
    if (graph_position(topology, node, xy))
        fprintf(out, "<data key=\"x\">%.2f</data><data key=\"y\">%.2f</data>", xy[0], xy[1]);
    fputs("</node>\n", out);
}

static hop_status write_graphml(hop_scope *scope, const link_timing *network, FILE *out)
{
    const hop_topology *const topology = network->topology;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
          "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n",
          out);
    write_key(out, "x", "node", "double");
    write_key(out, "y", "node", "double");
    write_key(out, "terminal", "node", "boolean");
    for (edge_role role = 0; role < EDGE_ROLES; role++)
        write_key(out, attribute_names[role], "edge", "string");
    fputs("  <graph edgedefault=\"undirected\">\n", out);
    for (hop_id node = 0; graph_writes_node(topology, node); node++)
        write_node(out, topology, node);
    for (edge_walk edge = {.topology = topology}; graph_writes_edge(&edge);) {
        fputs("    <edge", out);
        write_name(out, "source", topology, edge.from);
        write_name(out, "target", topology, edge.to);
        bool is_empty = true;
        for (attribute_walk each = attributes_of(network, &edge); attribute_walk_next(&each);
             is_empty = false)
            fprintf(out, "%s<data key=\"%s\">%s</data>", is_empty ? ">" : "", each.name,
                    each.value.text);
        fputs(is_empty ? "/>\n" : "</edge>\n", out);
    }
    fputs("  </graph>\n</graphml>\n", out);
    return scope->status;
}

HOP_BUILTIN const graph_format graphml_format = {
    .name = "graphml",
    .extensions = ".graphml .xml",
    .summary = "GraphML, with labels and coordinates",
    .keeps = KEEPS_ALL,
    .read = read_graphml,
    .write = write_graphml,
};
