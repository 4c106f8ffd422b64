#include "engine/network.h"

#include <math.h>

double network_link_slots(const hop_topology *topology)
{
    return topology->family->ports ? 2 * (double)topology->edges
                                   : (double)topology->nodes * topology->ports;
}

hop_status network_open(network *net, transport how)
{
    HOP_TRY(links_open(net));
    uint64_t *const links_to = hop_alloc(net->scope, (size_t)net->ranks->size, sizeof *links_to);
    HOP_TRY(net->scope->status);
    if (!net->host) /* whose own exchange then moves the packets */
        HOP_TRY(placement_count_links(net->scope, &net->placement, net->topology, links_to));
    HOP_TRY(exchange_open(net->ranks, how, links_to, &net->exchange));
    hop_free(net->scope, links_to);
    return clock_open(net);
}

void network_expect_phase(network *net, double bytes, bool may_queue)
{
    net->phase_bytes = fmax(net->phase_bytes, bytes);
    net->has_declared_phase = true;
    net->may_queue |= may_queue;
}

void network_progress(const network *net, hop_time step, double done, double total)
{
    const struct progress *const known = &net->progress;
    if (!known->is_shown)
        return;
    if (known->total > 0)
        hop_progress(net->scope, "running", known->done, known->total);
    else if (total > 0)
        hop_progress(net->scope, "running", done, total);
    else if (step < known->steps)
        hop_progress(net->scope, "running", (double)step, (double)known->steps);
    else
        hop_progress(net->scope, "step", (double)step, 0);
}

bool network_allows_fast(const network *net)
{
    return !net->reference_only && model_is_plain(&net->model) && !net->host && !net->trace;
}

static bool is_on_border(const network *net, hop_id node)
{
    for (hop_port port = topology_ports(net->topology, node); port-- > 0;)
        if (placement_is_cut(&net->placement, topology_neighbor(net->topology, node, port)))
            return true;
    return false;
}

const uint64_t *network_border(network *net)
{
    const size_t nodes = net->placement.local_count;
    if (net->knows_border ||
        !(net->border = hop_alloc(net->scope, nodes / 64 + 1, sizeof(uint64_t))))
        return net->border;
    net->knows_border = true;
    size_t count = 0;
    for (size_t index = 0; index < nodes; index++)
        if (is_on_border(net, placement_node(&net->placement, index))) {
            net->border[index / 64] |= hop_power_of_2(index % 64);
            count++;
        }
    if (count == nodes) {
        hop_free(net->scope, net->border);
        net->border = NULL;
    }
    return net->border;
}
