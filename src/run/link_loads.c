#include "run/link_loads.h"

#include <inttypes.h>

#include <hopstep/bits.h>
#include <hopstep/output.h>

hop_status link_loads_max(const network *net, uint64_t *most)
{
    *most = 0;
    for (uint64_t link = 0; link < net->local_links; link++)
        *most = hop_max(*most, net->link_loads[link]);
    return comm_reduce(net->ranks, HOP_MAX, most, 1);
}

/* The index of the node that one of this rank's links leaves: the reverse of network_link. */
static size_t sender_index(const network *net, size_t link)
{
    if (!net->first_links)
        return link / net->topology->ports;
    return hop_count_below(net->first_links, net->placement.local_count, link + 1) - 1;
}

static hop_id sender_of(const void *user, size_t link)
{
    const network *const net = user;
    return placement_node(&net->placement, sender_index(net, link));
}

static void print_load(const void *user, size_t link, FILE *out)
{
    const network *const net = user;
    const hop_id from = sender_of(net, link);
    const hop_port port = (hop_port)(link - network_link(net, sender_index(net, link), 0));
    const hop_id to = topology_neighbor(net->topology, from, port);
    if (to == HOP_NO_NODE)
        return;
    hop_print_node(out, net->topology, from, ',');
    fputc(',', out);
    hop_print_node(out, net->topology, to, ',');
    fprintf(out, ",%" PRIu64 "\n", net->link_loads[link]);
}

hop_status link_loads_write(hop_run *run, const network *net, const char *path)
{
    const hop_indexed_text text = {.heading = "from,to,load\n",
                                   .count = net->local_links,
                                   .user = net,
                                   .index = sender_of,
                                   .print = print_load};
    return hop_run_write_text(run, path, &text);
}
