#include "run/pair_matrix.h"

#include <inttypes.h>

#include <hopstep/names.h>

enum { PAIR_FIELDS = 3 };

static hop_status tell_apart(const hop_table *in, hop_id side, bool *is_matrix)
{
    const char *chosen = NULL;
    HOP_TRY(file_option(&in->file, "columns", &chosen));
    const size_t width = in->width - in->margin;
    bool has_corner = false;
    *is_matrix = false;
    for (size_t i = 0; i < in->sample.count; i++) {
        const cells *const row = &row_in(&in->sample, i)->cells;
        if (chosen || row_names_fields(in, row))
            return HOP_OK;
        has_corner |= i == 0 && !*cell_at(row, in->margin) && row->filled == in->width;
    }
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
    HOP_TRY(table_start(*table, is_matrix ? &(table_layout){0} : pairs));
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
