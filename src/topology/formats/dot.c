/* Graphviz's DOT, read with cgraph. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "io/lines.h"
#include "topology/formats/format.h"
#include "topology/names.h"

#ifdef HAVE_CGRAPH
#include <cgraph.h>

enum { MOST_BYTES = 1 << 27 }; /* cgraph needs about ten times as much */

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

static hop_status read_graph(graph_draft *draft, Agraph_t *graph)
{
    Agsym_t *class_attribute = NULL;
    for (Agsym_t *each = NULL; draft->class_name && (each = agnxtattr(graph, AGEDGE, each));)
        if (strcasecmp(each->name, draft->class_name) == 0)
            class_attribute = each;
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
            HOP_TRY(draft_edge_add(draft, index[AGSEQ(node)], index[AGSEQ(aghead(edge))],
                                   class_attribute ? agxget(edge, class_attribute) : NULL));
    return HOP_OK;
}

/* cgraph says "syntax error in line 3 near 'x'". */
static hop_status refuse_syntax(graph_draft *draft)
{
    char *const message = agerrors() ? aglasterr() : NULL;
    const char *const place = message ? strstr(message, "in line ") : NULL;
    draft->line = place ? strtoull(place + strlen("in line "), NULL, 10) : 1;
    const char *const cause = message ? message : "no graph";
    const hop_status status = draft_fail(draft, "the DOT is malformed or cut off: %.*s",
                                         (int)strcspn(cause, "\n"), cause);
    free(message);
    return status;
}

static hop_status read_stream(graph_draft *draft, FILE *stream)
{
    agreseterrors();
    agreadline(1);
    Agraph_t *const graph = agread(stream, NULL);
    /* Reading to the end also empties the scanner, which cgraph keeps for the next file. */
    for (Agraph_t *other; graph && (other = agread(stream, NULL)); agclose(other))
        draft_fail(draft, "a second graph; a file may hold one");
    if (!graph || agerrors() > AGWARN)
        refuse_syntax(draft);
    if (draft->scope->status == HOP_OK)
        read_graph(draft, graph);
    if (graph)
        agclose(graph);
    return draft->scope->status;
}

static hop_status read_dot(graph_draft *draft)
{
    line_reader *source = NULL;
    char *text = NULL;
    HOP_TRY(lines_open(draft->scope, draft->path, &source));
    HOP_TRY(lines_rest(source, MOST_BYTES, &text));
    FILE *const stream = *text ? fmemopen(text, strlen(text), "r") : NULL;
    if (!stream)
        return draft_fail(draft, "the file is empty");
    const agerrlevel_t printed = agseterr(AGMAX);
    read_stream(draft, stream);
    agseterr(printed);
    fclose(stream);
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
    const node_name name = topology_name(topology, node);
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

static hop_status write_dot(hop_scope *scope, const hop_topology *topology, FILE *out)
{
    fputs("graph {\n", out);
    for (hop_id node = 0; node < topology->nodes; node++)
        HOP_TRY(write_node(scope, out, topology, node));
    for (edge_walk edge = {.topology = topology}; edge_walk_next(&edge);) {
        fputs("  ", out);
        write_string(out, topology_name(topology, edge.from).text, false);
        fputs(" -- ", out);
        write_string(out, topology_name(topology, edge.to).text, false);
        if (topology->two_level)
            fprintf(out, " [class=%s]", edge_walk_class(&edge));
        fputs(";\n", out);
    }
    fputs("}\n", out);
    return HOP_OK;
}

HOP_BUILTIN const graph_format dot_format = {
    .name = "dot",
    .extensions = ".dot .gv",
    .summary = "Graphviz's DOT, with positions",
    .writes_classes = true,
    .read = read_dot,
    .write = write_dot,
};
