/* Finds the column of each field: by the user's list, by the header, or by position. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "base/text.h"
#include "io/shape.h"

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
        if (number > in->margin - (in->has_index && in->field_count > 1))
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
    for (const char *const *names = in->layout.fields; *names; names++)
        text_append(pattern.text, sizeof pattern.text, "%s%.*s", *pattern.text ? " " : "",
                    (int)strcspn(*names, " "), *names);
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
        const char *const name = next_list_item(&list);
        *column = NO_COLUMN;
        if (columns->count <= in->field_count || in->optional_count == 0 || strcmp(name, "-") != 0)
            HOP_TRY(table_find_column(in, "--columns", name, column));
    }
    if (!in->layout.fields || (columns->count >= in->field_count &&
                               columns->count <= in->field_count + in->optional_count))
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

/* Gives each field its heading's column, or NO_COLUMN, and returns how many have one. A comment may
 * be any text, so one that names only some counts only if it puts them in another place. */
static size_t match_headings(const hop_table *in, size_t *columns)
{
    const size_t named =
        headings_match(in->header ? &in->header->cells : &(cells){0}, in->layout.fields, columns);
    bool in_place = true;
    for (size_t field = 0; field < in->field_count; field++)
        in_place &= columns[field] == NO_COLUMN || columns[field] == in->margin + field;
    if (!in->header_is_comment || named == in->field_count ||
        (!in_place && !in->layout.edge_headings))
        return named;
    memset(columns, 0xff, in->field_count * sizeof *columns);
    return 0;
}

static hop_status refuse_width(const hop_table *in, size_t width)
{
    if (in->field_count == 1)
        return hop_table_fail(
            in,
            "%zu fields in a row; choose a column with --column, or write one "
            "value a line%s",
            width, in->separator == ',' ? " (for decimal commas, give --separator ';')" : "");
    const char *advice = "; name those columns in a header, or with --columns";
    if (width < in->field_count && in->has_index)
        advice = "; the first column has no heading, and is read only if --columns has its number";
    else if (width < in->field_count)
        advice = in->sample.count && *row_in(&in->sample, 0)->text == '('
                     ? ", without brackets around it"
                     : "; --separator names what stands between them";
    return hop_table_fail(in, "%zu field%s, but a row is %s%s", width, plural(width),
                          row_pattern(in).text, advice);
}

static hop_status refuse_header(const hop_table *in)
{
    return hop_table_fail(in,
                          "the header '%s' does not tell which columns are %s; give their headings "
                          "or numbers, in that order, with --columns",
                          excerpt_of(in->header->text).text, row_pattern(in).text);
}

/* The ends of an edge have no order, so they are the first two columns unless a heading of an end
 * stands elsewhere. */
static hop_status place_ends(hop_table *in, size_t *columns)
{
    const size_t first = in->margin;
    size_t ends[2] = {first, first + 1}, found = 0;
    for (size_t column = first; !in->header_is_comment && column < in->width; column++) {
        const char *const heading = table_heading(in, column);
        const bool is_end = (heading_is_usual(in, heading) && strcasecmp(heading, "id") != 0) ||
                            heading_has(heading, in->layout.fields[0]) ||
                            heading_has(heading, in->layout.fields[1]);
        if (is_end && found++ < 2)
            ends[found - 1] = column;
    }
    const bool twins_first = are_twins(table_heading(in, first), table_heading(in, first + 1));
    const bool twins_next = are_twins(table_heading(in, first + 1), table_heading(in, first + 2));
    if (twins_first || (found == 1 && ends[0] <= first + 1) || found == 0) {
        ends[0] = first + (!twins_first && twins_next && found == 0 && !in->header_is_comment);
        ends[1] = ends[0] + 1;
    } else if (found == 1 || ends[0] > first + 1 ||
               (found > 2 && (ends[1] > first + 1 ||
                              heading_has(table_heading(in, first + 2), in->layout.fields[1])))) {
        return refuse_header(in);
    }
    in->columns_are_named = ends[1] > first + 1;
    memcpy(columns, ends, sizeof ends);
    return HOP_OK;
}

/* Whether the fields that no heading names may take the columns that are left. */
static bool may_go_by_position(const hop_table *in, const size_t *columns, size_t named)
{
    if (!in->header || in->field_count == 1)
        return true;
    if (named == 0)
        return in->header_is_comment ||
               (in->header_is_guess && in->separator == BLANKS &&
                in->header[1].line > in->line + 1) ||
               (in->field_count == 2 &&
                are_twins(table_heading(in, in->margin), table_heading(in, in->margin + 1)));
    for (size_t field = 0; field < in->field_count; field++)
        if (columns[field] == NO_COLUMN && !word_is_among("*", 1, in->layout.fields[field]))
            return false;
    return true;
}

static hop_status place_fields(hop_table *in, size_t *columns)
{
    const size_t count = in->field_count, width = in->width - in->margin;
    columns[0] = NO_COLUMN;
    const size_t named = count + in->optional_count > 1 ? match_headings(in, columns) : 0;
    if ((in->columns_are_named = named == count))
        return HOP_OK;
    if (in->layout.edge_headings && width >= count)
        return place_ends(in, columns);
    if (width != count && in->sample.count > 0)
        return refuse_width(in, width);
    if (!may_go_by_position(in, columns, named))
        return refuse_header(in);
    for (size_t field = 0, next = in->margin; field < count; field++) {
        while (column_is_among(next, columns, count))
            next++;
        if (columns[field] == NO_COLUMN)
            columns[field] = next;
    }
    return HOP_OK;
}

static hop_status choose_required(hop_table *in, const char *chosen, hop_vector *list)
{
    const char *const *const fields = in->layout.fields;
    for (in->field_count = 0; fields && fields[in->field_count];)
        in->field_count++;
    const char *const single = in->layout.edge_headings ? NULL : in->layout.column;
    in->columns_are_named = in->columns_are_chosen = chosen || single;
    if (chosen && single)
        return hop_fail(in->file.scope, HOP_BAD_INPUT, "give --column or --columns, not both");
    if (chosen) {
        HOP_TRY(take_list(in, chosen, list));
        in->columns = list->items;
        in->field_count = fields ? in->field_count : list->count;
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

/* A column of the user's list goes by its heading if that tells, and else by its place there. */
static hop_status place_listed(const hop_table *in, const hop_vector *list, size_t *optional)
{
    for (size_t place = in->field_count; place < list->count; place++) {
        const size_t column = ((const size_t *)list->items)[place];
        size_t field = place - in->field_count;
        for (size_t i = 0; i < in->optional_count; i++)
            field =
                heading_has(table_heading(in, column), in->layout.optional_fields[i]) ? i : field;
        if (column != NO_COLUMN && optional[field] != NO_COLUMN)
            return hop_table_fail(in, "--columns has two for the %.*s",
                                  (int)strcspn(in->layout.optional_fields[field], " "),
                                  in->layout.optional_fields[field]);
        optional[field] = column == NO_COLUMN ? optional[field] : column;
    }
    return HOP_OK;
}

hop_status table_choose_columns(hop_table *in, const char *chosen)
{
    const char *const *const names = in->layout.optional_fields;
    hop_vector list = {0};
    for (in->optional_count = 0; names && names[in->optional_count];)
        in->optional_count++;
    HOP_TRY(choose_required(in, chosen, &list));
    if (in->optional_count == 0)
        return HOP_OK;
    size_t *const columns =
        hop_alloc(in->file.scope, in->field_count + in->optional_count, sizeof *columns);
    if (!columns)
        return HOP_NO_RESOURCE;
    in->columns = memcpy(columns, in->columns, in->field_count * sizeof *columns);
    for (size_t i = 0, field = in->field_count; i < in->optional_count; i++, field++) {
        const size_t column =
            in->header && !chosen ? heading_column(&in->header->cells, names[i]) : NO_COLUMN;
        columns[field] = column_is_among(column, columns, field) ? NO_COLUMN : column;
    }
    return place_listed(in, &list, columns + in->field_count);
}

const char *table_heading(const hop_table *in, size_t column)
{
    return in->header ? cell_at(&in->header->cells, column) : "";
}

bool table_may_ignore(const hop_table *in, size_t column)
{
    const char *const heading = table_heading(in, column);
    for (const char *const *names = in->layout.fields; *names && !in->layout.ignores_others;
         names++)
        if (heading_has(heading, *names))
            return false;
    return in->layout.ignores_others || heading_has(heading, "id index") ||
           heading_has(heading, in->layout.ignorable);
}
