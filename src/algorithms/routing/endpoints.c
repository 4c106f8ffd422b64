#include "algorithms/routing/endpoints.h"

#include <string.h>

#include <hopstep/bits.h>
#include <hopstep/names.h>
#include <hopstep/normal.h>

hop_id switching_inputs(const hop_topology *intact)
{
    const hop_id nodes = hop_topology_nodes(intact);
    if (hop_topology_is(intact, "crossbar"))
        return nodes / 2;
    const bool is_benes = hop_topology_is(intact, "benes");
    if (!is_benes && !hop_topology_is(intact, "butterfly"))
        return 0;
    unsigned dimension = 0;
    while (((is_benes ? 2 : 1) * dimension + UINT64_C(1)) << dimension < nodes)
        dimension++;
    return hop_power_of_2(dimension);
}

/* A file names its own nodes. */
static bool pattern_runs_across(const hop_run *run, const hop_topology *intact)
{
    const char *const among = hop_option_text(hop_run_options(run), "among");
    return switching_inputs(intact) > 0 && !(among && strcmp(among, "all") == 0) &&
           !hop_option_given(hop_run_options(run), "input");
}

hop_status endpoints_of_router(hop_run *run, const hop_router *router, const void *data,
                               endpoints *ends)
{
    const hop_topology *const topology = hop_run_topology(run);
    const hop_topology *const intact = hop_topology_facts(topology).intact;
    *ends = (endpoints){topology, intact, AT_TERMINALS, hop_topology_facts(intact).terminals};
    if (pattern_runs_across(run, intact))
        *ends = (endpoints){topology, intact, AT_BOTH_ENDS, switching_inputs(intact)};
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

static hop_status refuse_node(const hop_table *in, const endpoints *ends, hop_id node, bool as_sink)
{
    const hop_name name = hop_topology_name(ends->intact, node);
    if (ends->kind == AT_TERMINALS)
        return hop_table_fail(in, "node %s is a switch; name a terminal, or give --among all",
                              name.text);
    const hop_id first = as_sink || ends->kind == AT_COLUMNS ? endpoint_sink(ends, 0) : 0;
    return hop_table_fail(in, "with this router, packets %s the nodes %s to %s, and not %s",
                          as_sink ? "go to" : "start on",
                          hop_topology_name(ends->intact, first).text,
                          hop_topology_name(ends->intact, first + ends->count - 1).text, name.text);
}

hop_status endpoints_read_pair(pair_reader *reader, const hop_table *in, hop_id *from, hop_id *to)
{
    const endpoints *const ends = reader->ends;
    HOP_TRY(hop_table_node(in, 0, ends->intact, from));
    HOP_TRY(hop_table_node(in, 1, ends->intact, to));
    const hop_id sink = endpoint_sink_number(ends, *to);
    if (endpoint_source_number(ends, *from) == HOP_NO_NODE)
        return refuse_node(in, ends, *from, false);
    if (sink == HOP_NO_NODE)
        return refuse_node(in, ends, *to, true);
    *from = hop_topology_surviving_id(ends->topology, *from);
    *to = endpoint_sink(ends, sink);
    reader->rows++;
    reader->from_failed_nodes += *from == HOP_NO_NODE;
    return HOP_OK;
}
