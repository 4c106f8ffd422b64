#include "engine/footprint.h"

#include <math.h>

#include "engine/nodes/carrier.h"
#include "engine/nodes/executor.h"
#include "engine/run.h"

static double packet_bytes(double words)
{
    return sizeof(envelope) + fmax(words, 1) * sizeof(hop_word);
}

static bool always_queues(const network *net)
{
    return !model_is_plain(&net->model) || net->counts_link_loads || net->carrier;
}

bool queues_every_packet(const hop_run *run)
{
    return always_queues(&run->network);
}

double link_queues_bytes(const hop_topology *topology)
{
    return network_link_slots(topology) * sizeof(link_state);
}

/* A node has at most so many neighbours on its rank as that has other nodes. */
static double least_crossing(const network *net, double moving)
{
    const double nodes = (double)net->topology->nodes, links = 2 * (double)net->topology->edges;
    const double others = ceil(nodes / net->placement.ranks) - 1;
    return links > 0 ? moving * fmax(0, 1 - others * nodes / links) : 0;
}

/* A packet between two ranks is in an outbox and an inbox. */
double crossing_bytes(const hop_run *run, double crossing, double moving, double words)
{
    const network *const net = &run->network;
    const double uncounted = fmax(0, crossing - least_crossing(net, moving));
    return net->placement.ranks > 1 ? 2 * uncounted * packet_bytes(words) : 0;
}

static double bytes_on(const network *net, double moving, double queued, double words)
{
    const double nodes = (double)net->topology->nodes, packet = packet_bytes(words);
    const double inboxes = 2 * ((nodes + fmin(moving, nodes)) * sizeof(uint32_t) + moving * packet);
    const double boxes = 2 * least_crossing(net, moving) * packet;
    const double cells = queued + (always_queues(net) ? moving : 0);
    const double queues =
        cells > 0 ? link_queues_bytes(net->topology) + cells * (sizeof(cell) + packet) : 0;
    const model *const variants = &net->model;
    const bool delays = variants->jitter > 0 || variants->wire_delay || variants->inter_delay > 1;
    return inboxes + boxes + queues + (delays ? timer_bytes(moving) : 0);
}

double phase_bytes(const hop_run *run, double moving, double queued, double words)
{
    return bytes_on(&run->network, moving, queued, words);
}

double direct_phase_bytes(const hop_run *run, double moving, double queued, double words)
{
    const bool one_step = topology_formulas(hop_run_topology(run)).diameter == 1;
    return phase_bytes(run, moving, queued, words) - (one_step ? moving * packet_bytes(words) : 0);
}

double host_phase_bytes(const hop_run *run, double moving, double queued, double words)
{
    return bytes_on(&run->network.carrier->host, moving, queued, words);
}

double meeting_packets(const hop_topology *topology, double moving)
{
    const double links = 2 * (double)topology->edges;
    return floor(moving / 2 * fmin(1, moving / (links + 1)));
}

double timer_bytes(double timers)
{
    return timers * sizeof(event);
}
