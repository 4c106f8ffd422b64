#include "measure/fit.h"

#include "algorithms/collectives/collective.h"
#include "cli/command.h"
#include "io/results.h"
#include "measure/functions.h"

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
                 "left out %zu records of bench, which failed, moved nothing or lack a field",
                 unusable);
    if (rows_differ(rows, "machine.tag"))
        hop_warn(call->scope, "the records have different tags, and one model is fitted to all");
    if (crowded > 0)
        hop_warn(call->scope, "%zu of the timings were taken oversubscribed", crowded);
    return HOP_OK;
}

static hop_status add_residuals(const record *out, const cost_model *model, row_list rows,
                                const char *set, const hop_algorithm *const *functions)
{
    for (; *functions; functions++) {
        residuals errors;
        HOP_TRY(fit_residuals(out->scope, model, rows, (*functions)->name, &errors));
        if (errors.count > 0)
            HOP_TRY(
                json_push(out->scope, json_at(out->root, "result.residuals"),
                          json_pack("{ss ss sI sf sf}", "set", set, "function", (*functions)->name,
                                    "records", (json_int_t)errors.count, "median_error",
                                    errors.median, "max_error", errors.largest)));
    }
    return HOP_OK;
}

/* `set` is "fitted" or "test". */
static hop_status record_errors(const record *out, const cost_model *model, row_list rows,
                                const char *set)
{
    residuals all;
    HOP_TRY(fit_residuals(out->scope, model, rows, NULL, &all));
    if (all.count == 0)
        return hop_fail(out->scope, HOP_BAD_INPUT, "--test has no %s timings, as the model needs",
                        link_kind_name(model->links));
    const char *const path = hop_format(out->scope, "result.%s", set);
    if (!path)
        return HOP_NO_RESOURCE;
    record_set(out, path,
               json_pack("{sI sf sf}", "records", (json_int_t)all.count, "median_error", all.median,
                         "max_error", all.largest));
    HOP_TRY(add_residuals(out, model, rows, set, bench_functions));
    return add_residuals(out, model, rows, set, collective_algorithms);
}

/* Versions differ in their speed, so a model is of one: that of the newest timing. */
static hop_status read_timings(hop_scope *scope, const char *const *paths, size_t count,
                               row_list *rows)
{
    results all;
    HOP_TRY(results_read(scope, paths, count, &all));
    *rows = (row_list){.items = all.rows.items};
    for (size_t i = 0; i < all.rows.count; i++)
        if (row_is_of_bench(all.rows.items[i]))
            rows->items[rows->count++] = all.rows.items[i];
    if (!rows_differ(*rows, "machine.version"))
        return HOP_OK;
    const row_list timings = *rows;
    const result_row *const newest = rows_newest(timings);
    rows->count = 0;
    for (size_t i = 0; i < timings.count; i++)
        if (rows_agree(timings.items[i], newest, "machine.version"))
            rows->items[rows->count++] = timings.items[i];
    hop_warn(scope, "left out %zu timings of other versions than the newest record's",
             timings.count - rows->count);
    return HOP_OK;
}

static hop_status fit_and_write(const invocation *call, const record *out)
{
    const char *const test = hop_option_text(call->options, "test");
    const char *const output = hop_option_text(call->options, "output");
    row_list fitted, tested;
    link_kind links = EMULATED;
    cost_model model;
    HOP_TRY(read_timings(call->scope, call->arguments, call->argument_count, &fitted));
    HOP_TRY(choose_links(call, fitted, &links));
    if (!fit_model(fitted, links, &model))
        return hop_fail(call->scope, HOP_BAD_INPUT,
                        "a fit needs %s timings of at least two sizes; give bench a range, such "
                        "as -m 8:1048576",
                        link_kind_name(links));
    record_set(out, "result.model", cost_model_json(&model));
    record_set(out, "result.residuals", json_array());
    HOP_TRY(record_errors(out, &model, fitted, "fitted"));
    if (test) {
        HOP_TRY(read_timings(call->scope, &test, 1, &tested));
        HOP_TRY(record_errors(out, &model, tested, "test"));
    }
    return output ? cost_model_write(call->scope, &model, output) : HOP_OK;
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
    .summary = "fit a cost model to the records of bench",
    .help = "Fits a time for each step and a time for each word, in pieces where the MPI library "
            "changes its protocol, to the median times in files of JSON records. It reports the "
            "errors that remain as fractions of the measured times.",
    .example = "fit results.jsonl -o links.model",
    .options = fit_options,
    .least_arguments = 1,
    .most_arguments = SIZE_MAX,
    .execute = execute,
};
