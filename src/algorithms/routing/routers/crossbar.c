/* Every input has a link to every output, so the family's own rule closes the right switch. */
#include "algorithms/routing/router.h"

static hop_status plan(hop_run *run, void *data)
{
    (void)data;
    return router_require_family(run, "crossbar", "crossbar");
}

static endpoints inputs_and_outputs(const hop_topology *topology)
{
    return (endpoints){topology, topology, AT_BOTH_ENDS, topology->nodes / 2};
}

static const hop_router_extras extras = {.single_hop = true, .endpoints = inputs_and_outputs};

HOP_BUILTIN const hop_router crossbar_router = {
    .size = sizeof(hop_router),
    .name = "crossbar",
    .summary = "from the inputs of crossbar:N to its outputs, each packet through one switch",
    .oblivious = true,
    .plan = plan,
    .extras = &extras,
};
