/* The public calls on a routed program, which choose its executor. */
#include <math.h>

#include "engine/routed.h"
#include "engine/routes.h"
#include "engine/run.h"

void hop_routed_expect_packets(hop_run *run, const hop_routed *program, double packets)
{
    network *const net = &run->network;
    const double words =
        (double)routed_address_words(program) + program->header_words + program->words;
    net->routed_packets = (uint64_t)fmin(fmax((double)net->routed_packets, packets), 0x1p62);
    if (net->flow.buffer > 0 && program->takes_buffers)
        flits_plan(net, program, packets);
    else if (routed_runs_fast(net))
        network_expect_phase(net, routed_bytes(net, program, packets), true);
    else
        hop_run_expect_packets(run, packets, words, false);
}

static hop_status check_program(hop_scope *scope, const hop_routed *program)
{
    enum { MOST_WORDS = 1 << 30 };
    const uint64_t words = (uint64_t)program->header_words + program->words;
    if (program->size != sizeof *program)
        return hop_fail(scope, HOP_FAILED, "a hop_routed's size must be sizeof(hop_routed)");
    if (words == 0 || words > MOST_WORDS)
        return hop_fail(scope, HOP_FAILED, "a hop_routed's packets must have 1 to 2^30 words");
    if (!program->first_due || !program->take || !program->end)
        return hop_fail(scope, HOP_FAILED, "a hop_routed needs first_due, take and end");
    if (program->bytes > LONGEST_MESSAGE)
        return hop_fail(scope, HOP_FAILED, "a hop_routed's packets have at most 2^40 bytes");
    if (program->router && program->router->data_size > 0 && !program->router_data)
        return hop_fail(scope, HOP_FAILED,
                        "a hop_routed needs the router_data of its router, filled by that router's "
                        "plan and setup");
    return HOP_OK;
}

hop_status hop_routed_prepare(hop_run *run, hop_routed *program, size_t packets)
{
    HOP_TRY(run_require(run, NEEDS_PLACEMENT));
    HOP_TRY(check_program(hop_run_scope(run), program));
    if (!routed_runs_fast(&run->network))
        return HOP_OK;
    program->prepared = routed_open(&run->network, program);
    return program->prepared ? routed_reserve(program->prepared, packets) : HOP_NO_RESOURCE;
}

hop_status hop_run_routed(hop_run *run, hop_routed *program)
{
    network *const net = &run->network;
    HOP_TRY(run_require(run, NEEDS_CLOCK));
    HOP_TRY(check_program(net->scope, program));
    HOP_TRY(routes_prepare(net));
    if (net->flow.buffer > 0 && program->takes_buffers)
        return flits_run(net, program);
    if (!routed_runs_fast(net))
        return routed_run_as_nodes(run, program);

    routed_executor *const fast = program->prepared ? program->prepared : routed_open(net, program);
    program->prepared = NULL;
    HOP_TRY(comm_agree(net->ranks));
    HOP_TRY(routed_execute(fast));
    routed_close(fast);
    net->cost.phases++;
    return HOP_OK;
}
