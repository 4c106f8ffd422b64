#include "cli/command.h"
#include "comm/memory.h"
#include "graph/constructions.h"
#include "graph/embedding.h"

static const hop_option options[] = {
    {.name = "method",
     .kind = HOP_CHOICE,
     .value = EMBEDDING_METHODS,
     .help = "by default the first construction that applies, or else the heuristic"},
    {.name = "map",
     .kind = HOP_INPUT_FILE,
     .value = "FILE",
     .help = "measure this embedding: a guest node and its host node on each line"},
    {.name = "share",
     .kind = HOP_FLAG,
     .help = "let a host node take several guest nodes, as a larger guest needs"},
    {.name = "output",
     .kind = HOP_OUTPUT_FILE,
     .value = "FILE",
     .letter = 'o',
     .help = "write the map, in the form that --map reads"},
    {0},
};

static hop_status measure(const invocation *call, const embedding *placed, const record *result)
{
    embedding_quality quality;
    HOP_TRY(embedding_measure(call->scope, placed, &quality));
    const hop_topology *const guest = placed->guest;
    record_set(result, "result.guest.spec", json_user_text(guest->spec));
    record_count(result, "result.guest.nodes", guest->nodes);
    record_count(result, "result.guest.edges", guest->edges);
    record_text(result, "result.method", placed->method);
    record_count(result, "result.dilation", quality.dilation);
    record_count(result, "result.congestion", quality.congestion);
    record_real(result, "result.expansion",
                (double)topology_terminal_count(placed->host) / (double)guest->nodes);
    record_count(result, "result.load", quality.load);
    record_real(result, "result.mean_dilation",
                (double)quality.total_length / (double)guest->edges);
    record_count(result, "result.stretched_edges", quality.stretched_edges);
    const char *const output = hop_option_text(call->options, "output");
    return output ? embedding_write(call->scope, output, placed) : HOP_OK;
}

static hop_status prepare(const invocation *call, embedding *placed)
{
    placed->method = hop_option_text(call->options, "method");
    if (hop_option_given(call->options, "map")) {
        HOP_TRY(options_refuse(call->options, "method", "with --map"));
        placed->method = "map";
    }
    topology_loader loader = call->loader;
    loader.second_is_guest = true;
    HOP_TRY(topology_load_pair(&loader, call->arguments[1], &placed->host, call->arguments[0],
                               &placed->guest));
    placed->may_share = hop_option_given(call->options, "share");
    if (!placed->may_share && construction_wraps_butterfly(placed->guest, placed->host)) {
        hop_warn(call->scope,
                 "%s has one row more than %s, so host nodes are shared (see load); "
                 "the wrapped butterfly fits one to one",
                 placed->guest->spec, placed->host->spec);
        placed->may_share = true;
    }
    return embedding_check(call->scope, placed);
}

static hop_status execute(const invocation *call)
{
    embedding placed = {0};
    HOP_TRY(prepare(call, &placed));
    if (call->validate_only)
        return HOP_OK;
    const char *const map = hop_option_text(call->options, "map");
    const bool works = call->ranks->rank == 0;
    /* Measuring sorts a word for each hop. */
    const double bytes = (map ? 0 : embedding_bytes(placed.guest, placed.host)) +
                         2 * sizeof(uint64_t) * (double)placed.guest->edges;
    HOP_TRY(memory_require(call->ranks, works ? bytes : 0, "the embedding"));
    record result;
    HOP_TRY(graph_record_open(call, placed.host, &result));
    if (map)
        HOP_TRY(embedding_read(call->ranks, call->options, map, &placed));
    const double loaded = seconds_now();
    if (works && !map)
        HOP_TRY(embedding_find(call->scope, &placed));
    if (works)
        HOP_TRY(measure(call, &placed, &result));
    return graph_record_emit(call, loaded, &result);
}

HOP_BUILTIN const command embed_command = {
    .name = "embed",
    .arguments = "GUEST HOST",
    .summary = "dilation, congestion and expansion of one network in another",
    .help = "Places each node of GUEST on a node of its own in HOST. Dilation is the longest path "
            "that a guest edge becomes, congestion the most such paths on one host edge, and "
            "expansion the ratio of the sizes. With --share, and for butterfly:D in ccc:D, a host "
            "node may take several; load is the most that one does. Faults and --terminals apply "
            "to the host, whose switches take no guests.",
    .example = "embed ring:10 hypercube:4",
    .options = options,
    .takes_topology = true,
    .least_arguments = 2,
    .most_arguments = 2,
    .execute = execute,
};
