/* Adjacency matrices: a square table, in which an entry that is not zero is an edge. The nodes have
 * the names of its rows or columns, or else the numbers from 0. */
#include <inttypes.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"
#include "io/csv.h"
#include "topology/formats/adjacency.h"
#include "topology/formats/format.h"

enum { MOST_WRITTEN = 1 << 15 }; /* nodes: a file of 2 GiB */

static const table_layout all_columns = {0};

/* NAN for what is no number. */
static double entry_at(const cells *row, size_t column)
{
    excerpt plain = excerpt_of(cell_at(row, column));
    char *const comma = strchr(plain.text, ',');
    if (comma)
        *comma = '.';
    double value = NAN;
    return parse_real(plain.text, &value) == NUMBER_OK ? value : NAN;
}

/* The sample's last rows, as far as they are numbers from one column on. */
typedef struct numbers {
    const sample_row *rows;
    size_t count, first_column, side;
} numbers;

static bool is_all_numbers(const hop_table *in, const cells *row, size_t first_column)
{
    bool all = cells_fit(row, in->width) && *cell_at(row, in->margin);
    for (size_t column = first_column; all && column < in->width; column++)
        all = !isnan(entry_at(row, column)) || (cell_resembles_number(cell_at(row, column)) &&
                                                !strpbrk(cell_at(row, column), "0123456789"));
    return all;
}

static numbers find_numbers(const hop_table *in)
{
    const bool labelled =
        !(in->value_columns >> in->margin & 1) ||
        !*cell_at(&row_in(&in->sample, 0)->cells, in->margin) ||
        (!cell_resembles_number(cell_at(&row_in(&in->sample, 0)->cells, in->margin)) &&
         in->sample.count == in->width - in->margin &&
         is_all_numbers(in, &row_in(&in->sample, 0)->cells, in->margin + 1));
    const size_t first_column = in->margin + labelled;
    size_t first = in->sample.count;
    while (first > 0 && is_all_numbers(in, &row_in(&in->sample, first - 1)->cells, first_column))
        first--;
    first +=
        first == 0 && labelled && in->value_columns >> in->margin & 1; /* numbers as headings */
    if (first > 0 && row_names_fields(in, &row_in(&in->sample, first - 1)->cells))
        first = in->sample.count;
    return (numbers){row_in(&in->sample, first), in->sample.count - first, first_column,
                     in->width - first_column};
}

/* A short edge list with weights may be square too, but has few zeros and no symmetry. */
resemblance resemblance_to_matrix(const hop_table *in)
{
    const numbers body = in->sample.count && in->margin < 64 ? find_numbers(in) : (numbers){0};
    if (body.side < 3 || body.count < 3)
        return UNLIKE;
    bool binary = true, upper = true, hollow = true, hollow_below_first = true, symmetric = true;
    size_t zeros = 0;
    for (size_t i = 0; i < body.count; i++)
        for (size_t k = 0; k < body.side; k++) {
            const double entry = fmax(entry_at(&body.rows[i].cells, body.first_column + k), 0);
            binary &= entry == 0 || entry == 1;
            hollow &= i != k || entry == 0;
            hollow_below_first &= i != k + 1 || entry == 0;
            zeros += k > 1 && entry == 0;
            if (k < body.count && i < body.side)
                symmetric &= entry == fmax(entry_at(&body.rows[k].cells, body.first_column + i), 0);
            upper &= k > i || entry == 0;
        }
    const bool square = in->sample_is_all ? body.count == body.side : body.count <= body.side;
    if (binary || (square && hollow && (body.side > 3 || symmetric || upper)))
        return CERTAIN;
    const bool nearly = square || body.count == body.side + 1 || body.count + 1 == body.side;
    const bool numbered_header = body.count == body.side + 1 && hollow_below_first;
    return numbered_header || (square && hollow) || (nearly && (symmetric || zeros > body.side))
               ? DOUBTFUL
               : UNLIKE;
}

typedef struct matrix_reader {
    graph_draft *draft;
    const hop_table *in;
    size_t first_field, side;
    size_t label_column; /* or NO_COLUMN */
} matrix_reader;

static const char *heading_of(const matrix_reader *matrix, size_t node)
{
    const hop_table *const in = matrix->in;
    return in->header_is_comment ? "" : table_heading(in, in->columns[matrix->first_field + node]);
}

/* Headings such as V1 and V2 say nothing, but those of other rows are a mistake. */
static hop_status name_row(const matrix_reader *matrix, size_t row)
{
    const char *const label = cell_at(&matrix->in->row, matrix->label_column);
    const char *const name = *label ? label : heading_of(matrix, row);
    uint32_t node = 0;
    HOP_TRY(*name ? draft_node(matrix->draft, csv_unguarded(name), &node)
                  : draft_numbered_node(matrix->draft, row, &node));
    if (node != row)
        return draft_fail(matrix->draft, "a second row is called '%s'", excerpt_of(name).text);
    if (strcmp(name, heading_of(matrix, row)) == 0)
        return HOP_OK;
    for (size_t other = 0; *label && other < matrix->side; other++)
        if (strcmp(label, heading_of(matrix, other)) == 0)
            return draft_fail(
                matrix->draft,
                "'%s' is row %zu but column %zu; an adjacency matrix has both in one order",
                excerpt_of(label).text, row + 1, other + 1);
    return HOP_OK;
}

static hop_status read_row(matrix_reader *matrix, size_t row)
{
    HOP_TRY(name_row(matrix, row));
    for (size_t column = 0; column < matrix->side; column++) {
        double entry = 0;
        HOP_TRY(hop_table_real(matrix->in, matrix->first_field + column, &entry));
        if (entry < 0)
            return draft_fail(matrix->draft,
                              "an adjacency matrix has 0 for no edge, and nothing negative");
        if (entry == 0 || isinf(entry))
            continue;
        const char *weight =
            cell_at(&matrix->in->row, matrix->in->columns[matrix->first_field + column]);
        HOP_TRY(table_with_decimal_point(matrix->in, &weight));
        HOP_TRY(draft_weighted_edge_add(matrix->draft, (uint32_t)row, (uint32_t)column, weight));
    }
    return HOP_OK;
}

hop_status read_matrix_rows(graph_draft *draft, hop_table *in)
{
    HOP_TRY(table_start(in, &all_columns));
    const bool worded = !in->has_index && !in->columns_are_chosen && in->field_count > 1 &&
                        in->margin < 64 && !(in->value_columns >> in->margin & 1);
    matrix_reader matrix = {.draft = draft,
                            .in = in,
                            .first_field = worded,
                            .side = in->field_count - worded,
                            .label_column = worded          ? in->margin
                                            : in->has_index ? in->margin - 1
                                                            : NO_COLUMN};
    draft->direction = AT_EITHER_END;
    while (table_next(in) && in->rows <= matrix.side) {
        draft->line = in->line;
        HOP_TRY(read_row(&matrix, in->rows - 1));
    }
    HOP_TRY(draft->scope->status);
    if (in->rows != matrix.side)
        return hop_table_fail(
            in, "an adjacency matrix is square, but this has %zu columns and %s rows%s",
            matrix.side, in->rows < matrix.side ? "fewer" : "more",
            in->rows > matrix.side && !in->header
                ? "; if the first names the nodes, give --header yes"
                : "");
    return HOP_OK;
}

static hop_status read_adjacency_matrix(graph_draft *draft)
{
    hop_table *in = NULL;
    HOP_TRY(draft_sample_table(draft, &all_columns, &in));
    return read_matrix_rows(draft, in);
}

static hop_status write_adjacency_matrix(hop_scope *scope, const link_timing *network, FILE *out)
{
    const hop_topology *const topology = network->topology;
    HOP_TRY(topology_require_within(scope, topology, MOST_WRITTEN, FILE_MOST_EDGES,
                                    "an adjacency matrix"));
    char *const row = hop_alloc(scope, topology->nodes, 2);
    for (hop_id node = 0; row && graph_writes_node(topology, node); node++) {
        for (size_t at = 0; at < 2 * topology->nodes; at++)
            row[at] = at % 2 ? ' ' : '0';
        row[2 * topology->nodes - 1] = '\n';
        for (hop_port port = 0; port < topology_ports(topology, node); port++)
            if (topology_neighbor(topology, node, port) != HOP_NO_NODE)
                row[2 * topology_neighbor(topology, node, port)] = '1';
        fwrite(row, 2, topology->nodes, out);
    }
    return scope->status;
}

HOP_BUILTIN const graph_format adjacency_matrix_format = {
    .name = "matrix",
    .extensions = ".matrix .adjmat",
    .summary = "an adjacency matrix, with or without the nodes' names",
    .bare = true,
    .is_table = true,
    .read = read_adjacency_matrix,
    .write = write_adjacency_matrix,
};
