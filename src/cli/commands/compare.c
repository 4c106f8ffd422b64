#include <math.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"
#include "cli/command.h"
#include "output/report/changes.h"

static const hop_option options[] = {
    {"tolerance", HOP_TEXT, "P%", "10%", .help = "times that differ by no more are the same"},
    {"output", HOP_OUTPUT_FILE, "FILE", .letter = 'o',
     .help = "draw the times of both, as a page (.html) or a figure (.svg)"},
    {0},
};

/* A bare number is a fraction, so 10 is more likely a mistake than 1000%. */
static hop_status read_tolerance(const invocation *call, double *tolerance)
{
    const char *const text = hop_option_text(call->options, "tolerance");
    const bool in_percent = ends_with(text, "%");
    const char *const number =
        hop_format(call->scope, "%.*s", (int)strlen(text) - in_percent, text);
    HOP_TRY(call->scope->status);
    if (parse_real(number, tolerance) != NUMBER_OK || *tolerance < 0 ||
        *tolerance >= (in_percent ? INFINITY : 1))
        return hop_fail(call->scope, HOP_BAD_INPUT,
                        "--tolerance takes a percentage such as 10%%, or a fraction below 1; '%s' "
                        "is not that",
                        text);
    *tolerance /= in_percent ? 100 : 1;
    return HOP_OK;
}

static bool has_regressed(const comparison *found)
{
    return found->slower + json_array_size(found->changed_counts) + json_array_size(found->failed) >
           0;
}

static void record_comparison(const comparison *found, const record *out)
{
    record_flag(out, "result.regressed", has_regressed(found));
    record_count(out, "result.points", found->points);
    record_count(out, "result.slower", found->slower);
    record_count(out, "result.quicker", found->quicker);
    record_count(out, "result.same",
                 json_array_size(found->times) - found->slower - found->quicker);
    record_set(out, "result.times", json_incref(found->times));
    record_set(out, "result.changed_counts", json_incref(found->changed_counts));
    record_set(out, "result.failed", json_incref(found->failed));
    record_set(out, "result.only_old", json_incref(found->only_in[OLD]));
    record_set(out, "result.only_new", json_incref(found->only_in[NEW]));
}

static hop_status read_and_compare(const invocation *call, comparison *found, const char **summary)
{
    for (int side = OLD; side < SIDES; side++)
        HOP_TRY(results_read(call->scope, &call->arguments[side], 1,
                             (results_reading){.keeps_repeats = true}, &found->files[side]));
    HOP_TRY(compare_files(found));
    const size_t counts = json_array_size(found->changed_counts);
    const size_t failed = json_array_size(found->failed);
    if (found->points + failed == 0)
        return hop_fail(call->scope, HOP_BAD_INPUT,
                        "%s and %s have no point in common; a point is a command with its options, "
                        "on so many ranks and hosts",
                        call->arguments[OLD], call->arguments[NEW]);
    *summary = hop_format(
        call->scope, "%zu of %zu times slower, %zu quicker; %zu changed count%s, %zu new failure%s",
        found->slower, json_array_size(found->times), found->quicker, counts, plural(counts),
        failed, plural(failed));
    const char *const path = hop_option_text(call->options, "output");
    const char *const title =
        hop_format(call->scope, "%s against %s", call->arguments[NEW], call->arguments[OLD]);
    HOP_TRY(call->scope->status);
    return path ? changes_draw(found, title, *summary, path) : HOP_OK;
}

static hop_status execute(const invocation *call)
{
    const char *const path = hop_option_text(call->options, "output"), *summary = NULL;
    comparison found = {.scope = call->scope};
    HOP_TRY(read_tolerance(call, &found.tolerance));
    if (path && !ends_with(path, ".html") && !ends_with(path, ".svg"))
        return hop_fail(call->scope, HOP_BAD_INPUT, "-o %s: the name must end with .html or .svg",
                        path);
    if (call->validate_only)
        return HOP_OK;
    record out;
    HOP_TRY(record_open(call->scope, "compare", &out));
    options_record(call->options, options, true, &out);
    if (call->ranks->rank == 0) {
        HOP_TRY(read_and_compare(call, &found, &summary));
        record_comparison(&found, &out);
    }
    HOP_TRY(invocation_emit(call, &out));
    return has_regressed(&found) ? hop_fail(call->scope, HOP_FAILED, "a regression: %s", summary)
                                 : HOP_OK;
}

HOP_BUILTIN const command compare_command = {
    .name = "compare",
    .arguments = "OLD NEW",
    .summary = "say what has become slower or quicker between two files of records",
    .help = "Matches the points of two files of records. A time is slower or quicker if the "
            "intervals do not meet and it differs by more than the tolerance. Where a file has a "
            "point several times, as from several jobs, the interval is taken across them. Counts "
            "must be equal. A slower time, a changed count or a new failure is a regression, and "
            "the exit code is then 1.",
    .example = "compare may.jsonl june.jsonl -o changes.html",
    .options = options,
    .least_arguments = 2,
    .most_arguments = 2,
    .execute = execute,
    .print_text = changes_print_text,
};
