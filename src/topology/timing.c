#include "topology/timing.h"

#include <hopstep/bits.h>

#include "topology/names.h"
#include "topology/vlsi.h"

#define SECOND UINT64_C(1000000000000) /* in picoseconds */

static const char *const delay_options[] = {"delay", "inter-delay", "terminal-delay"};
static const char *const bandwidth_options[] = {"bandwidth", "inter-bandwidth",
                                                "terminal-bandwidth"};

static hop_quantity first_given(hop_quantity first, hop_quantity second)
{
    return first.unit != HOP_NO_VALUE ? first : second;
}

static hop_link_speed completed(hop_link_speed speed, hop_link_speed fallback)
{
    return (hop_link_speed){first_given(speed.delay, fallback.delay),
                            first_given(speed.bandwidth, fallback.bandwidth)};
}

static bool has_any(hop_link_speed speed)
{
    return speed.delay.unit != HOP_NO_VALUE || speed.bandwidth.unit != HOP_NO_VALUE;
}

static hop_link_speed own_speed(const hop_topology *topology, hop_id node, hop_port port)
{
    return topology->extras->link_speed ? topology->extras->link_speed(topology->data, node, port)
                                        : (hop_link_speed){0};
}

hop_link_speed timing_speed(const link_timing *timing, hop_id node, hop_port port)
{
    const hop_topology *const topology = timing->topology;
    if (!topology)
        return (hop_link_speed){0};
    const hop_link_speed *const options = timing->options;
    hop_link_speed speed = own_speed(topology, node, port);
    if (has_any(options[TERMINAL_LINK]) &&
        (hop_topology_is_terminal(topology, node) ||
         hop_topology_is_terminal(topology, topology_neighbor(topology, node, port))))
        speed = completed(speed, options[TERMINAL_LINK]);
    if (has_any(options[INTER_LINK]) && topology_link_class(topology, node, port) == HOP_INTER)
        speed = completed(speed, options[INTER_LINK]);
    return completed(speed, options[ORDINARY_LINK]);
}

hop_time timing_steps(const link_timing *timing, hop_quantity time)
{
    return time.unit == HOP_PICOSECONDS ? hop_ceil_div(time.amount, timing->step_picoseconds)
                                        : time.amount;
}

hop_time timing_delay(const link_timing *timing, hop_id node, hop_port port)
{
    if (!timing->slow)
        return 1;
    const hop_topology *const topology = timing->topology;
    const hop_time delay = hop_max(1, timing_steps(timing, timing_speed(timing, node, port).delay));
    if (!timing->wire_delay)
        return delay;
    return hop_max(delay, hop_ceil_log2(vlsi_wire_length(topology, node, port)));
}

hop_time timing_occupancy(const link_timing *timing, hop_quantity bandwidth, uint64_t bytes)
{
    if (bandwidth.unit == HOP_NO_VALUE || bytes == 0)
        return 1;
    const bool per_second = bandwidth.unit == HOP_BITS_PER_SECOND;
    const unsigned __int128 length = (unsigned __int128)bytes * 8 * (per_second ? SECOND : 1000);
    const unsigned __int128 per_step =
        (unsigned __int128)bandwidth.amount * (per_second ? timing->step_picoseconds : 1);
    const unsigned __int128 steps = (length + per_step - 1) / per_step;
    return steps >> 62 ? UINT64_C(1) << 62 : (hop_time)steps;
}

static void note_values(link_timing *timing, hop_link_speed speed)
{
    timing->physical |=
        hop_quantity_is_physical(speed.delay) || hop_quantity_is_physical(speed.bandwidth);
    timing->slow |= timing_steps(timing, speed.delay) > 1;
    timing->has_bandwidth |= speed.bandwidth.unit != HOP_NO_VALUE;
}

static hop_status require_links(hop_scope *scope, const hop_options *options,
                                const hop_topology *topology, const char *name, link_role role)
{
    if (!hop_option_given(options, name))
        return HOP_OK;
    if (role == INTER_LINK && !topology->two_level)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "--%s needs a two-level network, such as bsn-mot:3 or a file with "
                        "--link-class; %s has no inter links",
                        name, topology->spec);
    if (role == TERMINAL_LINK && topology_terminal_count(topology) == topology->nodes)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "--%s needs a network of terminals and switches, such as fattree:4; %s "
                        "has no switches%s",
                        name, topology->spec, topology->among_all ? " under --among all" : "");
    return HOP_OK;
}

static hop_status read_options(hop_scope *scope, const hop_options *options, link_timing *timing)
{
    const hop_topology *const topology = timing->topology;
    for (link_role role = 0; role < LINK_ROLES; role++) {
        HOP_TRY(require_links(scope, options, topology, delay_options[role], role));
        HOP_TRY(require_links(scope, options, topology, bandwidth_options[role], role));
        const hop_link_speed speed = {hop_option_quantity(options, delay_options[role]),
                                      hop_option_quantity(options, bandwidth_options[role])};
        const hop_time delay = timing_steps(timing, speed.delay);
        if (speed.delay.unit != HOP_NO_VALUE &&
            (delay > LONGEST_DELAY || (delay == 0 && speed.delay.unit == HOP_STEPS)))
            return hop_fail(scope, HOP_BAD_INPUT, "--%s takes from 1 to 2^40 steps, not '%s'",
                            delay_options[role], hop_option_text(options, delay_options[role]));
        timing->options[role] = speed;
        note_values(timing, speed);
        timing->delays_differ |= role != ORDINARY_LINK && speed.delay.unit != HOP_NO_VALUE;
        timing->bandwidths_differ |= role != ORDINARY_LINK && speed.bandwidth.unit != HOP_NO_VALUE;
    }
    timing->wire_delay = option_is(options, "wire-delay", "log");
    if (timing->wire_delay && !topology_core(topology)->extras->layout)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "--wire-delay needs a family with a layout, such as mot:8, tree:6 or "
                        "hypercube:6; %s has none",
                        topology->spec);
    timing->slow |= timing->wire_delay;
    timing->delays_differ = timing->wire_delay || (timing->delays_differ && timing->slow);
    return HOP_OK;
}

/* What the links have of one value, the delay or the bandwidth. */
typedef struct survey {
    const char *name;
    hop_quantity first;
    bool differs, some_have_it, some_take_option;
    edge_walk lacking; /* the first link that has no value at all */
} survey;

static void survey_link(survey *found, const edge_walk *link, hop_quantity own, hop_quantity value)
{
    found->first = first_given(found->first, value);
    found->differs |= value.amount != found->first.amount || value.unit != found->first.unit;
    found->some_have_it |= own.unit != HOP_NO_VALUE;
    found->some_take_option |= own.unit != value.unit;
    if (value.unit == HOP_NO_VALUE && !found->lacking.topology)
        found->lacking = *link;
}

static hop_status judge_survey(hop_scope *scope, const survey *found, hop_quantity option)
{
    const edge_walk *const link = &found->lacking;
    if (found->some_have_it && link->topology)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "the link %s:%s has no %s, but others have one; give it with --%s",
                        hop_topology_name(link->topology, link->from).text,
                        hop_topology_name(link->topology, link->to).text, found->name, found->name);
    if (found->some_have_it && !found->some_take_option && option.unit != HOP_NO_VALUE)
        hop_warn(scope, "--%s has no effect, since every link has a %s of its own", found->name,
                 found->name);
    return HOP_OK;
}

static hop_status survey_links(hop_scope *scope, bool needs_bandwidths, link_timing *timing)
{
    const hop_topology *const topology = timing->topology;
    survey delays = {.name = "delay"}, bandwidths = {.name = "bandwidth"};
    for (edge_walk link = {.topology = topology}; edge_walk_next(&link);) {
        const hop_link_speed own = own_speed(topology, link.from, link.port);
        const hop_link_speed speed = timing_speed(timing, link.from, link.port);
        if (timing_steps(timing, speed.delay) > LONGEST_DELAY)
            return hop_fail(scope, HOP_BAD_INPUT, "the link %s:%s takes more than 2^40 steps",
                            hop_topology_name(topology, link.from).text,
                            hop_topology_name(topology, link.to).text);
        note_values(timing, speed);
        survey_link(&delays, &link, own.delay, speed.delay);
        survey_link(&bandwidths, &link, own.bandwidth, speed.bandwidth);
    }
    timing->delays_differ = timing->wire_delay || (delays.differs && timing->slow);
    timing->delays_differ |= timing->slow && delays.lacking.topology;
    timing->bandwidths_differ =
        bandwidths.differs || (timing->has_bandwidth && bandwidths.lacking.topology);
    HOP_TRY(judge_survey(scope, &delays, timing->options[ORDINARY_LINK].delay));
    return needs_bandwidths
               ? judge_survey(scope, &bandwidths, timing->options[ORDINARY_LINK].bandwidth)
               : HOP_OK;
}

hop_status timing_resolve(hop_scope *scope, const hop_options *options,
                          const hop_topology *topology, link_timing *timing)
{
    const hop_quantity step = hop_option_quantity(options, "step");
    if (step.unit != HOP_PICOSECONDS || step.amount == 0)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "--step takes a time from 1ps, such as 10ns, not '%s'",
                        hop_option_text(options, "step"));
    *timing = (link_timing){.topology = topology,
                            .step_picoseconds = step.amount,
                            .physical = hop_option_given(options, "step")};
    HOP_TRY(read_options(scope, options, timing));
    const bool needs_bandwidths = options_value(options, "bandwidth") != NULL;
    return topology->extras->link_speed ? survey_links(scope, needs_bandwidths, timing) : HOP_OK;
}

link_timing timing_without_options(const hop_topology *topology)
{
    const bool has_values = topology->extras->link_speed != NULL;
    return (link_timing){topology,
                         .step_picoseconds = 1000,
                         .slow = has_values,
                         .has_bandwidth = has_values,
                         .delays_differ = has_values,
                         .bandwidths_differ = has_values};
}
