/* Edge lists: two nodes in each row of a table, as from SNAP, networkx, OSU or a spreadsheet. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "base/number.h"
#include "base/text.h"
#include "io/csv.h"
#include "io/table.h"
#include "topology/formats/format.h"
#include "topology/names.h"

/* Above the rows, this turns off the search for slips among the names. */
#define LITERAL_MARK "# Names are as written.\n"

typedef struct edge_reader {
    graph_draft *draft;
    table *in;
    size_t ends[2], class_field;
    uint64_t rows;
    bool literal, ends_are_headed;
    uint64_t lone_line; /* of a first row of two words that have not come again; else 0 */
    /* Names that are not numbers, to tell a slip in a file of numbers from a file of names. */
    uint64_t words, slips, odd_line;
    excerpt odd_name;
} edge_reader;

static hop_status find_fields(edge_reader *reader)
{
    static const char *const pairs[][2] = {{"source", "target"}, {"source", "destination"},
                                           {"from", "to"},       {"src", "dst"},
                                           {"src", "dest"},      {"u", "v"},
                                           {"node1", "node2"},   {"origin", "destination"}};
    const table *const in = reader->in;
    /* pandas and R put a column of row numbers, without a heading, in front. */
    reader->ends[0] = table_headings(in) > 2 && !*table_heading(in, 0);
    reader->ends[1] = reader->ends[0] + 1;
    for (size_t i = 0; i < COUNT_OF(pairs) && !reader->ends_are_headed; i++) {
        const size_t ends[] = {table_field_headed(in, pairs[i][0], NO_FIELD),
                               table_field_headed(in, pairs[i][1], NO_FIELD)};
        reader->ends_are_headed = ends[0] != NO_FIELD && ends[1] != NO_FIELD;
        if (reader->ends_are_headed)
            memcpy(reader->ends, ends, sizeof ends);
    }
    const char *const name = reader->draft->class_name;
    uint64_t number = 0;
    reader->class_field = NO_FIELD;
    if (name && (parse_unsigned(name, &number) == NUMBER_OK || table_headings(in) > 2))
        return table_find_column(in, "--link-class", name, &reader->class_field);
    return HOP_OK;
}

/* From the class's column, or from networkx's {'class': 'inter'}. */
static hop_status class_of_row(const edge_reader *reader, const char **link_class)
{
    const table *const in = reader->in;
    const char *const name = reader->draft->class_name;
    *link_class = reader->class_field < in->count ? in->fields[reader->class_field] : NULL;
    if (!name || reader->class_field != NO_FIELD || in->count < 3)
        return HOP_OK;
    char *const attributes = in->fields[2];
    if (*attributes != '{')
        return table_fail(in, "--link-class %s: no header names the columns; give a number from 1",
                          name);
    for (char *quote = attributes; (quote = strchr(quote, '\'')); quote++)
        if (strncmp(quote + 1, name, strlen(name)) == 0 &&
            strncmp(quote + 1 + strlen(name), "': '", 4) == 0) {
            char *const value = quote + strlen(name) + 5;
            value[strcspn(value, "'")] = '\0';
            *link_class = value;
            break;
        }
    return HOP_OK;
}

typedef enum name_kind { WHOLE_NUMBER, SLIP, WORD } name_kind;

static name_kind kind_of(const char *name)
{
    int64_t number = 0;
    if (parse_signed(name, &number) != NUMBER_MALFORMED)
        return WHOLE_NUMBER;
    const bool numeric = !name[strspn(name, "0123456789+-eE.,;' \xC2\xA0")];
    return numeric && strpbrk(name, "0123456789") ? SLIP : WORD;
}

static void note_new_name(edge_reader *reader, const char *name)
{
    const name_kind kind = kind_of(name);
    if (kind == WHOLE_NUMBER)
        return;
    *(kind == SLIP ? &reader->slips : &reader->words) += 1;
    if (reader->odd_line == 0) {
        reader->odd_line = reader->in->line;
        reader->odd_name = excerpt_of(name);
    }
}

static hop_status read_row(edge_reader *reader)
{
    graph_draft *const draft = reader->draft;
    const table *const in = reader->in;
    uint32_t nodes[2];
    size_t headings = 0;
    draft->line = in->line;
    for (size_t end = 0; end < 2; end++) {
        const char *name = NULL;
        HOP_TRY(table_text(in, reader->ends[end], &name));
        const size_t known = draft->names.keys.count;
        HOP_TRY(draft_node(draft, csv_unguarded(name), &nodes[end]));
        if (nodes[end] == known) {
            note_new_name(reader, name);
            headings +=
                strcmp(name, table_heading(in, reader->ends[end])) == 0 && kind_of(name) == WORD;
        }
    }
    if (headings == 2 && !reader->literal && (reader->rows > 0 || reader->ends_are_headed))
        return table_fail(in, "the header comes again; delete this row");
    if (reader->rows == 0 && reader->words == 2 && !reader->ends_are_headed)
        reader->lone_line = in->line;
    else if (nodes[0] < 2 || nodes[1] < 2)
        reader->lone_line = 0;
    const char *link_class = NULL;
    HOP_TRY(class_of_row(reader, &link_class));
    reader->rows++;
    return draft_edge_add(draft, nodes[0], nodes[1], link_class);
}

static hop_status check_odd_names(const edge_reader *reader)
{
    graph_draft *const draft = reader->draft;
    const uint64_t odd = reader->words + reader->slips;
    if (odd == 0 || 2 * odd >= draft->names.keys.count)
        return HOP_OK;
    draft->line = reader->odd_line;
    if (reader->words == 0)
        return draft_fail(draft,
                          "'%s' is not a whole number, as most nodes are; look for a decimal "
                          "point, a thousands separator, or another separator than in other rows",
                          reader->odd_name.text);
    hop_warn(draft->scope, "%s:%" PRIu64 ": took '%s' for a node, though most are numbers",
             draft->path, draft->line, reader->odd_name.text);
    return HOP_OK;
}

typedef struct spelling {
    char text[32];
} spelling;

/* Whether the name is a whole number in another than its plain spelling, as 007 and 7.0 are. */
static bool is_respelt(const char *name, spelling *plain)
{
    double value = 0;
    if (parse_real(name, &value) != NUMBER_OK || value != floor(value) || fabs(value) > 1e15)
        return false;
    snprintf(plain->text, sizeof plain->text, "%.0f", value);
    return strcmp(plain->text, name) != 0;
}

static bool is_written_as_real(const char *name)
{
    return strpbrk(name, ".+") != NULL;
}

/* Among numbers, "7", "007" and "7.0" as three nodes are a slip. But if all are written as reals,
 * as numpy and pandas do, the whole numbers become their labels, and so their names. */
static hop_status check_spellings(graph_draft *draft)
{
    draft->line = 0;
    for (uint32_t node = 0; draft->names.text.count && node < draft->names.keys.count; node++) {
        char name[LONGEST_NODE_NAME + 1];
        spelling plain;
        name_table_print(&draft->names, node, name, sizeof name);
        if (!is_respelt(name, &plain))
            continue;
        if (name_table_find(&draft->names, plain.text) != NO_NAME)
            return draft_fail(draft, "nodes are called both '%s' and '%s'; write a number one way",
                              plain.text, excerpt_of(name).text);
        node_facts *const facts = is_written_as_real(name) ? draft_facts(draft, node) : NULL;
        if (facts)
            HOP_TRY(draft_attribute(draft, facts, "label", plain.text));
    }
    return draft->scope->status;
}

/* "Bern", "bern" and "Bern." are three nodes, but were probably meant as one. */
static hop_status warn_of_twins(const graph_draft *draft)
{
    name_table folded = {0};
    for (uint32_t node = 0, twin = 0; node < draft->names.keys.count; node++) {
        char name[LONGEST_NODE_NAME + 1];
        name_table_print(&draft->names, node, name, sizeof name);
        const excerpt written = excerpt_of(name);
        for (char *at = name; *at; at++)
            *at = (char)tolower((unsigned char)*at);
        const size_t length = strlen(name);
        if (length > 1 && name[length - 1] == '.')
            name[length - 1] = '\0';
        HOP_TRY(name_table_add(draft->scope, &folded, name, &twin));
        if (twin == node)
            continue;
        name_table_print(&draft->names, twin, name, sizeof name);
        hop_warn(draft->scope, "%s: took '%s' and '%s' for two nodes", draft->path,
                 excerpt_of(name).text, written.text);
        break;
    }
    name_table_free(draft->scope, &folded);
    return HOP_OK;
}

static bool count_after(const char *comments, const char *word, uint64_t *count)
{
    const char *const at = strstr(comments, word);
    char *end = NULL;
    if (at && isdigit((unsigned char)at[strlen(word)]))
        *count = strtoull(at + strlen(word), &end, 10);
    return end && (!*end || isspace((unsigned char)*end));
}

/* SNAP's "# Nodes: 4 Edges: 6". Its files list an undirected edge once or twice. */
static hop_status check_counts(const edge_reader *reader)
{
    const char *const comments = table_comments(reader->in);
    const uint64_t rows = reader->rows, loops = reader->draft->loops;
    uint64_t nodes = 0, edges = 0;
    if (!count_after(comments, "# Nodes: ", &nodes) || !count_after(comments, "Edges: ", &edges))
        return HOP_OK;
    const bool fits = edges == rows || 2 * edges == rows || 2 * edges == rows + loops;
    if (fits && reader->draft->names.keys.count <= nodes)
        return HOP_OK;
    return draft_fail(reader->draft,
                      "the file ends with %zu nodes and %" PRIu64 " edges, but its header says "
                      "%" PRIu64 " and %" PRIu64 "; if it is not cut off, correct that comment",
                      reader->draft->names.keys.count, rows, nodes, edges);
}

static hop_status read_edges(graph_draft *draft)
{
    const table_layout layout = {
        .row = "two nodes", .least = 2, .names = true, .heading = draft->class_name};
    edge_reader reader = {.draft = draft};
    HOP_TRY(table_open(draft->scope, draft->path, &layout, &reader.in));
    HOP_TRY(find_fields(&reader));
    reader.literal = strstr(table_comments(reader.in), LITERAL_MARK) != NULL;
    while (table_next(reader.in))
        HOP_TRY(read_row(&reader));
    HOP_TRY(draft->scope->status);
    HOP_TRY(check_counts(&reader));
    if (reader.literal)
        return HOP_OK;
    if (reader.lone_line && reader.rows > 1)
        hop_warn(draft->scope,
                 "%s:%" PRIu64 ": took this row for an edge, though its names never come again; "
                 "if it is a header, start it with #",
                 draft->path, reader.lone_line);
    HOP_TRY(check_odd_names(&reader));
    return reader.words ? warn_of_twins(draft) : check_spellings(draft);
}

/* Blanks separate here, so a name that has some needs quotes where CSV has none. */
static void write_name(FILE *out, const node_name *name, char separator)
{
    const bool quoted = separator == ' ' && strpbrk(name->text, " {");
    (quoted ? csv_write_quoted : csv_write_field)(out, name->text);
}

static void write_row(FILE *out, const hop_topology *topology, hop_id from, hop_id to,
                      char separator)
{
    const node_name one = topology_name(topology, from), other = topology_name(topology, to);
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
        if (topology_degree(topology, node) == 0) {
            write_row(out, topology, node, node, separator);
            fputs(classes ? ",intra\n" : "\n", out);
        }
}

static bool has_node_named(const hop_topology *topology, const char *name)
{
    const hop_id node = topology_find_node(topology, name);
    return node != HOP_NO_NODE && strcmp(topology_name(topology, node).text, name) == 0;
}

/* Whether the reader would take some name for a slip, or for the header. */
static bool needs_literal_mark(const hop_topology *topology)
{
    bool has_kind[WORD + 1] = {0};
    for (hop_id node = 0; node < topology->nodes; node++) {
        const node_name name = topology_name(topology, node);
        spelling plain;
        has_kind[kind_of(name.text)] = true;
        if (!name.is_number && is_respelt(name.text, &plain) &&
            (is_written_as_real(name.text) || has_node_named(topology, plain.text)))
            return true;
    }
    return (has_kind[WHOLE_NUMBER] && has_kind[SLIP]) || has_node_named(topology, "source");
}

static bool is_numbered(const hop_topology *topology)
{
    for (hop_id node = 0; node < topology->nodes; node++)
        if (!topology_name(topology, node).is_number)
            return false;
    return true;
}

static hop_status write_edges(hop_scope *scope, const hop_topology *topology, FILE *out)
{
    /* Without a header, a first edge between two words might be taken for one. */
    if (!is_numbered(topology))
        fprintf(out, "%s# source target\n", needs_literal_mark(topology) ? LITERAL_MARK : "");
    write_rows(out, topology, ' ');
    return scope->status;
}

static hop_status write_csv(hop_scope *scope, const hop_topology *topology, FILE *out)
{
    if (needs_literal_mark(topology))
        fputs(LITERAL_MARK, out);
    fputs(topology->two_level ? "source,target,class\n" : "source,target\n", out);
    write_rows(out, topology, ',');
    return scope->status;
}

HOP_BUILTIN const graph_format edges_format = {
    .name = "edges",
    .extensions = ".edges .edgelist .el .txt .tsv .adj",
    .summary = "an edge list: two names or numbers a line (SNAP, networkx, OSU)",
    .read = read_edges,
    .write = write_edges,
};

HOP_BUILTIN const graph_format csv_format = {
    .name = "csv",
    .extensions = ".csv",
    .summary = "an edge list from or for a spreadsheet",
    .writes_classes = true,
    .read = read_edges,
    .write = write_csv,
};
