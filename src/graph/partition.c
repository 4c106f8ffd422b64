#include "graph/partition.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <hopstep/bits.h>

#include "graph/cut.h"
#include "graph/partitioner.h"

enum { LEAST_REPORTED_NODES = 1024 };
/* Refining the cut of such clusters gives about as few edges as METIS finds among single nodes. */
enum { LEAST_CLUSTERED_NODES = 1 << 15, CLUSTER_NODES = 8 };

/* Each range of parts has a range of `order`; until it is divided, its nodes are in its first. */
typedef struct dissection {
    hop_scope *scope;
    const hop_adjacency *graph;
    const partition_request *request;
    uint32_t *part_of, *order;
    uint32_t *index;     /* of each node in `piece` */
    hop_adjacency piece; /* what the range that is being divided induces; it has no ports */
    hop_adjacency room;  /* the arrays of a piece that is not the whole graph */
    uint8_t *side;       /* for each node of `piece`: 1 in the earlier half */
} dissection;

static uint32_t cluster_nodes(hop_id nodes)
{
    return nodes >= LEAST_CLUSTERED_NODES ? CLUSTER_NODES : 1;
}

double partition_bytes(const hop_topology *topology, bool with_metis)
{
    /* `order`, `index`, `side` and the room for a piece; METIS and the refiner take turns. */
    const double nodes = (double)topology->nodes, links = 2 * (double)topology->edges;
    return (3 * nodes + links) * sizeof(uint32_t) + nodes +
           fmax(nodes * CUT_BYTES_PER_NODE,
                with_metis ? partitioner_bytes(topology, cluster_nodes(topology->nodes)) : 0);
}

static uint32_t start_of(const dissection *self, uint32_t part)
{
    return (uint32_t)((uint64_t)part * self->graph->nodes / self->request->parts);
}

uint32_t partition_border(const partition_request *request, uint32_t first, uint32_t end)
{
    const uint8_t *const borders = request->borders;
    const int64_t middle = first + (end - first) / 2;
    int64_t best = middle;
    for (int64_t part = first + 1; borders && part < end; part++)
        if (borders[part] > borders[best] ||
            (borders[part] == borders[best] && llabs(part - middle) < llabs(best - middle)))
            best = part;
    return (uint32_t)best;
}

static void induce(dissection *self, uint32_t part, const uint32_t *nodes, uint32_t count)
{
    const hop_adjacency *const graph = self->graph;
    hop_adjacency *const piece = &self->piece;
    if (count == graph->nodes) { /* then `order` is still that of the ids */
        *piece = *graph;
        return;
    }
    *piece = (hop_adjacency){
        .nodes = count, .first = self->room.first, .neighbors = self->room.neighbors};
    for (uint32_t i = 0; i < count; i++)
        self->index[nodes[i]] = i;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t link = graph->first[nodes[i]]; link < graph->first[nodes[i] + 1]; link++)
            if (self->part_of[graph->neighbors[link]] == part)
                piece->neighbors[piece->links++] = self->index[graph->neighbors[link]];
        piece->first[i + 1] = piece->links;
        if (hop_adjacency_degree(piece, i) > piece->max_degree)
            piece->max_degree = hop_adjacency_degree(piece, i);
    }
}

/* The half that is nearest to an outlying node. */
static hop_status cut_by_distance(dissection *self, uint32_t ones)
{
    hop_search bfs;
    HOP_TRY(hop_search_open(self->scope, &self->piece, &bfs));
    hop_search_from(&bfs, 0);
    hop_search_from(&bfs, bfs.order[bfs.reached - 1]);
    memset(self->side, 0, self->piece.nodes);
    for (uint32_t i = 0; i < ones && i < bfs.reached; i++)
        self->side[bfs.order[i]] = 1;
    hop_search_close(self->scope, &bfs);
    return HOP_OK;
}

/* Whether side 0 is tied more to the earlier parts, and less to the later ones, than side 1. */
static bool faces_backwards(const dissection *self, uint32_t part, const uint32_t *nodes)
{
    const hop_adjacency *const graph = self->graph;
    int64_t agreement = 0;
    for (uint32_t i = 0; i < self->piece.nodes; i++)
        for (uint32_t link = graph->first[nodes[i]]; link < graph->first[nodes[i] + 1]; link++) {
            const uint32_t other = self->part_of[graph->neighbors[link]];
            if (other != part)
                agreement += (other < part) == self->side[i] ? 1 : -1;
        }
    return agreement < 0;
}

static hop_status cut_piece(dissection *self, uint32_t part, const uint32_t *nodes, uint32_t ones)
{
    const uint32_t count = self->piece.nodes;
    const partitioner_method method = {.seed = 1, .cluster_nodes = cluster_nodes(count)};
    uint64_t work = 0;
    if (self->request->with_metis && ones > 0 && ones < count && self->piece.links > 0)
        HOP_TRY(partitioner_cut(self->scope, &self->piece, ones, method, self->side));
    else
        HOP_TRY(cut_by_distance(self, ones));
    if (llabs((int64_t)count - 2 * (int64_t)ones) <= 1 && faces_backwards(self, part, nodes))
        for (uint32_t i = 0; i < count; i++)
            self->side[i] ^= 1;
    return cut_refine(self->scope, &self->piece, ones, self->side, &work);
}

/* From a single node the refiner grows a side, always by the node that cuts the fewest edges. */
static hop_status try_growths(dissection *self, uint32_t ones)
{
    const hop_adjacency *const piece = &self->piece;
    const hop_stream stream = hop_stream_for(1, "growth");
    uint8_t *const grown = (uint8_t *)self->index; /* which has served for this piece */
    uint64_t least = cut_edges(piece, self->side), work = 0;
    for (unsigned trial = 0; trial < hop_min(self->request->growths, piece->nodes / 2); trial++) {
        memset(grown, 0, piece->nodes);
        grown[hop_random_below(stream, trial, 0, piece->nodes)] = 1;
        HOP_TRY(cut_refine(self->scope, piece, ones, grown, &work));
        const uint64_t edges = cut_edges(piece, grown);
        if (edges < least)
            memcpy(self->side, grown, piece->nodes);
        least = hop_min(least, edges);
    }
    return HOP_OK;
}

static hop_status divide(dissection *self, uint32_t first, uint32_t end)
{
    uint32_t *const nodes = self->order + start_of(self, first);
    const uint32_t count = start_of(self, end) - start_of(self, first);
    if (end - first < 2 || count == 0)
        return HOP_OK;
    const uint32_t middle = partition_border(self->request, first, end);
    const uint32_t ones = start_of(self, middle) - start_of(self, first);
    if (count >= LEAST_REPORTED_NODES)
        HOP_TRY(hop_progress(self->scope, "partitioning", first, self->request->parts));
    induce(self, first, nodes, count);
    HOP_TRY(cut_piece(self, first, nodes, ones));
    if (self->request->growths > 0)
        HOP_TRY(try_growths(self, ones));
    for (uint32_t i = 0, front = 0; i < count; i++) {
        const uint32_t node = nodes[i];
        self->part_of[node] = self->side[i] ? first : middle;
        if (self->side[i]) {
            nodes[i] = nodes[front];
            nodes[front++] = node;
        }
    }
    HOP_TRY(divide(self, first, middle));
    return divide(self, middle, end);
}

hop_status partition_graph(hop_scope *scope, const hop_adjacency *graph,
                           const partition_request *request, uint32_t *part_of)
{
    dissection self = {
        .scope = scope,
        .graph = graph,
        .request = request,
        .part_of = part_of,
        .order = hop_alloc(scope, graph->nodes, sizeof(uint32_t)),
        .index = hop_alloc(scope, graph->nodes, sizeof(uint32_t)),
        .room = {.first = hop_alloc(scope, graph->nodes + 1, sizeof(uint32_t)),
                 .neighbors = hop_alloc(scope, graph->links, sizeof(uint32_t))},
        .side = hop_alloc(scope, graph->nodes, 1),
    };
    HOP_TRY(scope->status);
    for (uint32_t node = 0; node < graph->nodes; node++) {
        self.order[node] = node;
        part_of[node] = 0;
    }
    HOP_TRY(divide(&self, 0, request->parts));
    HOP_FREE_ALL(scope, self.order, self.index, self.side);
    hop_adjacency_free(scope, &self.room);
    return HOP_OK;
}
