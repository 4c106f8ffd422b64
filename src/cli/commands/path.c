#include <hopstep/bits.h>

#include "cli/command.h"
#include "comm/memory.h"
#include "graph/paths.h"
#include "topology/names.h"

static const hop_option options[] = {
    {.name = "disjoint",
     .kind = HOP_CHOICE,
     .value = "nodes|edges",
     .help = "as many paths as can be found that share no inner node, or no edge"},
    {.name = "shortest",
     .kind = HOP_FLAG,
     .help = "a path of fewest hops, also where the route has more"},
    {.name = "cards",
     .kind = HOP_FLAG,
     .help = "on shuffle-exchange: the perfect shuffles that move a card from FROM to TO"},
    DELAY_OPTIONS,
    {0},
};

typedef struct question {
    const invocation *call;
    const hop_topology *topology;
    link_timing timing;
    hop_id from, to;
    record result;
} question;

static json_t *json_path(const question *asked, const hop_id *nodes, size_t count)
{
    json_t *const path = json_array();
    for (size_t i = 0; i < count; i++)
        json_push(asked->call->scope, path, topology_name_json(asked->topology, nodes[i]));
    return path;
}

static void warn_unconnected(const question *asked)
{
    hop_warn(asked->call->scope, "no path joins %s and %s",
             hop_topology_name(asked->topology, asked->from).text,
             hop_topology_name(asked->topology, asked->to).text);
}

static hop_status answer_route(const question *asked, bool shortest)
{
    pathfinder finder;
    HOP_TRY(pathfinder_open(asked->call->scope, asked->topology, shortest ? NULL : &asked->timing,
                            shortest, &finder));
    HOP_TRY(pathfinder_find(&finder, asked->from, asked->to));
    const size_t count = finder.path.count;
    if (count == 0)
        warn_unconnected(asked);
    record_text(&asked->result, "result.method", finder.by_rule ? "routing-rule" : "search");
    record_set(&asked->result, "result.hops",
               count ? json_integer((json_int_t)count - 1) : json_null());
    record_set(&asked->result, "result.path",
               count ? json_path(asked, finder.path.items, count) : json_null());
    return HOP_OK;
}

static hop_status answer_disjoint(const question *asked, disjointness kind)
{
    hop_vector found;
    const char *method = NULL;
    HOP_TRY(paths_disjoint(asked->call->scope, asked->topology, asked->from, asked->to, kind,
                           &found, &method));
    if (found.count == 0)
        warn_unconnected(asked);
    record_text(&asked->result, "result.method", method);
    record_count(&asked->result, "result.count", found.count);
    record_set(&asked->result, "result.paths", json_array());
    json_t *const list = json_at(asked->result.root, "result.paths");
    const hop_vector *const paths = found.items;
    for (size_t i = 0; i < found.count; i++)
        HOP_TRY(
            json_push(asked->call->scope, list, json_path(asked, paths[i].items, paths[i].count)));
    return HOP_OK;
}

/* A shuffle brings the position's top bit to the bottom, and an in-shuffle flips it there. */
static hop_status answer_cards(const question *asked)
{
    const unsigned bits = hop_floor_log2(asked->topology->nodes);
    hop_id positions[64] = {asked->from};
    record_set(&asked->result, "result.shuffles", json_array());
    json_t *const shuffles = json_at(asked->result.root, "result.shuffles");
    for (unsigned i = 0; i < bits; i++) {
        const bool in = (asked->from ^ asked->to) >> (bits - 1 - i) & 1;
        positions[i + 1] = hop_rotate_left(positions[i], 1, bits) ^ in;
        HOP_TRY(json_push(asked->call->scope, shuffles, json_string(in ? "in" : "out")));
    }
    record_set(&asked->result, "result.positions", json_path(asked, positions, bits + 1));
    return HOP_OK;
}

static hop_status answer(const question *asked)
{
    const hop_options *const given = asked->call->options;
    if (hop_option_given(given, "cards"))
        return answer_cards(asked);
    if (hop_option_given(given, "disjoint"))
        return answer_disjoint(asked, (disjointness)hop_option_choice(given, "disjoint"));
    return answer_route(asked, hop_option_given(given, "shortest"));
}

/* Refuses what cannot be answered. `*bytes` is what the answer needs. */
static hop_status check(const question *asked, double *bytes)
{
    const hop_options *const given = asked->call->options;
    const hop_topology *const topology = asked->topology;
    if (!hop_topology_is(topology, "shuffle-exchange"))
        HOP_TRY(options_refuse(given, "cards", "to topologies other than shuffle-exchange"));
    if (hop_option_given(given, "cards"))
        return options_refuse(given, "disjoint shortest", "with --cards");
    if (hop_option_given(given, "disjoint")) {
        HOP_TRY(options_refuse(given, "shortest", "with --disjoint"));
        if (asked->from == asked->to)
            return hop_fail(asked->call->scope, HOP_BAD_INPUT,
                            "--disjoint needs two different nodes");
        *bytes = paths_disjoint_bytes(topology);
    } else if (!pathfinder_has_rule(topology, hop_option_given(given, "shortest"))) {
        *bytes = backbone_bytes(topology) + PAIR_SEARCH_BYTES_PER_NODE * (double)topology->nodes;
    }
    return *bytes > 0 ? adjacency_require_fit(asked->call->scope, topology) : HOP_OK;
}

/* Only the search for a route goes by them. */
static hop_status read_delays(question *asked)
{
    static const char names[] = "delay inter-delay terminal-delay wire-delay step";
    const hop_options *const given = asked->call->options;
    if (hop_option_given(given, "shortest") || hop_option_given(given, "disjoint"))
        return options_refuse(given, names, "with --shortest or --disjoint, which count hops");
    if (pathfinder_has_rule(asked->topology, false))
        return options_refuse(given, names, "where the family's rule gives the route");
    return timing_resolve(asked->call->scope, given, asked->topology, &asked->timing);
}

static hop_status execute(const invocation *call)
{
    question asked = {.call = call};
    double bytes = 0;
    HOP_TRY(topology_load(&call->loader, call->arguments[0], &asked.topology));
    HOP_TRY(hop_topology_parse_node(call->scope, asked.topology, "FROM", call->arguments[1],
                                    &asked.from));
    HOP_TRY(
        hop_topology_parse_node(call->scope, asked.topology, "TO", call->arguments[2], &asked.to));
    HOP_TRY(check(&asked, &bytes));
    HOP_TRY(read_delays(&asked));
    if (call->validate_only)
        return HOP_OK;
    HOP_TRY(memory_require(call->ranks, call->ranks->rank == 0 ? bytes : 0, "the search"));
    HOP_TRY(graph_record_open(call, asked.topology, &asked.result));
    record_set(&asked.result, "result.from", topology_name_json(asked.topology, asked.from));
    record_set(&asked.result, "result.to", topology_name_json(asked.topology, asked.to));
    const double loaded = seconds_now();
    if (call->ranks->rank == 0)
        HOP_TRY(answer(&asked));
    return graph_record_emit(call, loaded, &asked.result);
}

HOP_BUILTIN const command path_command = {
    .name = "path",
    .arguments = "TOPOLOGY FROM TO",
    .summary = "the route between two nodes, or disjoint paths",
    .help =
        "Gives the route of the family's rule, such as bit-fixing on the hypercube or dimension "
        "order on a mesh, where that is a shortest path or the textbook's, and otherwise "
        "searches for the quickest path, by the links' delays. Without a rule, that is the route "
        "which a run takes.",
    .example = "path hypercube:4 0b0010 0b1101 --disjoint nodes",
    .options = options,
    .takes_topology = true,
    .least_arguments = 3,
    .most_arguments = 3,
    .execute = execute,
};
