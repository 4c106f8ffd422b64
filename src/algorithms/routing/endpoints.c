#include "algorithms/routing/endpoints.h"

#include <hopstep/bits.h>
#include <hopstep/normal.h>

hop_status endpoints_of_router(hop_run *run, const hop_router *router, const void *data,
                               endpoints *ends)
{
    const hop_topology *const topology = hop_run_topology(run);
    const hop_topology *const intact = hop_topology_facts(topology).intact;
    *ends = (endpoints){topology, intact, AT_TERMINALS, hop_topology_facts(intact).terminals};
    if (router->between_columns)
        *ends = (endpoints){topology, topology, AT_COLUMNS,
                            hop_power_of_2(hop_columns_dimension(topology))};
    if (router->inputs)
        *ends = (endpoints){topology, intact, AT_BOTH_ENDS, router->inputs(data)};
    if (ends->count == 0 || ends->count > hop_topology_nodes(intact))
        return hop_fail(hop_run_scope(run), HOP_FAILED,
                        "--router %s has no inputs, or more than there are nodes", router->name);
    return HOP_OK;
}

hop_id endpoint_source_number(const endpoints *ends, hop_id intact_node)
{
    if (ends->kind == AT_TERMINALS)
        return hop_topology_terminal_index(ends->intact, intact_node);
    if (ends->kind == AT_COLUMNS)
        return hop_column_at_home(ends->intact, intact_node);
    return intact_node < ends->count ? intact_node : HOP_NO_NODE;
}

static hop_id first_output(const endpoints *ends)
{
    return hop_topology_nodes(ends->intact) - ends->count;
}

hop_id endpoint_sink_number(const endpoints *ends, hop_id intact_node)
{
    if (ends->kind == AT_BOTH_ENDS && intact_node >= first_output(ends))
        return intact_node - first_output(ends);
    return endpoint_source_number(ends, intact_node);
}

hop_id endpoint_sink(const endpoints *ends, hop_id number)
{
    const hop_id node = ends->kind == AT_TERMINALS ? hop_topology_terminal(ends->intact, number)
                        : ends->kind == AT_COLUMNS ? hop_column_home(ends->intact, number)
                                                   : first_output(ends) + number;
    return hop_topology_surviving_id(ends->topology, node);
}
