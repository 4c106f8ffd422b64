#include "cli/sweep/plan.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <jansson.h>
#include <popt.h>

#include "base/number.h"
#include "base/text.h"
#include "io/lines.h"

enum { MOST_PLAN_BYTES = 1 << 24, LONGEST_COMMAND = 1 << 12, MOST_BRACES = 64 };

typedef struct expander {
    hop_scope *scope;
    line_reader at; /* only the path and the line, for lines_fail */
    int ranks;
    uint64_t expansions;
    json_t *seen; /* an object with the commands so far as keys */
    hop_vector *points;
} expander;

/* The first of the characters `wanted` that is outside quotes and inner braces, or the end. */
static const char *find_bare(const char *text, const char *wanted)
{
    char quote = 0;
    for (size_t depth = 0; *text; text++) {
        if (*text == '\\' && text[1])
            text++;
        else if (quote || *text == '"' || *text == '\'')
            quote = (char)(!quote ? *text : *text == quote ? 0 : quote);
        else if (depth == 0 && strchr(wanted, *text))
            break;
        else if (*text == '{')
            depth++;
        else if (*text == '}' && depth > 0)
            depth--;
    }
    return text;
}

/* Without the blanks at either end. */
static char *copy_trimmed(hop_scope *scope, const char *start, const char *end)
{
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    return hop_format(scope, "%.*s", (int)(end - start), start);
}

static hop_status add_point(expander *self, const char *text)
{
    if (++self->expansions > MOST_POINTS)
        return lines_fail(&self->at, "a plan may have at most %d commands", MOST_POINTS);
    int count;
    const char **words;
    const int error = poptParseArgvString(text, &count, &words);
    if (error == POPT_ERROR_NOARG)
        return HOP_OK;
    if (error)
        return lines_fail(&self->at, "%s", poptStrerror(error));
    HOP_TRY(scope_defer(self->scope, free, (void *)words));
    if (json_object_get(self->seen, text))
        return HOP_OK;
    plan_point *const added = hop_vector_extend(self->scope, self->points, 1, sizeof *added);
    if (!added || json_object_set_new_nocheck(self->seen, text, json_true()) != 0)
        return hop_fail(self->scope, HOP_NO_RESOURCE, "out of memory for the plan");
    *added = (plan_point){self->at.line, copy_trimmed(self->scope, text, text + strlen(text)),
                          words + (strcmp(words[0], "hopstep") == 0)};
    return self->scope->status;
}

/* A text, and its first pair of braces. */
typedef struct braces {
    const char *text, *open, *close;
} braces;

static hop_status expand(expander *self, const char *text);

static hop_status expand_with(expander *self, braces group, const char *choice)
{
    char *const text = choice ? hop_format(self->scope, "%.*s%s%s", (int)(group.open - group.text),
                                           group.text, choice, group.close + 1)
                              : NULL;
    if (!text)
        return HOP_NO_RESOURCE;
    HOP_TRY(expand(self, text));
    hop_free(self->scope, text);
    return HOP_OK;
}

static hop_status expand_with_number(expander *self, braces group, uint64_t number)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, number);
    return expand_with(self, group, digits);
}

static hop_status expand_list(expander *self, braces group)
{
    for (const char *start = group.open + 1, *end; start <= group.close; start = end + 1) {
        end = find_bare(start, ",}");
        char *const choice = copy_trimmed(self->scope, start, end);
        HOP_TRY(expand_with(self, group, choice));
        hop_free(self->scope, choice);
    }
    return HOP_OK;
}

/* Reads FIRST..LAST or FIRST..LAST..STEP, and changes the text. */
static bool parse_range(char *text, uint64_t range[3])
{
    range[2] = 1;
    size_t count = 0;
    for (char *next; text; text = next ? next + 2 : NULL) {
        if ((next = strstr(text, "..")))
            *next = '\0';
        if (count == 3 || parse_unsigned(text, &range[count++]) != NUMBER_OK)
            return false;
    }
    return count >= 2 && range[2] > 0;
}

static hop_status expand_range(expander *self, braces group, const uint64_t range[3])
{
    const uint64_t first = range[0], last = range[1], step = range[2];
    const uint64_t steps = (first < last ? last - first : first - last) / step;
    for (uint64_t i = 0; i <= steps; i++)
        HOP_TRY(
            expand_with_number(self, group, first < last ? first + i * step : first - i * step));
    return HOP_OK;
}

static hop_status expand(expander *self, const char *text)
{
    braces group = {text, find_bare(text, "{}"), NULL};
    if (!*group.open)
        return add_point(self, text);
    if (*group.open == '}' || !*(group.close = find_bare(group.open + 1, "}")))
        return lines_fail(&self->at, "a '%c' has no partner; put it in quotes if it is meant",
                          *group.open);
    if (find_bare(group.open + 1, ",}") != group.close)
        return expand_list(self, group);
    char *const inside = copy_trimmed(self->scope, group.open + 1, group.close);
    if (!inside)
        return HOP_NO_RESOURCE;
    const excerpt shown = excerpt_of(inside);
    uint64_t range[3];
    const bool is_ranks = strcmp(inside, "ranks") == 0, is_range = parse_range(inside, range);
    hop_free(self->scope, inside);
    if (is_ranks)
        return expand_with_number(self, group, (uint64_t)self->ranks);
    if (is_range)
        return expand_range(self, group, range);
    return lines_fail(&self->at, "{%s} is none of {a,b}, {4..12}, {4..12..2} and {ranks}",
                      shown.text);
}

/* As in a shell, a comment begins with a word. */
static void cut_comment(char *line)
{
    for (const char *mark = find_bare(line, "#"); *mark; mark = find_bare(mark + 1, "#"))
        if (mark == line || isspace((unsigned char)mark[-1])) {
            line[mark - line] = '\0';
            return;
        }
}

static hop_status expand_line(expander *self, char *line)
{
    cut_comment(line);
    size_t opened = 0;
    for (const char *at = line; (at = strchr(at, '{')); at++)
        opened++;
    if (strlen(line) > LONGEST_COMMAND || opened > MOST_BRACES)
        return lines_fail(&self->at,
                          "a command may have at most %d characters and %d pairs of braces",
                          LONGEST_COMMAND, MOST_BRACES);
    return expand(self, line);
}

/* Ends the first line of a text and returns the rest. A line goes on after a final backslash. */
static char *cut_line(char *text, uint64_t *lines)
{
    for (char *end; (end = strchr(text, '\n'));) {
        ++*lines;
        if (end == text || end[-1] != '\\') {
            *end = '\0';
            return end + 1;
        }
        end[-1] = end[0] = ' ';
    }
    return NULL;
}

static hop_status read_text(const comm *ranks, const char *path, char **text)
{
    size_t size = 0;
    if (ranks->rank == 0) {
        line_reader *in;
        HOP_TRY(lines_open(ranks->scope, path, &in));
        HOP_TRY(lines_rest(in, MOST_PLAN_BYTES, text));
        size = strlen(*text) + 1;
    }
    return comm_share(ranks, (void **)text, &size);
}

hop_status plan_read(const comm *ranks, const char *path, hop_vector *points)
{
    char *text = NULL;
    HOP_TRY(read_text(ranks, path, &text));
    expander self = {.scope = ranks->scope,
                     .at = {.scope = ranks->scope, .path = path},
                     .ranks = ranks->size,
                     .seen = json_keep(ranks->scope, json_object()),
                     .points = points};
    for (uint64_t lines = 0; text;) {
        char *const line = text;
        self.at.line = lines + 1;
        text = cut_line(text, &lines);
        HOP_TRY(expand_line(&self, line));
    }
    if (points->count == 0)
        return hop_fail(ranks->scope, HOP_BAD_INPUT,
                        "%s has no commands; a plan has one a line, such as: run route ring:{4..8}",
                        path);
    return HOP_OK;
}
