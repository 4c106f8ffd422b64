#include "engine/routed/junction.h"

#include "engine/routed/backlog.h"

hop_id hop_junction_node(const hop_junction *junction)
{
    return junction->at;
}

hop_port hop_junction_route(const hop_junction *junction, hop_id to)
{
    if (to == junction->known_target)
        return junction->known_port;
    if (to == junction->at || to >= junction->network->topology->nodes)
        return HOP_NO_PORT;
    if (junction->word)
        *junction->word = to << 32 | (uint32_t)*junction->word;
    return routing_port(&junction->network->routes, junction->at, junction->source, to);
}

hop_port routed_take_route(const void *data, const hop_junction *junction, hop_id to, hop_tag *tag)
{
    (void)data, (void)tag;
    return hop_junction_route(junction, to);
}

uint64_t hop_junction_queue(const hop_junction *junction, hop_port port)
{
    const backlog *const queues = junction->backlog;
    if (!queues && junction->buffers)
        return flits_missing_credits(junction->buffers, junction->at, port);
    if (!queues)
        return junction->node ? hop_queue_length(junction->node, port) : 0;
    if (port >= junction->network->topology->ports)
        return 0;
    return backlog_length(queues, junction->slot | port << queues->region_bits);
}

uint64_t *routed_contention(const network *net, hop_contention *counts)
{
    const size_t queues = net->model.one_port ? net->placement.local_count : net->local_links;
    if (!counts->packets && (counts->packets = hop_alloc(net->scope, queues, sizeof(uint64_t))))
        counts->queues = queues;
    return counts->packets;
}
