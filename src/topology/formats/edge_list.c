/* Edge lists: two nodes in each row of a table, as from SNAP, networkx, OSU or a spreadsheet. */
#include <string.h>

#include "base/number.h"
#include "io/csv.h"
#include "topology/formats/edge_checks.h"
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
    .unordered = true,
};

static hop_status find_class_column(const graph_draft *draft, hop_table *in)
{
    uint64_t number = 0;
    const char *const name = draft->class_name;
    if (!name)
        return HOP_OK;
    if (parse_unsigned(name, &number) == NUMBER_OK || *table_heading(in, in->margin + 2))
        return table_find_column(in, "--link-class", name, &in->also_used);
    in->also_used = in->margin + 2;
    const char *const third =
        in->sample.count ? cell_at(&row_in(&in->sample, 0)->cells, in->also_used) : "";
    return *third && *third != '{' ? table_find_column(in, "--link-class", name, &in->also_used)
                                   : HOP_OK;
}

/* The cell of the class's column, or the value in networkx's {'class': 'inter'}. */
static const char *class_of_row(const hop_table *in, const char *name)
{
    char *const cell = cell_at(&in->row, in->also_used);
    if (!name || *cell != '{')
        return cell;
    for (char *quote = cell; (quote = strchr(quote, '\'')); quote++)
        if (strncmp(quote + 1, name, strlen(name)) == 0 &&
            strncmp(quote + 1 + strlen(name), "': '", 4) == 0) {
            char *const value = quote + strlen(name) + 5;
            value[strcspn(value, "'")] = '\0';
            return value;
        }
    return NULL;
}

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

static hop_status read_row(edge_watch *watch)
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
    return draft_edge_add(draft, nodes[0], nodes[1], class_of_row(watch->in, draft->class_name));
}

static hop_status read_rows(graph_draft *draft, hop_table *in, bool literal)
{
    table_layout layout = edge_layout;
    layout.column = draft->class_name;
    layout.names_are_literal = literal;
    HOP_TRY(table_start(in, &layout));
    HOP_TRY(find_class_column(draft, in));
    in->weights_are_optional = (!in->header || in->header_is_comment) && !may_be_counts(in) &&
                               (in->columns_are_chosen || has_plain_weights(in));
    edge_watch watch = {.draft = draft, .in = in};
    while (table_next(in))
        HOP_TRY(read_row(&watch));
    HOP_TRY(draft->scope->status);
    return edge_watch_finish(&watch);
}

/* Extensions such as .txt, .csv and .adj are given to adjacency lists and matrices too. */
static hop_status read_edges(graph_draft *draft)
{
    hop_table *in = NULL;
    const char *columns = NULL;
    HOP_TRY(draft_sample_table(draft, &edge_layout, &in));
    HOP_TRY(file_option(&in->file, "columns", &columns));
    const bool literal = table_comment(in, LITERAL_MARK) != NULL;
    if (draft->format_is_given || draft->class_name || columns || literal)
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
static void write_name(FILE *out, const hop_name *name, char separator)
{
    const bool quoted = separator == ' ' && strpbrk(name->text, " {");
    (quoted ? csv_write_quoted : csv_write_field)(out, name->text);
}

static void write_row(FILE *out, const hop_topology *topology, hop_id from, hop_id to,
                      char separator)
{
    const hop_name one = hop_topology_name(topology, from), other = hop_topology_name(topology, to);
    write_name(out, &one, separator);
    fputc(separator, out);
    write_name(out, &other, separator);
}

/* A node without edges is written as a loop, which the reader drops. */
static void write_rows(FILE *out, const hop_topology *topology, char separator)
{
    const bool classes = separator == ',' && topology->two_level;
    for (edge_walk edge = {.topology = topology}; edge_walk_next(&edge);) {
        write_row(out, topology, edge.from, edge.to, separator);
        if (classes)
            fprintf(out, ",%s", edge_walk_class(&edge));
        fputc('\n', out);
    }
    for (hop_id node = 0; node < topology->nodes; node++)
        if (hop_topology_degree(topology, node) == 0) {
            write_row(out, topology, node, node, separator);
            fputs(classes ? ",intra\n" : "\n", out);
        }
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

static hop_status write_edges(hop_scope *scope, const hop_topology *topology, FILE *out)
{
    /* Without a header, a first edge between two words might be taken for one, and one between
     * larger numbers for the counts of nodes and edges. */
    if (!is_numbered(topology) || !(has_node_named(topology, "0") || has_node_named(topology, "1")))
        fprintf(out, "%s# source target\n", needs_literal_mark(topology) ? LITERAL_MARK "\n" : "");
    write_rows(out, topology, ' ');
    return scope->status;
}

static hop_status write_csv(hop_scope *scope, const hop_topology *topology, FILE *out)
{
    if (needs_literal_mark(topology))
        fputs(LITERAL_MARK "\n", out);
    fputs(topology->two_level ? "source,target,class\n" : "source,target\n", out);
    write_rows(out, topology, ',');
    return scope->status;
}

HOP_BUILTIN const graph_format edges_format = {
    .name = "edges",
    .extensions = ".edges .edgelist .el .txt .tsv .adj",
    .summary = "an edge list: two names or numbers a line (SNAP, networkx, OSU)",
    .is_table = true,
    .read = read_edges,
    .write = write_edges,
};

HOP_BUILTIN const graph_format csv_format = {
    .name = "csv",
    .extensions = ".csv",
    .summary = "an edge list from or for a spreadsheet",
    .writes_classes = true,
    .is_table = true,
    .read = read_edges,
    .write = write_csv,
};
