/* Streams a table's rows, and holds each to the shape of the first. */
#include "io/table.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include <hopstep/bits.h>

#include "base/number.h"
#include "base/text.h"
#include "io/shape.h"

enum { LEAST_COUNTED = 3 }; /* among fewer values, the first often counts the others by chance */

hop_status table_fail_at(const hop_table *in, uint64_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const hop_status status = fail_at_line(in->file.scope, in->file.path, line, format, arguments);
    va_end(arguments);
    return status;
}

hop_status hop_table_fail(const hop_table *in, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const hop_status status =
        fail_at_line(in->file.scope, in->file.path, in->line, format, arguments);
    va_end(arguments);
    return status;
}

void table_warn_at(const hop_table *in, uint64_t line, const char *format, ...)
{
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    hop_warn(in->file.scope, "%s:%" PRIu64 ": %s", in->file.path, line, text);
}

hop_status table_start(hop_table *in, const table_layout *layout)
{
    const char *chosen = NULL;
    in->layout = *layout;
    HOP_TRY(file_option(&in->file, "columns", &chosen));
    HOP_TRY(table_find_header(in, chosen));
    in->line = in->header ? in->header->line : in->sample.count ? row_in(&in->sample, 0)->line : 1;
    if (layout->ragged && chosen)
        return hop_table_fail(in, "--columns does not apply to rows of any length");
    return layout->ragged ? HOP_OK : table_choose_columns(in, chosen);
}

hop_status table_open(const input_file *file, const table_layout *layout, hop_table **in)
{
    line_reader *source = NULL;
    HOP_TRY(lines_open_input(file, &source));
    HOP_TRY(table_sample(file, source, layout, in));
    return table_start(*in, layout);
}

const char *table_comment(const hop_table *in, const char *text)
{
    for (size_t i = 0; i < in->comments.count; i++) {
        const sample_row *const comment = row_in(&in->comments, i);
        const bool above = !in->sample.count || comment->line < row_in(&in->sample, 0)->line;
        if (above && strstr(comment->text, text))
            return strstr(comment->text, text);
    }
    return NULL;
}

/* The sample's lines in their order, and then the file's. The text may be cut up. */
static hop_status next_line(hop_table *in, char **line, line_kind *kind)
{
    struct table_progress *const at = in->progress;
    const sample_row *const row =
        at->next_row < in->sample.count ? row_in(&in->sample, at->next_row) : NULL;
    const sample_row *const comment =
        at->next_comment < in->comments.count ? row_in(&in->comments, at->next_comment) : NULL;
    if (!row && !comment)
        return table_next_line(in, line, kind);
    *kind = row && (!comment || row->line < comment->line) ? LINE_OF_CELLS : LINE_MARKED;
    ++*(*kind == LINE_OF_CELLS ? &at->next_row : &at->next_comment);
    in->line = (*kind == LINE_OF_CELLS ? row : comment)->line;
    *line = hop_format(in->file.scope, "%s", (*kind == LINE_OF_CELLS ? row : comment)->text);
    return in->file.scope->status;
}

/* Whether a row that starts like a comment has the width, and values where the fields have them. */
static bool has_shape_of_data(const hop_table *in)
{
    if (in->layout.ragged || !cells_fit(&in->row, in->width) || in->row.filled < in->field_count ||
        (in->separator == BLANKS && !*(cell_at(&in->row, 0) + strspn(cell_at(&in->row, 0), "#%"))))
        return false;
    const uint64_t missing = in->value_columns & ~table_values_in(in, &in->row);
    for (size_t field = 0; field < in->field_count; field++)
        if (in->columns[field] < PROFILED_COLUMNS && missing >> in->columns[field] & 1)
            return false;
    return true;
}

/* Such a row is data below a header. Elsewhere it is a comment, of which the user is told. */
static hop_status judge_marked_row(hop_table *in, bool *is_data)
{
    const bool headed = in->header && !in->header_is_comment;
    const char *const first = cell_at(&in->row, 0);
    *is_data = false;
    if ((headed && in->line < in->header->line) || !has_shape_of_data(in))
        return HOP_OK;
    const bool spaced = first[1] == ' ';
    if (headed && spaced)
        return hop_table_fail(in, "this may be a comment or a row; delete it, or put its first "
                                  "cell in quotes");
    *is_data = headed || (in->header_choice == HEADER_NO && !spaced);
    const bool is_header = in->header_is_comment && in->line == in->header->line &&
                           (in->columns_are_named || in->value_columns);
    if (*is_data || spaced || is_header || in->progress->spoke_of_comment)
        return HOP_OK;
    in->progress->spoke_of_comment = true;
    table_warn_at(in, in->line, "took this row for a comment; with --header no it is data");
    return HOP_OK;
}

static bool has_only_weights_beyond_fields(const hop_table *in)
{
    double weight = 0;
    for (size_t column = in->field_count; column < in->row.filled; column++)
        if (parse_real(cell_at(&in->row, column), &weight) != NUMBER_OK &&
            *cell_at(&in->row, column) != '{')
            return false;
    return in->row.filled >= in->field_count;
}

static hop_status refuse_ragged(const hop_table *in)
{
    const size_t count = in->row.filled > in->width ? in->row.filled : in->row.texts.count;
    const char *advice = "";
    if (in->rows == 0 && !in->header)
        advice = "; if it is a line of counts or a title, give --skip-rows";
    else if (in->separator == ',' && count > in->width)
        advice = "; a cell with a comma needs quotes, and numbers take a decimal point";
    else if (in->separator == BLANKS && count > in->width)
        advice = in->width == 1 ? "; write one value a line" : "; a name with blanks needs quotes";
    return hop_table_fail(in, "%zu field%s, but %s %zu%s%s", count, plural(count),
                          in->header && !in->header_is_comment ? "the header has"
                                                               : "the other rows have",
                          in->width, advice,
                          in->layout.edge_headings && !in->header
                              ? "; an adjacency list needs --graph-format adjacency, and weights "
                                "in only some rows --columns 1,2"
                              : "");
}

/* A count, a rate or a time would change the answer, so no number is dropped without a reason. */
static hop_status check_unused_cells(const hop_table *in)
{
    for (size_t column = in->margin; column < in->row.filled; column++) {
        const char *const cell = cell_at(&in->row, column);
        if (column_is_among(column, in->columns, in->field_count + in->optional_count) || !*cell ||
            strcmp(cell, "{}") == 0)
            continue;
        in->progress->unused = hop_min(in->progress->unused, column);
        if (!in->layout.ignores_others && cell_resembles_number(cell) &&
            !table_may_ignore(in, column))
            return hop_table_fail(in,
                                  "column %zu (%s) might change the answer, but has no meaning "
                                  "here; to leave it out, name the others with --columns",
                                  column + 1, excerpt_of(table_heading(in, column)).text);
    }
    return HOP_OK;
}

/* A spreadsheet's row of totals would pass for one more value. Above the last it may be a name. */
static void watch_for_totals(const hop_table *in)
{
    struct table_progress *const seen = in->progress;
    if (seen->total_line && !seen->spoke_of_total)
        table_warn_at(in, seen->total_line, "took this row for data, though it may hold totals");
    seen->spoke_of_total |= seen->total_line != 0;
    seen->total_line = 0;
    seen->last_is_unlabelled = true;
    for (size_t column = 0; column < in->row.filled; column++) {
        const char *cell = cell_at(&in->row, column);
        seen->last_is_unlabelled &= !*cell || column == in->columns[0];
        if (!isalpha((unsigned char)*cell))
            continue;
        cell += starts_with(cell, "grand ") ? strcspn(cell, " ") + 1 : 0;
        if (word_is_among(cell, strcspn(cell, ":"),
                          "total totals subtotal sum average mean summe gesamt"))
            seen->total_line = in->line;
    }
    seen->unlabelled_rows += seen->last_is_unlabelled;
}

static hop_status check_list(const hop_table *in)
{
    struct table_progress *const seen = in->progress;
    seen->last_row_line = in->line;
    if (in->rows == 0) {
        seen->first_line = in->line;
        if (parse_unsigned(cell_at(&in->row, in->columns[0]), &seen->first_value) != NUMBER_OK)
            seen->first_value = 0;
    }
    if (in->width > 1)
        watch_for_totals(in);
    else if (in->rows > 0 && in->line > seen->last_line + 1 && !in->layout.unordered &&
             strcasestr(in->file.path, ".csv"))
        return table_fail_at(in, in->line - 1,
                             "an empty cell, in a list whose positions matter; give it a value, "
                             "or delete its line");
    return HOP_OK;
}

static hop_status check_row(const hop_table *in)
{
    if (in->layout.ragged)
        return HOP_OK;
    if (!cells_fit(&in->row, in->width) &&
        !(in->weights_are_optional && has_only_weights_beyond_fields(in)))
        return refuse_ragged(in);
    for (size_t column = 0; column + in->has_index < in->margin; column++)
        if (*cell_at(&in->row, column))
            return hop_table_fail(in, "column %zu is empty in the rows above, but not here",
                                  column + 1);
    if (in->field_count == 1)
        HOP_TRY(check_list(in));
    const bool has_others = hop_max(in->width, in->row.filled) > in->margin + in->field_count;
    return has_others && !in->columns_are_chosen && !in->layout.reads_others
               ? check_unused_cells(in)
               : HOP_OK;
}

static void finish(const hop_table *in)
{
    const struct table_progress *const seen = in->progress;
    if (seen->total_line)
        table_fail_at(in, seen->total_line, "a row of totals is no data; delete it");
    else if (seen->last_is_unlabelled && seen->unlabelled_rows == 1 && in->rows > LEAST_COUNTED)
        table_warn_at(in, seen->last_row_line,
                      "took this row for data, though it has no label, as a total has none");
    else if (in->width == 1 && !in->header && in->header_choice == HEADER_UNSAID &&
             seen->first_value >= LEAST_COUNTED && seen->first_value == in->rows - 1)
        table_warn_at(in, seen->first_line,
                      "took %" PRIu64 " for a value, though it is the number of those that follow; "
                      "--skip-rows skips a count, and --header no keeps a value",
                      seen->first_value);
    else if (seen->unused != NO_COLUMN)
        hop_warn(in->file.scope, "%s: did not use column %zu%s%s%s%s", in->file.path,
                 seen->unused + 1, *table_heading(in, seen->unused) ? " (" : "",
                 excerpt_of(table_heading(in, seen->unused)).text,
                 *table_heading(in, seen->unused) ? ")" : "",
                 in->width > in->margin + in->field_count + 1 ? " and others" : "");
}

/* `*found` stays false for a line that is no row. */
static hop_status take_line(hop_table *in, char *line, line_kind kind, bool *found)
{
    const size_t width = in->header && !in->header_is_comment ? in->width : 1;
    const bool split = cells_split(in->file.scope, line, in->separator, width, &in->row);
    if (kind == LINE_MARKED && split)
        HOP_TRY(judge_marked_row(in, found));
    else if (kind == LINE_OF_CELLS && !split)
        return hop_table_fail(in, "a quote is not closed at the end of its field");
    else /* A lone "" is a missing value, and several are an empty row. */
        *found = kind == LINE_OF_CELLS && (in->row.filled > 0 || in->width == 1);
    HOP_TRY(*found ? check_row(in) : in->file.scope->status);
    in->progress->last_line = in->line;
    in->rows += *found;
    return HOP_OK;
}

bool table_next(hop_table *in)
{
    for (bool found = false; !found;) {
        char *line = NULL;
        line_kind kind = LINE_EMPTY;
        if (next_line(in, &line, &kind) != HOP_OK)
            return false;
        if (!line)
            finish(in);
        if (!line || take_line(in, line, kind, &found) != HOP_OK)
            return false;
    }
    return true;
}

bool hop_table_has(const hop_table *in, size_t field)
{
    return field < in->field_count + in->optional_count && in->columns[field] != NO_COLUMN;
}

uint64_t hop_table_line(const hop_table *in)
{
    return in->line;
}

hop_status hop_table_text(const hop_table *in, size_t field, const char **text)
{
    if (!hop_table_has(in, field))
        return hop_fail(in->file.scope, HOP_FAILED, "a table of %zu fields has no field %zu",
                        in->field_count, field);
    *text = cell_at(&in->row, in->columns[field]);
    return **text ? HOP_OK
                  : hop_table_fail(in, "no value in column %zu: the cell is empty",
                                   in->columns[field] + 1);
}
