#include "algorithms/routing/endpoints.h"

#include "engine/lockstep.h"
#include "topology/faults.h"

endpoints endpoints_at_terminals(const hop_topology *topology)
{
    const hop_topology *const intact = topology_intact(topology);
    return (endpoints){topology, intact, AT_TERMINALS, topology_terminal_count(intact)};
}

hop_id endpoint_source_number(const endpoints *ends, hop_id intact_node)
{
    if (ends->kind == AT_TERMINALS)
        return topology_terminal_index(ends->intact, intact_node);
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
