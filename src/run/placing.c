#include "run/placing.h"

#include <string.h>

#include <hopstep/bits.h>
#include <hopstep/names.h>

#include "comm/memory.h"
#include "graph/partition.h"
#include "graph/partitioner.h"

/* Every rank holds the whole of a table, and METIS runs on one. */
enum { MOST_TABLE_NODES = 1 << 22, MOST_BISECTED_EDGES = 1 << 22 };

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
    return (partition_request){(uint32_t)ranks, borders, is_named(&net->placement, "metis")};
}

/* Blocks of a grid are slabs. Those need no table, so tiles must be rounder, and even enough. */
static bool tiles_pay(const network *net, const hop_topology *grid)
{
    const hop_id ranks = (hop_id)net->placement.ranks;
    hop_id longest_other = 0;
    for (unsigned axis = 1; axis < grid->side_count; axis++)
        longest_other = hop_max(longest_other, grid->sides[axis]);
    if (grid->side_count < 2 || 2 * grid->sides[0] >= ranks * longest_other)
        return false;
    const partition_request request = request_parts(net);
    const hop_id even = hop_ceil_div(grid->nodes, ranks);
    return tiles_cut(grid, &request, NULL) <= even + even / 4;
}

/* Where there is a routing rule, the numbering follows the structure, and faults keep its order. */
static bool suits_blocks(const network *net, const hop_topology *intact)
{
    return intact->family->route && !intact->extras->period && !tiles_pay(net, intact);
}

static const char *choose(const network *net)
{
    const hop_topology *const topology = net->topology;
    const hop_id ranks = (hop_id)net->placement.ranks;
    if (ranks == 1 || ranks >= topology->nodes)
        return "block";
    if (topology->extras->period && topology->extras->period(topology->data) < ranks)
        return "block";
    if (topology->extras->period)
        return topology->two_level ? "groups" : "columns";
    if (topology->nodes > MOST_TABLE_NODES)
        return "block";
    if (topology->extras->part)
        return "groups";
    if (tiles_pay(net, topology))
        return "tiles";
    if (suits_blocks(net, topology_intact(topology)) || topology->edges > MOST_BISECTED_EDGES)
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

double placing_bytes(const network *net)
{
    const placement *const where = &net->placement;
    if (where->period > 0)
        return 0;
    const double nodes = (double)where->nodes;
    return nodes * (sizeof *where->owners + sizeof *where->indices) +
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
    if (is_named(&net->placement, "tiles")) {
        tiles_cut(topology, request, part_of);
        return HOP_OK;
    }
    const int parts = net->placement.ranks;
    for (hop_id node = 0; node < topology->nodes; node++) {
        part_of[node] = (uint32_t)topology->extras->part(topology->data, node, parts);
        if (part_of[node] >= (uint32_t)parts)
            return hop_fail(net->scope, HOP_BAD_INPUT, "%s puts node %s in part %d, not in 0 to %d",
                            topology->spec, hop_topology_name(topology, node).text,
                            (int)part_of[node], parts - 1);
    }
    return HOP_OK;
}

hop_status placing_complete(network *net)
{
    placement *const where = &net->placement;
    if (where->period > 0)
        return placement_by_rows(net->scope, where);
    const partition_request request = request_parts(net);
    if (bisects(where))
        HOP_TRY(require_room_to_bisect(net, &request));
    uint32_t *const part_of = hop_alloc(net->scope, where->nodes, sizeof *part_of);
    if (!part_of)
        return HOP_NO_RESOURCE;
    HOP_TRY(fill_table(net, &request, part_of));
    return placement_by_table(net->scope, (const int *)part_of, where);
}

/* For each rank; NULL after a failure. */
static uint64_t *count_nodes(hop_scope *scope, const placement *where)
{
    uint64_t *const counts = hop_alloc(scope, (size_t)where->ranks, sizeof *counts);
    for (hop_id node = 0; counts && where->owners && node < where->nodes; node++)
        counts[where->owners[node]]++;
    for (int rank = 0; counts && !where->owners && rank < where->ranks; rank++) {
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
