/* Finds the column of each field: by the user's list, by the header, or by position. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "base/text.h"
#include "io/shape.h"

enum { LONGEST_HEADING = 3 }; /* words; more make a sentence */

/* A word ends before anything but a letter, and between "src" and "Id". */
static size_t word_length(const char *text)
{
    size_t length = 0;
    while (isalpha((unsigned char)text[length]) &&
           !(length > 0 && islower((unsigned char)text[length - 1]) &&
             isupper((unsigned char)text[length])))
        length++;
    return length;
}

/* Whether one of the names is a word of a heading such as "from_node" or "SrcNId". */
static bool has_word(const char *heading, const char *names)
{
    bool found = false;
    size_t words = 0;
    for (const char *at = heading; *at;) {
        const size_t length = word_length(at);
        found |= length > 0 && word_is_among(at, length, names);
        words += length > 0;
        at += length ? length : 1;
    }
    return found && words <= LONGEST_HEADING;
}

/* The column with the first of the names that any has; else the only one with such a word. */
static size_t column_named(const cells *header, const char *names)
{
    for (const char *name = names; *name; name += strspn(name, " ")) {
        const size_t length = strcspn(name, " ");
        for (size_t column = 0; column < header->filled; column++) {
            const char *const heading = cell_at(header, column);
            if (strlen(heading) == length && strncasecmp(heading, name, length) == 0)
                return column;
        }
        name += length;
    }
    size_t found = NO_COLUMN, matches = 0;
    for (size_t column = 0; column < header->filled; column++)
        if (has_word(cell_at(header, column), names)) {
            found = column;
            matches++;
        }
    return matches == 1 ? found : NO_COLUMN;
}

bool row_names_fields(const hop_table *in, const cells *row)
{
    size_t previous = NO_COLUMN;
    for (const char *const *names = in->layout.fields; names && *names; names++) {
        const size_t column = column_named(row, *names);
        if (column == NO_COLUMN || column == previous)
            return false;
        previous = column;
    }
    return previous != NO_COLUMN;
}

/* How many cells are the first `length` bytes of the name; `*column` is the first of them. A number
 * is a position, unless it is too large for one: a year. */
static size_t count_headings(const cells *row, const char *name, size_t length, size_t *column)
{
    size_t matches = 0;
    if (strspn(name, "0123456789") >= length && strtoull(name, NULL, 10) <= row->filled)
        return 0;
    for (size_t i = 0; i < row->filled; i++)
        if (strlen(cell_at(row, i)) == length && strncasecmp(cell_at(row, i), name, length) == 0 &&
            matches++ == 0)
            *column = i;
    return matches;
}

bool row_names_chosen(const cells *row, const char *chosen)
{
    size_t column = 0;
    return chosen && (count_headings(row, chosen, strlen(chosen), &column) > 0 ||
                      count_headings(row, chosen, strcspn(chosen, ","), &column) > 0);
}

hop_status table_find_column(const hop_table *in, const char *option, const char *name,
                             size_t *column)
{
    const size_t matches =
        in->header ? count_headings(&in->header->cells, name, strlen(name), column) : 0;
    uint64_t number = 0;
    if (matches == 1)
        return HOP_OK;
    if (matches == 0 && parse_unsigned(name, &number) == NUMBER_OK) {
        *column = number - 1;
        if (number > in->margin)
            return HOP_OK;
        return hop_table_fail(in, "%s %s: the first column is %zu%s", option, name, in->margin + 1,
                              in->has_index ? ", after the labels of the rows" : "");
    }
    if (!in->header)
        return hop_table_fail(in, "%s %s: no header names the columns; give a number from 1",
                              option, name);
    return hop_table_fail(in, "%s %s: the header '%s' has %s; give a number from 1", option, name,
                          excerpt_of(in->header->text).text,
                          matches ? "that name twice" : "no such name");
}

/* "FROM TO", for messages. */
static excerpt row_pattern(const hop_table *in)
{
    excerpt pattern = {0};
    for (const char *const *names = in->layout.fields; *names; names++) {
        const size_t used = strlen(pattern.text);
        snprintf(pattern.text + used, sizeof pattern.text - used, "%s%.*s", used ? " " : "",
                 (int)strcspn(*names, " "), *names);
    }
    for (char *at = pattern.text; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    return pattern;
}

static hop_status take_list(hop_table *in, const char *chosen, hop_vector *columns)
{
    hop_scope *const scope = in->file.scope;
    char *list = hop_format(scope, "%s", chosen);
    while (list) {
        size_t *const column = hop_vector_extend(scope, columns, 1, sizeof *column);
        if (!column)
            return HOP_NO_RESOURCE;
        HOP_TRY(table_find_column(in, "--columns", next_list_item(&list), column));
    }
    if (!in->layout.fields || columns->count == in->field_count)
        return scope->status;
    return hop_table_fail(in, "--columns %s: a row is %s, so give %zu", chosen,
                          row_pattern(in).text, in->field_count);
}

/* "a" and "b", or "node1" and "node2": headings that tell nothing but their order. */
static bool are_twins(const char *one, const char *other)
{
    const size_t length = strlen(one);
    return length > 0 && strlen(other) == length && strncmp(one, other, length - 1) == 0 &&
           other[length - 1] == one[length - 1] + 1;
}

static bool is_taken(const size_t *columns, size_t count, size_t column)
{
    for (size_t field = 0; field < count; field++)
        if (columns[field] == column)
            return true;
    return false;
}

/* Gives each field its heading's column, or NO_COLUMN, and returns how many have one. A comment
 * may be any text, so it counts only if it names all. */
static size_t match_headings(const hop_table *in, size_t *columns)
{
    const bool counts =
        in->header && (!in->header_is_comment || row_names_fields(in, &in->header->cells));
    size_t named = 0;
    for (size_t field = 0; field < in->field_count; field++) {
        const size_t column =
            counts ? column_named(&in->header->cells, in->layout.fields[field]) : NO_COLUMN;
        columns[field] = is_taken(columns, field, column) ? NO_COLUMN : column;
        named += columns[field] != NO_COLUMN;
    }
    return named;
}

static hop_status refuse_width(const hop_table *in, size_t width)
{
    if (in->field_count == 1)
        return hop_table_fail(
            in,
            "%zu fields in a row; choose a column with --column, or write one "
            "value a line%s",
            width, in->separator == ',' ? " (for decimal commas, give --separator ';')" : "");
    return hop_table_fail(
        in, "%zu field%s, but a row is %s%s", width, plural(width), row_pattern(in).text,
        width < in->field_count ? "; --separator names what stands between them"
                                : "; name those columns in a header, or with --columns");
}

/* The ends of an edge have no order, so only a column before them can mislead. */
static hop_status place_ends(hop_table *in, size_t *columns, size_t named)
{
    const size_t first = in->margin;
    in->columns_are_named = named == 0 && !in->header_is_comment &&
                            !are_twins(table_heading(in, first), table_heading(in, first + 1)) &&
                            are_twins(table_heading(in, first + 1), table_heading(in, first + 2));
    if (named == 1 && in->width > first + 2 && !is_taken(columns, 2, first) &&
        !is_taken(columns, 2, first + 1))
        return hop_table_fail(in,
                              "the header '%s' names one end of an edge; give both in --columns",
                              excerpt_of(in->header->text).text);
    columns[0] = first + in->columns_are_named;
    columns[1] = columns[0] + 1;
    return HOP_OK;
}

static hop_status place_fields(hop_table *in, size_t *columns)
{
    const size_t count = in->field_count, width = in->width - in->margin;
    const size_t named = count > 1 ? match_headings(in, columns) : 0;
    if ((in->columns_are_named = named == count))
        return HOP_OK;
    if (in->layout.edge_headings && width >= count)
        return place_ends(in, columns, named);
    if (width != count && in->sample.count > 0)
        return refuse_width(in, width);
    if (named + 1 < count && in->header && !in->header_is_comment &&
        !(in->header_is_guess && in->separator == BLANKS && in->header[1].line > in->line + 1) &&
        !(count == 2 &&
          are_twins(table_heading(in, in->margin), table_heading(in, in->margin + 1))))
        return hop_table_fail(in,
                              "the header '%s' does not tell which columns are %s; give them in "
                              "that order, as in --columns 1,2",
                              excerpt_of(in->header->text).text, row_pattern(in).text);
    for (size_t field = 0, next = in->margin; field < count; field++) {
        while (count > 1 && is_taken(columns, count, next))
            next++;
        if (count == 1 || columns[field] == NO_COLUMN)
            columns[field] = next;
    }
    return HOP_OK;
}

hop_status table_choose_columns(hop_table *in, const char *chosen)
{
    const char *const *const fields = in->layout.fields;
    for (in->field_count = 0; fields && fields[in->field_count];)
        in->field_count++;
    const char *const single = in->layout.edge_headings ? NULL : in->layout.column;
    in->columns_are_named = in->columns_are_chosen = chosen || single;
    if (chosen && single)
        return hop_fail(in->file.scope, HOP_BAD_INPUT, "give --column or --columns, not both");
    if (chosen) {
        hop_vector list = {0};
        HOP_TRY(take_list(in, chosen, &list));
        in->columns = list.items;
        in->field_count = list.count;
        return HOP_OK;
    }
    if (!fields)
        in->field_count = single ? 1 : in->width - in->margin;
    size_t *const columns = hop_alloc(in->file.scope, in->field_count, sizeof *columns);
    if (!(in->columns = columns))
        return HOP_NO_RESOURCE;
    for (size_t field = 0; !fields && field < in->field_count; field++)
        columns[field] = in->margin + field;
    if (single)
        return table_find_column(in, "--column", single, columns);
    return fields ? place_fields(in, columns) : HOP_OK;
}

const char *table_heading(const hop_table *in, size_t column)
{
    return in->header ? cell_at(&in->header->cells, column) : "";
}

bool table_may_ignore(const hop_table *in, size_t column)
{
    const char *const heading = table_heading(in, column);
    return in->layout.ignores_others || has_word(heading, "id index") ||
           has_word(heading, in->layout.ignorable);
}
