#include "algorithms/routing/demand.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include <hopstep/catalog.h>
#include <hopstep/names.h>

/* In ids of the intact network. A single node may be one that has failed. */
static hop_status read_target_nodes(hop_run *run, const endpoints *ends, const char *text,
                                    hop_id **nodes, hop_id *count)
{
    hop_scope *const scope = hop_run_scope(run);
    const bool is_single =
        !strpbrk(text, ",-:") && strcasecmp(text, "all") != 0 &&
        (strcasecmp(text, "roots") != 0 || hop_topology_is(ends->intact, "file"));
    hop_node_set set = {.count = 1};
    if (!is_single) {
        HOP_TRY(hop_run_count_nodes(run, "target", count));
        HOP_TRY(hop_run_read_nodes(run, "target", "hot spots", &set));
    }
    if (!(*nodes = hop_alloc(scope, *count = set.count, sizeof **nodes)))
        return HOP_NO_RESOURCE;
    if (is_single)
        return hop_topology_parse_node(scope, ends->intact, "--target", text, *nodes);
    for (hop_id i = 0; i < set.count; i++)
        (*nodes)[i] = hop_topology_intact_id(ends->topology, set.members ? set.members[i] : i);
    return HOP_OK;
}

/* Where the sinks are not the terminals, `all` and `random:` choose among the sinks. */
static hop_status draw_targets(hop_run *run, demand *wanted, const char *text)
{
    const hop_id sinks = wanted->ends.count;
    hop_id count;
    HOP_TRY(hop_run_count_nodes(run, "target", &count));
    if (strchr(text, '%') || strcasecmp(text, "all") == 0) {
        const hop_id terminals = hop_topology_facts(wanted->ends.topology).terminals;
        count = (hop_id)llround((double)count / (double)terminals * (double)sinks);
    }
    if (count == 0 || count > sinks)
        return hop_fail(wanted->scope, HOP_BAD_INPUT,
                        "--target must name from 1 to %" PRIu64 " nodes here", sinks);
    hop_id *const drawn = hop_alloc(wanted->scope, count, sizeof *drawn);
    if (!drawn)
        return HOP_NO_RESOURCE;
    const hop_stream stream = hop_run_stream(run, "hot spots");
    for (hop_id i = 0; i < count; i++)
        drawn[i] = hop_random_permuted(stream, sinks, i);
    wanted->numbered.targets = drawn;
    wanted->numbered.target_count = count;
    wanted->numbered.target = drawn[0];
    return HOP_OK;
}

static hop_status read_targets(hop_run *run, demand *wanted)
{
    static const hop_id first_sink = 0;
    hop_endpoints *const numbered = &wanted->numbered;
    numbered->targets = &first_sink;
    numbered->target_count = 1;
    const char *const text = hop_option_text(hop_run_options(run), "target");
    if (!wanted->pattern->has_target)
        return hop_run_refuse_option(run, "target", "without --pattern hotspot");
    if (!text)
        return HOP_OK;
    if (wanted->ends.kind != AT_TERMINALS &&
        (strcasecmp(text, "all") == 0 || strncasecmp(text, "random:", strlen("random:")) == 0))
        return draw_targets(run, wanted, text);
    hop_id *sinks;
    HOP_TRY(read_target_nodes(run, &wanted->ends, text, &sinks, &numbered->target_count));
    for (hop_id i = 0; i < numbered->target_count; i++) {
        const hop_id node = sinks[i];
        if ((sinks[i] = endpoint_sink_number(&wanted->ends, node)) == HOP_NO_NODE)
            return hop_fail(wanted->scope, HOP_BAD_INPUT,
                            "--target: node %s only passes packets on; name %s",
                            hop_topology_name(wanted->ends.intact, node).text,
                            numbered->apart ? "an output" : "a terminal");
    }
    numbered->targets = sinks;
    numbered->target = sinks[0];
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
    /* Switches are numbered after all terminals, so together their groups are not consecutive. */
    const bool with_switches = intact.switches > 0 && intact.terminals == intact.nodes;
    if (pattern->needs_groups && intact.groups > 0 && with_switches)
        return hop_fail(scope, HOP_BAD_INPUT, "--pattern %s does not apply with --among all",
                        pattern->name);
    if (intact.groups > 0 && !with_switches && ends.count % intact.groups == 0)
        wanted->numbered.groups = intact.groups;
    if (pattern->needs_groups && wanted->numbered.groups == 0)
        return hop_fail(
            scope, HOP_BAD_INPUT,
            "--pattern %s needs a network of groups, such as dragonfly:2 or bsn:ring:4, not %s",
            pattern->name, intact.spec);
    return read_targets(run, wanted);
}

double demand_targets(const demand *wanted)
{
    return (double)(wanted->pattern->has_target ? wanted->numbered.target_count
                                                : wanted->ends.count);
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
