/* Graphviz's DOT, read with cgraph. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "topology/formats/format.h"
#include "topology/names.h"

#ifdef HAVE_CGRAPH
#include <cgraph.h>

enum { MOST_BYTES = 1 << 27 }; /* cgraph needs about ten times as much */
enum { BYTES_PER_OBJECT = 256, COPIES_OF_TEXT = 2, LEAST_ROOM = 1 << 20 };

static hop_status read_node(graph_draft *draft, Agnode_t *node)
{
    node_facts facts = NO_FACTS;
    const char *const terminal = agget(node, "terminal"), *const position = agget(node, "pos");
    if (terminal)
        HOP_TRY(draft_attribute(draft, &facts, "terminal", terminal));
    if (position && strchr(position, ',')) {
        facts.xy[0] = strtod(position, NULL);
        facts.xy[1] = -strtod(strchr(position, ',') + 1, NULL);
    }
    /* cgraph forgets a name that starts with %; the writer below repeats it in an attribute. */
    const char *const name = agget(node, "hopstep_name");
    return draft_declare(draft, name && *name ? name : agnameof(node), &facts);
}

static hop_status read_edge(graph_draft *draft, Agraph_t *graph, Agedge_t *edge,
                            const uint32_t *index)
{
    edge_facts facts = {0};
    for (Agsym_t *each = NULL; (each = agnxtattr(graph, AGEDGE, each));)
        HOP_TRY(draft_edge_attribute(draft, &facts, each->name, agxget(edge, each)));
    return draft_edge_add(draft, index[AGSEQ(agtail(edge))], index[AGSEQ(aghead(edge))], &facts);
}

static hop_status read_graph(graph_draft *draft, Agraph_t *graph)
{
    draft->direction = agisdirected(graph) ? ARCS : TWO_WAY;
    if (agnnodes(graph) == 0)
        return HOP_OK;
    uint32_t *const index = hop_alloc(draft->scope, AGSEQ(aglstnode(graph)) + 1U, sizeof *index);
    if (!index)
        return HOP_NO_RESOURCE;
    for (Agnode_t *node = agfstnode(graph); node; node = agnxtnode(graph, node)) {
        index[AGSEQ(node)] = (uint32_t)draft->names.keys.count;
        HOP_TRY(read_node(draft, node));
    }
    for (Agnode_t *node = agfstnode(graph); node; node = agnxtnode(graph, node))
        for (Agedge_t *edge = agfstout(graph, node); edge; edge = agnxtout(graph, edge))
            HOP_TRY(read_edge(draft, graph, edge, index));
    return HOP_OK;
}

/* cgraph gets the text in pieces, and is stopped at its first complaint, or before it would run out
 * of memory, which it does not survive. */
typedef struct parsing {
    hop_scope *scope;
    const char *text;
    const char *breaks; /* a piece ends after any of these */
    size_t fed;         /* bytes of the text */
    size_t objects;     /* nodes, edges and subgraphs made so far */
    size_t room;        /* bytes that were to be had at the last look */
    char *complaint;    /* the first warning or error, from malloc */
} parsing;

static _Thread_local parsing *current; /* cgraph passes no pointer of ours to map_name */

static bool has_room(parsing *self)
{
    const size_t needed = self->objects * BYTES_PER_OBJECT + self->fed * COPIES_OF_TEXT;
    if (needed >= self->room && self->scope->status == HOP_OK) {
        self->room = needed + needed / 16 + LEAST_ROOM;
        hop_free(self->scope, hop_resize(self->scope, NULL, self->room, 1));
    }
    return self->scope->status == HOP_OK;
}

static bool has_complained(parsing *self)
{
    char *const message = self->complaint ? NULL : aglasterr();
    if (message && *message)
        self->complaint = message;
    else
        free(message);
    return self->complaint;
}

static int feed(void *channel, char *buffer, int size)
{
    parsing *const self = channel;
    if (has_complained(self) || !has_room(self))
        return 0;
    /* One byte stays free, as in cgraph's own reader. A word that fills the scanner's buffer then
     * ends the text with an error, where it would take quadratic time. */
    int length = 0;
    while (length < size - 1 && self->text[self->fed]) {
        buffer[length] = self->text[self->fed++];
        if (strchr(self->breaks, buffer[length++]))
            break;
    }
    return length;
}

/* Few words can make many edges, as in {a b c} -- {d e f}. cgraph leaves out one that gets no id.
 */
static long map_name(void *state, int type, char *name, IDTYPE *id, int creates)
{
    current->objects += creates != 0;
    if (creates && type == AGEDGE && !has_room(current))
        return 0;
    return AgIdDisc.map(state, type, name, id, creates);
}

/* Parses all of the text, and with a draft fills it from the graph. */
static void parse(parsing *self, graph_draft *draft)
{
    Agiodisc_t input = AgIoDisc;
    Agiddisc_t ids = AgIdDisc;
    input.afread = feed;
    ids.map = map_name;
    Agdisc_t discipline = {.id = &ids, .io = &input};
    current = self;
    agerr(AGWARN, "%s", ""); /* replaces the last message about an earlier file */
    Agraph_t *const graph = agread(self, &discipline);
    /* Reading to the end also empties the scanner, which cgraph may keep for the next file. */
    for (Agraph_t *other; graph && (other = agread(self, &discipline)); agclose(other))
        if (draft)
            draft_fail(draft, "a second graph; a file may hold one");
    if (!has_complained(self) && draft && draft->scope->status == HOP_OK)
        graph ? read_graph(draft, graph) : draft_fail(draft, "the file has no graph");
    if (graph)
        agclose(graph);
}

/* cgraph says "syntax error in line 3 near 'x'", or warns "syntax ambiguity - badly delimited
 * number '1a' in line 3 of input splits into two tokens" and goes on with a different graph. */
static void refuse_complaint(graph_draft *draft, const char *complaint)
{
    const char *const place = strstr(complaint, "in line ");
    draft->line = place ? strtoull(place + strlen("in line "), NULL, 10) : 1;
    draft_fail(draft, "the DOT is malformed or cut off: %.*s%s", (int)strcspn(complaint, "\n"),
               complaint, strstr(complaint, "delimited") ? "; put such a name in quotes" : "");
}

static hop_status read_dot(graph_draft *draft)
{
    char *rest = NULL;
    HOP_TRY(lines_rest(draft->source, MOST_BYTES, &rest));
    if (!*rest)
        return draft_fail(draft, "the file is empty");
    /* Older versions of cgraph would go on counting the lines from the last file. */
    const char *const text = hop_format(draft->scope, "# 1\n%s", rest);
    hop_free(draft->scope, rest);
    if (!text)
        return HOP_NO_RESOURCE;
    const agerrlevel_t printed = agseterr(AGMAX);
    /* Newer versions drop what they were given beyond the end of a graph. */
    parsing whole = {.scope = draft->scope, .text = text, .breaks = "}"};
    parse(&whole, draft);
    /* Only the last message can be had, so the first is found word by word. */
    parsing by_words = {.scope = draft->scope, .text = text, .breaks = "} \t\n;,-"};
    if (whole.complaint)
        parse(&by_words, NULL);
    if (whole.complaint)
        refuse_complaint(draft, by_words.complaint ? by_words.complaint : whole.complaint);
    free(whole.complaint);
    free(by_words.complaint);
    agseterr(printed);
    return draft->scope->status;
}
#else
static hop_status read_dot(graph_draft *draft)
{
    return draft_fail(draft, "reading DOT needs cgraph: install libgraphviz-dev and build again");
}
#endif

/* In a DOT string only \" is an escape and \\ stays as it is, so an odd number of backslashes
 * cannot stand before a quote or the end. */
static bool fits_string(const char *text)
{
    for (; *text; text++)
        if (*text == '\\' && (!*++text || *text == '"'))
            return false;
    return true;
}

/* A label doubles its backslashes, or Graphviz would read "\N" and "\l" as commands. */
static void write_string(FILE *out, const char *text, bool is_label)
{
    fputc('"', out);
    for (; *text; text++) {
        if (*text == '"' || (is_label && *text == '\\'))
            fputc('\\', out);
        if (is_label && *text == '&')
            fputs("&amp;", out);
        else
            fputc(*text, out);
    }
    fputc('"', out);
}

static hop_status write_node(hop_scope *scope, FILE *out, const hop_topology *topology, hop_id node)
{
    const hop_name name = hop_topology_name(topology, node);
    if (!fits_string(name.text))
        return hop_fail(scope, HOP_BAD_INPUT,
                        "DOT cannot hold the name '%s', with a backslash before a quote or at the "
                        "end; choose another format",
                        excerpt_of(name.text).text);
    fputs("  ", out);
    write_string(out, name.text, false);
    if (*name.text == '%') {
        fputs(" [hopstep_name=", out);
        write_string(out, name.text, false);
        fputc(']', out);
    }
    if (*name.text == '%' || strpbrk(name.text, "\\&")) {
        fputs(" [label=", out);
        write_string(out, name.text, true);
        fputc(']', out);
    }
    if (graph_marks_terminal(topology, node))
        fputs(" [terminal=true]", out);
    double xy[2];
    if (graph_position(topology, node, xy))
        fprintf(out, " [pos=\"%.2f,%.2f\"]", xy[0], 0 - xy[1]);
    fputs(";\n", out);
    return HOP_OK;
}

static hop_status write_dot(hop_scope *scope, const link_timing *network, FILE *out)
{
    const hop_topology *const topology = network->topology;
    fputs("graph {\n", out);
    for (hop_id node = 0; graph_writes_node(topology, node); node++)
        HOP_TRY(write_node(scope, out, topology, node));
    for (edge_walk edge = {.topology = topology}; graph_writes_edge(&edge);) {
        fputs("  ", out);
        write_string(out, hop_topology_name(topology, edge.from).text, false);
        fputs(" -- ", out);
        write_string(out, hop_topology_name(topology, edge.to).text, false);
        for (attribute_walk each = attributes_of(network, &edge); attribute_walk_next(&each);)
            fprintf(out, each.role == EDGE_CLASS ? " [%s=%s]" : " [%s=\"%s\"]", each.name,
                    each.value.text);
        fputs(";\n", out);
    }
    fputs("}\n", out);
    return HOP_OK;
}

HOP_BUILTIN const graph_format dot_format = {
    .name = "dot",
    .extensions = ".dot .gv",
    .summary = "Graphviz's DOT, with positions",
    .keeps = KEEPS_ALL,
    .read = read_dot,
    .write = write_dot,
};
