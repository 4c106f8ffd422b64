/* Edge lists: two nodes in each row of a table, as from SNAP, networkx, OSU or a spreadsheet. */
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "io/csv.h"
#include "topology/formats/edge_checks.h"
#include "topology/formats/edge_columns.h"
#include "topology/formats/format.h"
#include "topology/names.h"

/* Above the rows, this turns off the search for slips among the names. */
#define LITERAL_MARK "# Names are as written."

static const table_layout edge_layout = {
    .fields = (const char *const[]){"source from src origin u node1",
                                    "target to dst dest destination v node2", NULL},
    .edge_headings = "source target from to src dst dest destination origin node vertex start end "
                     "head tail id u v sender receiver endpoint sourceid targetid fromnodeid "
                     "tonodeid nodea nodeb first second parent child neighbor neighbour switch "
                     "router host",
    .ignores_others = true,
    .reads_others = true,
    .unordered = true,
};

/* A weight that only some rows have is no part of a name or a list of neighbours, if it has a
 * fraction or braces. */
static bool has_plain_weights(const hop_table *in)
{
    double weight = 0;
    for (size_t i = 0; i < in->sample.count; i++) {
        const char *const third = cell_at(&row_in(&in->sample, i)->cells, 2);
        if (*third == '{' ||
            (kind_of_name(third) == SLIP && parse_real(third, &weight) == NUMBER_OK))
            return true;
    }
    return false;
}

/* A first row of whole numbers that is shorter than the others may hold counts. */
static bool may_be_counts(const hop_table *in)
{
    uint64_t nodes = 0;
    return in->sample.count > 0 && in->header_choice == HEADER_UNSAID &&
           !cells_fit(&row_in(&in->sample, 0)->cells, in->width) &&
           parse_unsigned(cell_at(&row_in(&in->sample, 0)->cells, 0), &nodes) == NUMBER_OK &&
           nodes > 2;
}

static hop_status read_row(edge_watch *watch, edge_columns *columns)
{
    graph_draft *const draft = watch->draft;
    uint32_t nodes[2];
    draft->line = watch->in->line;
    for (size_t end = 0; end < 2; end++) {
        const char *name = NULL;
        HOP_TRY(hop_table_text(watch->in, end, &name));
        HOP_TRY(draft_node(draft, csv_unguarded(name), &nodes[end]));
    }
    HOP_TRY(edge_watch_row(watch, nodes));
    return edge_columns_add_row(columns, nodes);
}

/* One that an option names, or NULL. */
static const char *chosen_attribute(const graph_draft *draft)
{
    const char *name = NULL;
    for (edge_role role = 0; !name && role < EDGE_ROLES; role++)
        name = draft->attributes[role].name;
    return name;
}

static hop_status read_rows(graph_draft *draft, hop_table *in, bool literal)
{
    table_layout layout = edge_layout;
    layout.column = chosen_attribute(draft);
    layout.names_are_literal = literal;
    HOP_TRY(table_start(in, &layout));
    in->weights_are_optional = (!in->header || in->header_is_comment) && !may_be_counts(in) &&
                               (in->columns_are_chosen || has_plain_weights(in));
    edge_columns columns;
    HOP_TRY(edge_columns_find(draft, in, &columns));
    edge_watch watch = {
        .draft = draft, .in = in, .third_is_used = edge_columns_use(&columns, in->columns[1] + 1)};
    while (table_next(in))
        HOP_TRY(read_row(&watch, &columns));
    HOP_TRY(draft->scope->status);
    HOP_TRY(edge_watch_finish(&watch));
    return edge_columns_finish(&columns);
}

/* Extensions such as .txt, .csv and .adj are given to adjacency lists and matrices too. */
static hop_status read_edges(graph_draft *draft)
{
    hop_table *in = NULL;
    const char *columns = NULL;
    HOP_TRY(draft_sample_table(draft, &edge_layout, &in));
    HOP_TRY(file_option(&in->file, "columns", &columns));
    const bool literal = table_comment(in, LITERAL_MARK) != NULL;
    /* A matrix has weights too. */
    const char *const attribute = chosen_attribute(draft);
    if (draft->format_is_given || (attribute && strcmp(attribute, "weight") != 0) || columns ||
        literal || table_comment(in, TERMINALS_MARK))
        return read_rows(draft, in, literal);
    if (resembles_adjacency_list(in))
        return read_adjacency_rows(draft, in);
    const resemblance matrix = resemblance_to_matrix(in);
    if (matrix == DOUBTFUL)
        return table_fail_at(in, row_in(&in->sample, 0)->line,
                             "this may be an adjacency matrix or an edge list; give "
                             "--graph-format matrix or --graph-format edges");
    return matrix == CERTAIN ? read_matrix_rows(draft, in) : read_rows(draft, in, false);
}

/* Blanks separate here, so a name that has some needs quotes where CSV has none. */
static void write_name(FILE *out, const hop_topology *topology, hop_id node, char separator)
{
    const hop_name name = hop_topology_name(topology, node);
    const bool quoted = separator == ' ' && strpbrk(name.text, " {");
    (quoted ? csv_write_quoted : csv_write_field)(out, name.text);
}

/* As networkx writes them. */
static void write_dictionary(FILE *out, const link_timing *network, const edge_walk *edge)
{
    const char *separator = "";
    fputs(" {", out);
    for (attribute_walk each = attributes_of(network, edge);
         edge->from != edge->to && attribute_walk_next(&each); separator = ", ")
        fprintf(out, each.is_number ? "%s'%s': %s" : "%s'%s': '%s'", separator, each.name,
                each.value.text);
    fputc('}', out);
}

static void write_cells(FILE *out, const link_timing *network, const edge_walk *edge,
                        unsigned contents)
{
    hop_quantity_text cells[EDGE_ROLES] = {[EDGE_CLASS] = {"intra"}};
    for (attribute_walk each = attributes_of(network, edge);
         edge->from != edge->to && attribute_walk_next(&each);)
        cells[each.role] = each.value;
    for (edge_role role = 0; role < EDGE_ROLES; role++)
        if (contents >> role & 1)
            fprintf(out, ",%s", cells[role].text);
    if (contents & KEEPS_TERMINALS)
        fprintf(out, ",%s",
                terminal_ends[hop_topology_is_terminal(edge->topology, edge->from) +
                              2 * hop_topology_is_terminal(edge->topology, edge->to)]);
}

static void write_row(FILE *out, const link_timing *network, const edge_walk *edge, char separator,
                      unsigned contents)
{
    write_name(out, edge->topology, edge->from, separator);
    fputc(separator, out);
    write_name(out, edge->topology, edge->to, separator);
    if (contents && separator == ',')
        write_cells(out, network, edge, contents);
    else if (contents & (KEEPS_DELAYS | KEEPS_BANDWIDTHS))
        write_dictionary(out, network, edge);
    fputc('\n', out);
}

/* A node without edges is written as a loop, which the reader drops. */
static void write_rows(FILE *out, const link_timing *network, char separator, unsigned contents)
{
    const hop_topology *const topology = network->topology;
    for (edge_walk edge = {.topology = topology}; graph_writes_edge(&edge);)
        write_row(out, network, &edge, separator, contents);
    for (hop_id node = 0; graph_writes_node(topology, node); node++)
        if (hop_topology_degree(topology, node) == 0)
            write_row(out, network, &(edge_walk){topology, node, node, HOP_NO_PORT}, separator,
                      contents);
}

static bool has_node_named(const hop_topology *topology, const char *name)
{
    const hop_id node = topology_find_node(topology, name);
    return node != HOP_NO_NODE && strcmp(hop_topology_name(topology, node).text, name) == 0;
}

/* Whether the reader would take some name for a slip, or for the header. */
static bool needs_literal_mark(const hop_topology *topology)
{
    bool has_kind[WORD + 1] = {0};
    for (hop_id node = 0; node < topology->nodes; node++) {
        const hop_name name = hop_topology_name(topology, node);
        spelling plain;
        has_kind[kind_of_name(name.text)] = true;
        if (!name.is_number && is_respelt(name.text, &plain) &&
            (is_written_as_real(name.text) || has_node_named(topology, plain.text)))
            return true;
    }
    return (has_kind[WHOLE_NUMBER] && has_kind[SLIP]) || has_node_named(topology, "source") ||
           has_node_named(topology, "target");
}

static bool is_numbered(const hop_topology *topology)
{
    for (hop_id node = 0; node < topology->nodes; node++)
        if (!hop_topology_name(topology, node).is_number)
            return false;
    return true;
}

static bool follows_as_terminal(const hop_topology *topology, hop_id node)
{
    return node < topology->nodes && hop_topology_is_terminal(topology, node) &&
           strtoull(hop_topology_name(topology, node).text, NULL, 10) ==
               strtoull(hop_topology_name(topology, node - 1).text, NULL, 10) + 1;
}

static void write_terminals(FILE *out, const hop_topology *topology)
{
    const bool has_ranges = is_numbered(topology);
    fputs(TERMINALS_MARK, out);
    for (hop_id node = 0; node < topology->nodes; node++) {
        if (!hop_topology_is_terminal(topology, node))
            continue;
        const hop_id first = node;
        fputc(' ', out);
        write_name(out, topology, node, ' ');
        while (has_ranges && follows_as_terminal(topology, node + 1))
            node++;
        if (node > first)
            fprintf(out, "-%s", hop_topology_name(topology, node).text);
    }
    fputc('\n', out);
}

static hop_status write_edges(hop_scope *scope, const link_timing *network, FILE *out)
{
    const hop_topology *const topology = network->topology;
    const unsigned contents = graph_contents(network);
    /* Without a header, a first edge between two words might be taken for one, and one between
     * larger numbers for the counts of nodes and edges. */
    if (contents & KEEPS_TERMINALS || !is_numbered(topology) ||
        !(has_node_named(topology, "0") || has_node_named(topology, "1"))) {
        if (needs_literal_mark(topology))
            fputs(LITERAL_MARK "\n", out);
        if (contents & KEEPS_TERMINALS)
            write_terminals(out, topology);
        fputs(contents & (KEEPS_DELAYS | KEEPS_BANDWIDTHS) ? "# source target attributes\n"
                                                           : "# source target\n",
              out);
    }
    write_rows(out, network, ' ', contents);
    return scope->status;
}

static hop_status write_csv(hop_scope *scope, const link_timing *network, FILE *out)
{
    const unsigned contents = graph_contents(network);
    if (needs_literal_mark(network->topology))
        fputs(LITERAL_MARK "\n", out);
    fputs("source,target", out);
    for (edge_role role = 0; role < EDGE_ROLES; role++)
        if (contents >> role & 1)
            fprintf(out, ",%s", attribute_names[role]);
    fputs(contents & KEEPS_TERMINALS ? "," TERMINALS_HEADING "\n" : "\n", out);
    write_rows(out, network, ',', contents);
    return scope->status;
}

HOP_BUILTIN const graph_format edges_format = {
    .name = "edges",
    .extensions = ".edges .edgelist .el .txt .tsv .adj",
    .summary = "an edge list: two names or numbers a line (SNAP, networkx, OSU)",
    .keeps = KEEPS_ALL & ~KEEPS_CLASSES,
    .is_table = true,
    .read = read_edges,
    .write = write_edges,
};

HOP_BUILTIN const graph_format csv_format = {
    .name = "csv",
    .extensions = ".csv",
    .summary = "an edge list from or for a spreadsheet",
    .keeps = KEEPS_ALL,
    .is_table = true,
    .read = read_edges,
    .write = write_csv,
};
