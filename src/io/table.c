#include "io/table.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "base/text.h"
#include "io/sample.h"
#include "io/totals.h"

enum { SAMPLE_ROWS = 128, SAMPLE_BYTES = 1 << 20 };
#define ALL_FIELDS SIZE_MAX

struct table_state {
    table_layout layout;
    sample_row rows[SAMPLE_ROWS];
    sample first;    /* those rows, which table_next replays */
    size_t replayed; /* the next of them */
    size_t margin;   /* empty columns at the left */
    const sample_row *header;
    vector comments; /* of char */
    sample_row last_comment;
    size_t width;  /* of a rectangular table; 0 until it is known */
    size_t chosen; /* the only field that the caller sees, or ALL_FIELDS */
    totals_watch totals;
    vector cells;
    vector joined; /* of char: a row that spans lines */
    char where[MESSAGE_SIZE / 2];
};

hop_status table_fail(const table *in, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const hop_status status = lines_vfail(in->source, in->line, format, arguments);
    va_end(arguments);
    return status;
}

const char *table_where(const table *in)
{
    snprintf(in->state->where, sizeof in->state->where, "%s:%" PRIu64, in->source->path, in->line);
    return in->state->where;
}

/* Adds a line and a newline to a text. */
static hop_status append_line(const table *in, vector *text, const char *line)
{
    const size_t size = strlen(line) + 2;
    if (!vector_reserve(in->source->scope, text, size, 1))
        return HOP_NO_RESOURCE;
    snprintf((char *)text->items + text->count, size, "%s\n", line);
    text->count += size - 1;
    return HOP_OK;
}

/* A spreadsheet's cell may hold line breaks. */
static hop_status join_lines(table *in, char **line)
{
    vector *const joined = &in->state->joined;
    joined->count = 0;
    HOP_TRY(append_line(in, joined, *line));
    do {
        HOP_TRY(lines_next(in->source, line));
        if (!*line || joined->count > SAMPLE_BYTES)
            return table_fail(in, "a quote is not closed");
        HOP_TRY(append_line(in, joined, *line));
    } while (line_is_open(*line, true));
    *line = joined->items;
    (*line)[joined->count - 1] = '\0';
    return HOP_OK;
}

static hop_status keep_comment(table *in, const char *line)
{
    struct table_state *const state = in->state;
    const char *const words = line + strspn(line, "#% \t");
    if (state->first.count > 0 || state->comments.count > SAMPLE_BYTES || !*words ||
        !strpbrk(line, "#%"))
        return HOP_OK;
    HOP_TRY(append_line(in, &state->comments, line));
    hop_free(in->source->scope, state->last_comment.text);
    state->last_comment.line = in->line;
    state->last_comment.text = scope_printf(in->source->scope, "%s", words);
    return in->source->scope->status;
}

static hop_status next_line(table *in, char **line)
{
    for (;;) {
        HOP_TRY(lines_next(in->source, line));
        in->line = in->source->line;
        if (!*line)
            return HOP_OK;
        if (!line_is_void(*line))
            return line_is_open(*line, false) ? join_lines(in, line) : HOP_OK;
        HOP_TRY(keep_comment(in, *line));
    }
}

/* Excel's first line "sep=;". */
static bool declares_separator(const char *line)
{
    return starts_with(line, "sep=") && line[4] && line[4] != '"' && !line[5];
}

static hop_status read_sample(table *in)
{
    struct table_state *const state = in->state;
    state->first.rows = state->rows;
    for (size_t bytes = 0; state->first.count < SAMPLE_ROWS && bytes < SAMPLE_BYTES;) {
        char *line = NULL;
        HOP_TRY(next_line(in, &line));
        if (!line)
            break;
        if (state->first.count == 0 && declares_separator(line)) {
            state->first.separator = line[4];
            continue;
        }
        char *const copy = scope_printf(in->source->scope, "%s", line);
        if (!copy)
            return HOP_NO_RESOURCE;
        state->rows[state->first.count++] = (sample_row){.line = in->line, .text = copy};
        bytes += strlen(copy);
    }
    return HOP_OK;
}

/* A bad quote is left for table_next to report: in a title it does no harm. */
static hop_status split_row(hop_scope *scope, char separator, sample_row *row)
{
    char *const copy = scope_printf(scope, "%s", row->text);
    if (copy)
        cells_split(scope, copy, separator, &row->cells);
    return scope->status;
}

static hop_status split_sample(hop_scope *scope, struct table_state *state)
{
    for (sample_row *row = state->rows; row < state->rows + state->first.count; row++)
        HOP_TRY(split_row(scope, state->first.separator, row));
    if (state->last_comment.text)
        HOP_TRY(split_row(scope, state->first.separator, &state->last_comment));
    state->margin = sample_margin(state->first);
    for (sample_row *row = state->rows; row < state->rows + state->first.count; row++)
        if (row->cells.count > state->margin) {
            row->cells.items = (char **)row->cells.items + state->margin;
            row->cells.count -= state->margin;
        }
    return HOP_OK;
}

/* How many of the row's cells have that text; `*field` is the first of them. */
static size_t count_cells(const sample_row *row, const char *text, size_t *field)
{
    size_t matches = 0;
    for (size_t i = 0; row && i < row->cells.count; i++)
        if (strcasecmp(((char **)row->cells.items)[i], text) == 0 && matches++ == 0)
            *field = i;
    return matches;
}

/* A number is a column's position, unless it is too large for one and heads a column: a year. */
static bool is_heading_in(const sample_row *row, size_t margin, const char *column)
{
    uint64_t number = 0;
    size_t field = 0;
    return count_cells(row, column, &field) > 0 &&
           (parse_unsigned(column, &number) != NUMBER_OK || number > margin + row->cells.count);
}

/* The row that has the name of the column asked for is the header, whatever it looks like. */
static preamble find_preamble(const struct table_state *state)
{
    const char *const column = state->layout.heading;
    preamble above = sample_preamble(state->first, &state->last_comment, state->layout.names);
    const sample_row *const next =
        above.rows < state->first.count ? &state->rows[above.rows] : NULL;
    if (column && is_heading_in(above.header, state->margin, column))
        above.plain_header = true;
    else if (column && !above.plain_header && is_heading_in(next, state->margin, column))
        above = (preamble){.rows = above.rows + 1, .header = next, .plain_header = true};
    return above;
}

/* Whatever is skipped, but for an unmistakable header, is said: it might have been data. */
static void skip_preamble(table *in, preamble above)
{
    struct table_state *const state = in->state;
    state->replayed = above.rows;
    state->header = above.header;
    state->width = above.header ? above.header->cells.count : 0;
    for (const sample_row *row = state->rows; row < state->rows + above.rows; row++)
        if (row != above.header || !above.plain_header)
            hop_warn(in->source->scope, "%s:%" PRIu64 ": took '%s' for a %s", in->source->path,
                     row->line, excerpt_of(row->text).text,
                     row == above.header ? "header" : "title");
    in->line = state->first.count ? (above.header ? above.header : state->rows)->line : 1;
}

hop_status table_open(hop_scope *scope, const char *path, const table_layout *layout, table **in)
{
    *in = hop_alloc(scope, 1, sizeof **in);
    struct table_state *const state = hop_alloc(scope, 1, sizeof *state);
    if (!*in || !state)
        return HOP_NO_RESOURCE;
    (*in)->state = state;
    state->layout = *layout;
    state->chosen = ALL_FIELDS;
    HOP_TRY(lines_open(scope, path, &(*in)->source));
    HOP_TRY(read_sample(*in));
    if (!state->first.separator)
        state->first.separator = sample_separator(state->first);
    HOP_TRY(split_sample(scope, state));
    skip_preamble(*in, find_preamble(state));
    return HOP_OK;
}

hop_status table_open_column(hop_scope *scope, const char *path, const char *column, table **in)
{
    const table_layout list = {.most = column ? 0 : 1, .rectangular = true, .heading = column};
    HOP_TRY(table_open(scope, path, &list, in));
    size_t *const chosen = &(*in)->state->chosen;
    *chosen = 0;
    return column ? table_find_column(*in, "--column", column, chosen) : HOP_OK;
}

const char *table_comments(const table *in)
{
    return in->state->comments.count ? in->state->comments.items : "";
}

size_t table_headings(const table *in)
{
    return in->state->header ? in->state->header->cells.count : 0;
}

const char *table_heading(const table *in, size_t field)
{
    return field < table_headings(in) ? ((char **)in->state->header->cells.items)[field] : "";
}

size_t table_field_headed(const table *in, const char *heading, size_t otherwise)
{
    count_cells(in->state->header, heading, &otherwise);
    return otherwise;
}

hop_status table_find_column(const table *in, const char *option, const char *column, size_t *field)
{
    const sample_row *const header = in->state->header;
    uint64_t number = 0;
    if (parse_unsigned(column, &number) == NUMBER_OK &&
        !is_heading_in(header, in->state->margin, column)) {
        *field = number - 1 - in->state->margin;
        return number > in->state->margin ? HOP_OK
                                          : table_fail(in, "%s %s: the first column is %zu", option,
                                                       column, in->state->margin + 1);
    }
    if (!header)
        return table_fail(in, "%s %s: no header names the columns; give a number from 1", option,
                          column);
    const size_t matches = count_cells(header, column, field);
    return matches == 1 ? HOP_OK
                        : table_fail(in, "%s %s: the header '%s' has %s; give a number from 1",
                                     option, column, excerpt_of(header->text).text,
                                     matches ? "that name twice" : "no such name");
}

static const char *comma_hint(const table *in)
{
    return in->state->first.separator == ','
               ? " (numbers take a decimal point, no decimal comma or thousands separator)"
               : "";
}

/* Whether a chosen column is in its place although the row's width is odd. A missing cell between
 * blanks would move it, and so would a comma inside a number. */
static bool keeps_column(const table *in)
{
    const struct table_state *const state = in->state;
    return state->chosen != ALL_FIELDS && state->layout.heading &&
           state->first.separator != BLANKS &&
           (state->first.separator != ',' || (state->header && in->count < state->width));
}

static hop_status check_width(table *in)
{
    struct table_state *const state = in->state;
    const table_layout *const layout = &state->layout;

    if (!layout->row && layout->most == 1 && in->count > 1)
        return table_fail(in,
                          "%zu fields in a row; write one value a line%s, start a title with #, "
                          "or choose a column with --column",
                          in->count, comma_hint(in));
    if (in->count < layout->least || (layout->most && in->count > layout->most))
        return table_fail(in, "%zu field%s, but a row is %s%s", in->count, plural(in->count),
                          layout->row ? layout->row : "of another length",
                          in->count < layout->least ? "" : comma_hint(in));
    if (state->width == 0)
        state->width = in->count;
    if (layout->rectangular && in->count != state->width && !keeps_column(in))
        return table_fail(in, "%zu field%s, but the rows above have %zu%s", in->count,
                          plural(in->count), state->width, comma_hint(in));
    return HOP_OK;
}

static hop_status take_row(table *in, char *line)
{
    struct table_state *const state = in->state;
    const split_result split =
        cells_split(in->source->scope, line, state->first.separator, &state->cells);
    if (split != SPLIT_OK)
        return table_fail(in, "a quote is not closed at the end of its field");
    in->fields = state->cells.items;
    in->count = state->cells.count;
    for (size_t i = 0; i < state->margin && in->count > 0; i++, in->fields++, in->count--)
        if (**in->fields)
            return table_fail(in, "column %zu is empty in the rows above, but not here", i + 1);
    if (in->count == 0)
        return HOP_OK;
    HOP_TRY(check_width(in));
    if (state->chosen == ALL_FIELDS)
        return HOP_OK;
    if (state->chosen >= in->count || !*in->fields[state->chosen])
        return table_fail(in, "no value in column %zu", state->margin + state->chosen + 1);
    totals_note_row(&state->totals, in, state->chosen);
    in->fields += state->chosen;
    in->count = 1;
    return HOP_OK;
}

bool table_next(table *in)
{
    struct table_state *const state = in->state;
    do {
        char *line = NULL;
        if (state->replayed < state->first.count) {
            in->line = state->rows[state->replayed].line;
            line = state->rows[state->replayed++].text;
        } else if (next_line(in, &line) != HOP_OK)
            return false;
        if (!line)
            totals_check_end(&state->totals, in);
        if (!line || take_row(in, line) != HOP_OK)
            return false;
    } while (in->count == 0);
    return true;
}

hop_status table_text(const table *in, size_t field, const char **text)
{
    *text = field < in->count ? in->fields[field] : "";
    return **text ? HOP_OK
                  : table_fail(in, "no value in column %zu", in->state->margin + field + 1);
}
