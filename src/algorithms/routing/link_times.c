#include "algorithms/routing/link_times.h"

#include <hopstep/bits.h>

static const link_time no_link = {HOP_UNKNOWN, HOP_UNKNOWN}, unit_link = {1, 1};

static link_time lesser(link_time one, link_time other)
{
    return (link_time){hop_min(one.delay, other.delay), hop_min(one.occupancy, other.occupancy)};
}

static link_time greater(link_time one, link_time other)
{
    return (link_time){hop_max(one.delay, other.delay), hop_max(one.occupancy, other.occupancy)};
}

/* Returns the least of a node's links, and raises `most`. */
static link_time survey_node(const link_times *self, hop_id node, link_time *most)
{
    link_time least = no_link;
    for (hop_port port = hop_topology_ports(hop_run_topology(self->run), node); port-- > 0;) {
        const hop_time delay = hop_run_link_delay(self->run, node, port);
        if (delay == HOP_UNKNOWN)
            continue;
        const link_time link = {delay, hop_run_link_occupancy(self->run, node, port, self->bytes)};
        least = lesser(least, link);
        *most = greater(*most, link);
    }
    return least;
}

hop_status link_times_survey(hop_run *run, uint64_t bytes, link_times *self)
{
    *self = (link_times){run,       hop_run_model(run), bytes > 0 ? bytes : sizeof(hop_word),
                         unit_link, unit_link,          1};
    if (self->model.plain)
        return HOP_OK;
    link_time least = no_link, most = unit_link;
    for (size_t index = 0; index < hop_run_local_nodes(run); index++) {
        const hop_id node = hop_run_local_node(run, index);
        const link_time own = survey_node(self, node, &most);
        if (own.delay == HOP_UNKNOWN)
            continue;
        least = lesser(least, own);
        if (!self->model.links_differ || hop_topology_is_terminal(hop_run_topology(run), node))
            self->slowest_source = hop_max(self->slowest_source, own.occupancy);
        if (!self->model.links_differ)
            break;
    }
    uint64_t lows[] = {least.delay, least.occupancy},
             highs[] = {most.delay, most.occupancy, self->slowest_source};
    HOP_TRY(hop_run_reduce(run, HOP_MIN, lows, HOP_COUNT_OF(lows)));
    HOP_TRY(hop_run_reduce(run, HOP_MAX, highs, HOP_COUNT_OF(highs)));
    self->most = (link_time){highs[0], highs[1]};
    self->least = lesser(self->most, (link_time){lows[0], lows[1]});
    self->slowest_source = highs[2];
    return HOP_OK;
}

hop_time link_times_service(const link_times *self)
{
    return hop_max(self->most.occupancy, self->model.overhead);
}

hop_time link_times_at(const link_times *self, hop_id node)
{
    if (self->least.occupancy == self->most.occupancy)
        return self->least.occupancy;
    return hop_min(survey_node(self, node, &(link_time){0}).occupancy, self->most.occupancy);
}

/* What flow control adds for a head. Marked terminals need have no routers; other nodes have one,
 * and a link to it. */
static hop_time time_in_routers(const link_times *self, uint64_t hops)
{
    const hop_facts facts = hop_topology_facts(hop_run_topology(self->run));
    const hop_time delay = self->model.router_delay;
    return hop_min(delay, 1) +
           (facts.terminals < facts.nodes ? (hops - 1) * delay : (hops + 1) * delay + 2);
}

hop_time link_times_alone(const link_times *self, link_time link, uint64_t hops)
{
    if (hops == 0)
        return 0;
    const uint64_t stores = self->model.cut_through ? 1 : hops;
    return self->model.overhead + hops * link.delay + stores * (link.occupancy - 1) +
           (self->model.buffer > 0 ? time_in_routers(self, hops) : 0);
}

hop_time link_times_slowest(const link_times *self, uint64_t hops)
{
    enum { LAGS = 3 }; /* at most, of a flit and its credit beyond the link's delay */
    const hop_time alone = link_times_alone(self, self->most, hops), buffer = self->model.buffer;
    const hop_time round_trip = 2 * self->most.delay + LAGS;
    if (buffer == 0 || buffer >= round_trip)
        return alone;
    return alone + (self->least.occupancy - 1) / buffer * (round_trip - buffer);
}
