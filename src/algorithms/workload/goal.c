#include "algorithms/workload/goal.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include <hopstep/bits.h>

enum { PICOSECONDS_PER_NANOSECOND = 1000, MOST_SHOWN = 40 };

/* A word, or one of the signs { } and :. It is empty at the end of the line. */
typedef struct token {
    const char *text;
    size_t length;
} token;

/* Texts are places in the parser's `text`. */
typedef struct label {
    size_t text;
    uint64_t line;
    uint32_t operation;
} label;

typedef struct requirement {
    size_t waiter, awaited;
    uint64_t line;
    bool on_start;
} requirement;

HOP_PRINTF(3)
static hop_status fail_at(const goal_parser *parser, uint64_t line, const char *format, ...)
{
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return hop_fail(parser->scope, HOP_BAD_INPUT, "%s:%" PRIu64 ": %s", parser->path,
                    hop_max(line, 1), cause);
}

static token peek(const char *at)
{
    at += strspn(at, " \t");
    return (token){at, *at && strchr("{}:", *at) ? 1 : strcspn(at, " \t{}:")};
}

static token take(const char **at)
{
    const token next = peek(*at);
    *at = next.text + next.length;
    return next;
}

/* Takes the next token if it is this word. */
static bool skip(const char **at, const char *word)
{
    const token next = peek(*at);
    const bool found =
        next.length == strlen(word) && strncasecmp(next.text, word, next.length) == 0;
    if (found)
        take(at);
    return found;
}

static hop_status refuse(const goal_parser *parser, const char *at, const char *wanted)
{
    const token next = peek(at);
    if (next.length == 0)
        return fail_at(parser, parser->line, "the line ends before %s", wanted);
    if (*next.text == '#')
        return fail_at(parser, parser->line, "a comment of GOAL begins with //, not with #");
    if (skip(&at, "put") || skip(&at, "get") || skip(&at, "append") || skip(&at, "gpu_id"))
        return fail_at(parser, parser->line,
                       "'%.*s' belongs to a dialect; GOAL has send, recv and calc",
                       (int)next.length, next.text);
    return fail_at(parser, parser->line, "'%.*s' stands where %s should",
                   (int)hop_min(next.length, MOST_SHOWN), next.text, wanted);
}

/* `unit` may be glued to it. */
static hop_status take_number(const goal_parser *parser, const char **at, const char *what,
                              uint64_t most, char unit, uint64_t *number)
{
    const token next = peek(*at);
    char *end = NULL;
    errno = 0;
    *number = strtoull(next.text, &end, 10);
    const bool has_unit = unit && *end == unit;
    if (!isdigit((unsigned char)*next.text) || end + has_unit != next.text + next.length)
        return refuse(parser, *at, what);
    if (errno == ERANGE || *number > most)
        return fail_at(parser, parser->line, "%s is at most %" PRIu64 ", not %.*s", what, most,
                       (int)hop_min(next.length, MOST_SHOWN), next.text);
    take(at);
    return !unit || has_unit || skip(at, (char[]){unit, '\0'}) ? HOP_OK
                                                               : refuse(parser, next.text, what);
}

/* A receive may have -1 for its source and its tag. */
static hop_status take_match(const goal_parser *parser, const char **at, const operation *op,
                             const char *what, uint64_t most, uint64_t *number)
{
    *number = ANY;
    return op->kind == RECEIVE && skip(at, "-1") ? HOP_OK
                                                 : take_number(parser, at, what, most, 0, number);
}

static hop_status read_transfer(const goal_parser *parser, const char **at, operation *op)
{
    const char *const preposition = op->kind == SEND ? "to" : "from";
    uint64_t unused = 0; /* a terminal's links are those of the network */
    HOP_TRY(take_number(parser, at, "a size such as 8b", MOST_MESSAGE_BYTES, 'b', &op->amount));
    if (!skip(at, preposition))
        return refuse(parser, *at, op->kind == SEND ? "'to'" : "'from'");
    HOP_TRY(take_match(parser, at, op, "a rank", parser->ranks - 1, &op->peer));
    if (skip(at, "tag"))
        HOP_TRY(take_match(parser, at, op, "a tag", INT64_MAX, &op->tag));
    if (skip(at, "cpu"))
        HOP_TRY(take_number(parser, at, "a cpu", UINT32_MAX, 0, &unused));
    return skip(at, "nic") ? take_number(parser, at, "a nic", UINT32_MAX, 0, &unused) : HOP_OK;
}

static hop_status read_calc(const goal_parser *parser, const char **at, statement *calc)
{
    uint64_t nanoseconds = 0;
    HOP_TRY(take_number(parser, at, "a number of nanoseconds",
                        (UINT64_C(1) << 62) / PICOSECONDS_PER_NANOSECOND, 0, &nanoseconds));
    calc->time = (hop_quantity){nanoseconds * PICOSECONDS_PER_NANOSECOND, HOP_PICOSECONDS};
    return skip(at, "cpu") ? take_number(parser, at, "a cpu", UINT32_MAX, 0, &calc->operation.peer)
                           : HOP_OK;
}

static hop_status read_operation(goal_parser *parser, const char **at, hop_vector *statements)
{
    statement next = {.operation = {.rank = parser->rank, .line = parser->line}, .count = 1};
    if (skip(at, "recv"))
        next.operation.kind = RECEIVE;
    else if (skip(at, "calc"))
        next.operation.kind = CALC;
    else if (!skip(at, "send"))
        return refuse(parser, *at, "send, recv, calc, a dependency or }");
    HOP_TRY(next.operation.kind == CALC ? read_calc(parser, at, &next)
                                        : read_transfer(parser, at, &next.operation));
    if (parser->operations++ == MOST_OPERATIONS)
        return fail_at(parser, parser->line, "a rank has at most %d operations", MOST_OPERATIONS);
    return hop_vector_append(parser->scope, statements, &next, sizeof next);
}

static hop_status take_label(goal_parser *parser, const char **at, size_t *place)
{
    const token name = peek(*at);
    size_t valid = isalpha((unsigned char)*name.text) != 0;
    while (valid > 0 && (isalnum((unsigned char)name.text[valid]) || name.text[valid] == '_'))
        valid++;
    if (valid == 0 || valid != name.length)
        return refuse(parser, *at, "a label");
    take(at);
    *place = parser->text.count;
    char *const copy = hop_vector_extend(parser->scope, &parser->text, name.length + 1, 1);
    if (!copy)
        return HOP_NO_RESOURCE;
    memcpy(copy, name.text, name.length);
    copy[name.length] = '\0';
    return HOP_OK;
}

/* An operation with or without a label, or "b requires a". */
static hop_status read_in_block(goal_parser *parser, const char **at, hop_vector *statements)
{
    const char *after = *at;
    take(&after);
    const bool on_start = skip(&after, "irequires");
    if (on_start || skip(&after, "requires")) {
        requirement next = {.line = parser->line, .on_start = on_start};
        HOP_TRY(take_label(parser, at, &next.waiter));
        *at = after;
        HOP_TRY(take_label(parser, at, &next.awaited));
        return hop_vector_append(parser->scope, &parser->requirements, &next, sizeof next);
    }
    if (skip(&after, ":")) {
        label next = {.line = parser->line, .operation = parser->operations};
        HOP_TRY(take_label(parser, at, &next.text));
        HOP_TRY(hop_vector_append(parser->scope, &parser->labels, &next, sizeof next));
        *at = after;
    }
    return read_operation(parser, at, statements);
}

/* An open-addressed table of the block's labels, as their indices from 1. */
typedef struct label_table {
    const goal_parser *parser;
    uint32_t *slots;
    size_t size;
} label_table;

/* The label's slot, or the empty one that it would take. */
static uint32_t *slot_of(const label_table *table, size_t place)
{
    const char *const text = table->parser->text.items;
    const label *const labels = table->parser->labels.items;
    uint64_t hash = 0;
    for (const char *at = text + place; *at; at++)
        hash = hash * 131 + (unsigned char)*at;
    size_t slot = hop_hash(0, hash) % table->size;
    while (table->slots[slot] &&
           strcmp(text + labels[table->slots[slot] - 1].text, text + place) != 0)
        slot = (slot + 1) % table->size;
    return &table->slots[slot];
}

static hop_status add_dependency(const label_table *table, const requirement *wanted,
                                 hop_vector *statements)
{
    const goal_parser *const parser = table->parser;
    const label *const labels = parser->labels.items;
    const uint32_t waiter = *slot_of(table, wanted->waiter),
                   awaited = *slot_of(table, wanted->awaited);
    if (!waiter || !awaited)
        return fail_at(
            parser, wanted->line, "rank %" PRIu32 " has no label '%.*s'", parser->rank, MOST_SHOWN,
            (const char *)parser->text.items + (waiter ? wanted->awaited : wanted->waiter));
    const statement next = {.operation = {.rank = parser->rank, .line = wanted->line},
                            .order = {labels[waiter - 1].operation,
                                      labels[awaited - 1].operation & INT32_MAX, wanted->on_start}};
    return hop_vector_append(parser->scope, statements, &next, sizeof next);
}

static hop_status close_block(goal_parser *parser, hop_vector *statements)
{
    const label *const labels = parser->labels.items;
    label_table table = {.parser = parser, .size = 2 * parser->labels.count + 1};
    if (!(table.slots = hop_alloc(parser->scope, table.size, sizeof *table.slots)))
        return HOP_NO_RESOURCE;
    for (uint32_t i = 0; i < parser->labels.count; i++) {
        uint32_t *const slot = slot_of(&table, labels[i].text);
        if (*slot)
            return fail_at(parser, labels[i].line, "line %" PRIu64 " has the label '%.*s' too",
                           labels[*slot - 1].line, MOST_SHOWN,
                           (const char *)parser->text.items + labels[i].text);
        *slot = i + 1;
    }
    for (size_t i = 0; i < parser->requirements.count; i++)
        HOP_TRY(add_dependency(&table, (const requirement *)parser->requirements.items + i,
                               statements));
    hop_free(parser->scope, table.slots);
    parser->text.count = parser->labels.count = parser->requirements.count = 0;
    parser->block_line = parser->operations = 0;
    return HOP_OK;
}

static hop_status open_block(goal_parser *parser, const char **at)
{
    uint64_t rank = 0;
    if (!skip(at, "rank"))
        return refuse(parser, *at, "'rank'");
    HOP_TRY(take_number(parser, at, "a rank", parser->ranks - 1, 0, &rank));
    if (!skip(at, "{"))
        return refuse(parser, *at, "{");
    if (parser->has_block[rank])
        return fail_at(parser, parser->line, "rank %" PRIu64 " has a block already", rank);
    parser->has_block[rank] = true;
    parser->blocks++;
    parser->rank = (uint32_t)rank;
    parser->block_line = parser->line;
    return HOP_OK;
}

static hop_status read_rank_count(goal_parser *parser, const char **at)
{
    if (!skip(at, "num_ranks"))
        return refuse(parser, *at, "num_ranks");
    HOP_TRY(take_number(parser, at, "the number of ranks", MOST_RANKS, 0, &parser->ranks));
    if (parser->ranks == 0)
        return fail_at(parser, parser->line, "a schedule needs a rank");
    parser->has_block = hop_alloc(parser->scope, parser->ranks, sizeof *parser->has_block);
    return hop_scope_status(parser->scope);
}

static void blank_comments(goal_parser *parser, char *line)
{
    for (char *at = line; *at && (parser->comment_line || (at = strchr(at, '/'))); at++) {
        if (!parser->comment_line && at[1] == '/') {
            *at = '\0';
            return;
        }
        if (strncmp(at, parser->comment_line ? "*/" : "/*", 2) == 0) {
            parser->comment_line = parser->comment_line ? 0 : parser->line;
            *at++ = ' ';
            *at = ' ';
        } else if (parser->comment_line) {
            *at = ' ';
        }
    }
}

static hop_status finish(const goal_parser *parser)
{
    if (parser->comment_line || parser->block_line)
        return fail_at(parser, parser->comment_line ? parser->comment_line : parser->block_line,
                       "this %s is never closed; is the file cut off?",
                       parser->comment_line ? "comment" : "block");
    if (parser->ranks == 0)
        return fail_at(parser, parser->line, "the file ends before num_ranks");
    if (parser->blocks < parser->ranks)
        hop_warn(parser->scope,
                 "%s: only %" PRIu64 " of the %" PRIu64 " ranks have a block; is the file cut off?",
                 parser->path, parser->blocks, parser->ranks);
    return HOP_OK;
}

hop_status goal_parse_line(goal_parser *parser, char *line, hop_vector *statements)
{
    if (!line || parser->stopped)
        return parser->stopped ? HOP_OK : finish(parser);
    parser->line++;
    blank_comments(parser, line);
    const char *at = line;
    if (peek(at).length == 0)
        return HOP_OK;
    if (parser->ranks == 0) {
        HOP_TRY(read_rank_count(parser, &at));
    } else if (parser->block_line) {
        if (*peek(at).text != '}')
            HOP_TRY(read_in_block(parser, &at, statements));
    } else if ((parser->stopped = parser->blocks == parser->ranks)) {
        hop_warn(parser->scope,
                 "%s:%" PRIu64 ": stopped here, as LogGOPSim does, after the last rank",
                 parser->path, parser->line);
        return HOP_OK;
    } else {
        HOP_TRY(open_block(parser, &at));
    }
    if (parser->block_line && skip(&at, "}"))
        HOP_TRY(close_block(parser, statements));
    return peek(at).length == 0 ? HOP_OK : refuse(parser, at, "the line's end");
}

static bool has_extension(const char *path, const char *extension)
{
    const size_t length = strlen(path), tail = strlen(extension);
    return length >= tail && strcasecmp(path + length - tail, extension) == 0;
}

bool goal_recognises(const char *path, const char *beginning)
{
    for (const char *at = beginning; at; at = strpbrk(at, "\n/")) {
        at += strspn(at, " \t\n/");
        if (skip(&at, "num_ranks"))
            return true;
    }
    return has_extension(path, ".goal") || has_extension(path, ".goal.gz");
}
