#include "engine/footprint.h"

#include <math.h>

#include "engine/nodes/carrier.h"
#include "engine/nodes/executor.h"
#include "engine/routes.h"
#include "engine/run.h"

static double count_links(const hop_topology *topology)
{
    return 2 * (double)topology->edges;
}

double meeting_packets(const hop_topology *topology, double moving)
{
    return floor(moving / 2 * fmin(1, moving / (count_links(topology) + 1)));
}

double timer_bytes(double timers)
{
    return timers * sizeof(event);
}

static double cut_share(const network *net)
{
    return placement_likely_cut(&net->placement, net->topology);
}

/* Routes that all take one dimension first change ranks together. */
static double routed_crossing(const network *net, double moving)
{
    const double cut = cut_share(net), elsewhere = 1 - 1.0 / net->placement.ranks;
    return fmin(cut * count_links(net->topology), moving * fmax(cut, elsewhere));
}

double crossing_packets(const hop_run *run, double moving)
{
    return routed_crossing(&run->network, moving);
}

static double packet_bytes(phase_size size)
{
    const double address = size.routed ? ADDRESS_PRIORITY + size.prioritized : 0;
    return sizeof(envelope) + fmax(address + size.words, 1) * sizeof(hop_word);
}

/* Slow links and single ports spread the same packets over more steps. */
static double arrivals_in_a_step(const network *net, phase_size size)
{
    const double under_way = (size.moving + size.queued) / (1 + (double)net->model.jitter / 2);
    return fmin(fmin(size.moving, under_way),
                net->model.one_port ? (double)net->topology->nodes : INFINITY);
}

/* Two inboxes, and for a packet between ranks an outbox and an inbox of the exchange. Each rank
 * keeps the room for its own busiest step. */
static double box_bytes(const network *net, phase_size size)
{
    const double nodes = (double)net->topology->nodes, arrivals = arrivals_in_a_step(net, size);
    /* However few the packets are, each rank gets one in some step. */
    const double joins = size.moving > 0 ? fmin(net->placement.ranks, nodes) - 1 : 0;
    const double usual =
        size.routed || size.scattered ? routed_crossing(net, arrivals) : arrivals * cut_share(net);
    const double crossing =
        fmax(fmax(usual, size.crossing * arrivals / fmax(size.moving, 1)), joins);
    const double inboxes = size.one_step && model_is_plain(&net->model) ? 1 : 2;
    const double packets = inboxes * fmax(arrivals, joins) +
                           (net->carrier || net->placement.ranks == 1 ? 0 : 2 * crossing);
    return 2 * (nodes * (1 - size.never_reached) + fmin(arrivals, nodes)) * sizeof(uint32_t) +
           packets * packet_bytes(size);
}

static double queue_bytes(const network *net, phase_size size)
{
    const bool all = size.prioritized || network_always_queues(net);
    const double cells = size.queued + (all ? size.moving : 0);
    if (cells == 0)
        return 0;
    const double untouched = all ? size.never_sending : size.never_waiting;
    const double slots = network_link_slots(net->topology) * (1 - untouched);
    const double busy = fmin(cells, arrivals_in_a_step(net, size));
    const size_t for_a_link = sizeof(link_state) + (net->model.jitter > 0 ? sizeof(hop_time) : 0);
    return slots * (double)for_a_link + busy * sizeof(busy_queue) +
           cells * (sizeof(cell) + packet_bytes(size));
}

/* The packets that are on a link for more than a step. */
static double delayed_packets(const network *net, phase_size size)
{
    const model *const variants = &net->model;
    const double arrivals = arrivals_in_a_step(net, size);
    if (variants->wire_delay || variants->inter_delay > 1)
        return arrivals;
    return arrivals * (double)variants->jitter / 2;
}

static double executor_bytes(const network *net, phase_size size)
{
    const double fitting = fmin(size.moving, count_links(net->topology));
    if (size.routed)
        size.queued += size.moving - fitting;
    size.moving = fitting;
    /* Where all packets pass a queue, those that meet need no more cells. */
    if ((size.routed || size.scattered) && !size.one_step && !size.prioritized &&
        !network_always_queues(net))
        size.queued = fmax(size.queued, meeting_packets(net->topology, size.moving));
    return box_bytes(net, size) + queue_bytes(net, size) +
           timer_bytes(size.timers + delayed_packets(net, size));
}

/* With --on, the packets of a guest's step are listed, and routed whole over the host. */
static double carrier_bytes(const network *guest, phase_size size)
{
    const double packets = fmin(size.moving, count_links(guest->topology));
    const phase_size ferried = {
        .moving = packets, .words = packet_bytes(size) / sizeof(hop_word), .routed = true};
    return packets * (packet_bytes(size) + sizeof(manifest_entry)) +
           executor_bytes(&guest->carrier->host, ferried);
}

void expect_phase(hop_run *run, phase_size size)
{
    const network *const net = &run->network;
    if (size.routed)
        routes_expect_any(&run->network);
    network_expect_phase(&run->network,
                         executor_bytes(net, size) + (net->carrier ? carrier_bytes(net, size) : 0),
                         true);
}
