/* Reads a table's first lines, and finds from them its separator and its width. */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include <hopstep/bits.h>

#include "base/number.h"
#include "base/text.h"
#include "io/shape.h"

enum { SAMPLE_ROWS = 128, SAMPLE_BYTES = 1 << 20 };

/* Adds a line and a newline to a text. */
static hop_status append_line(const hop_table *in, hop_vector *text, const char *line)
{
    const size_t size = strlen(line) + 2;
    if (!hop_vector_reserve(in->file.scope, text, size, 1))
        return HOP_NO_RESOURCE;
    snprintf((char *)text->items + text->count, size, "%s\n", line);
    text->count += size - 1;
    return HOP_OK;
}

/* A spreadsheet's cell may hold line breaks. */
static hop_status join_lines(hop_table *in, char **line)
{
    hop_vector *const joined = &in->progress->joined;
    joined->count = 0;
    HOP_TRY(append_line(in, joined, *line));
    do {
        HOP_TRY(lines_next(in->source, line));
        if (!*line || joined->count > SAMPLE_BYTES)
            return hop_table_fail(in, "a quote is not closed");
        HOP_TRY(append_line(in, joined, *line));
    } while (line_is_open(*line, true));
    *line = joined->items;
    (*line)[joined->count - 1] = '\0';
    return HOP_OK;
}

hop_status table_next_line(hop_table *in, char **line, line_kind *kind)
{
    do {
        HOP_TRY(lines_next(in->source, line));
        in->line = in->source->line;
    } while (*line && (*kind = line_kind_of(*line)) == LINE_EMPTY);
    return *line && *kind == LINE_OF_CELLS && line_is_open(*line, false) ? join_lines(in, line)
                                                                         : HOP_OK;
}

/* Excel's first line "sep=;". */
static bool declares_separator(const char *line)
{
    return starts_with(line, "sep=") && line[4] && line[4] != '"' && !line[5];
}

static hop_status read_sample(hop_table *in)
{
    hop_scope *const scope = in->file.scope;
    for (size_t bytes = 0; in->sample.count < SAMPLE_ROWS;) {
        const bool full = bytes >= SAMPLE_BYTES;
        if (full && in->sample.count > 2)
            break;
        char *line = NULL;
        line_kind kind = LINE_EMPTY;
        HOP_TRY(table_next_line(in, &line, &kind));
        if ((in->sample_is_all = !line))
            break;
        if (in->sample.count == 0 && declares_separator(line)) {
            in->separator = line[4];
        } else if (kind == LINE_OF_CELLS || !full || in->sample.count > 0) {
            const sample_row row = {.line = in->line, .text = hop_format(scope, "%s", line)};
            HOP_TRY(scope->status);
            HOP_TRY(hop_vector_append(scope, kind == LINE_OF_CELLS ? &in->sample : &in->comments,
                                      &row, sizeof row));
            bytes += strlen(line) + sizeof row;
        }
    }
    return HOP_OK;
}

/* Whether `separator` stands in the line outside quotes, brackets and a note. */
static bool separates(const char *line, char separator)
{
    bool quoted = false, in_tuple = false;
    for (const char *at = line; *at; at++) {
        quoted ^= *at == '"';
        in_tuple =
            in_tuple ? *at != ')' : *at == '(' && (at == line || at[-1] == ' ') && strchr(at, ')');
        if (!quoted && !in_tuple && *at == separator)
            return true;
        if (!quoted && (*at == '{' || *at == '#') && at > line && at[-1] == ' ')
            break;
    }
    return false;
}

/* Later rows weigh more, since the first may be a title. Of ragged rows, most may have one cell. */
static bool is_in_most_rows(const hop_table *in, char separator)
{
    const size_t count = in->sample.count;
    size_t weight = 0;
    for (size_t i = 0; i < count; i++)
        weight += separates(row_in(&in->sample, i)->text, separator) ? i + 1 : 0;
    return weight > 0 && (in->layout.ragged || 4 * weight >= count * (count + 1));
}

/* How the sample falls apart at one separator. */
typedef struct division {
    char separator;
    size_t width; /* of most rows */
    bool even;    /* all rows have that width, but for titles */
    size_t links; /* rows whose second cell is some row's first, as in a graph */
} division;

/* Of equally common widths the last, unless it is too narrow for two fields. */
static size_t commonest_width(const hop_vector *rows, bool needs_two)
{
    size_t width = 0, most = 0;
    for (size_t i = 0; i < rows->count; i++) {
        size_t alike = 0;
        for (size_t other = 0; other < rows->count; other++)
            alike += cells_fit(&row_in(rows, other)->cells, row_in(rows, i)->cells.filled);
        if (alike > most || (alike == most && !(needs_two && row_in(rows, i)->cells.filled < 2))) {
            most = alike;
            width = row_in(rows, i)->cells.filled;
        }
    }
    return width;
}

static bool starts_some_row(const hop_vector *rows, const char *name)
{
    for (size_t i = 0; *name && i < rows->count; i++)
        if (strcmp(name, cell_at(&row_in(rows, i)->cells, 0)) == 0)
            return true;
    return false;
}

/* A bad quote is left for table_next to report: in a title it does no harm. */
static division divide(hop_table *in, char separator)
{
    const hop_vector *const rows = &in->sample;
    for (size_t i = 0; i < rows->count; i++) {
        char *const copy = hop_format(in->file.scope, "%s", row_in(rows, i)->text);
        if (copy)
            cells_split(in->file.scope, copy, separator, 1, &row_in(rows, i)->cells);
    }
    division parts = {.separator = separator,
                      .width = commonest_width(rows, in->layout.fields && in->layout.fields[1]),
                      .even = true};
    bool begun = false;
    for (size_t i = 0; i < rows->count; i++) {
        const cells *const row = &row_in(rows, i)->cells;
        const bool fits = cells_fit(row, parts.width);
        parts.even &= fits || !begun;
        begun |= fits;
        parts.links += starts_some_row(rows, cell_at(row, 1));
    }
    return parts;
}

/* With the sample cut at blanks: whether the first `count` cells of all rows hold the mark inside.
 */
static bool is_inside_names(const hop_table *in, char mark, size_t count)
{
    for (size_t i = 0; i < count * in->sample.count; i++) {
        const char *const cell = cell_at(&row_in(&in->sample, i / count)->cells, i % count);
        const char *const found = strchr(cell, mark);
        if (!found || found == cell || !found[1])
            return false;
    }
    return true;
}

/* A comma yields to the others, beside which it is a decimal comma or part of a text. And all
 * yield to blanks where those join up more nodes, as in "0,0 0,1". */
static hop_status find_separator(hop_table *in)
{
    division best = {0};
    for (const char *mark = "\t;,"; *mark && !best.even; mark++) {
        const division parts = is_in_most_rows(in, *mark) ? divide(in, *mark) : (division){0};
        if (parts.separator && (parts.even || !best.separator))
            best = parts;
    }
    in->separator = (char)(best.separator ? best.separator : BLANKS);
    const division blanks = best.separator ? divide(in, BLANKS) : (division){0};
    if (!in->layout.ragged && (!blanks.even || blanks.width < 2))
        return in->file.scope->status;
    if (blanks.links > best.links ||
        (in->layout.ragged && blanks.links > 0 && is_inside_names(in, best.separator, 1)))
        in->separator = BLANKS;
    else if (best.separator && best.links == 0 && is_inside_names(in, best.separator, 2) &&
             !strcasestr(in->file.path, ".csv"))
        return table_fail_at(in, row_in(&in->sample, 0)->line,
                             "either '%c' or blanks may separate the fields; give --separator",
                             best.separator);
    return in->file.scope->status;
}

static hop_status choose_separator(hop_table *in)
{
    const char *given = NULL;
    HOP_TRY(file_option(&in->file, "separator", &given));
    if (!given)
        return in->separator ? HOP_OK : find_separator(in);
    const size_t length = strlen(given);
    if (word_is_among(given, length, "tab \\t"))
        in->separator = '\t';
    else if (word_is_among(given, length, "blanks space"))
        in->separator = BLANKS;
    else if (length == 1 && *given != '"')
        in->separator = *given;
    else
        return hop_fail(in->file.scope, HOP_BAD_INPUT,
                        "--separator takes one character, tab or blanks, not '%s'", given);
    return HOP_OK;
}

static hop_status skip_rows(hop_table *in)
{
    const char *given = NULL;
    uint64_t count = 0;
    HOP_TRY(file_option(&in->file, "skip-rows", &given));
    if (given && parse_unsigned(given, &count) != NUMBER_OK)
        return hop_fail(in->file.scope, HOP_BAD_INPUT, "--skip-rows takes a whole number, not '%s'",
                        given);
    for (char *line = NULL; in->source->line < count;) {
        HOP_TRY(lines_next(in->source, &line));
        if (!line)
            return lines_fail(in->source, "the file ends within --skip-rows %s", given);
    }
    return HOP_OK;
}

bool table_is_value(const hop_table *in, const char *text)
{
    return cell_resembles_number(text) ||
           (*text && in->layout.is_name && in->layout.is_name(in->layout.user, text));
}

uint64_t table_values_in(const hop_table *in, const cells *row)
{
    uint64_t mask = 0;
    for (size_t column = 0; column < hop_min(row->filled, PROFILED_COLUMNS); column++)
        mask |= (uint64_t)table_is_value(in, cell_at(row, column)) << column;
    return mask;
}

/* The lower half of the sample decides, since titles may fill the upper. */
static uint64_t find_value_columns(const hop_table *in)
{
    size_t votes[PROFILED_COLUMNS] = {0};
    uint64_t columns = 0;
    const size_t start = in->sample.count / 2;
    for (size_t i = start; i < in->sample.count; i++)
        for (uint64_t mask = table_values_in(in, &row_in(&in->sample, i)->cells); mask;
             mask &= mask - 1)
            if (2 * ++votes[hop_lowest_bit(mask)] >= in->sample.count - start)
                columns |= mask & -mask;
    return columns;
}

/* R writes no cell at all above the rows' labels, which it quotes; a printed table leaves a gap. */
static hop_status restore_corner(const hop_table *in)
{
    sample_row *const first =
        in->sample.count > 1 && !in->layout.ragged ? row_in(&in->sample, 0) : NULL;
    if (!first || first->cells.texts.count + 1 != in->width || in->separator == ',' ||
        !((*first->text == '"' && *first[1].text == '"') ||
          (starts_with(first->text, "  ") && *first[1].text != ' ')))
        return HOP_OK;
    static char corner[] = "";
    if (!hop_vector_extend(in->file.scope, &first->cells.texts, 1, sizeof(char *)))
        return HOP_NO_RESOURCE;
    char **const texts = first->cells.texts.items;
    memmove(texts + 1, texts, (in->width - 1) * sizeof *texts);
    texts[0] = corner;
    first->cells.filled++;
    return HOP_OK;
}

static size_t find_margin(const hop_table *in)
{
    size_t margin = SIZE_MAX;
    for (size_t i = 0; i < in->sample.count; i++) {
        const cells *const row = &row_in(&in->sample, i)->cells;
        for (size_t column = 0; column < hop_min(margin, row->filled); column++)
            if (*cell_at(row, column))
                margin = column;
    }
    return margin == SIZE_MAX ? 0 : margin;
}

hop_status table_sample(const input_file *file, line_reader *source, const table_layout *layout,
                        hop_table **table)
{
    hop_table *const in = *table = hop_alloc(file->scope, 1, sizeof *in);
    struct table_progress *const progress = hop_alloc(file->scope, 1, sizeof *progress);
    if (!in || !progress)
        return HOP_NO_RESOURCE;
    progress->unused = NO_COLUMN;
    *in = (hop_table){.file = *file, .layout = *layout, .source = source, .progress = progress};
    HOP_TRY(skip_rows(in));
    HOP_TRY(read_sample(in));
    HOP_TRY(choose_separator(in));
    in->width = divide(in, in->separator).width;
    HOP_TRY(restore_corner(in));
    in->margin = find_margin(in);
    in->value_columns = find_value_columns(in);
    return file->scope->status;
}
