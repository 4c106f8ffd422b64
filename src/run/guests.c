#include "run/guests.h"

#include <inttypes.h>
#include <stdlib.h>

#include <hopstep/bits.h>
#include <hopstep/ranks.h>

/* Guest i goes to terminal i, or to that of a random order; too many guests share evenly. */
static hop_status deal_terminals(hop_scope *scope, const hop_stream *shuffle, embedding *placed)
{
    const hop_id guests = placed->guest->nodes, terminals = topology_terminal_count(placed->host);
    if (!(placed->map = hop_alloc(scope, guests, sizeof *placed->map)))
        return HOP_NO_RESOURCE;
    for (hop_id guest = 0; guest < guests; guest++) {
        const hop_id seat =
            shuffle ? hop_random_permuted(*shuffle, hop_max(guests, terminals), guest) : guest;
        placed->map[guest] = topology_terminal(placed->host, seat % terminals);
    }
    return HOP_OK;
}

hop_status guests_place(const network *net, const hop_options *options, const char *map,
                        embedding *placed)
{
    const hop_stream shuffle = hop_stream_for(net->seed, "map");
    if (strcmp(map, "random") == 0)
        return deal_terminals(net->scope, &shuffle, placed);
    return strcmp(map, "optimized") == 0 ? embedding_find(net->scope, placed)
                                         : embedding_read(net->ranks, options, map, placed);
}

/* One direction of the traffic between two guests. */
typedef struct traffic_link {
    uint64_t ends; /* its guest, and the other in the lower half */
    uint64_t bytes;
} traffic_link;

/* The guests as a topology, in which those that exchange messages are neighbours. */
typedef struct traffic_graph {
    traffic_link *links; /* ascending */
    size_t count;
    size_t *first; /* for each guest and one more */
} traffic_graph;

static hop_port ports(const void *data, hop_id guest)
{
    const traffic_graph *const graph = data;
    return (hop_port)(graph->first[guest + 1] - graph->first[guest]);
}

static hop_id neighbor(const void *data, hop_id guest, hop_port port)
{
    const traffic_graph *const graph = data;
    return port < ports(data, guest) ? (uint32_t)graph->links[graph->first[guest] + port].ends
                                     : HOP_NO_NODE;
}

/* Sorts, and adds up the links with equal ends. */
static void merge_links(traffic_graph *graph)
{
    traffic_link *const links = graph->links;
    size_t kept = 0;
    if (graph->count > 0)
        qsort(links, graph->count, sizeof *links, hop_compare_words);
    for (size_t i = 0; i < graph->count; i++)
        if (kept == 0 || links[kept - 1].ends != links[i].ends)
            links[kept++] = links[i];
        else
            links[kept - 1].bytes += hop_min(links[i].bytes, UINT64_MAX - links[kept - 1].bytes);
    graph->count = kept;
}

static hop_status gather_traffic(hop_run *run, const hop_flow *flows, size_t count,
                                 traffic_graph *graph)
{
    traffic_graph own = {.links = hop_alloc(hop_run_scope(run), 2 * count, sizeof *own.links)};
    if (!own.links)
        return HOP_NO_RESOURCE;
    for (const hop_flow *flow = flows; flow < flows + count; flow++) {
        if (flow->from == flow->to)
            continue;
        own.links[own.count++] = (traffic_link){(uint64_t)flow->from << 32 | flow->to, flow->bytes};
        own.links[own.count++] = (traffic_link){(uint64_t)flow->to << 32 | flow->from, flow->bytes};
    }
    merge_links(&own);
    void *all = NULL;
    HOP_TRY(hop_run_gather(run, own.links, own.count, sizeof *own.links, &all, &graph->count));
    hop_free(hop_run_scope(run), own.links);
    graph->links = all;
    merge_links(graph);
    return HOP_OK;
}

/* With a mean of 1, which the search's temperatures suit. NULL after a failure. */
static const double *weights_of(hop_scope *scope, const traffic_graph *graph)
{
    double *const weights = hop_alloc(scope, graph->count, sizeof *weights), total = 0;
    for (size_t i = 0; i < graph->count; i++)
        total += (double)graph->links[i].bytes;
    for (size_t i = 0; weights && i < graph->count; i++)
        weights[i] = total > 0 ? (double)graph->links[i].bytes * (double)graph->count / total : 1;
    return weights;
}

static hop_status make_topology(hop_scope *scope, hop_id guests, traffic_graph *graph,
                                hop_topology **made)
{
    static const hop_family family = {
        .size = sizeof family, .name = "traffic", .neighbor = neighbor, .ports = ports};
    if (!(graph->first = hop_alloc(scope, guests + 1, sizeof *graph->first)))
        return HOP_NO_RESOURCE;
    hop_shape shape = {graph, guests, graph->count / 2, 0};
    for (size_t i = 0; i < graph->count; i++)
        shape.ports =
            (hop_port)hop_max(shape.ports, ++graph->first[(graph->links[i].ends >> 32) + 1]);
    for (hop_id guest = 0; guest < guests; guest++)
        graph->first[guest + 1] += graph->first[guest];
    return topology_create(scope, &family, &shape, "the workload", made);
}

hop_status hop_run_map_guests(hop_run *run, hop_id guests, const hop_flow *flows, size_t count,
                              const hop_id **terminals)
{
    const comm *ranks;
    HOP_TRY(run_ranks(run, &ranks));
    bool valid = run->algorithm->maps_guests && guests > 0 && guests <= UINT32_MAX;
    for (size_t i = 0; i < count; i++)
        valid &= flows[i].from < guests && flows[i].to < guests;
    if (!valid)
        return hop_fail(
            ranks->scope, HOP_FAILED,
            "hop_run_map_guests needs .maps_guests, and flows among 1 to 2^32-1 guests");
    const hop_topology *const host = hop_run_topology(run);
    const char *const map = hop_option_text(run->options, "map");
    if (!map && guests > topology_terminal_count(host))
        return hop_fail(ranks->scope, HOP_BAD_INPUT,
                        "%s has %" PRIu64 " ranks, but %s only %" PRIu64
                        " terminals; with --map they share them",
                        run->algorithm->name, guests, host->spec, topology_terminal_count(host));
    traffic_graph graph = {0};
    if (map && strcmp(map, "optimized") == 0)
        HOP_TRY(gather_traffic(run, flows, count, &graph));
    hop_topology *guest = NULL;
    HOP_TRY(make_topology(ranks->scope, guests, &graph, &guest));
    embedding placed = {guest, host, .may_share = true, .method = "heuristic",
                        .weights = weights_of(ranks->scope, &graph)};
    HOP_TRY(ranks->scope->status);
    HOP_TRY(map ? guests_place(&run->network, run->options, map, &placed)
                : deal_terminals(ranks->scope, NULL, &placed));
    HOP_FREE_ALL(ranks->scope, graph.links, graph.first, (void *)placed.weights);
    *terminals = placed.map;
    return HOP_OK;
}
