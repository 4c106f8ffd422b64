/* What a phase of a node program takes, as far as that is known before it runs. */
#include <math.h>

#include <hopstep/routes.h>

#include "engine/nodes/host.h"
#include "engine/nodes/timed.h"
#include "engine/run.h"

static double packet_bytes(double words)
{
    return sizeof(envelope) + words * sizeof(hop_word);
}

/* A link holds one of the packets, and the others wait. */
static double moving_packets(const network *net, double packets)
{
    return fmin(packets, 2 * (double)net->topology->edges);
}

/* A moving packet is in this step's inbox, its successor in the next step's, and one that changes
 * ranks also in a buffer at each end. */
static double executor_bytes(const network *net, double packets, double words)
{
    const double nodes = (double)net->topology->nodes, moving = moving_packets(net, packets);
    const double crossing = moving * placement_likely_cut(&net->placement, net->topology);
    if (!model_has_unit_delays(&net->model)) /* whose packets lie in the pool */
        return nodes * (4 * sizeof(uint32_t) + sizeof(timed_node)) +
               network_link_slots(net->topology) * sizeof(timed_link) +
               moving * (2 * sizeof(event) + sizeof(envelope)) +
               (packets + 2 * crossing) * packet_bytes(words + net->model.cut_through);
    const double queues = packets > moving ? network_link_slots(net->topology) : 0;
    return 2 * (nodes + fmin(moving, nodes)) * sizeof(uint32_t) + queues * sizeof(link_queue) +
           (packets + moving + 2 * crossing) * packet_bytes(words);
}

double program_bytes(const network *net, double packets, double words)
{
    const double own = executor_bytes(net, packets, words);
    if (!net->host)
        return own;
    const double moving = moving_packets(net, packets), whole = packet_bytes(words);
    return own + moving * (whole + sizeof(guest_packet)) +
           executor_bytes(&net->host->network, moving, whole / sizeof(hop_word) + ADDRESS_PRIORITY);
}

void hop_run_expect_packets(hop_run *run, double packets, double words, bool routed)
{
    network *const net = &run->network;
    if (routed)
        hop_run_expect_routes(run, INFINITY, INFINITY);
    network_expect_phase(net, program_bytes(net, packets, words + (routed ? ADDRESS_PRIORITY : 0)),
                         true);
}
