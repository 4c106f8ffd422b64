#include "engine/link.h"

#include <hopstep/node.h>

#include "base/bits.h"
#include "engine/run.h"

static bool has_slow_links(const model *variants)
{
    return variants->wire_delay || variants->inter_delay > 1;
}

bool model_is_plain(const model *variants)
{
    return !variants->one_port && !has_slow_links(variants) && variants->jitter == 0;
}

hop_time model_delay(const model *variants, const hop_topology *topology, hop_id node,
                     hop_port port)
{
    if (variants->inter_delay > 1 && topology_link_class(topology, node, port) == HOP_INTER)
        return variants->inter_delay;
    if (variants->wire_delay)
        return max_u64(1, ceil_log2(topology->extras->wire_length(topology->data, node, port)));
    return 1;
}

hop_model hop_run_model(const hop_run *run)
{
    const model *const variants = &run->network.model;
    return (hop_model){.plain = model_is_plain(variants),
                       .one_port = variants->one_port,
                       .slow_links = has_slow_links(variants),
                       .jitter = variants->jitter};
}

hop_time hop_run_link_delay(const hop_run *run, hop_id node, hop_port port)
{
    const network *const net = &run->network;
    if (hop_topology_neighbor(net->topology, node, port) == HOP_NO_NODE)
        return HOP_UNKNOWN;
    return model_delay(&net->model, net->topology, node, port);
}
