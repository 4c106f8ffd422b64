/* The nine collectives as users see them. */
#include "algorithms/collectives/collective.h"

/* clang-format off */
#define ROOT_OPTION \
    {.name = "root", .kind = HOP_TEXT, .value = "NODE", .help = "the root (default: the first terminal)"}
#define OP_OPTION \
    {.name = "op", .kind = HOP_CHOICE, .value = "sum|min|max", .fallback = "sum", \
     .help = "how values are combined, word by word"}
#define GROUP_OPTION(word, text) \
    {.name = (word), .kind = HOP_TEXT, .value = "NODES", .fallback = "all", .help = (text)}
#define METHOD_OPTIONS(usual, names) \
    {.name = "method", .kind = HOP_TEXT, .value = "NAMES", .fallback = (usual), \
     .help = names "; several of them, or all, to compare. Where links have a bandwidth, the " \
             "one that suits the size replaces the default"}, \
    {.name = "segments", .kind = HOP_COUNT, .value = "K", .least = 1, .most = 1 << 20, \
     .help = "in a tree or a method, send each value in K parts, one behind another"}
#define PLANNERS "best (the best schedule for the size), cheap (that of large networks), "
#define VALUE_OPTIONS \
    {.name = "words", .kind = HOP_COUNT, .value = "W", .fallback = "1", .least = 1, \
     .most = COLLECTIVE_MOST_WORDS, .help = "64-bit words in a value"}, \
    {.name = "bytes", .kind = HOP_SIZE, .value = "B", .least = 1, .most = COLLECTIVE_MOST_BYTES, \
     .help = "the length of a value, of which only a sample is carried and checked"}, \
    {.name = "values", .kind = HOP_CHOICE, .value = "random|ids", .fallback = "random", \
     .help = "the input: seeded words (of 31 bits where they are combined), or 0, 1, 2, ... " \
             "through the terminals"}

#define OPTIONS(...) .options = (const hop_option[]){__VA_ARGS__, VALUE_OPTIONS, {0}}
#define EXAMPLES(...) .examples = (const char *const[]){__VA_ARGS__, NULL}
#define KIND(...) .user = &(const collective_kind){__VA_ARGS__}
#define SCHEDULES(...) .schedules = (const named_schedule[]){__VA_ARGS__, {0}}
#define BEST(planner) {.name = "best", .method = &(planner)}
#define BEST_OR_CHEAP(planner) BEST(planner), {"cheap", &(planner), .cheap = true}
#define TREES \
    SCHEDULES({"tree", .method = &tree_method}, {"biswapped", .method = &biswapped_method}, \
              {"pipeline", .method = &pipeline_method})
#define COLLECTIVE \
    .size = sizeof(hop_algorithm), .needs_connected = true, .data_size = sizeof(collective), \
    .plan = collective_plan, .setup = collective_setup, .run = collective_run, \
    .check = collective_check, .write = collective_write
/* clang-format on */

#define PACKETS "In the network's own schedule a packet holds one value. "

HOP_BUILTIN const hop_algorithm broadcast_algorithm = {
    COLLECTIVE,
    .name = "broadcast",
    .summary = "one value from the root to every node",
    .help = PACKETS "It goes down a tree of shortest paths, in as many steps as the farthest node "
                    "is away, which is optimal.",
    EXAMPLES("hypercube:4 --root 5", "mot:4 --root 16 --to 0-3 --wire-delay log --words 3",
             "bsn-mot:2 --method biswapped --root 27",
             "fattree:4 --method scatter-allgather --root 3 --bytes 1KiB --bandwidth 8"),
    OPTIONS(
        ROOT_OPTION, GROUP_OPTION("to", "the terminals that need the value; others may relay"),
        METHOD_OPTIONS("tree", "tree, pipeline, biswapped, binomial, chain or scatter-allgather")),
    KIND(HOP_BROADCAST, .inputs = ROOT_HAS_ONE, .outputs = EACH_HAS_ONE, .group = "to", TREES),
};

HOP_BUILTIN const hop_algorithm reduce_algorithm = {
    COLLECTIVE,
    .name = "reduce",
    .summary = "combine every node's value at the root",
    .help = PACKETS "The broadcast is run backwards, at the same cost, and each node combines "
                    "what it receives.",
    EXAMPLES("torus:4x4 --op max", "ccc:3 --root 7 --from random:5 --op min --words 2",
             "bsn:line:3 --method biswapped --root 12 --words 2",
             "ring:7 --method chain --root 2 --words 6 --segments 3"),
    OPTIONS(ROOT_OPTION, OP_OPTION,
            GROUP_OPTION("from", "the terminals whose values count; others may relay"),
            METHOD_OPTIONS("tree", "tree, pipeline, biswapped, binomial or chain")),
    KIND(HOP_REDUCE, .inputs = EACH_HAS_ONE, .outputs = ROOT_HAS_ONE, .combines = COMBINES_ALL,
         .dual = true, .group = "from", TREES),
};

HOP_BUILTIN const hop_algorithm scatter_algorithm = {
    COLLECTIVE,
    .name = "scatter",
    .summary = "a different value from the root to each node",
    .help = PACKETS "The steps are optimal on a line, a ring (N/2) and a hypercube ((N-1)/D, "
                    "rounded up). Elsewhere a maximum flow plans them, and nearly always meets the "
                    "lower bound.",
    EXAMPLES("hypercube:4 --root 3", "mesh:4x5 --root 6 --words 2"),
    OPTIONS(ROOT_OPTION, METHOD_OPTIONS("best", PLANNERS "or binomial")),
    KIND(HOP_SCATTER, .inputs = ROOT_HAS_ALL, .outputs = EACH_HAS_ONE,
         SCHEDULES(BEST(cube_scatter_method), BEST_OR_CHEAP(scatter_method))),
};

HOP_BUILTIN const hop_algorithm gather_algorithm = {
    COLLECTIVE,
    .name = "gather",
    .summary = "every node's value to the root",
    .help = PACKETS "The scatter is run backwards, at the same cost.",
    EXAMPLES("ring:9", "mesh:4x5 --root 6 --words 2", "torus:3x4 --method binomial --root 5"),
    OPTIONS(ROOT_OPTION, METHOD_OPTIONS("best", PLANNERS "or binomial")),
    KIND(HOP_GATHER, .inputs = EACH_HAS_ONE, .outputs = ROOT_HAS_ALL, .dual = true,
         SCHEDULES(BEST(cube_scatter_method), BEST_OR_CHEAP(scatter_method))),
};

HOP_BUILTIN const hop_algorithm allgather_algorithm = {
    COLLECTIVE,
    .name = "allgather",
    .summary = "every node's value to every node (multinode broadcast)",
    .help = PACKETS "The steps are optimal on a line (N-1), a ring (N/2) and a hypercube "
                    "((N-1)/D, rounded up), and near the lower bound elsewhere.",
    EXAMPLES("hypercube:4", "mesh:3x4 --method cheap --words 2",
             "fattree:4 --method bruck --bytes 1KiB"),
    OPTIONS(METHOD_OPTIONS("best", PLANNERS "ring, recursive-doubling or bruck")),
    KIND(HOP_ALLGATHER, .inputs = EACH_HAS_ONE, .outputs = EACH_HAS_ALL,
         SCHEDULES(BEST_OR_CHEAP(allgather_method))),
};

HOP_BUILTIN const hop_algorithm reduce_scatter_algorithm = {
    COLLECTIVE,
    .name = "reduce-scatter",
    .summary = "a reduction for each node (multinode accumulation)",
    .help = PACKETS "Each node has a value for every node, and ends with the combination of all "
                    "values for it. The allgather is run backwards, at the same cost.",
    EXAMPLES("torus:3x4", "ring:6 --op min --words 2", "ccc:3 --method recursive-halving"),
    OPTIONS(OP_OPTION, METHOD_OPTIONS("best", PLANNERS "ring or recursive-halving")),
    KIND(HOP_REDUCE_SCATTER, .inputs = EACH_HAS_ALL, .outputs = EACH_HAS_ONE,
         .combines = COMBINES_ALL, .dual = true, SCHEDULES(BEST_OR_CHEAP(allgather_method))),
};

HOP_BUILTIN const hop_algorithm alltoall_algorithm = {
    COLLECTIVE,
    .name = "alltoall",
    .summary = "a different value from each node to each node (total exchange)",
    .help = PACKETS "The steps are optimal on a line (N^2/4), a ring (N^2/8) and a hypercube "
                    "(N/2), and near the lower bound elsewhere.",
    EXAMPLES("hypercube:4", "mesh:3x4 --words 2", "ccc:3 --method cheap", "ring:7 --method bruck",
             "fattree:4 --method pairwise --bytes 100 --bandwidth 4"),
    OPTIONS(METHOD_OPTIONS("best", PLANNERS "pairwise or bruck")),
    KIND(HOP_ALLTOALL, .inputs = EACH_HAS_ALL, .outputs = EACH_HAS_ALL,
         SCHEDULES(BEST(cube_alltoall_method), BEST_OR_CHEAP(alltoall_method))),
};

HOP_BUILTIN const hop_algorithm allreduce_algorithm = {
    COLLECTIVE,
    .name = "allreduce",
    .summary = "combine every node's value, for every node",
    .help = PACKETS "On a hypercube or a de Bruijn network it takes D steps, by dimension "
                    "exchange. In general it is a reduce to a central node and a broadcast.",
    EXAMPLES("hypercube:4", "mesh:3x5 --op max --words 2",
             "torus:3x4 --bytes 1KiB --bandwidth 2 --delay 3", "fattree:4 --method ring --words 20",
             "ring:6 --method rabenseifner --words 9 --segments 2"),
    OPTIONS(
        OP_OPTION,
        METHOD_OPTIONS(
            NULL, "dimension-exchange, tree, ring, recursive-doubling, rabenseifner or bucket")),
    KIND(HOP_ALLREDUCE, .inputs = EACH_HAS_ONE, .outputs = EACH_HAS_ONE, .combines = COMBINES_ALL,
         SCHEDULES({"dimension-exchange", .method = &dimension_exchange_method},
                   {"tree", .method = &allreduce_method})),
};

HOP_BUILTIN const hop_algorithm scan_algorithm = {
    COLLECTIVE,
    .name = "scan",
    .summary = "for each node, combine its value and those of all lower nodes",
    .help = PACKETS "On a hypercube or a de Bruijn network it takes D steps, by dimension "
                    "exchange, and on a line N-1. In general it routes the edges of a binomial "
                    "tree.",
    EXAMPLES("hypercube:4 --values ids", "torus:3x5 --op min --words 2"),
    OPTIONS(OP_OPTION),
    KIND(.inputs = EACH_HAS_ONE, .outputs = EACH_HAS_ONE, .combines = COMBINES_PREFIX,
         SCHEDULES({.method = &dimension_exchange_method}, {.method = &scan_method})),
};

const hop_algorithm *const collective_algorithms[] = {
    &broadcast_algorithm, &reduce_algorithm,
    &scatter_algorithm,   &gather_algorithm,
    &allgather_algorithm, &reduce_scatter_algorithm,
    &alltoall_algorithm,  &allreduce_algorithm,
    &scan_algorithm,      NULL,
};
