/* Adjacency lists: a row for each node. It begins with the node, as networkx writes it; or the rows
 * are numbered by their order, which shows in every neighbour listing back. A line of counts,
 * "NODES [EDGES]", may stand above. */
#include <inttypes.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"
#include "io/csv.h"
#include "topology/formats/adjacency.h"
#include "topology/formats/format.h"
#include "topology/names.h"

#define LIST_MARKS " \t,;:[]{}>-"

static const table_layout any_rows = {.ragged = true};

static void add_pair(listing *rows, listing_kind kind, uint64_t node, uint64_t neighbor)
{
    if (!rows->ruled_out[kind])
        rows->balances[kind] += hop_hash(node, neighbor) - hop_hash(neighbor, node);
    rows->ruled_out[kind] |= node == neighbor;
}

void listing_add(listing *rows, const cells *row, size_t margin)
{
    uint64_t head = 0;
    for (size_t column = margin; column < row->filled; column++) {
        uint64_t node = 0;
        if (!name_is_number(cell_at(row, column), &node)) {
            rows->ruled_out[ROWS_FROM_0] = rows->ruled_out[ROWS_FROM_1] = true;
            node = rows->ruled_out[HEADED_ROWS] ? 0 : text_hash(cell_at(row, column));
        }
        add_pair(rows, ROWS_FROM_0, rows->rows, node);
        add_pair(rows, ROWS_FROM_1, rows->rows + 1, node);
        if (column == margin)
            head = node;
        else
            add_pair(rows, HEADED_ROWS, head, node);
    }
    uint64_t second = 0;
    rows->with_degree +=
        name_is_number(cell_at(row, margin + 1), &second) && second + 2 == row->filled - margin;
    rows->rows++;
}

bool listing_has_degrees(const listing *rows)
{
    return rows->rows > 3 && rows->with_degree == rows->rows;
}

listing_kind listing_kind_of(const listing *rows)
{
    listing_kind kind = HEADED_ROWS;
    while (kind < NOT_MUTUAL && (rows->ruled_out[kind] || rows->balances[kind] != 0))
        kind++;
    return rows->rows ? kind : NOT_MUTUAL;
}

/* "0: 1 2" and "0 : 1 2". */
static bool has_colon(const char *text)
{
    const char *const after = text + strcspn(text, ": \t,;");
    return (after[0] == ':' && strchr(" \t", after[1])) || starts_with(after, " : ");
}

static bool is_count_line(const cells *row, uint64_t rows_below)
{
    uint64_t nodes = 0, edges = 0;
    return row->filled <= 2 && name_is_number(cell_at(row, 0), &nodes) && nodes == rows_below &&
           (row->filled == 1 || name_is_number(cell_at(row, 1), &edges));
}

static listing_kind kind_from(const hop_vector *rows, size_t first, size_t margin)
{
    listing listed = {0};
    for (size_t i = first; i < rows->count; i++)
        listing_add(&listed, &row_in(rows, i)->cells, margin);
    return listing_kind_of(&listed);
}

bool resembles_adjacency_list(const hop_table *in)
{
    const hop_vector *const rows = &in->sample;
    bool colons = rows->count > 1, wide = false;
    for (size_t i = 0; i < rows->count; i++) {
        colons &= has_colon(row_in(rows, i)->text);
        wide |= row_in(rows, i)->cells.filled > in->margin + 2;
    }
    if (colons || !wide || !in->sample_is_all || rows->count < 3)
        return colons;
    return kind_from(rows, 0, in->margin) != NOT_MUTUAL ||
           (is_count_line(&row_in(rows, 0)->cells, rows->count - 1) &&
            kind_from(rows, 1, in->margin) != NOT_MUTUAL);
}

/* Which kind of rows they are shows only at the end, so all are kept until then. */
typedef struct kept_rows {
    hop_vector names; /* of char: one after another, each with its zero */
    hop_vector rows;  /* of kept_row */
    cells cleaned;
    listing all, below_first;
} kept_rows;

typedef struct kept_row {
    uint64_t line;
    size_t start, count; /* in `names` */
} kept_row;

static hop_status add_pieces(hop_scope *scope, char *text, const char *marks, cells *cleaned)
{
    for (char *rest = NULL, *piece = strtok_r(text, marks, &rest); piece;
         piece = strtok_r(NULL, marks, &rest)) {
        piece += strspn(piece, " \t");
        if (*piece && strcmp(piece, ":") != 0 && strcmp(piece, "->") != 0)
            HOP_TRY(hop_vector_append(scope, &cleaned->texts, &piece, sizeof piece));
    }
    return HOP_OK;
}

/* The row's names. Between numbers any punctuation will do, as in "0: [1, 2]" or "0 -> 1,2". A
 * spreadsheet may have all neighbours in one cell. */
static hop_status clean_row(const hop_table *in, cells *cleaned)
{
    hop_scope *const scope = in->file.scope;
    cleaned->texts.count = 0;
    for (size_t column = 0; column < in->row.filled; column++) {
        char *cell = cell_at(&in->row, column);
        const bool numbers = !cell[strspn(cell, "0123456789" LIST_MARKS)] &&
                             (!strchr(cell, '-') || strstr(cell, "->")) &&
                             (column > 0 || strpbrk(cell, ": "));
        const bool tuples = in->separator == BLANKS && strchr(cell_at(&in->row, 0), ',');
        if (cleaned->texts.count == 0 && has_colon(cell)) {
            char *const colon = strchr(cell, ':');
            cell[strcspn(cell, ": ")] = '\0';
            HOP_TRY(add_pieces(scope, cell, "", cleaned));
            cell = colon + 1;
        }
        const bool listed = column == 1 && in->width == 2 && in->separator != BLANKS;
        HOP_TRY(add_pieces(scope, cell,
                           numbers && !tuples ? LIST_MARKS
                           : listed           ? ","
                                              : "",
                           cleaned));
    }
    cleaned->filled = cleaned->texts.count;
    return HOP_OK;
}

/* A header such as "node,neighbours", or words above numbers. */
static bool is_title(const hop_table *in)
{
    const char *const first = cell_at(&in->row, 0);
    if (in->header_choice != HEADER_UNSAID || has_colon(first))
        return false;
    if (is_one_of(first, "node vertex id"))
        return !cell_resembles_number(cell_at(&in->row, 1));
    return in->value_columns & 1 && !cell_resembles_number(first) &&
           !cell_resembles_number(cell_at(&in->row, 1));
}

static hop_status keep_row(const graph_draft *draft, const hop_table *in, kept_rows *kept)
{
    if (kept->rows.count == 0 && is_title(in)) {
        table_warn_at(in, in->line, "took this row for a header");
        return HOP_OK;
    }
    HOP_TRY(clean_row(in, &kept->cleaned));
    const kept_row row = {in->line, kept->names.count, kept->cleaned.filled};
    if (row.count == 0)
        return HOP_OK;
    for (size_t column = 0; column < row.count; column++) {
        const char *const name = csv_unguarded(cell_at(&kept->cleaned, column));
        char *const room = hop_vector_extend(draft->scope, &kept->names, strlen(name) + 1, 1);
        if (!room)
            return HOP_NO_RESOURCE;
        memcpy(room, name, strlen(name) + 1);
    }
    listing_add(&kept->all, &kept->cleaned, 0);
    if (kept->rows.count > 0)
        listing_add(&kept->below_first, &kept->cleaned, 0);
    HOP_TRY(draft_require_fit(draft, kept->rows.count, 0));
    return hop_vector_append(draft->scope, &kept->rows, &row, sizeof row);
}

/* `number` is the row's node, or HOP_UNKNOWN if its first name is. */
static hop_status add_row(graph_draft *draft, const char *name, size_t count, uint64_t number)
{
    const bool headed = number == HOP_UNKNOWN;
    uint32_t node = 0, neighbor = 0;
    HOP_TRY(headed ? draft_node(draft, name, &node) : draft_numbered_node(draft, number, &node));
    node_facts *const facts = draft_facts(draft, node);
    if (!facts)
        return HOP_NO_RESOURCE;
    if (facts->declared)
        return draft_fail(draft,
                          "a second row for the node '%s'; a row begins with its node, or else "
                          "every edge must be listed at both ends",
                          excerpt_of(name).text);
    facts->declared = true;
    for (size_t i = 0; i < count; i++, name += strlen(name) + 1)
        if (i > 0 || !headed) {
            HOP_TRY(draft_node(draft, name, &neighbor));
            HOP_TRY(draft_edge_add(draft, node, neighbor, NULL));
        }
    return HOP_OK;
}

hop_status read_adjacency_rows(graph_draft *draft, hop_table *in)
{
    kept_rows kept = {0};
    HOP_TRY(table_start(in, &any_rows));
    while (table_next(in))
        HOP_TRY(keep_row(draft, in, &kept));
    HOP_TRY(draft->scope->status);
    const kept_row *const rows = kept.rows.items;
    listing_kind kind = listing_kind_of(&kept.all);
    const bool counted = kind == NOT_MUTUAL && kept.rows.count > 2 &&
                         in->header_choice == HEADER_UNSAID &&
                         is_count_line(&row_in(&in->sample, 0)->cells, kept.rows.count - 1);
    if (counted && (kind = listing_kind_of(&kept.below_first)) == NOT_MUTUAL)
        return table_fail_at(in, rows->line,
                             "this may be a node's row, or the count of those that follow; give "
                             "--skip-rows to skip it, or --header no to keep it");
    if (kind == NOT_MUTUAL && listing_has_degrees(&kept.all))
        return table_fail_at(in, rows->line, DEGREES_MESSAGE);
    draft->direction = AT_EITHER_END;
    const bool numbered = kind == ROWS_FROM_0 || kind == ROWS_FROM_1;
    for (size_t i = counted; i < kept.rows.count; i++) {
        draft->line = rows[i].line;
        HOP_TRY(add_row(draft, (const char *)kept.names.items + rows[i].start, rows[i].count,
                        numbered ? i - counted + (kind == ROWS_FROM_1) : HOP_UNKNOWN));
    }
    return HOP_OK;
}

static hop_status read_adjacency_list(graph_draft *draft)
{
    hop_table *in = NULL;
    HOP_TRY(draft_sample_table(draft, &any_rows, &in));
    return read_adjacency_rows(draft, in);
}

static hop_status write_adjacency_list(hop_scope *scope, const link_timing *network, FILE *out)
{
    const hop_topology *const topology = network->topology;
    for (hop_id node = 0; graph_writes_node(topology, node); node++) {
        fprintf(out, "%" PRIu64, node);
        for (hop_port port = 0; port < topology_ports(topology, node); port++)
            if (topology_neighbor(topology, node, port) != HOP_NO_NODE)
                fprintf(out, " %" PRIu64, topology_neighbor(topology, node, port));
        fputc('\n', out);
    }
    return scope->status;
}

HOP_BUILTIN const graph_format adjacency_list_format = {
    .name = "adjacency",
    .extensions = ".adjacency .adjlist",
    .summary = "an adjacency list: a node and its neighbours on each line (networkx)",
    .bare = true,
    .is_table = true,
    .read = read_adjacency_list,
    .write = write_adjacency_list,
};
