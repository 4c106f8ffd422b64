#include <inttypes.h>

#include <hopstep/bits.h>

#include "base/number.h"
#include "base/text.h"
#include "cli/command.h"
#include "measure/functions.h"
#include "measure/session.h"
#include "output/records.h"

enum { LARGEST_SMALL_BYTES = 8192, MOST_ITERATIONS = 10000000 };
#define MOST_BYTES (COLLECTIVE_MOST_WORDS * sizeof(hop_word))

/* Those of the OSU micro-benchmarks; the pairs are for small and for large messages. */
typedef struct defaults {
    uint64_t most_bytes, iterations[2], warmup[2];
} defaults;

static const defaults link_defaults = {1 << 22, {10000, 1000}, {100, 10}};
static const defaults collective_defaults = {1 << 20, {1000, 100}, {100, 10}};

static const hop_option bench_options[] = {
    {.name = "message-size",
     .kind = HOP_TEXT,
     .value = "[MIN:]MAX",
     .help = "bytes in a value, doubling (default: 8:1048576; for link 8:4194304)",
     .letter = 'm'},
    {.name = "iterations",
     .kind = HOP_COUNT,
     .value = "N",
     .help = "timed runs (default: 1000, above 8192 bytes 100; for link ten times as many)",
     .least = 1,
     .most = MOST_ITERATIONS,
     .letter = 'i'},
    {.name = "warmup",
     .kind = HOP_COUNT,
     .value = "N",
     .help = "runs before those (default: 100, above 8192 bytes 10)",
     .most = MOST_ITERATIONS,
     .letter = 'x'},
    {.name = "samples", .kind = HOP_FLAG, .help = "report every sample"},
    {.name = "native", .kind = HOP_FLAG, .help = "also time the MPI library's own call"},
    {0},
};

static const hop_option size_option[] = {{.name = "words", .kind = HOP_COUNT, .value = "W"}, {0}};

static bool is_link(const hop_algorithm *function)
{
    return function == bench_functions[LINK_FUNCTION];
}

static hop_status check_function(hop_scope *scope, const hop_algorithm *function)
{
    if (is_link(function) || function == bench_functions[EXCHANGE_FUNCTION] ||
        function->run == collective_run)
        return HOP_OK;
    return hop_fail(scope, HOP_BAD_INPUT,
                    "bench times link, exchange and the collectives, such as broadcast; for the "
                    "time of %s use hopstep run",
                    function->name);
}

static bool refuses(const hop_algorithm *function, const hop_option *option)
{
    static const char *const taken[] = {"seed", "transport", "placement", "bind"};
    if (strcmp(option->name, "engine") == 0)
        return is_link(function);
    if (strcmp(option->name, "ports") == 0) /* both are one step by definition */
        return is_link(function) || function == bench_functions[EXCHANGE_FUNCTION];
    for (size_t i = 0; i < HOP_COUNT_OF(taken); i++)
        if (strcmp(option->name, taken[i]) == 0)
            return false;
    for (const hop_option *of_run = run_options; of_run->name; of_run++)
        if (option == of_run)
            return true;
    return strcmp(option->name, "words") == 0;
}

static hop_status check_options(const run_request *request)
{
    const hop_options *const options = request->options;
    const hop_algorithm *const function = request->algorithm;
    HOP_TRY(options_refuse(options, "words", "to bench, which takes its sizes from -m MIN:MAX"));
    HOP_TRY(
        options_refuse(options, "output", "to bench; save its records with --format json >FILE"));
    for (const hop_option *option = run_options; option->name; option++)
        if (refuses(function, option) && hop_option_given(options, option->name))
            return hop_fail(options->scope, HOP_BAD_INPUT, "--%s does not apply to bench %s",
                            option->name, function->name);
    if (!hop_option_given(options, "native") || is_link(function))
        return HOP_OK;
    HOP_TRY(options_refuse(options, "to", "with --native"));
    HOP_TRY(options_refuse(options, "from", "with --native"));
    HOP_TRY(options_refuse(options, "engine", "with --native"));
    const hop_topology *const topology = request->topology;
    if (topology->nodes != (hop_id)request->ranks->size)
        return hop_fail(options->scope, HOP_BAD_INPUT,
                        "--native needs one rank for each node: %s has %" PRIu64
                        " nodes, and this job has %d rank%s",
                        topology->spec, topology->nodes, request->ranks->size,
                        plural((uint64_t)request->ranks->size));
    return HOP_OK;
}

typedef struct size_range {
    uint64_t least, most; /* in bytes */
} size_range;

/* A part that is left out keeps its default. */
static bool parse_size(const char *text, uint64_t *bytes)
{
    return !*text || (parse_unsigned(text, bytes) == NUMBER_OK && *bytes <= MOST_BYTES);
}

static hop_status read_sizes(const hop_options *options, const defaults *usual, size_range *sizes)
{
    *sizes = (size_range){sizeof(hop_word), usual->most_bytes};
    const char *const text = hop_option_text(options, "message-size");
    if (!text)
        return HOP_OK;
    char *most = hop_format(options->scope, "%s", text);
    if (!most)
        return HOP_NO_RESOURCE;
    const char *const least = strchr(most, ':') ? strsep(&most, ":") : "";
    sizes->least = 1;
    if (!parse_size(least, &sizes->least) || !parse_size(most, &sizes->most) ||
        sizes->least > sizes->most)
        return hop_fail(options->scope, HOP_BAD_INPUT,
                        "-m takes MAX or MIN:MAX, in bytes, with MIN <= MAX <= %zu, as in "
                        "8:65536; '%s' is not that",
                        MOST_BYTES, text);
    return HOP_OK;
}

/* A size is rounded up to whole words, and the next is twice that. */
static uint64_t first_words(const size_range *sizes)
{
    return hop_max(1, hop_ceil_div(sizes->least, sizeof(hop_word)));
}

static uint64_t last_words(const size_range *sizes)
{
    uint64_t words = first_words(sizes);
    while (2 * words <= hop_ceil_div(sizes->most, sizeof(hop_word)))
        words *= 2;
    return words;
}

static trial trial_for(const hop_options *options, const defaults *usual, uint64_t words)
{
    const bool large = words * sizeof(hop_word) > LARGEST_SMALL_BYTES;
    return (trial){
        .words = (uint32_t)words,
        .warmup = option_count_or(options, "warmup", usual->warmup[large]),
        .iterations = option_count_or(options, "iterations", usual->iterations[large]),
        .keeps_samples = hop_option_given(options, "samples"),
    };
}

static hop_status plan_session(const comm *ranks, void *user)
{
    session *const self = user;
    const hop_vector *const given = &self->request->options->values;
    self->ranks = ranks;
    self->options = (hop_options){.scope = ranks->scope};
    void *const copy =
        hop_vector_extend(ranks->scope, &self->options.values, given->count, sizeof(option_value));
    const char *const words = hop_format(ranks->scope, "%" PRIu32, self->size.words);
    if (!copy || !words)
        return HOP_NO_RESOURCE;
    memcpy(copy, given->items, given->count * sizeof(option_value));
    HOP_TRY(options_declare(&self->options, size_option));
    HOP_TRY(options_set(&self->options, "words", words));
    run_request run = *self->request;
    run.ranks = ranks;
    run.options = &self->options;
    HOP_TRY(driver_estimate(&self->run, &run));
    const char *const what =
        hop_format(ranks->scope, "%s on %s with values of %zu bytes (see -m)", run.algorithm->name,
                   run.topology->spec, self->size.words * sizeof(hop_word));
    return what ? driver_require_memory(&self->run, what) : HOP_NO_RESOURCE;
}

static hop_status time_session(const comm *ranks, void *user)
{
    session *const self = user;
    HOP_TRY(plan_session(ranks, self));
    HOP_TRY(driver_setup(&self->run));
    return is_link(self->request->algorithm) ? session_time_links(self)
                                             : session_time_function(self);
}

static hop_status emit(const void *call, const record *result)
{
    return invocation_emit(call, result);
}

static hop_status execute(const invocation *call)
{
    const hop_options *const options = call->options;
    const defaults *const usual = is_link(call->algorithm) ? &link_defaults : &collective_defaults;
    run_request request = {.ranks = call->ranks,
                           .algorithm = call->algorithm,
                           .options = options,
                           .catalog = call->catalog};
    size_range sizes;
    HOP_TRY(topology_load_pair(&call->loader, call->arguments[1], &request.topology,
                               hop_option_text(options, "on"), &request.host));
    HOP_TRY(check_function(call->scope, call->algorithm));
    HOP_TRY(check_options(&request));
    HOP_TRY(read_sizes(options, usual, &sizes));
    const uint64_t last = last_words(&sizes);
    session each = {&request, emit, call, .size = trial_for(options, usual, last)};
    HOP_TRY(in_own_scope(call->ranks, plan_session, &each));
    if (call->validate_only)
        return HOP_OK;
    if (call->ranks->machine->oversubscribed)
        hop_warn(call->scope, "the ranks are oversubscribed: they outnumber their processors, "
                              "so these times measure the scheduler too");
    for (uint64_t words = first_words(&sizes); words <= last; words *= 2) {
        each.size = trial_for(options, usual, words);
        HOP_TRY(in_own_scope(call->ranks, time_session, &each));
    }
    return HOP_OK;
}

/* A table of all that varies would be too wide to read. A second path moves a field. */
static const char *const shown[][2] = {
    {"command"},
    {"algorithm"},
    {"topology"},
    {"verified"},
    {"options"},
    {"result.schedule"},
    {"machine.link.kind", "result.link"},
    {"machine.link.ranks", "result.ranks"},
    {"machine.link.hosts", "result.hosts"},
    {"result.bytes"},
    {"result.iterations"},
    {"cost.steps"},
    {"cost.packets"},
    {"time.median"},
    {"time.ci_low"},
    {"time.ci_high"},
    {"time.min"},
    {"time.mean"},
    {"time.p99"},
    {"time.bytes_per_second"},
    {"time.native.median"},
    {"time.samples"},
    {"machine.ranks"},
    {"machine.hosts"},
    {"machine.engine"},
    {"machine.transport"},
    {"machine.oversubscribed"},
    {"machine.native_call"},
    {"machine.mpi"},
    {"machine.started"},
    {"machine.tag"},
};

static hop_status print_text(hop_scope *scope, FILE *out, const json_t *records)
{
    json_t *const narrow = json_keep(scope, json_array());
    for (size_t i = 0; i < json_array_size(records); i++) {
        const record row = {scope, json_object()};
        HOP_TRY(json_push(scope, narrow, row.root));
        for (size_t field = 0; field < HOP_COUNT_OF(shown); field++) {
            json_t *const value = json_at(json_array_get(records, i), shown[field][0]);
            if (value)
                record_set(&row, shown[field][shown[field][1] != NULL], json_incref(value));
        }
    }
    return records_print_text(scope, out, narrow);
}

HOP_BUILTIN const command bench_command = {
    .name = "bench",
    .arguments = "FUNCTION TOPOLOGY",
    .summary = "time communication on this machine",
    .help = "Times FUNCTION for a range of sizes, checks its data, and gives a record for each "
            "size. FUNCTION is link, exchange or a collective: broadcast, reduce, scatter, gather, "
            "allgather, reduce-scatter, alltoall, allreduce or scan. With a rank for each node the "
            "times are those of the links; with fewer ranks they are the emulator's.",
    .example = "bench exchange hypercube:1 -m 8:65536",
    .options = bench_options,
    .takes_topology = true,
    .takes_algorithm = true,
    .own_algorithms = bench_functions,
    .accepted_algorithms = collective_algorithms,
    .refuses = refuses,
    .least_arguments = 2,
    .most_arguments = 2,
    .execute = execute,
    .print_text = print_text,
};
