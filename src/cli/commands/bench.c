#include <inttypes.h>

#include <hopstep/bits.h>
#include <hopstep/units.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/methods.h"
#include "measure/functions.h"
#include "measure/session.h"
#include "output/records.h"

enum { LARGEST_SMALL_BYTES = 8192, MOST_ITERATIONS = 10000000, MIB = 1 << 20 };
#define MOST_BYTES (COLLECTIVE_MOST_WORDS * sizeof(hop_word))

/* The defaults of the first three are those of the OSU micro-benchmarks. */
typedef struct benchmark {
    hop_status (*time)(const comm *ranks, void *bench);
    uint64_t least_bytes, most_bytes;  /* 0 to run as the options say */
    uint64_t iterations[2], warmup[2]; /* for small and for large messages */
} benchmark;

static const benchmark of_link = {session_time_links, 8, 4 << 20, {10000, 1000}, {100, 10}};
static const benchmark of_bandwidth = {session_time_links, 8, 4 << 20, {100, 20}, {10, 2}};
static const benchmark of_function = {session_time_function, 8, MIB, {1000, 100}, {100, 10}};
static const benchmark of_all_pairs = {session_time_all_pairs, MIB, MIB, {1000, 10}, {100, 1}};
static const benchmark of_route = {session_time_algorithm, MIB, MIB, {100, 100}, {2, 2}};
static const benchmark of_algorithm = {session_time_algorithm, 0, 0, {20, 20}, {2, 2}};

static const hop_option bench_options[] = {
    {.name = "message-size",
     .kind = HOP_TEXT,
     .value = "[MIN:]MAX",
     .help = "bytes in a value or message, doubling (default: 8:4MiB for link and bandwidth, "
             "8:1MiB for exchange and collectives, 1MiB alone for route and --all-pairs)",
     .letter = 'm'},
    {.name = "iterations",
     .kind = HOP_COUNT,
     .value = "N",
     .help = "timed runs (default: as in the OSU benchmarks, 10 to 10000)",
     .least = 1,
     .most = MOST_ITERATIONS,
     .letter = 'i'},
    {.name = "warmup",
     .kind = HOP_COUNT,
     .value = "N",
     .help = "runs before those (default: likewise, 1 to 100)",
     .most = MOST_ITERATIONS,
     .letter = 'x'},
    {.name = "samples", .kind = HOP_FLAG, .help = "report every sample"},
    {.name = "native", .kind = HOP_FLAG, .help = "also time the MPI library's own call"},
    {0},
};

/* The algorithm's option that -m sets, or NULL. Words are real data, so they come first. */
static const char *size_option_of(const hop_algorithm *algorithm)
{
    const char *found = NULL;
    for (const hop_option *option = algorithm->options; option && option->name; option++)
        if (is_one_of(option->name, "words bytes") && !(found && *found == 'w'))
            found = option->name;
    return found;
}

static const benchmark *benchmark_of(const hop_algorithm *algorithm)
{
    if (algorithm == bench_functions[LINK_FUNCTION])
        return &of_link;
    if (algorithm == bench_functions[BANDWIDTH_FUNCTION])
        return &of_bandwidth;
    if (algorithm == bench_functions[EXCHANGE_FUNCTION] || algorithm->run == collective_run)
        return &of_function;
    return strcmp(algorithm->name, "route") == 0 && size_option_of(algorithm) ? &of_route
                                                                              : &of_algorithm;
}

/* The options of the model describe another machine than the one that is timed. */
static bool refuses(const hop_algorithm *algorithm, const hop_option *option)
{
    const benchmark *const kind = algorithm ? benchmark_of(algorithm) : &of_function;
    const bool is_any = kind->time == session_time_algorithm;
    const char *const name = option->name;
    if (option_is_listed(option, bench_options))
        return (strcmp(name, "native") == 0 && (is_any || kind == &of_bandwidth)) ||
               (option->letter == 'm' && algorithm && !size_option_of(algorithm));
    if (!option_is_listed(option, run_options))
        return is_one_of(name, "words bytes") && kind != &of_algorithm;
    if (strcmp(name, "engine") == 0)
        return kind->time == session_time_links;
    if (strcmp(name, "ports") == 0) /* those are one step by definition */
        return kind->time == session_time_links || algorithm == bench_functions[EXCHANGE_FUNCTION];
    if (strcmp(name, "transport") == 0)
        return kind == &of_bandwidth;
    return !is_one_of(name, "seed placement bind") && !(is_any && strcmp(name, "max-steps") == 0);
}

static hop_status check_native(const run_request *request)
{
    const hop_options *const options = request->options;
    HOP_TRY(options_refuse(options, "to from engine", "with --native"));
    const hop_topology *const topology = request->topology;
    if (hop_topology_facts(topology).terminals != topology->nodes)
        return hop_fail(options->scope, HOP_BAD_INPUT,
                        "--native needs data on every rank, and %s has switches; give --among all",
                        topology->spec);
    if (topology->nodes != (hop_id)request->ranks->size)
        return hop_fail(options->scope, HOP_BAD_INPUT,
                        "--native needs one rank for each node: %s has %" PRIu64
                        " nodes, and this job has %d rank%s",
                        topology->spec, topology->nodes, request->ranks->size,
                        plural((uint64_t)request->ranks->size));
    return HOP_OK;
}

static hop_status check_options(const run_request *request, const benchmark *kind)
{
    const hop_options *const options = request->options;
    const hop_algorithm *const algorithm = request->algorithm;
    if (kind != &of_algorithm || hop_option_given(options, "message-size"))
        HOP_TRY(options_refuse(options, "words bytes",
                               "to bench, which takes its sizes from -m MIN:MAX"));
    HOP_TRY(
        options_refuse(options, "output", "to bench; save its records with --format json >FILE"));
    const option_value *const values = options->values.items;
    for (const option_value *value = values; value < values + options->values.count; value++)
        if (value->given.count > 0 && refuses(algorithm, value->option))
            return hop_fail(options->scope, HOP_BAD_INPUT, "--%s does not apply to bench %s",
                            value->option->name, algorithm->name);
    if (kind == &of_all_pairs)
        HOP_TRY(options_refuse(options, "per-link native transport samples", "with --all-pairs"));
    if (kind == &of_bandwidth && hop_option_given(options, "all-links"))
        HOP_TRY(options_refuse(options, "per-link", "with --all-links"));
    return kind == &of_function && hop_option_given(options, "native") ? check_native(request)
                                                                       : HOP_OK;
}

/* From the first, each is twice the one before. */
typedef struct size_range {
    uint64_t first, last; /* in bytes */
} size_range;

/* A part that is left out keeps its default. */
static bool parse_size(const char *text, uint64_t *bytes)
{
    hop_quantity size = {*bytes, HOP_BYTES};
    const bool is_size = !*text || hop_quantity_parse(HOP_OF_SIZE, text, NULL, &size);
    *bytes = size.amount;
    return is_size && *bytes <= MOST_BYTES;
}

/* Sizes are rounded up to a multiple of `unit`. */
static hop_status read_sizes(const hop_options *options, const benchmark *kind, uint64_t unit,
                             size_range *sizes)
{
    *sizes = (size_range){kind->least_bytes, kind->most_bytes};
    const char *const text = hop_option_text(options, "message-size");
    if (!text)
        return HOP_OK;
    char *most_text = hop_format(options->scope, "%s", text);
    if (!most_text)
        return HOP_NO_RESOURCE;
    const char *const least_text = strchr(most_text, ':') ? strsep(&most_text, ":") : "";
    uint64_t most = hop_max(kind->most_bytes, MIB);
    const bool has_most = parse_size(most_text, &most);
    uint64_t least = hop_min(sizeof(hop_word), most);
    if (!has_most || !parse_size(least_text, &least) || least > most)
        return hop_fail(options->scope, HOP_BAD_INPUT,
                        "-m takes MAX or MIN:MAX, in bytes, with MIN <= MAX <= 1GiB, as in 8:65536 "
                        "or 1KiB:4MiB; '%s' is not that",
                        text);
    sizes->first = sizes->last = unit * hop_max(1, hop_ceil_div(least, unit));
    while (2 * sizes->last <= unit * hop_ceil_div(most, unit))
        sizes->last *= 2;
    if (sizes->first != least)
        hop_warn(options->scope, "-m %s: the sizes begin at %" PRIu64 ", since this moves whole %s",
                 text, sizes->first, unit > 1 ? "words of 8 bytes" : "bytes");
    return HOP_OK;
}

static trial trial_for(const hop_options *options, const benchmark *kind, uint64_t bytes)
{
    const bool large = bytes > LARGEST_SMALL_BYTES;
    return (trial){
        .bytes = bytes,
        .warmup = option_count_or(options, "warmup", kind->warmup[large]),
        .iterations = option_count_or(options, "iterations", kind->iterations[large]),
        .keeps_samples = hop_option_given(options, "samples"),
    };
}

static hop_status emit(const void *call, const record *result)
{
    return invocation_emit(call, result);
}

static const benchmark *benchmark_for(const invocation *call)
{
    const benchmark *const kind = benchmark_of(call->algorithm);
    return kind == &of_link && hop_option_given(call->options, "all-pairs") ? &of_all_pairs : kind;
}

/* Like the model's options, a file's delays and bandwidths describe another machine. */
static hop_status drop_link_speeds(hop_scope *scope, const hop_topology **topology)
{
    if (!(*topology)->extras->link_speed)
        return HOP_OK;
    hop_topology *const plain = hop_alloc(scope, 1, sizeof *plain);
    hop_family_extras *const extras = hop_alloc(scope, 1, sizeof *extras);
    HOP_TRY(scope->status);
    *plain = **topology;
    *extras = *plain->extras;
    extras->link_speed = NULL;
    plain->extras = extras;
    *topology = plain;
    hop_warn(scope, "bench times this machine, and ignores the delays and bandwidths of %s",
             plain->spec);
    return HOP_OK;
}

/* Without a topology, each rank is a node and a neighbour of all others. All pairs meet on any
 * topology, and a line spares each rank a connection to every other. */
static hop_status load_topology(const invocation *call, run_request *request)
{
    if (call->argument_count == 1 && call->ranks->size == 1 && !call->validate_only)
        return hop_fail(call->scope, HOP_BAD_INPUT,
                        "one rank has no links to time; start two or more, as with mpirun -np 2, "
                        "or name a topology to time the emulator");
    const char *const family = benchmark_for(call) == &of_all_pairs ? "line" : "complete";
    const char *const spec = call->argument_count > 1
                                 ? call->arguments[1]
                                 : hop_format(call->scope, "%s:%d", family, call->ranks->size);
    topology_loader loader = call->loader;
    loader.is_for_run = false; /* so no failure may have a time */
    HOP_TRY(call->scope->status);
    HOP_TRY(topology_load_pair(&loader, spec, &request->topology, NULL, &request->host));
    return drop_link_speeds(call->scope, &request->topology);
}

static hop_status time_sizes(const invocation *call, void *networks)
{
    const hop_options *const options = call->options;
    const benchmark *const kind = benchmark_for(call);
    run_request request = *(const run_request *)networks;
    request.ranks = call->ranks;
    request.options = options;
    session each = {&request, emit, call, .size_option = size_option_of(call->algorithm)};
    const bool in_words = (each.size_option && strcmp(each.size_option, "words") == 0) ||
                          (kind == &of_link && link_uses_transport(options));
    size_range sizes;
    HOP_TRY(check_options(&request, kind));
    HOP_TRY(read_sizes(options, kind, in_words ? sizeof(hop_word) : 1, &sizes));
    each.size = trial_for(options, kind, sizes.last);
    HOP_TRY(in_own_scope(call->ranks, session_plan, &each));
    if (call->validate_only)
        return HOP_OK;
    if (call->ranks->machine->oversubscribed)
        hop_warn(call->scope, "the ranks are oversubscribed: they outnumber their processors, "
                              "so these times measure the scheduler too");
    for (uint64_t bytes = sizes.first; bytes <= sizes.last; bytes = hop_max(2 * bytes, 1)) {
        each.size = trial_for(options, kind, bytes);
        HOP_TRY(in_own_scope(call->ranks, kind->time, &each));
    }
    return HOP_OK;
}

static hop_status execute(const invocation *call)
{
    run_request request = {.algorithm = call->algorithm, .catalog = call->catalog};
    HOP_TRY(load_topology(call, &request));
    return each_method(call, request.topology, time_sizes, &request);
}

HOP_BUILTIN const command bench_command = {
    .name = "bench",
    .arguments = "FUNCTION [TOPOLOGY]",
    .summary = "time communication on this machine",
    .help =
        "Times FUNCTION for a range of sizes, checks its data, and gives a record for each "
        "size. FUNCTION is link, bandwidth, exchange, or any algorithm, also of a plug-in. With "
        "a rank for each node the times are those of the links; with fewer ranks they are the "
        "emulator's. Without TOPOLOGY each rank is a node of a complete graph.",
    .example = "bench exchange hypercube:1 -m 8:65536",
    .options = bench_options,
    .takes_topology = true,
    .takes_algorithm = true,
    .own_algorithms = bench_functions,
    .refuses = refuses,
    .least_arguments = 1,
    .most_arguments = 2,
    .execute = execute,
    .print_text = timings_print_text,
};
