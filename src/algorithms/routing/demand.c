#include "algorithms/routing/demand.h"

#include <inttypes.h>
#include <math.h>

#include <hopstep/catalog.h>
#include <hopstep/names.h>

static hop_status read_target(hop_run *run, demand *wanted)
{
    const char *const text = hop_option_text(hop_run_options(run), "target");
    if (!wanted->pattern->has_target)
        return hop_run_refuse_option(run, "target", "without --pattern hotspot");
    if (!text)
        return HOP_OK;
    hop_id node;
    HOP_TRY(hop_topology_parse_node(wanted->scope, wanted->ends.intact, "--target", text, &node));
    wanted->numbered.target = endpoint_sink_number(&wanted->ends, node);
    if (wanted->numbered.target == HOP_NO_NODE)
        return hop_fail(wanted->scope, HOP_BAD_INPUT,
                        "--target: node %s only passes packets on; name a terminal", text);
    return HOP_OK;
}

hop_status demand_from_options(hop_run *run, endpoints ends, demand *wanted)
{
    hop_scope *const scope = hop_run_scope(run);
    const double fraction = hop_option_real(hop_run_options(run), "fraction");
    if (fraction < 0 || fraction > 1)
        return hop_fail(scope, HOP_BAD_INPUT, "--fraction must be from 0 to 1, not %g", fraction);
    const hop_pattern *const pattern = hop_run_choose(run, HOP_PATTERN_KIND, "pattern");
    if (!pattern)
        return HOP_BAD_INPUT;
    *wanted = (demand){
        .scope = scope,
        .pattern = pattern,
        .ends = ends,
        .numbered = {ends.intact, ends.count, .apart = ends.kind == AT_BOTH_ENDS,
                     .stream = hop_run_stream(run, "pattern"), .user = pattern->user},
        .senders = fraction < 1 ? (hop_id)llround(fraction * (double)ends.count) : ends.count,
        .sender_stream = hop_run_stream(run, "senders"),
    };
    const hop_facts intact = hop_topology_facts(ends.intact);
    if (pattern->fits && !pattern->fits(ends.count))
        return hop_fail(scope, HOP_BAD_INPUT,
                        "--pattern %s needs a number of %s that is %s, but %s has %" PRIu64,
                        pattern->name, ends.count == intact.nodes ? "nodes" : "terminals",
                        pattern->needs, intact.spec, ends.count);
    return read_target(run, wanted);
}

double demand_live_pairs(const demand *wanted)
{
    const double surviving = (double)hop_topology_nodes(wanted->ends.topology) /
                             (double)hop_topology_nodes(wanted->ends.intact);
    return (double)wanted->senders * surviving * (wanted->pattern->has_target ? 1 : surviving);
}

hop_id demand_source(const demand *wanted, hop_id node)
{
    const endpoints *const ends = &wanted->ends;
    const hop_id source =
        endpoint_source_number(ends, hop_topology_intact_id(ends->topology, node));
    if (source == HOP_NO_NODE || wanted->senders == ends->count)
        return source;
    const bool sends =
        hop_random_permuted(wanted->sender_stream, ends->count, source) < wanted->senders;
    return sends ? source : HOP_NO_NODE;
}

hop_id demand_destination(const demand *wanted, hop_id source, uint64_t round)
{
    const hop_id sink = wanted->pattern->sink(&wanted->numbered, source, round);
    if (sink < wanted->ends.count)
        return endpoint_sink(&wanted->ends, sink);
    hop_fail(wanted->scope, HOP_FAILED, "--pattern %s sends to a sink beyond the last, %" PRIu64,
             wanted->pattern->name, wanted->ends.count - 1);
    return HOP_NO_NODE;
}
