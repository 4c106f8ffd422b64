#include "io/sample.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/bits.h"
#include "base/text.h"

enum { MOST_PREAMBLE_ROWS = 12, PROFILED_COLUMNS = 64 };

/* Whether `separator` stands in the line outside quotes, braces and a comment. */
static bool separates(const char *line, char separator)
{
    bool quoted = false;
    for (const char *at = line; *at; at++) {
        quoted ^= *at == '"';
        if (!quoted && *at == separator)
            return true;
        if (!quoted && (*at == '{' || *at == '#') && at > line && at[-1] == ' ')
            break;
    }
    return false;
}

/* Later rows weigh more, since the first may be a title. A comma yields to the others, beside
 * which it is a decimal comma or part of a text. */
char sample_separator(sample first)
{
    for (const char *separator = "\t;,"; *separator; separator++) {
        size_t weight = 0;
        for (size_t i = 0; i < first.count; i++)
            weight += separates(first.rows[i].text, *separator) ? i + 1 : 0;
        if (weight > 0 && 4 * weight >= first.count * (first.count + 1))
            return *separator;
    }
    return BLANKS;
}

static const char *cell_of(const sample_row *row, size_t column)
{
    return column < row->cells.count ? ((char **)row->cells.items)[column] : "";
}

size_t sample_margin(sample first)
{
    size_t margin = SIZE_MAX;
    for (size_t i = 0; i < first.count; i++)
        for (size_t column = 0; column < min_u64(margin, first.rows[i].cells.count); column++)
            if (*cell_of(&first.rows[i], column))
                margin = column;
    return margin == SIZE_MAX ? 0 : margin;
}

/* A number, or what stands in the place of one: a slip such as "l23", or a missing value. Taking
 * these for a header would lose a row in silence. */
static bool resembles_number(const char *text)
{
    static const char *const words[] = {"nan", "inf", "infinity", "na", "n/a", "null", "none"};
    if (*text && !text[strspn(text, "-.?")])
        return true;
    text += *text == '-' || *text == '+';
    size_t digits = 0, letters = 0;
    for (const char *at = text; *at; at++) {
        digits += isdigit((unsigned char)*at) != 0;
        letters += isalpha((unsigned char)*at) != 0;
    }
    return digits > letters || (isdigit((unsigned char)*text) && !strchr(text, ' ')) ||
           text_is_one_of(text, strlen(text), words, COUNT_OF(words)) ||
           cell_is_formula_error(text);
}

/* What most rows look like. */
typedef struct profile {
    size_t width;
    uint64_t numeric; /* a bit for each column */
} profile;

static uint64_t numeric_cells(const sample_row *row)
{
    uint64_t mask = 0;
    for (size_t column = 0; column < min_u64(row->cells.count, PROFILED_COLUMNS); column++)
        mask |= (uint64_t)resembles_number(cell_of(row, column)) << column;
    return mask;
}

static profile profile_of(sample first)
{
    profile body = {0};
    size_t votes[PROFILED_COLUMNS] = {0}, best = 0;
    const size_t start = first.count / 2;
    for (size_t i = start; i < first.count; i++) {
        size_t alike = 0;
        for (size_t other = start; other < first.count; other++)
            alike += first.rows[other].cells.count == first.rows[i].cells.count;
        if (alike >= best) {
            best = alike;
            body.width = first.rows[i].cells.count;
        }
        for (uint64_t mask = numeric_cells(&first.rows[i]); mask; mask &= mask - 1)
            if (2 * ++votes[lowest_bit(mask)] >= first.count - start)
                body.numeric |= mask & -mask;
    }
    return body;
}

/* The "node" of "node 1", "node_a" and "node". */
static size_t stem_length(const char *text)
{
    return strcspn(text, " _-.:0123456789");
}

static bool names_end_of_edge(const char *text, size_t length)
{
    static const char *const words[] = {"source", "target", "from",        "to",    "src",
                                        "dst",    "dest",   "destination", "guest", "host"};
    return text_is_one_of(text, length, words, COUNT_OF(words));
}

/* "source", "Node 1", "from_id" and the like. */
static bool is_usual_heading(const char *text)
{
    static const char *const words[] = {
        "node",     "vertex",     "start",    "end",       "head",     "tail",     "origin",
        "id",       "u",          "v",        "sender",    "receiver", "endpoint", "sourceid",
        "targetid", "fromnodeid", "tonodeid", "nodea",     "nodeb",    "first",    "second",
        "parent",   "child",      "neighbor", "neighbour", "switch",   "router"};
    const size_t stem = stem_length(text);
    return !strpbrk(text, "03456789") &&
           (names_end_of_edge(text, stem) || text_is_one_of(text, stem, words, COUNT_OF(words)));
}

/* Equal, or of one series, as "node1" and "node7" are, or "host-a" and "host-b". */
static bool are_akin(const char *one, const char *other)
{
    const size_t stem = stem_length(one);
    return strncmp(one, other, stem) == 0 &&
           (one[stem] == other[stem] ||
            (isdigit((unsigned char)one[stem]) && isdigit((unsigned char)other[stem])));
}

/* Whether one of the row's first two cells comes again in a later row, as names of nodes do. */
static bool recurs(sample first, size_t row)
{
    for (size_t later = row + 1; later < first.count; later++)
        for (size_t pair = 0; pair < 4; pair++) {
            const char *const name = cell_of(&first.rows[row], pair / 2);
            if (*name && strcmp(name, cell_of(&first.rows[later], pair % 2)) == 0)
                return true;
        }
    return false;
}

static bool has_kin_among_nodes(sample below, const char *name)
{
    for (size_t i = 0; i < 2 * below.count; i++)
        if (are_akin(name, cell_of(&below.rows[i / 2], i % 2)))
            return true;
    return false;
}

/* Nodes are called u, start and node1 too, so such headings count only if no node is like them. */
static bool has_usual_headings(const sample_row *row, sample below)
{
    size_t usual = 0;
    for (size_t column = 0; column < min_u64(row->cells.count, PROFILED_COLUMNS); column++) {
        const char *const cell = cell_of(row, column);
        usual += names_end_of_edge(cell, strlen(cell)) ||
                 (is_usual_heading(cell) && !has_kin_among_nodes(below, cell));
    }
    return usual >= 2 && !numeric_cells(row);
}

static bool is_usual_header(sample first, size_t index)
{
    return index < first.count &&
           has_usual_headings(&first.rows[index], (sample){.rows = first.rows + index + 1,
                                                           .count = first.count - index - 1});
}

/* One word above numbers may be a mistyped or missing value, unless it is a well-known heading. */
static bool is_plain_header(const sample_row *row, profile body, bool names)
{
    static const char *const words[] = {"key",     "keys", "value",       "values",      "number",
                                        "numbers", "data", "coefficient", "coefficients"};
    if (!body.numeric || strpbrk(row->text, "0123456789"))
        return false;
    if (names)
        return !(body.numeric & 3);
    const char *const word = cell_of(row, lowest_bit(body.numeric));
    return count_ones(body.numeric) > 1 ||
           text_is_one_of(word, strlen(word), words, COUNT_OF(words));
}

static bool is_data(sample first, size_t index, profile body, bool names)
{
    const size_t width = first.rows[index].cells.count;
    const uint64_t numbers = numeric_cells(&first.rows[index]), fitting = numbers & body.numeric;
    if (fitting) /* "Results of run 3" has a number, but is still a title */
        return (fitting & body.numeric & -body.numeric) || width == body.width ||
               width < count_ones(numbers) + 2;
    if (!names)
        return !body.numeric && (index > 0 || numbers);
    if (is_usual_header(first, index))
        return false;
    if (width >= 2 && recurs(first, index))
        return true;
    if (is_usual_header(first, index + 1) || (body.numeric & 3))
        return false;
    /* Two words are an edge, also without the weight that others have. */
    return width == 2 || (width == body.width && !body.numeric);
}

/* Whether a row that seemed to be the header may be a title over the real one, which follows. If
 * not, what follows is a bad row of data, and must not vanish as a header. */
static bool may_be_title(sample first, const sample_row *row)
{
    for (size_t column = 0; column < row->cells.count; column++)
        if (!*cell_of(row, column))
            return true;
    return row[1].line > row->line + 1 || (first.separator == BLANKS && row->cells.count > 1);
}

preamble sample_preamble(sample first, const sample_row *comment, bool names)
{
    const profile body = profile_of(first);
    const bool comment_fits = body.width > 0 && comment->cells.count == body.width;
    if (names && comment_fits && has_usual_headings(comment, (sample){0}))
        return (preamble){.header = comment};
    preamble above = {0};
    for (; above.rows < min_u64(first.count, MOST_PREAMBLE_ROWS); above.rows++) {
        const sample_row *const row = &first.rows[above.rows];
        const bool usual = is_usual_header(first, above.rows);
        /* Between separators, most rows may leave the header's last columns empty. */
        const bool fits = row->cells.count == body.width || usual ||
                          (row->cells.count > body.width && first.separator != BLANKS);
        if (is_data(first, above.rows, body, names))
            break;
        if (above.header && !usual &&
            (!fits || (names ? above.plain_header : !may_be_title(first, above.header))))
            break;
        if (fits) {
            above.header = row;
            above.plain_header = usual || is_plain_header(row, body, names);
        }
        if (names && usual && row->cells.count == body.width)
            return (preamble){.rows = above.rows + 1, .header = row, .plain_header = true};
    }
    /* Under "key", the row "1,234" is one number rather than two: the widths must then clash. */
    const sample_row *const last = above.rows ? &first.rows[above.rows - 1] : NULL;
    if (!above.header && !names && last && last->cells.count < body.width &&
        !strchr(last->text, ' ') && first.separator == ',')
        above.header = last;
    if (!above.header && comment_fits)
        above.header = comment;
    return above;
}
