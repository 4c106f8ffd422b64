/* Every input has a link to every output, so the family's own rule closes the right switch. */
#include "algorithms/routing/router.h"

static hop_status plan(hop_run *run, void *data)
{
    *(hop_id *)data = switching_inputs(hop_run_topology(run));
    return router_require_family(run, "crossbar", "crossbar");
}

static hop_id inputs(const void *data)
{
    return *(const hop_id *)data;
}

HOP_BUILTIN const hop_router crossbar_router = {
    .size = sizeof(hop_router),
    .name = "crossbar",
    .summary = "from the inputs of crossbar:N to its outputs, each packet through one switch",
    .data_size = sizeof(hop_id),
    .oblivious = true,
    .plan = plan,
    .inputs = inputs,
};
