#include "measure/fit.h"

#include <math.h>
#include <string.h>

#include <hopstep/units.h>

#include "base/text.h"
#include "cli/command.h"
#include "io/osu.h"
#include "io/results.h"
#include "measure/link_figures.h"

/* Beyond either, a fit is poor. */
#define POOR_MEDIAN_ERROR 0.15
#define POOR_MAX_ERROR 0.6

#define NOTABLE_TWO_WAY_SLOWDOWN 1.25

static const hop_option fit_options[] = {
    {.name = "output",
     .kind = HOP_OUTPUT_FILE,
     .value = "MODEL",
     .help = "write the model, for run --predict",
     .letter = 'o'},
    {.name = "links",
     .kind = HOP_CHOICE,
     .value = LINK_KIND_CHOICES,
     .help = "the timings to use (default: the last of these kinds that has any)"},
    {.name = "test",
     .kind = HOP_INPUT_FILE,
     .value = "RESULTS",
     .help = "also give the errors on these records, which are not fitted"},
    {.name = "hops",
     .kind = HOP_COUNT,
     .value = "H",
     .fallback = "1",
     .help = "the links between two hosts in your model of the machine, which share the delay",
     .least = 1},
    {0},
};

static hop_status choose_links(const invocation *call, row_list rows, link_kind *chosen)
{
    size_t counts[LINK_KINDS] = {0}, usable = 0, unusable = 0, crowded = 0;
    for (size_t i = 0; i < rows.count; i++) {
        const result_row *const row = rows.items[i];
        timing next;
        if (!timing_from_row(row, &next)) {
            unusable += row_is_of_bench(row);
            continue;
        }
        counts[next.links]++;
        usable++;
        crowded += row_flag(row, "machine.oversubscribed");
        *chosen = next.links > *chosen ? next.links : *chosen;
    }
    if (usable == 0)
        return hop_fail(call->scope, HOP_BAD_INPUT,
                        "%s has no verified timings; make some with hopstep bench exchange "
                        "hypercube:1 --format json",
                        call->arguments[0]);
    if (hop_option_given(call->options, "links"))
        *chosen = (link_kind)hop_option_choice(call->options, "links");
    else if (counts[*chosen] < usable)
        hop_warn(call->scope, "fitting the %zu %s timings, and not the %zu others; see --links",
                 counts[*chosen], link_kind_name(*chosen), usable - counts[*chosen]);
    if (*chosen <= SAME_RANK && !hop_option_given(call->options, "links"))
        hop_warn(call->scope, "these timings are not of links between ranks; for those, run bench "
                              "with one rank for each node");
    if (unusable > 0)
        hop_warn(call->scope,
                 "left out %zu record%s of bench that failed, moved nothing or lacked a field",
                 unusable, plural(unusable));
    if (rows_differ(rows, "machine.tag"))
        hop_warn(call->scope, "the records have different tags, and one model is fitted to all");
    if (crowded > 0)
        hop_warn(call->scope, "%zu of the timings were taken oversubscribed", crowded);
    return HOP_OK;
}

static hop_status add_residuals(const record *out, const cost_model *model, row_list rows,
                                const char *set)
{
    const row_groups functions = rows_grouped(out->scope, rows, FIELDS("algorithm"));
    for (const row_list *each = functions.items; each < functions.items + functions.count; each++) {
        residuals errors;
        HOP_TRY(fit_residuals(out->scope, model, *each, &errors));
        if (errors.count > 0)
            HOP_TRY(json_push(out->scope, json_at(out->root, "result.residuals"),
                              json_pack("{ss ss sI sf sf}", "set", set, "function",
                                        row_text(each->items[0], "algorithm"), "records",
                                        (json_int_t)errors.count, "median_error", errors.median,
                                        "max_error", errors.largest)));
    }
    return out->scope->status;
}

/* `name` is a field of `result`, and `what` opens the warning. */
static hop_status record_quality(const record *out, const char *name, const char *what,
                                 residuals errors)
{
    const bool is_poor = errors.median > POOR_MEDIAN_ERROR || errors.largest > POOR_MAX_ERROR;
    if (is_poor)
        hop_warn(out->scope, "%s poorly: the error is %.0f%% at the median, and up to %.0f%%", what,
                 100 * errors.median, 100 * errors.largest);
    return json_put(out->scope, json_at(out->root, "result"), name,
                    json_pack("{sI sf sf sb}", "records", (json_int_t)errors.count, "median_error",
                              errors.median, "max_error", errors.largest, "poor", is_poor));
}

/* `set` is "fitted" or "test". */
static hop_status record_errors(const record *out, const cost_model *model, row_list rows,
                                const char *set)
{
    residuals all;
    HOP_TRY(fit_residuals(out->scope, model, rows, &all));
    if (all.count == 0)
        return hop_fail(out->scope, HOP_BAD_INPUT, "--test has no %s timings, as the model needs",
                        link_kind_name(model->links));
    HOP_TRY(record_quality(
        out, set, *set == 'f' ? "the model fits its timings" : "the model predicts --test", all));
    return add_residuals(out, model, rows, set);
}

static bool is_of_osu(const result_row *row)
{
    const char *const version = row_text(row, "machine.version");
    return version && strcmp(version, OSU_VERSION) == 0;
}

/* Versions of hopstep differ in their speed, so a model is of one: that of the newest timing. */
static hop_status read_timings(const invocation *call, const char *const *paths, size_t count,
                               row_list *rows)
{
    hop_scope *const scope = call->scope;
    const results_reading how = {.osu_links = hop_option_text(call->options, "links")};
    results all;
    HOP_TRY(results_read(scope, paths, count, how, &all));
    hop_vector own = {0};
    for (const result_row **row = all.rows.items; row < all.rows.items + all.rows.count; row++)
        if (row_is_of_bench(*row) && !is_of_osu(*row))
            HOP_TRY(hop_vector_append(scope, &own, row, sizeof *row));
    const result_row *const newest =
        own.count > 0 ? rows_newest((row_list){own.items, own.count}) : NULL;
    size_t outdated = 0;
    *rows = (row_list){.items = all.rows.items};
    for (const result_row **row = all.rows.items; row < all.rows.items + all.rows.count; row++) {
        if (!row_is_of_bench(*row))
            continue;
        if (is_of_osu(*row) || rows_agree(*row, newest, "machine.version"))
            rows->items[rows->count++] = *row;
        else
            outdated++;
    }
    if (outdated > 0)
        hop_warn(scope, "left out %zu timings of other versions than the newest record's",
                 outdated);
    return HOP_OK;
}

/* Idle steps, or a route's hops where a message went straight to its rank, were not timed, and
 * would make a step seem shorter than it is. */
static hop_status keep_stepwise(hop_scope *scope, row_list *rows)
{
    const size_t all = rows->count;
    rows->count = 0;
    for (size_t i = 0; i < all; i++)
        if (!row_has(rows->items[i], "machine.stepwise") ||
            row_flag(rows->items[i], "machine.stepwise"))
            rows->items[rows->count++] = rows->items[i];
    if (rows->count == 0 && all > 0)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "these timings do not tell the time of a step; fit those of bench link, "
                        "exchange or a collective without --method, and give these to --test");
    if (rows->count < all)
        hop_warn(scope,
                 "left out %zu timing%s of methods and algorithms that are not timed step by step; "
                 "--test takes them",
                 all - rows->count, plural(all - rows->count));
    return HOP_OK;
}

/* Sets the field of this name in `result`, and returns `line` with the option appended; NULL after
 * a failure. `amount` is rounded to three digits, and one of 0 is not known. */
static const char *add_option(const record *out, const char *line, const char *name,
                              const char *option, double amount, hop_unit unit)
{
    if (!line || !(amount >= 1 && amount < 0x1p61))
        return line;
    const double last_digit = fmax(pow(10, floor(log10(amount)) - 2), 1);
    const hop_quantity value = {(uint64_t)(round(amount / last_digit) * last_digit), unit};
    const hop_quantity_text shown = hop_quantity_format(value);
    record_text(out, name, shown.text);
    return hop_format(out->scope, "%s%s--%s %s", line, *line ? " " : "", option, shown.text);
}

/* Two ranks of a host are two terminals' links apart. */
static hop_status record_terminal_options(const record *out, row_list rows)
{
    link_figures link;
    HOP_TRY(fit_link_figures(out->scope, rows, SAME_HOST, &link));
    const char *line = add_option(out, "", "result.terminal_delay", "terminal-delay",
                                  link.delay * 1e12 / 2, HOP_PICOSECONDS);
    line = add_option(out, line, "result.terminal_bandwidth", "terminal-bandwidth",
                      link.bytes_per_second * 8, HOP_BITS_PER_SECOND);
    if (line && *line)
        record_text(out, "result.terminal_options", line);
    return out->scope->status;
}

static hop_status record_options(const invocation *call, const link_figures *link,
                                 const record *out)
{
    const double hops = (double)hop_option_count(call->options, "hops");
    const char *line =
        add_option(out, "", "result.delay", "delay", link->delay * 1e12 / hops, HOP_PICOSECONDS);
    line = add_option(out, line, "result.bandwidth", "bandwidth", link->bytes_per_second * 8,
                      HOP_BITS_PER_SECOND);
    line = add_option(out, line, "result.overhead", "overhead", link->overhead * 1e12,
                      HOP_PICOSECONDS);
    HOP_TRY(call->scope->status);
    record_text(out, "result.options", line);
    if (link->bytes_per_second == 0)
        hop_warn(call->scope,
                 "the sizes are too small to show a bandwidth; give bench larger ones");
    if (link->two_way_slowdown > NOTABLE_TWO_WAY_SLOWDOWN)
        hop_warn(call->scope,
                 "a stream took %.1f times as long while another ran against it; the model's links "
                 "do not, so its times may be too short",
                 link->two_way_slowdown);
    return link->errors.count < 2
               ? HOP_OK
               : record_quality(out, "options_fit", "one delay and bandwidth describe these links",
                                link->errors);
}

static hop_status record_model(const invocation *call, const cost_model *model, row_list fitted,
                               const record *out)
{
    const char *const test = hop_option_text(call->options, "test");
    const char *const output = hop_option_text(call->options, "output");
    row_list tested;
    record_set(out, "result.model", cost_model_json(model));
    record_set(out, "result.residuals", json_array());
    HOP_TRY(record_errors(out, model, fitted, "fitted"));
    if (test) {
        HOP_TRY(read_timings(call, &test, 1, &tested));
        HOP_TRY(record_errors(out, model, tested, "test"));
    }
    return output ? cost_model_write(call->scope, model, output) : HOP_OK;
}

/* Streams give a bandwidth, but no cost model. The emulator's times give no options. */
static hop_status fit_and_write(const invocation *call, const record *out)
{
    row_list fitted;
    link_kind links = EMULATED;
    link_figures link;
    cost_model model;
    HOP_TRY(read_timings(call, call->arguments, call->argument_count, &fitted));
    HOP_TRY(keep_stepwise(call->scope, &fitted));
    HOP_TRY(choose_links(call, fitted, &links));
    HOP_TRY(fit_link_figures(call->scope, fitted, links, &link));
    const bool has_model = fit_model(fitted, links, &model);
    if (!has_model && (link.bytes_per_second == 0 || hop_option_given(call->options, "output") ||
                       hop_option_given(call->options, "test")))
        return hop_fail(call->scope, HOP_BAD_INPUT,
                        "a cost model needs %s timings of at least two sizes, and not of streams; "
                        "give bench link a range, such as -m 8:1048576",
                        link_kind_name(links));
    if (has_model)
        HOP_TRY(record_model(call, &model, fitted, out));
    if (links > SAME_RANK)
        HOP_TRY(record_options(call, &link, out));
    return links == OTHER_HOST ? record_terminal_options(out, fitted) : HOP_OK;
}

static hop_status execute(const invocation *call)
{
    if (call->validate_only)
        return HOP_OK;
    record out;
    HOP_TRY(record_open(call->scope, "fit", &out));
    options_record(call->options, fit_options, true, &out);
    if (call->ranks->rank == 0)
        HOP_TRY(fit_and_write(call, &out));
    return invocation_emit(call, &out);
}

HOP_BUILTIN const command fit_command = {
    .name = "fit",
    .arguments = "RESULTS...",
    .summary = "fit a cost model, and links' delay and bandwidth, to the records of bench",
    .help = "Fits a time for each step and a time for each word, in pieces where the MPI library "
            "changes its protocol, to the median times in files of JSON records. It reports the "
            "errors that remain as fractions of the measured times. It also gives the --delay, "
            "--bandwidth and --overhead of such links, for a run on a model of the machine. It "
            "reads the tables of osu_latency, osu_bw and osu_bibw too.",
    .example = "fit results.jsonl -o links.model",
    .options = fit_options,
    .least_arguments = 1,
    .most_arguments = SIZE_MAX,
    .execute = execute,
};
