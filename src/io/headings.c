/* Matches the headings of a table with the names of the fields that its reader wants. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include <hopstep/bits.h>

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

/* Whether a heading is one of the names, or has it as a word, as "from_node" and "SrcNId" do.
 * `rest` gets its other words. */
static bool match(const char *heading, const char *names, excerpt *rest)
{
    bool found = false;
    size_t words = 0, kept = 0;
    *rest = (excerpt){0};
    if (is_one_of(heading, names))
        return true;
    for (const char *at = heading; *at;) {
        const size_t length = word_length(at);
        if (length > 0 && !found && word_is_among(at, length, names))
            found = true;
        else if (kept + length < sizeof rest->text)
            kept += strlen(strncat(rest->text + kept, at, length));
        words += length > 0;
        at += length ? length : 1;
    }
    return found && words <= LONGEST_HEADING;
}

bool heading_has(const char *heading, const char *names)
{
    excerpt rest;
    return match(heading, names, &rest);
}

/* A bare name is best, then one such as "to_node", and "to_port" comes last. */
static int worth_of(const excerpt *rest)
{
    const size_t length = strlen(rest->text);
    return length == 0 ? 2 : word_is_among(rest->text, length, "id nid node nodeid name vertex");
}

size_t heading_column(const cells *header, const char *names)
{
    size_t found = NO_COLUMN;
    int best = -1;
    for (size_t column = 0; column < header->filled; column++) {
        excerpt rest;
        if (!match(cell_at(header, column), names, &rest) || worth_of(&rest) < best)
            continue;
        found = worth_of(&rest) > best ? column : NO_COLUMN;
        best = worth_of(&rest);
    }
    return found;
}

/* Two fields go by headings that belong together: those with the same other words, and of those the
 * closest. So "from,to,source" gives the first two. False if nothing tells the best pairs apart. */
static bool find_pair(const cells *header, const char *const *fields, size_t *columns)
{
    const size_t width = hop_min(header->filled, PROFILED_COLUMNS);
    int best = -1;
    bool tied = false;
    for (size_t gap = 1; gap < width; gap++)
        for (size_t i = 0; i < 2 * (width - gap); i++) {
            const size_t one = i / 2 + (i % 2 ? gap : 0), other = i / 2 + (i % 2 ? 0 : gap);
            excerpt rests[2];
            if (!match(cell_at(header, one), fields[0], &rests[0]) ||
                !match(cell_at(header, other), fields[1], &rests[1]))
                continue;
            const int worth = worth_of(&rests[0]) + worth_of(&rests[1]);
            const int score = worth + 5 * (strcasecmp(rests[0].text, rests[1].text) == 0);
            tied = score == best ? tied || worth == 0 : tied && score < best;
            if (score > best) {
                best = score;
                columns[0] = one;
                columns[1] = other;
            }
        }
    return best >= 0 && !tied;
}

size_t headings_match(const cells *header, const char *const *fields, size_t *columns)
{
    const bool paired = fields[0] && fields[1] && find_pair(header, fields, columns);
    size_t named = paired ? 2 : 0;
    for (size_t field = named; fields[field]; field++) {
        const size_t column = heading_column(header, fields[field]);
        columns[field] = column_is_among(column, columns, field) ? NO_COLUMN : column;
        named += columns[field] != NO_COLUMN;
    }
    return named;
}

bool row_names_fields(const hop_table *in, const cells *row)
{
    size_t count = 0, columns[MOST_FIELDS];
    while (in->layout.fields && in->layout.fields[count])
        count++;
    return count > 0 && headings_match(row, in->layout.fields, columns) == count;
}

size_t stem_length(const char *text)
{
    return strcspn(text, " _-.:0123456789");
}

bool heading_is_usual(const hop_table *in, const char *text)
{
    return !strpbrk(text, "03456789") &&
           word_is_among(text, stem_length(text), in->layout.edge_headings);
}
