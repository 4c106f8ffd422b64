#include "algorithms/routing/pattern.h"

#include <inttypes.h>
#include <math.h>

#include "base/catalog.h"
#include "base/options.h"
#include "base/random.h"
#include "topology/faults.h"
#include "topology/names.h"

static hop_status find_pattern(hop_scope *scope, const char *name, const traffic_pattern **found)
{
    suggestion meant = {.typed = name};
    *found = catalog_find(NULL, TRAFFIC_PATTERN_KIND, &meant);
    if (*found)
        return HOP_OK;
    return hop_fail(scope, HOP_BAD_INPUT,
                    "--pattern: there is no pattern '%s'%s; `hopstep list` has them all", name,
                    meant.hint);
}

static hop_status read_target(hop_run *run, demand *wanted)
{
    const char *const text = hop_option_text(hop_run_options(run), "target");
    if (!wanted->pattern->has_target)
        return options_refuse(hop_run_options(run), "target", "without --pattern hotspot");
    if (!text)
        return HOP_OK;
    hop_id node;
    HOP_TRY(topology_parse_node(hop_run_scope(run), wanted->ends.intact, "--target", text, &node));
    wanted->target = endpoint_sink_number(&wanted->ends, node);
    if (wanted->target == HOP_NO_NODE)
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                        "--target: node %s only passes packets on; name a terminal", text);
    return HOP_OK;
}

hop_status demand_from_options(hop_run *run, endpoints ends, demand *wanted)
{
    hop_scope *const scope = hop_run_scope(run);
    const hop_options *const options = hop_run_options(run);
    const double fraction = hop_option_real(options, "fraction");
    if (fraction < 0 || fraction > 1)
        return hop_fail(scope, HOP_BAD_INPUT, "--fraction must be from 0 to 1, not %g", fraction);
    *wanted = (demand){
        .ends = ends,
        .stream = hop_run_stream(run, "pattern"),
        .senders = fraction < 1 ? (hop_id)llround(fraction * (double)ends.count) : ends.count,
        .sender_stream = hop_run_stream(run, "senders"),
    };
    HOP_TRY(find_pattern(scope, hop_option_text(options, "pattern"), &wanted->pattern));
    const traffic_pattern *const pattern = wanted->pattern;
    if (pattern->fits && !pattern->fits(ends.count))
        return hop_fail(scope, HOP_BAD_INPUT,
                        "--pattern %s needs a number of %s that is %s, but %s has %" PRIu64,
                        pattern->name, ends.count == ends.intact->nodes ? "nodes" : "terminals",
                        pattern->needs, ends.intact->spec, ends.count);
    return read_target(run, wanted);
}

static double surviving_share(const endpoints *ends)
{
    return (double)ends->topology->nodes / (double)ends->intact->nodes;
}

double demand_live_senders(const demand *wanted)
{
    return (double)wanted->senders * surviving_share(&wanted->ends);
}

double demand_live_pairs(const demand *wanted)
{
    return demand_live_senders(wanted) *
           (wanted->pattern->has_target ? 1 : surviving_share(&wanted->ends));
}

hop_id demand_source(const demand *wanted, hop_id node)
{
    const endpoints *const ends = &wanted->ends;
    const hop_id source = endpoint_source_number(ends, topology_intact_id(ends->topology, node));
    if (source == HOP_NO_NODE || wanted->senders == ends->count)
        return source;
    const bool sends =
        random_permuted(wanted->sender_stream, ends->count, source) < wanted->senders;
    return sends ? source : HOP_NO_NODE;
}

hop_id demand_destination(const demand *wanted, hop_id source, uint64_t round)
{
    return endpoint_sink(&wanted->ends, wanted->pattern->sink(wanted, source, round));
}
