#include "algorithms/routing/endpoints.h"

#include <stdlib.h>

#include "base/bits.h"
#include "engine/lockstep.h"
#include "topology/faults.h"

endpoints endpoints_at_terminals(const hop_topology *topology)
{
    const hop_topology *const intact = topology_whole(topology);
    return (endpoints){topology, intact, AT_TERMINALS, topology_terminal_count(intact)};
}

static hop_id terminal_number(const endpoints *ends, hop_id node)
{
    const hop_topology *const intact = ends->intact;
    if (!intact->terminal_ids)
        return node - intact->terminals.first < ends->count ? node - intact->terminals.first
                                                            : HOP_NO_NODE;
    const hop_id *const ids = intact->terminal_ids + intact->terminals.first;
    const hop_id *const found = bsearch(&node, ids, ends->count, sizeof node, compare_u64);
    return found ? (hop_id)(found - ids) : HOP_NO_NODE;
}

hop_id endpoint_source_number(const endpoints *ends, hop_id intact_node)
{
    if (ends->kind == AT_TERMINALS)
        return terminal_number(ends, intact_node);
    if (ends->kind == AT_COLUMNS)
        return column_at_home(ends->intact, intact_node);
    return intact_node < ends->count ? intact_node : HOP_NO_NODE;
}

static hop_id first_output(const endpoints *ends)
{
    return ends->intact->nodes - ends->count;
}

hop_id endpoint_sink_number(const endpoints *ends, hop_id intact_node)
{
    if (ends->kind == AT_BOTH_ENDS && intact_node >= first_output(ends))
        return intact_node - first_output(ends);
    return endpoint_source_number(ends, intact_node);
}

hop_id endpoint_sink(const endpoints *ends, hop_id number)
{
    const hop_id node = ends->kind == AT_TERMINALS ? topology_terminal(ends->intact, number)
                        : ends->kind == AT_COLUMNS ? column_home(ends->intact, number)
                                                   : first_output(ends) + number;
    return topology_surviving_id(ends->topology, node);
}
