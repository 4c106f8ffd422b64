#include "run/pair_matrix.h"

#include <inttypes.h>

#include <hopstep/names.h>

enum { PAIR_FIELDS = 3 };

/* The first row that has all columns, if its first cell is empty; else NULL. */
static const sample_row *row_with_corner(const hop_table *in)
{
    for (size_t i = 0; i < in->sample.count; i++) {
        const sample_row *const row = row_in(&in->sample, i);
        if (row->cells.filled > in->margin + 1)
            return row->cells.filled == in->width && !*cell_at(&row->cells, in->margin) ? row
                                                                                        : NULL;
    }
    return NULL;
}

/* A matrix without labels has an empty corner too, if its diagonal is empty. */
static bool has_labels(const hop_table *in, hop_id side)
{
    const sample_row *const first = row_with_corner(in);
    if (!first || first == row_in(&in->sample, in->sample.count - 1))
        return false;
    return in->width - in->margin != side || *cell_at(&first[1].cells, in->margin + 1) ||
           (in->sample_is_all && in->sample.count < side);
}

static hop_status tell_apart(const hop_table *in, hop_id side, bool *is_matrix)
{
    const char *chosen = NULL;
    HOP_TRY(file_option(&in->file, "columns", &chosen));
    const size_t width = in->width - in->margin;
    const bool has_corner = row_with_corner(in);
    *is_matrix = false;
    for (size_t i = 0; i < in->sample.count; i++)
        if (chosen || row_names_fields(in, &row_in(&in->sample, i)->cells))
            return HOP_OK;
    if (width == PAIR_FIELDS && side == PAIR_FIELDS && in->sample.count == PAIR_FIELDS &&
        !has_corner)
        return table_fail_at(in, row_in(&in->sample, 0)->line,
                             "this may be three pairs or a matrix; head the columns with from, to "
                             "and rate, or label the rows and columns with their nodes");
    *is_matrix = width > PAIR_FIELDS || has_corner || (width == side && width < PAIR_FIELDS);
    return HOP_OK;
}

hop_status pair_matrix_open(const input_file *file, const table_layout *pairs, hop_id side,
                            hop_table **table)
{
    line_reader *source = NULL;
    bool is_matrix;
    HOP_TRY(lines_open_input(file, &source));
    HOP_TRY(table_sample(file, source, pairs, table));
    HOP_TRY(tell_apart(*table, side, &is_matrix));
    const table_layout matrix = {.has_labels = has_labels(*table, side)};
    HOP_TRY(table_start(*table, is_matrix ? &matrix : pairs));
    const hop_table *const in = *table;
    if (!is_matrix || in->has_index || in->field_count == side)
        return HOP_OK;
    return hop_table_fail(in,
                          "%zu columns, but a row is FROM TO and a value, or one of a matrix with "
                          "%" PRIu64 " columns; a matrix with labels needs an empty corner",
                          in->field_count, side);
}

static hop_name terminal_name(const hop_topology *topology, hop_id index)
{
    return hop_topology_name(topology, hop_topology_terminal(topology, index));
}

hop_status pair_matrix_read_row(const hop_table *in, const hop_topology *topology, hop_id side,
                                hop_status (*read)(void *user, const hop_table *row), void *user)
{
    if (!in->has_index && in->rows > side)
        return hop_table_fail(in,
                              "the matrix has more than %" PRIu64 " rows; if the first names "
                              "the columns, give --header yes",
                              side);
    const char *texts[PAIR_FIELDS];
    hop_table pair = *in;
    pair.row = (cells){{texts, PAIR_FIELDS, 0}, PAIR_FIELDS};
    pair.columns = (const size_t[]){0, 1, 2};
    pair.field_count = PAIR_FIELDS;
    const bool headed = in->header && !in->header_is_comment;
    /* Under headings, rows without labels are in the order of the columns. */
    const hop_name from =
        in->has_index || headed ? (hop_name){0} : terminal_name(topology, in->rows - 1);
    texts[0] = in->has_index ? cell_at(&in->row, in->margin - 1)
               : headed      ? table_heading(in, in->margin + in->rows - 1)
                             : from.text;
    for (size_t field = 0; field < in->field_count; field++) {
        if (!*(texts[2] = cell_at(&in->row, in->columns[field])))
            continue;
        const hop_name to = headed ? (hop_name){0} : terminal_name(topology, field);
        texts[1] = headed ? table_heading(in, in->columns[field]) : to.text;
        HOP_TRY(read(user, &pair));
    }
    return HOP_OK;
}

hop_status pair_matrix_close(const hop_table *in, hop_id side)
{
    if (in->has_index || in->rows == side)
        return HOP_OK;
    return hop_table_fail(in,
                          "the matrix has %" PRIu64 " columns, but only %" PRIu64 " rows; "
                          "write 0 in a row without values",
                          side, in->rows);
}
