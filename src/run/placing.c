#include "run/placing.h"

#include <string.h>

#include <hopstep/bits.h>
#include <hopstep/names.h>

#include "comm/memory.h"
#include "graph/part_rule.h"
#include "graph/partitioner.h"

/* Every rank holds the whole of a table, and METIS runs on one. */
enum { MOST_TABLE_NODES = 1 << 22, MOST_BISECTED_EDGES = 1 << 22 };

/* A table is quicker than a rule. It is used while it is small, or few ranks share the nodes. */
enum { SMALL_TABLE_NODES = 1 << 18, FEW_RANKS = 4 };

static bool is_named(const placement *where, const char *name)
{
    return strcmp(where->name, name) == 0;
}

hop_status placing_arrange(const hop_options *options, comm *ranks)
{
    const bool nests =
        option_is(options, "placement", "auto") || option_is(options, "placement", "metis");
    return machine_arrange(ranks, option_is(options, "bind", "auto"), nests);
}

/* Without memory for the borders the scope has failed, and the ranks count as alike. */
static partition_request request_parts(const network *net)
{
    const int ranks = net->placement.ranks;
    uint8_t *const borders = net->ranks->machine ? hop_alloc(net->scope, (size_t)ranks, 1) : NULL;
    for (int rank = 1; borders && rank < ranks; rank++)
        borders[rank] = (uint8_t)machine_separation(net->ranks->machine, rank - 1, rank);
    return (partition_request){(uint32_t)ranks, borders,
                               .with_metis = is_named(&net->placement, "metis")};
}

/* Without `part_below`, a family's parts can only fill a table. */
static bool rule_counts(const hop_topology *core)
{
    return !core->extras->part || core->extras->part_below;
}

/* Whether no rank gets more than this many quarters of the even share. */
static bool rule_is_even(const network *net, hop_id quarters)
{
    const hop_id nodes = net->topology->nodes;
    const hop_id even = hop_ceil_div(nodes, (hop_id)net->placement.ranks);
    const partition_request request = request_parts(net);
    part_rule *const rule = part_rule_create(net->scope, net->topology, &request);
    if (!rule)
        return false;
    hop_id most = 0;
    for (int rank = 0; rank < net->placement.ranks; rank++)
        most = hop_max(most, part_rule_below(rule, rank, nodes));
    part_rule_free(net->scope, rule);
    hop_free(net->scope, (void *)request.borders);
    return (double)most <= (double)even * (double)quarters / 4;
}

/* Blocks of a grid are slabs, and the quickest to compute. Tiles must be rounder. */
static bool slabs_are_thin(const network *net, const hop_topology *grid)
{
    hop_id longest_other = 0;
    for (unsigned axis = 1; axis < grid->side_count; axis++)
        longest_other = hop_max(longest_other, grid->sides[axis]);
    return 2 * (double)grid->sides[0] < net->placement.ranks * (double)longest_other;
}

/* Where there is a routing rule, the numbering mostly follows the structure. */
static bool has_local_ids(const hop_topology *core)
{
    return core->family->route && !core->extras->scattered;
}

static bool may_bisect(const hop_topology *topology)
{
    return topology->nodes <= MOST_TABLE_NODES && topology->edges <= MOST_BISECTED_EDGES;
}

static bool spans_hosts(const machine *layout)
{
    return layout && machine_separation(layout, 0, layout->ranks - 1) == APART_BY_HOST;
}

/* "tiles" or "groups" if a rule serves, or else NULL. Blocks would part added terminals from their
 * switches. Faults move no node out of its part. */
static const char *choose_rule(const network *net)
{
    const hop_topology *const core = topology_core(net->topology);
    const bool added_terminals = topology_intact(net->topology) != core;
    const bool fits_table = net->topology->nodes <= MOST_TABLE_NODES;
    if (core->side_count > 0)
        return (added_terminals || slabs_are_thin(net, core)) && rule_is_even(net, 5) ? "tiles"
                                                                                      : NULL;
    /* Such a rule cuts more edges than a bisection, and on one host costs more than it saves. */
    if (core->extras->scattered &&
        (may_bisect(net->topology) || (!added_terminals && !spans_hosts(net->ranks->machine))))
        return NULL;
    if (!rule_counts(core))
        return fits_table ? "groups" : NULL;
    const bool applies =
        core->extras->part || (added_terminals && (has_local_ids(core) || !fits_table));
    return applies && rule_is_even(net, 6) ? "groups" : NULL;
}

static const char *choose(const network *net)
{
    const hop_topology *const topology = net->topology, *const intact = topology_intact(topology);
    const hop_id ranks = (hop_id)net->placement.ranks;
    if (ranks == 1 || ranks >= topology->nodes)
        return "block";
    if (topology->extras->period && topology->extras->period(topology->data) < ranks)
        return "block";
    if (topology->extras->period)
        return topology->two_level ? "groups" : "columns";
    const char *const by_rule = choose_rule(net);
    if (by_rule)
        return by_rule;
    if ((has_local_ids(topology_core(topology)) && !intact->extras->period) ||
        !may_bisect(topology))
        return "block";
    return partitioner_available() ? "metis" : "bisection";
}

void placing_plan(const hop_options *options, network *net)
{
    const hop_topology *const topology = net->topology;
    placement *const where = &net->placement;
    *where = (placement){
        .name = hop_option_text(options, "placement"),
        .rank = net->ranks->rank,
        .ranks = net->ranks->machine ? net->ranks->machine->ranks : net->ranks->size,
        .nodes = topology->nodes,
    };
    if (is_named(where, "metis") && !partitioner_available())
        hop_fail(net->scope, HOP_BAD_INPUT,
                 "--placement metis needs a build with METIS (Debian: libmetis-dev)");
    if (is_named(where, "auto"))
        where->name = choose(net);
    if (where->ranks == 1 || is_named(where, "block"))
        where->period = topology->nodes;
    else if (is_named(where, "cyclic"))
        where->period = (hop_id)where->ranks;
    else if (topology->extras->period && (is_named(where, "columns") || is_named(where, "groups")))
        where->period = topology->extras->period(topology->data);
}

static bool bisects(const placement *where)
{
    return is_named(where, "metis") || is_named(where, "bisection");
}

static bool uses_table(const network *net)
{
    const placement *const where = &net->placement;
    return bisects(where) || !rule_counts(topology_core(net->topology)) ||
           where->nodes <= (where->ranks <= FEW_RANKS ? MOST_TABLE_NODES : SMALL_TABLE_NODES);
}

double placing_bytes(const network *net)
{
    const placement *const where = &net->placement;
    if (where->period > 0)
        return 0;
    const double nodes = (double)where->nodes;
    return (uses_table(net) ? nodes * (sizeof *where->owners + sizeof *where->indices) : 0) +
           nodes / where->ranks * sizeof *where->locals;
}

static hop_status bisect(const network *net, const partition_request *request, uint32_t *part_of)
{
    hop_adjacency graph;
    HOP_TRY(hop_adjacency_build(net->scope, net->topology, &graph));
    hop_free(net->scope, graph.ports); /* half of its memory, and of no use here */
    graph.ports = NULL;
    HOP_TRY(partition_graph(net->scope, &graph, request, part_of));
    hop_adjacency_free(net->scope, &graph);
    return_freed_memory();
    return HOP_OK;
}

static hop_status require_room_to_bisect(const network *net, const partition_request *request)
{
    HOP_TRY(adjacency_require_fit(net->scope, net->topology));
    const double bytes =
        hop_adjacency_bytes(net->topology) + partition_bytes(net->topology, request->with_metis);
    return memory_require(net->ranks, net->ranks->rank == 0 ? bytes : 0, "partitioning");
}

static hop_status fill_table(const network *net, const partition_request *request,
                             uint32_t *part_of)
{
    const hop_topology *const topology = net->topology;
    if (bisects(&net->placement)) {
        if (net->ranks->rank == 0)
            HOP_TRY(bisect(net, request, part_of));
        return comm_broadcast(net->ranks, 0, part_of, topology->nodes * sizeof *part_of);
    }
    const part_rule *const rule = part_rule_create(net->scope, topology, request);
    if (!rule)
        return HOP_NO_RESOURCE;
    const int parts = net->placement.ranks;
    for (hop_id node = 0; node < topology->nodes; node++) {
        part_of[node] = (uint32_t)part_rule_part(rule, node);
        if (part_of[node] >= (uint32_t)parts)
            return hop_fail(net->scope, HOP_BAD_INPUT, "%s puts node %s in part %d, not in 0 to %d",
                            topology->spec, hop_topology_name(topology, node).text,
                            (int)part_of[node], parts - 1);
    }
    return HOP_OK;
}

hop_status placing_divide(network *net)
{
    placement *const where = &net->placement;
    if (where->period > 0)
        return placement_by_rows(net->scope, where);
    const partition_request request = request_parts(net);
    if (!uses_table(net))
        return (where->rule = part_rule_create(net->scope, net->topology, &request))
                   ? HOP_OK
                   : HOP_NO_RESOURCE;
    if (bisects(where))
        HOP_TRY(require_room_to_bisect(net, &request));
    uint32_t *const part_of = hop_alloc(net->scope, where->nodes, sizeof *part_of);
    if (!part_of)
        return HOP_NO_RESOURCE;
    HOP_TRY(fill_table(net, &request, part_of));
    return placement_by_table(net->scope, (const int *)part_of, where);
}

hop_status placing_complete(network *net)
{
    HOP_TRY(placing_divide(net));
    return net->placement.rule ? placement_list_nodes(net->scope, &net->placement) : HOP_OK;
}

/* For each rank; NULL after a failure. */
static uint64_t *count_nodes(hop_scope *scope, const placement *where)
{
    uint64_t *const counts = hop_alloc(scope, (size_t)where->ranks, sizeof *counts);
    for (hop_id node = 0; counts && where->owners && node < where->nodes; node++)
        counts[where->owners[node]]++;
    for (int rank = 0; counts && where->rule && rank < where->ranks; rank++)
        counts[rank] = part_rule_below(where->rule, rank, where->nodes);
    for (int rank = 0; counts && where->bounds && rank < where->ranks; rank++) {
        placement other = *where;
        other.first = where->bounds[rank];
        other.width = where->bounds[rank + 1] - other.first;
        counts[rank] = placement_count_below(&other, where->nodes);
    }
    return counts;
}

uint64_t placing_record_cut(const placement *where, const uint64_t cut[SEPARATIONS],
                            const record *out)
{
    uint64_t *const counts = count_nodes(out->scope, where), most = 0;
    for (int rank = 0; counts && rank < where->ranks; rank++)
        most = hop_max(most, counts[rank]);
    hop_free(out->scope, counts);
    record_text(out, "machine.placement", where->name);
    record_count(out, "machine.cut_edges",
                 cut[APART_BY_HOST] + cut[APART_BY_PACKAGE] + cut[APART_BY_CORE]);
    record_count(out, "machine.cut_between.hosts", cut[APART_BY_HOST]);
    record_count(out, "machine.cut_between.packages", cut[APART_BY_PACKAGE]);
    record_count(out, "machine.cut_between.cores", cut[APART_BY_CORE]);
    record_real(out, "machine.load_balance", (double)most * where->ranks / (double)where->nodes);
    return most;
}

static hop_status record_ranks(const network *net, const machine *layout, const record *out)
{
    const uint64_t *const counts = count_nodes(net->scope, &net->placement);
    record_text(out, "machine.binding", layout->binding);
    record_flag(out, "machine.oversubscribed", layout->oversubscribed);
    record_set(out, "machine.per_rank", json_array());
    HOP_TRY(net->scope->status);
    for (int rank = 0; rank < layout->ranks; rank++) {
        const site_label *const label = &layout->labels[rank];
        const int package = layout->sites[rank].package;
        json_t *const row = json_pack("{si so so ss sI}", "rank", label->launched_as, "host",
                                      json_user_text(label->host), "package",
                                      package == NO_PACKAGE ? json_null() : json_integer(package),
                                      "cores", label->cores, "nodes", (json_int_t)counts[rank]);
        HOP_TRY(json_push(net->scope, json_at(out->root, "machine.per_rank"), row));
    }
    return HOP_OK;
}

hop_status placing_record(const network *net, const record *out)
{
    const machine *const layout = net->ranks->machine;
    uint64_t cut[SEPARATIONS] = {0};
    for (int peer = 0; peer < net->exchange.peer_count; peer++) {
        const int other = net->exchange.peers[peer];
        if (other > net->ranks->rank)
            cut[layout ? machine_separation(layout, net->ranks->rank, other) : APART_BY_CORE] +=
                net->exchange.links[peer];
    }
    HOP_TRY(comm_reduce(net->ranks, HOP_SUM, cut, SEPARATIONS));
    if (net->ranks->rank != 0)
        return HOP_OK;
    placing_record_cut(&net->placement, cut, out);
    return layout ? record_ranks(net, layout, out) : net->scope->status;
}
