#include "run/link_loads.h"

#include <inttypes.h>
#include <stdlib.h>

#include <hopstep/bits.h>

#include "io/csv.h"
#include "io/file.h"
#include "topology/names.h"

enum { BATCH_LINKS = 1 << 18 }; /* that rank 0 holds at once */

typedef struct link_load {
    hop_id from;
    uint64_t port, load;
} link_load;

hop_status link_loads_max(const network *net, uint64_t *most)
{
    *most = 0;
    for (uint64_t link = 0; link < net->local_links; link++)
        *most = hop_max(*most, net->link_loads[link]);
    return comm_reduce(net->ranks, HOP_MAX, most, 1);
}

static hop_status list_loads(const network *net, hop_id_range nodes, hop_vector *loads)
{
    const size_t end = placement_count_below(&net->placement, nodes.end);
    for (size_t index = placement_count_below(&net->placement, nodes.first); index < end; index++) {
        const hop_id node = placement_node(&net->placement, index);
        for (hop_port port = 0; port < topology_ports(net->topology, node); port++) {
            if (topology_neighbor(net->topology, node, port) == HOP_NO_NODE)
                continue;
            const link_load entry = {node, port, net->link_loads[network_link(net, index, port)]};
            HOP_TRY(hop_vector_append(net->scope, loads, &entry, sizeof entry));
        }
    }
    return HOP_OK;
}

static int compare_links(const void *left, const void *right)
{
    const link_load *const one = left, *const other = right;
    const int by_node = hop_compare_words(&one->from, &other->from);
    return by_node ? by_node : hop_compare_words(&one->port, &other->port);
}

static void write_load(FILE *stream, const hop_topology *topology, const link_load *link)
{
    const hop_id to = topology_neighbor(topology, link->from, (hop_port)link->port);
    csv_write_field(stream, hop_topology_name(topology, link->from).text);
    fputc(',', stream);
    csv_write_field(stream, hop_topology_name(topology, to).text);
    fprintf(stream, ",%" PRIu64 "\n", link->load);
}

/* Only rank 0 receives links, and only it has a file. */
static hop_status write_batch(const network *net, hop_id_range nodes, const output_file *file)
{
    hop_vector mine = {0};
    void *gathered = NULL;
    size_t count = 0;
    HOP_TRY(list_loads(net, nodes, &mine));
    HOP_TRY(comm_collect(net->ranks, mine.items, mine.count, sizeof(link_load), &gathered, &count));
    link_load *const links = gathered;
    qsort(links, count, sizeof *links, compare_links);
    for (size_t i = 0; i < count; i++)
        write_load(file->stream, net->topology, &links[i]);
    hop_vector_free(net->scope, &mine);
    hop_free(net->scope, links);
    return HOP_OK;
}

hop_status link_loads_write(const network *net, const char *path)
{
    output_file *file = NULL;
    if (net->ranks->rank == 0) {
        HOP_TRY(file_create(net->scope, path, &file));
        fputs("from,to,load\n", file->stream);
    }
    const hop_id nodes = net->topology->nodes;
    const hop_id batch = hop_ceil_div(BATCH_LINKS, 2 * net->topology->edges / nodes + 1);
    for (hop_id first = 0; first < nodes; first += batch)
        HOP_TRY(write_batch(net, (hop_id_range){first, hop_min(first + batch, nodes)}, file));
    HOP_TRY(comm_agree(net->ranks));
    return file ? file_commit(file) : HOP_OK;
}
