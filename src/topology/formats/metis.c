/* METIS: a line "NODES EDGES [FORMAT [WEIGHTS]]", then a line of neighbours for each node. */
#include <inttypes.h>

#include "topology/formats/format.h"
#include "topology/formats/words.h"

typedef struct metis_reader {
    word_reader in;
    uint64_t nodes, edges, header_line;
    uint64_t node_weights; /* numbers before a node's neighbours, its size included */
    bool edge_weights;
    uint64_t *listed_by; /* for each node, a digest of the earlier nodes that list it */
} metis_reader;

static hop_status read_header(metis_reader *metis)
{
    word_reader *const in = &metis->in;
    HOP_TRY(words_next_line(in, "%", true));
    HOP_TRY(words_number(in, "the header's number of nodes", 0, UINT64_MAX, &metis->nodes));
    HOP_TRY(words_number(in, "the header's number of edges", 0, UINT64_MAX, &metis->edges));
    uint64_t format = 0, weights = 0;
    if (words_left(in))
        HOP_TRY(words_number(in, "the header's format", 0, 111, &format));
    if (format % 10 > 1 || format / 10 % 10 > 1)
        return draft_fail(in->draft, "the header's format takes the digits 0 and 1, as in 011");
    if (words_left(in))
        HOP_TRY(words_number(in, "the header's number of weights", 0, UINT32_MAX, &weights));
    HOP_TRY(words_end(in, "the header"));
    metis->edge_weights = format % 10;
    metis->node_weights = format / 100 + format / 10 % 10 * (weights ? weights : 1);
    metis->header_line = in->draft->line;
    return draft_require_fit(in->draft, metis->nodes, metis->edges);
}

static hop_status read_node(metis_reader *metis, uint32_t node)
{
    word_reader *const in = &metis->in;
    uint64_t weight = 0, earlier = 0;
    for (uint64_t i = 0; i < metis->node_weights; i++)
        HOP_TRY(words_number(in, "the node's weight", 0, UINT64_MAX, &weight));
    while (words_left(in)) {
        uint64_t neighbor = 0;
        HOP_TRY(words_number(in, "a neighbour", 1, metis->nodes, &neighbor));
        const char *const edge_weight = metis->edge_weights ? in->rest : "";
        if (metis->edge_weights)
            HOP_TRY(words_number(in, "an edge's weight", 0, UINT64_MAX, &weight));
        if (--neighbor < node) {
            earlier += hop_hash(0, neighbor);
            continue;
        }
        metis->listed_by[neighbor] += neighbor > node ? hop_hash(0, node) : 0;
        HOP_TRY(draft_weighted_edge_add(in->draft, node, (uint32_t)neighbor, edge_weight));
    }
    if (earlier == metis->listed_by[node])
        return HOP_OK;
    return draft_fail(in->draft,
                      "node %" PRIu32 " and the nodes before it disagree on their edges; each "
                      "edge must be listed at both ends, with nodes numbered from 1",
                      node + 1);
}

static hop_status check_edge_count(const metis_reader *metis)
{
    graph_draft *const draft = metis->in.draft;
    const uint64_t edges = draft->edges.count;
    if (metis->edges >= edges && metis->edges <= edges + draft->loops)
        return HOP_OK;
    draft->line = metis->header_line;
    return draft_fail(draft, "the header says %" PRIu64 " edges, but the file has %" PRIu64,
                      metis->edges, edges);
}

static hop_status read_metis(graph_draft *draft)
{
    metis_reader metis = {.in = words_begin(draft)};
    HOP_TRY(read_header(&metis));
    HOP_TRY(draft_number_nodes(draft, 1, (uint32_t)metis.nodes));
    metis.listed_by = hop_alloc(draft->scope, metis.nodes, sizeof *metis.listed_by);
    if (!metis.listed_by)
        return HOP_NO_RESOURCE;
    for (uint32_t node = 0; node < metis.nodes; node++) {
        HOP_TRY(words_next_line(&metis.in, "%", false));
        if (!metis.in.rest)
            return draft_fail(draft,
                              "the file ends after %" PRIu32 " of the header's %" PRIu64
                              " nodes; a node without edges needs an empty line",
                              node, metis.nodes);
        HOP_TRY(read_node(&metis, node));
    }
    HOP_TRY(words_next_line(&metis.in, "%", true));
    if (metis.in.rest)
        return draft_fail(draft, "more lines than the header's %" PRIu64 " nodes", metis.nodes);
    hop_free(draft->scope, metis.listed_by);
    return check_edge_count(&metis);
}

static hop_status write_metis(hop_scope *scope, const link_timing *network, FILE *out)
{
    const hop_topology *const topology = network->topology;
    fprintf(out, "%" PRIu64 " %" PRIu64 "\n", topology->nodes, topology->edges);
    for (hop_id node = 0; graph_writes_node(topology, node); node++) {
        const char *gap = "";
        for (hop_port port = 0; port < topology_ports(topology, node); port++) {
            const hop_id neighbor = topology_neighbor(topology, node, port);
            if (neighbor != HOP_NO_NODE) {
                fprintf(out, "%s%" PRIu64, gap, neighbor + 1);
                gap = " ";
            }
        }
        fputc('\n', out);
    }
    return scope->status;
}

HOP_BUILTIN const graph_format metis_format = {
    .name = "metis",
    .extensions = ".metis .graph",
    .summary = "METIS, KaHIP and DIMACS 10: each node's neighbours, from 1",
    .bare = true,
    .read = read_metis,
    .write = write_metis,
};
