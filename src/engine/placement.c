#include "engine/placement.h"

#include <inttypes.h>
#include <math.h>

#include <hopstep/bits.h>

#include "graph/part_rule.h"

/* Memory limits the nodes, but not the edges of a network with so many for each node. */
enum { DENSE = 256, FEW_ROWS = 8 };

/* Ranges begin at multiples of a power of two, so that a normal algorithm's low bits never cross
 * ranks. That costs at most 1/64 of a range in balance; short ranges are only kept even. */
static hop_id granule_of(hop_id period, hop_id ranks)
{
    const hop_id range = period / ranks;
    return range >= 128 ? hop_power_of_2(hop_floor_log2(range / 64)) : range >= 8 ? 2 : 1;
}

hop_id placement_bound(hop_id period, int rank_count, int rank)
{
    const hop_id ranks = (hop_id)rank_count, before = (hop_id)rank;
    const hop_id granule = period % ranks == 0 || before == ranks ? 1 : granule_of(period, ranks);
    const hop_id even_share =
        period / ranks * before + hop_ceil_div(period % ranks * before, ranks);
    return even_share / granule * granule;
}

hop_status placement_by_rows(hop_scope *scope, placement *where)
{
    hop_id *const bounds = hop_alloc(scope, (size_t)where->ranks + 1, sizeof *bounds);
    if (!bounds)
        return HOP_NO_RESOURCE;
    for (int rank = 0; rank <= where->ranks; rank++)
        bounds[rank] = placement_bound(where->period, where->ranks, rank);
    where->bounds = bounds;
    where->first = bounds[where->rank];
    where->width = bounds[where->rank + 1] - where->first;
    where->local_count = placement_count_below(where, where->nodes);
    return HOP_OK;
}

hop_status placement_by_table(hop_scope *scope, const int *owners, placement *where)
{
    if (where->nodes > UINT32_MAX)
        return hop_fail(scope, HOP_NO_RESOURCE, "a table places at most %" PRIu32 " nodes",
                        UINT32_MAX);
    uint32_t *const indices = hop_alloc(scope, where->nodes, sizeof *indices);
    uint32_t *const counts = hop_alloc(scope, (size_t)where->ranks, sizeof *counts);
    HOP_TRY(scope->status);
    for (hop_id node = 0; node < where->nodes; node++)
        indices[node] = counts[owners[node]]++;
    hop_id *const locals = hop_alloc(scope, counts[where->rank], sizeof *locals);
    if (!locals)
        return HOP_NO_RESOURCE;
    for (hop_id node = 0; node < where->nodes; node++)
        if (owners[node] == where->rank)
            locals[indices[node]] = node;
    where->local_count = counts[where->rank];
    where->period = where->first = where->width = 0;
    where->owners = owners;
    where->indices = indices;
    where->locals = locals;
    hop_free(scope, counts);
    return HOP_OK;
}

hop_status placement_list_nodes(hop_scope *scope, placement *where)
{
    const part_rule *const rule = where->rule;
    where->local_count = part_rule_below(rule, where->rank, where->nodes);
    hop_id *const locals = hop_alloc(scope, where->local_count, sizeof *locals);
    if (!locals)
        return HOP_NO_RESOURCE;
    part_rule_list(rule, where->rank, locals);
    where->locals = locals;
    return HOP_OK;
}

static HOP_NEVER_INLINE location locate_by_rule(const part_rule *rule, hop_id node)
{
    const int rank = part_rule_part(rule, node);
    return (location){rank, part_rule_below(rule, rank, node)};
}

location placement_search(const placement *where, hop_id node)
{
    if (where->rule)
        return locate_by_rule(where->rule, node);
    if (where->owners)
        return (location){where->owners[node], where->indices[node]};
    const hop_id row = node < where->period ? 0 : node / where->period;
    const hop_id column = node - row * where->period;
    const size_t rank = hop_count_below(where->bounds + 1, (size_t)where->ranks - 1, column + 1);
    const hop_id first = where->bounds[rank];
    return (location){(int)rank, row * (where->bounds[rank + 1] - first) + column - first};
}

size_t placement_count_below(const placement *where, hop_id node)
{
    if (where->locals)
        return hop_count_below(where->locals, where->local_count, node);
    const hop_id column = hop_max(node % where->period, where->first);
    return node / where->period * where->width + hop_min(column - where->first, where->width);
}

static bool has_few_rows(const placement *where)
{
    return where->period > 0 && hop_ceil_div(where->nodes, where->period) <= FEW_ROWS;
}

static hop_id_range range_in_row(const placement *where, int rank, hop_id row_start)
{
    return (hop_id_range){hop_min(row_start + where->bounds[rank], where->nodes),
                          hop_min(row_start + where->bounds[rank + 1], where->nodes)};
}

static uint64_t links_by_formula(const placement *where, const hop_topology *topology, int rank)
{
    uint64_t links = 0;
    for (hop_id my_row = 0; my_row < where->nodes; my_row += where->period)
        for (hop_id their_row = 0; their_row < where->nodes; their_row += where->period) {
            const hop_id_range mine = range_in_row(where, where->rank, my_row);
            const hop_id_range theirs = range_in_row(where, rank, their_row);
            if (mine.first < mine.end && theirs.first < theirs.end)
                links += topology->extras->edges_between(topology->data, mine, theirs);
        }
    return links;
}

hop_status placement_count_links(hop_scope *scope, const placement *where,
                                 const hop_topology *topology, uint64_t *links_to)
{
    if (where->ranks == 1)
        return HOP_OK;
    if (has_few_rows(where) && topology->extras->edges_between) {
        for (int rank = 0; rank < where->ranks; rank++)
            if (rank != where->rank)
                links_to[rank] += links_by_formula(where, topology, rank);
        return HOP_OK;
    }
    if (topology->edges / topology->nodes > DENSE && topology->edges / (hop_id)where->ranks >> 32)
        return hop_fail(scope, HOP_NO_RESOURCE,
                        "%s has too many edges to find those that the %s placement cuts; use "
                        "--placement block, or more ranks",
                        topology->spec, where->name);
    for (size_t index = 0; index < where->local_count; index++) {
        const hop_id node = placement_node(where, index);
        const hop_port ports = topology_ports(topology, node);
        for (hop_port port = 0; port < ports; port++) {
            const hop_id neighbor = topology_neighbor(topology, node, port);
            const int rank =
                neighbor == HOP_NO_NODE ? where->rank : placement_locate(where, neighbor).rank;
            if (rank != where->rank)
                links_to[rank]++;
        }
    }
    return HOP_OK;
}

/* Rules and tables are taken to be as good as blocks. */
static double likely_rank(const placement *where, hop_id node)
{
    const hop_id period = where->period ? where->period : where->nodes;
    return floor((double)(node % period) * where->ranks / (double)period);
}

double placement_likely_cut(const placement *where, const hop_topology *topology)
{
    enum { SAMPLES = 1 << 10 };
    const hop_stream stream = hop_stream_for(0, "cut");
    double links = 0, cut = 0;
    for (unsigned i = 0; i < SAMPLES && where->ranks > 1; i++) {
        const hop_id node = hop_random_below(stream, i, 0, topology->nodes);
        const hop_port ports = (hop_port)hop_max(topology_ports(topology, node), 1);
        const hop_id next =
            hop_topology_neighbor(topology, node, (hop_port)hop_random_below(stream, i, 1, ports));
        if (next == HOP_NO_NODE)
            continue;
        links++;
        cut += likely_rank(where, node) != likely_rank(where, next);
    }
    return cut / fmax(links, 1);
}
