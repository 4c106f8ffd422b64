/* Tells a table's titles and its header from its data. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include <hopstep/bits.h>

#include "base/text.h"
#include "io/shape.h"

enum { MOST_TITLES = 12 };

static const cells *cells_of(const hop_table *in, size_t index)
{
    return &row_in(&in->sample, index)->cells;
}

static uint64_t filled_cells(const cells *row)
{
    uint64_t mask = 0;
    for (size_t column = 0; column < hop_min(row->filled, PROFILED_COLUMNS); column++)
        mask |= (uint64_t)(*cell_at(row, column) != '\0') << column;
    return mask;
}

/* The columns of values in which this row has a word. */
static uint64_t words_above_values(const hop_table *in, const cells *row)
{
    return filled_cells(row) & ~table_values_in(in, row) & in->value_columns;
}

static bool are_equal(const char *one, const char *other)
{
    return strcmp(one, other) == 0;
}

/* Not equal, but of one series, as "node1" and "node7" are, or "host-a" and "host-b". */
static bool are_akin(const char *one, const char *other)
{
    const size_t stem = stem_length(one);
    return strncmp(one, other, stem) == 0 && !are_equal(one, other) &&
           (one[stem] == other[stem] ||
            (isdigit((unsigned char)one[stem]) && isdigit((unsigned char)other[stem])));
}

/* Whether one of a row's first two cells matches one of those in a later row that is no copy. */
static bool comes_again(const hop_table *in, size_t index,
                        bool (*match)(const char *, const char *))
{
    for (size_t later = index + 1; later < in->sample.count; later++)
        for (size_t pair = 0; pair < 4; pair++) {
            const char *const name = cell_at(cells_of(in, index), in->margin + pair / 2);
            if (*name && match(name, cell_at(cells_of(in, later), in->margin + pair % 2)) &&
                !are_equal(row_in(&in->sample, index)->text, row_in(&in->sample, later)->text))
                return true;
        }
    return false;
}

/* Whether a row has the headings of the fields. Between blanks, a longer one is a sentence. */
static bool has_headings(const hop_table *in, const cells *row)
{
    if (table_values_in(in, row) && in->layout.edge_headings)
        return false;
    size_t usual = 0;
    for (size_t column = 0; column < hop_min(row->filled, PROFILED_COLUMNS); column++)
        usual += heading_is_usual(in, cell_at(row, column));
    if (in->separator != BLANKS)
        return row_names_fields(in, row) || (usual >= 2 && cells_fit(row, in->width));
    return row->filled <= in->width && (row_names_fields(in, row) || usual >= 2);
}

/* Whether a row's headings are the first cells of the rows below, as around a matrix. */
static bool heads_labelled_rows(const hop_table *in, size_t index)
{
    const size_t side = in->width - in->margin - 1, below = in->sample.count - index - 1;
    bool same = side >= 2 && (in->sample_is_all ? below == side : below <= side);
    for (size_t i = 1; same && i <= below; i++)
        same = are_equal(cell_at(cells_of(in, index), in->margin + i),
                         cell_at(cells_of(in, index + i), in->margin));
    return same && !table_is_value(in, cell_at(cells_of(in, index), in->margin));
}

/* pandas and R write the rows' labels in a first column without a heading. pandas heads columns
 * that have no names with 0, 1, 2 and so on. */
static bool heads_index(const hop_table *in, size_t index)
{
    const cells *const row = cells_of(in, index);
    const char *const corner = cell_at(row, in->margin);
    if (row->filled != in->width || in->width < in->margin + 2)
        return false;
    if (!in->layout.fields && heads_labelled_rows(in, index))
        return true;
    if (*corner && !are_equal(corner, "Unnamed: 0"))
        return false;
    if (in->layout.has_labels)
        return true;
    bool words = true, counts = true;
    for (size_t column = in->margin + 1; column < row->filled; column++) {
        const char *const cell = cell_at(row, column);
        char number[24];
        snprintf(number, sizeof number, "%zu", column - in->margin - 1);
        words &= *cell && !table_is_value(in, cell);
        counts &= are_equal(cell, number);
    }
    const bool numbered = index + 1 < in->sample.count &&
                          table_is_value(in, cell_at(cells_of(in, index + 1), in->margin));
    return counts || (words && (words_above_values(in, row) || numbered));
}

typedef enum row_role { DATA, HEADER, TITLE_OR_HEADER, DATA_OR_HEADER } row_role;

/* Where any word may be a node, headings count only if no node is called like them. */
static row_role role_among_names(const hop_table *in, size_t index)
{
    const cells *const row = cells_of(in, index);
    const bool recurs = row->filled >= 2 && comes_again(in, index, are_equal);
    if (has_headings(in, row)) {
        if (in->layout.names_are_literal ? in->separator != BLANKS
                                         : words_above_values(in, row) && cells_fit(row, in->width))
            return HEADER;
        if (comes_again(in, index, are_akin) || (recurs && in->separator == BLANKS))
            return DATA;
        return recurs ? DATA_OR_HEADER : HEADER;
    }
    if (recurs || (table_values_in(in, row) & in->value_columns))
        return DATA;
    if (words_above_values(in, row) ||
        (index + 1 < in->sample.count && has_headings(in, cells_of(in, index + 1)) &&
         !comes_again(in, index + 1, are_equal) && !comes_again(in, index + 1, are_akin)))
        return TITLE_OR_HEADER;
    /* Two words are an edge, also without the weight that others have. */
    return row->filled == in->margin + 2 || row->filled == in->width ? DATA : TITLE_OR_HEADER;
}

static row_role role_of(const hop_table *in, size_t index, const char *chosen)
{
    const cells *const row = cells_of(in, index);
    const uint64_t values = table_values_in(in, row), fitting = values & in->value_columns;
    if (heads_index(in, index) || row_names_chosen(row, chosen) ||
        row_names_chosen(row, in->layout.column))
        return HEADER;
    if (in->layout.edge_headings)
        return role_among_names(in, index);
    if (!in->value_columns && (values || index > 0))
        return DATA;
    if (!fitting)
        return has_headings(in, row) && row->filled >= hop_min(in->width, 2) ? HEADER
                                                                             : TITLE_OR_HEADER;
    const bool starts_with_value = fitting & in->value_columns & -in->value_columns;
    if (!cells_fit(row, in->width)) /* "Results of run 3" has a number, but is still a title */
        return starts_with_value || row->filled < hop_count_ones(values) + 2 ? DATA
                                                                             : TITLE_OR_HEADER;
    return words_above_values(in, row) && in->layout.fields && !in->layout.is_name ? DATA_OR_HEADER
                                                                                   : DATA;
}

/* Whether a row that is no data has a header's shape. If it is ragged, the rows below are refused:
 * under "key", the row "1,234" is one number and not two. */
static bool may_be_header(const hop_table *in, const sample_row *row)
{
    if (cells_fit(&row->cells, in->width))
        return row->cells.filled > in->margin + 1 || in->width == in->margin + 1;
    const bool is_list = !in->layout.fields || !in->layout.fields[1];
    return in->separator != BLANKS && !strchr(row->text, ' ') && row[1].line == row->line + 1 &&
           (row->cells.filled > 1 || (is_list && in->separator == ','));
}

/* Whether a row that might be the header may be a title over the real one. If not, what follows is
 * a bad row of data, and must not vanish as a header. */
static bool may_be_title(const hop_table *in, const sample_row *row)
{
    return row[1].line > row->line + 1 || row->cells.filled != in->width ||
           (in->separator == BLANKS && in->width > 1);
}

/* Sets `above` to the rows that are no data. */
static hop_status judge_rows(hop_table *in, const char *chosen, size_t *above)
{
    for (*above = 0; *above < hop_min(in->sample.count, MOST_TITLES); ++*above) {
        const sample_row *const row = row_in(&in->sample, *above);
        const row_role role = role_of(in, *above, chosen);
        if (role == HEADER) {
            in->header = row;
            ++*above;
            return HOP_OK;
        }
        if (role == DATA_OR_HEADER && !in->header)
            return table_fail_at(in, row->line,
                                 "'%s' may be a header or data; give --header yes or --header no",
                                 excerpt_of(row->text).text);
        if (role != TITLE_OR_HEADER || (in->header && !may_be_title(in, in->header)))
            break;
        const bool is_last = *above + 1 == in->sample.count;
        in->header = is_last || may_be_header(in, row) ? row : NULL;
    }
    in->header_is_guess = in->header != NULL;
    return HOP_OK;
}

/* numpy and SNAP write the header as the last comment above the rows. */
static const sample_row *fitting_comment(hop_table *in)
{
    hop_scope *const scope = in->file.scope;
    sample_row *last = NULL;
    for (size_t i = 0; in->sample.count && i < in->comments.count; i++) {
        sample_row *const comment = row_in(&in->comments, i);
        if (comment->line < row_in(&in->sample, 0)->line &&
            comment->text[strspn(comment->text, "#% \t")])
            last = comment;
    }
    char *const words =
        last ? hop_format(scope, "%s", last->text + strspn(last->text, "#% \t")) : NULL;
    const bool fits = words && cells_split(scope, words, in->separator, 1, &last->cells) &&
                      last->cells.filled == in->width;
    return fits ? last : NULL;
}

/* A single word above numbers may be a mistyped value, and a sentence a title. */
static bool is_plain_header(const hop_table *in)
{
    const uint64_t words = words_above_values(in, &in->header->cells);
    if (!in->header_is_guess)
        return true;
    if (strpbrk(in->header->text, "0123456789"))
        return false;
    if (in->layout.edge_headings || !words)
        return words && !(words >> in->margin & 3);
    const char *const word = cell_at(&in->header->cells, hop_lowest_bit(words));
    return hop_count_ones(words) > 1 ||
           is_one_of(word, "key keys value values number numbers data coefficient coefficients");
}

static hop_status read_header_choice(hop_table *in)
{
    const char *given = NULL;
    HOP_TRY(file_option(&in->file, "header", &given));
    if (given && !is_one_of(given, "yes no"))
        return hop_fail(in->file.scope, HOP_BAD_INPUT, "--header takes yes|no, not '%s'", given);
    in->header_choice = !given ? HEADER_UNSAID : starts_with(given, "y") ? HEADER_YES : HEADER_NO;
    return HOP_OK;
}

hop_status table_find_header(hop_table *in, const char *chosen)
{
    size_t above = 0;
    HOP_TRY(read_header_choice(in));
    const sample_row *const comment =
        in->header_choice == HEADER_UNSAID ? fitting_comment(in) : NULL;
    if (in->header_choice == HEADER_YES && in->sample.count > 0)
        in->header = row_in(&in->sample, above++);
    else if (comment && in->layout.edge_headings && has_headings(in, &comment->cells) &&
             (in->separator == BLANKS || !has_headings(in, cells_of(in, 0))))
        above = 0; /* the first row is then an edge, whatever its nodes are called */
    else if (in->header_choice == HEADER_UNSAID && !in->layout.ragged)
        HOP_TRY(judge_rows(in, chosen, &above));
    for (size_t i = 0; i < above; i++) {
        const sample_row *const row = row_in(&in->sample, i);
        if (row != in->header || !is_plain_header(in))
            table_warn_at(in, row->line, "took '%s' for a %s", excerpt_of(row->text).text,
                          row == in->header ? "header" : "title");
    }
    if (in->header) {
        const size_t index = (size_t)(in->header - row_in(&in->sample, 0));
        const char *const corner = cell_at(&in->header->cells, in->margin);
        in->has_index = heads_index(in, index) || (!*corner && in->width > in->margin + 1);
        in->margin += in->has_index;
        if (!cells_fit(&in->header->cells, in->width))
            in->width = in->header->cells.filled;
    }
    if (above > 0)
        in->sample = (hop_vector){row_in(&in->sample, above), in->sample.count - above, 0};
    in->header_is_comment = !in->header && comment;
    if (in->header_is_comment)
        in->header = comment;
    return in->file.scope->status;
}
