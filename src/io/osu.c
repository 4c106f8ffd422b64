#include "io/osu.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include <hopstep/bits.h>

#include "base/number.h"
#include "base/text.h"

#define TITLE "# OSU "
#define GAPS " \t|"

typedef struct osu_test {
    const char *title, *program, *unit;
    int streams; /* 0 for a ping-pong */
} osu_test;

static const osu_test tests[] = {
    {"Latency Test", "osu_latency", "(us)", 0},
    {"Bandwidth Test", "osu_bw", "(MB/s)", 1},
    {"Bi-Directional Bandwidth Test", "osu_bibw", "(MB/s)", 2},
};

bool osu_recognizes(const char *text)
{
    return text[strspn(text, " \t\r\n")] != '{' && strcasestr(text, "OSU");
}

/* A table that was copied from a web page has no-break spaces. */
static void make_spaces_plain(char *line)
{
    for (char *at = line; (at = strstr(at, "\xc2\xa0"));) {
        *at++ = ' ';
        memmove(at, at + 1, strlen(at));
    }
}

/* As in "# OSU MPI-CUDA Latency Test v7.5". */
static void begin_table(osu_reader *self, const line_reader *in, const char *line,
                        const char *title)
{
    const char *name = title + strlen(TITLE);
    name += strcspn(name, " ");
    name += strspn(name, " ");
    snprintf(self->label, sizeof self->label, "%.*s", (int)(title - line), line);
    self->test = NULL;
    for (size_t i = 0; i < HOP_COUNT_OF(tests); i++)
        if (starts_with(name, tests[i].title))
            self->test = &tests[i];
    if (!self->test)
        hop_warn(in->scope,
                 "%s:%" PRIu64 ": skipped a table that is not of osu_latency, osu_bw or "
                 "osu_bibw",
                 in->path, in->line);
}

/* OSU gives means, in microseconds or in millions of bytes a second. */
static void record_row(const osu_reader *self, uint64_t bytes, double figure, const record *each)
{
    const int streams = self->test->streams;
    const double seconds = streams ? streams * (double)bytes / (figure * 1e6) : figure * 1e-6;
    record_count(each, "schema", RECORD_SCHEMA);
    record_text(each, "command", "bench");
    record_text(each, "algorithm", streams ? "bandwidth" : "link");
    if (streams == 2)
        record_flag(each, "options.bidirectional", true);
    record_count(each, "cost.steps", 1);
    record_count(each, "cost.critical_words", hop_max(1, hop_ceil_div(bytes, sizeof(hop_word))));
    record_count(each, "result.bytes", bytes);
    record_real(each, "time.median", seconds);
    record_real(each, "time.bytes_per_second", streams ? figure * 1e6 : (double)bytes / seconds);
    if (streams)
        record_real(each, "time.messages_per_second", streams / seconds);
    record_text(each, "machine.link.kind", self->links);
    record_text(each, "machine.timed", self->test->program);
    record_text(each, "machine.version", OSU_VERSION);
}

/* A job's output has other lines that begin with a digit: dates, lists of modules, "2 nodes". */
static bool is_row(const char *first, const char *second)
{
    return first && isdigit((unsigned char)*first) && !strpbrk(first, ":/-)") &&
           !(second && isalpha((unsigned char)*second));
}

static hop_status read_row(const osu_reader *self, const line_reader *in, char *line, record *each)
{
    const bool is_valid = !strcasestr(line, "Fail"); /* in the column Validation */
    char *rest = NULL;
    const char *const size = strtok_r(line, GAPS, &rest);
    const char *const value = strtok_r(NULL, GAPS, &rest);
    if (!is_row(size, value))
        return HOP_OK;
    uint64_t bytes = 0;
    double figure = 0;
    if (!value || parse_unsigned(size, &bytes) != NUMBER_OK || bytes > INT64_MAX ||
        parse_real(value, &figure) != NUMBER_OK || !isfinite(figure) || figure < 0)
        return lines_fail(in,
                          "a row of %s is a size and a figure with a decimal point, with blanks "
                          "between, as in '1024  2.35'",
                          self->test->program);
    if (in->unterminated && !(strchr(value, '.') && strlen(strchr(value, '.')) > 2))
        hop_warn(in->scope, "%s:%" PRIu64 ": skipped a row that is cut off", in->path, in->line);
    else if (figure > 0) { /* else it is below OSU's two decimals */
        each->root = json_pack("{sb}", "verified", is_valid);
        if (!each->root)
            return json_out_of_memory(in->scope);
        record_row(self, bytes, figure, each);
    }
    return HOP_OK;
}

hop_status osu_read_line(osu_reader *self, const line_reader *in, char *line, record *each)
{
    make_spaces_plain(line);
    const char *const title = strcasestr(line, TITLE);
    if (title)
        begin_table(self, in, line, title);
    if (title || !self->test)
        return HOP_OK;
    if (strcasestr(line, "# Size") && !strcasestr(line, self->test->unit))
        return lines_fail(in, "the figures of %s should be in %s", self->test->program,
                          self->test->unit);
    return read_row(self, in, line + (starts_with(line, self->label) ? strlen(self->label) : 0),
                    each);
}
