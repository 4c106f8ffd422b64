/* The tables are filled by breadth-first searches from a group of sources at once, with one bit
 * for each source. So an entry is spread over several bit planes, and is computed where it stays.
 * It is the complement of its port: zero means no path, and the lowest port is the greatest entry.
 */
#include "graph/route_tables.h"

#include <string.h>

#include <hopstep/bits.h>

#include "graph/wavefront.h"

typedef source_set plane;

struct route_tables {
    size_t nodes;
    unsigned bits;   /* of an entry */
    uint32_t *slots; /* by id: for this rank's nodes, the group * WAVE_SOURCES + the place there */
    plane *planes;   /* by group, destination, and bit from the lowest */
};

/* The sources that reached a node before this level, and those that reach it in this level. */
typedef struct visits {
    plane earlier, now;
} visits;

/* One group's searches. */
typedef struct wave {
    const hop_adjacency *graph;
    unsigned bits;
    plane *entries;
    visits *visits;         /* for each node */
    uint32_t *front, *next; /* the nodes reached in the last level, and in this one */
    plane *fresh;           /* for each node of the front, the sources that reached it then */
} wave;

static unsigned entry_bits(hop_port ports)
{
    return hop_ceil_log2(ports + UINT64_C(1));
}

double route_tables_bytes(const hop_topology *topology)
{
    const double nodes = (double)topology->nodes;
    const double groups = (double)hop_ceil_div(topology->nodes, WAVE_SOURCES);
    return nodes * (groups * entry_bits(topology->ports) * sizeof(plane) + sizeof(visits) +
                    sizeof(plane) + 4 * sizeof(uint32_t));
}

/* Notes that some sources reach a node in this level; returns the new length of `next`. */
static HOP_ALWAYS_INLINE uint32_t reach(const wave *self, uint32_t node, const plane *sources,
                                        uint32_t count)
{
    if (source_set_is_empty(&self->visits[node].now))
        self->next[count++] = node;
    self->visits[node].now |= *sources;
    return count;
}

/* The first level gives each neighbour of a source its own port. */
static uint32_t leave_sources(const wave *self, const uint32_t *sources, uint32_t source_count)
{
    const hop_adjacency *const graph = self->graph;
    uint32_t count = 0;
    for (uint32_t i = 0; i < source_count; i++) {
        plane source = {0};
        source[i / 64] = hop_power_of_2(i % 64);
        self->visits[sources[i]].earlier = source;
        for (uint32_t link = graph->first[sources[i]]; link < graph->first[sources[i] + 1];
             link++) {
            count = reach(self, graph->neighbors[link], &source, count);
            for (unsigned bit = 0; bit < self->bits; bit++)
                if (~graph->ports[link] >> bit & 1)
                    self->entries[(size_t)graph->neighbors[link] * self->bits + bit] |= source;
        }
    }
    return count;
}

static HOP_ALWAYS_INLINE void keep_greater(plane *held, const plane *offered, unsigned bits,
                                           const plane *sources)
{
    plane greater = {0};
    for (unsigned bit = 0; bit < bits; bit++)
        greater ^= (greater ^ offered[bit]) & (held[bit] ^ offered[bit]);
    greater &= *sources;
    for (unsigned bit = 0; bit < bits; bit++)
        held[bit] ^= (held[bit] ^ offered[bit]) & greater;
}

/* Takes the nodes of `next` as the front, and returns how many the following level reaches. */
HOP_CPU_DISPATCH static uint32_t advance(const wave *self, uint32_t width)
{
    const uint32_t *const first = self->graph->first, *const neighbors = self->graph->neighbors;
    const size_t bits = self->bits;
    for (uint32_t i = 0; i < width; i++) {
        visits *const node = &self->visits[self->front[i] = self->next[i]];
        self->fresh[i] = node->now;
        *node = (visits){.earlier = node->earlier | node->now};
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < width; i++) {
        const uint32_t node = self->front[i];
        for (uint32_t link = first[node], end = first[node + 1]; link < end; link++) {
            const plane arriving = self->fresh[i] & ~self->visits[neighbors[link]].earlier;
            if (source_set_is_empty(&arriving))
                continue;
            count = reach(self, neighbors[link], &arriving, count);
            keep_greater(&self->entries[neighbors[link] * bits], &self->entries[node * bits],
                         self->bits, &arriving);
        }
    }
    return count;
}

/* This rank's nodes in groups that lie close together, whose searches share the most. */
static uint32_t *group_sources(hop_scope *scope, const hop_adjacency *graph,
                               const local_nodes *nodes, uint32_t *slots)
{
    const uint32_t count = (uint32_t)nodes->count;
    uint32_t *const sources = hop_alloc(scope, count, sizeof *sources);
    wavefront *const clusters = wavefront_open(scope, graph);
    if (!sources || !clusters)
        return NULL;
    for (uint32_t index = 0; index < count; index++)
        sources[index] = (uint32_t)nodes->node(nodes->owner, index);
    wavefront_cluster(clusters, sources, count);
    wavefront_close(scope, clusters);
    for (uint32_t slot = 0; slot < count; slot++)
        slots[sources[slot]] = slot;
    return sources;
}

static plane *entries_of(const route_tables *tables, size_t slot, hop_id to)
{
    return &tables->planes[(slot / WAVE_SOURCES * tables->nodes + to) * tables->bits];
}

static hop_status fill(hop_scope *scope, const hop_adjacency *graph, const local_nodes *nodes,
                       const route_tables *tables)
{
    const size_t count = nodes->count;
    uint32_t *const sources = group_sources(scope, graph, nodes, tables->slots);
    wave group = {.graph = graph,
                  .bits = tables->bits,
                  .visits = hop_alloc(scope, graph->nodes, sizeof(visits)),
                  .front = hop_alloc(scope, graph->nodes, sizeof(uint32_t)),
                  .next = hop_alloc(scope, graph->nodes, sizeof(uint32_t)),
                  .fresh = hop_alloc(scope, graph->nodes, sizeof(plane))};
    HOP_TRY(scope->status);
    for (size_t slot = 0; slot < count; slot += WAVE_SOURCES) {
        hop_progress(scope, "routing tables", (double)slot, (double)count);
        memset(group.visits, 0, graph->nodes * sizeof(visits));
        group.entries = entries_of(tables, slot, 0);
        uint32_t width =
            leave_sources(&group, sources + slot, (uint32_t)hop_min(count - slot, WAVE_SOURCES));
        while (width > 0)
            width = advance(&group, width);
    }
    HOP_FREE_ALL(scope, sources, group.visits, group.front, group.next, group.fresh);
    return HOP_OK;
}

route_tables *route_tables_build(hop_scope *scope, const hop_adjacency *graph, hop_port ports,
                                 const local_nodes *nodes)
{
    const size_t count = nodes->count;
    const unsigned bits = entry_bits(ports);
    route_tables *const tables = hop_alloc(scope, 1, sizeof *tables);
    uint32_t *const slots = hop_alloc(scope, graph->nodes, sizeof *slots);
    plane *const planes =
        hop_alloc(scope, hop_ceil_div(count, WAVE_SOURCES) * graph->nodes, bits * sizeof *planes);
    if (!tables || !slots || !planes)
        return NULL;
    *tables = (route_tables){graph->nodes, bits, slots, planes};
    return fill(scope, graph, nodes, tables) == HOP_OK ? tables : NULL;
}

hop_port route_tables_port(const route_tables *tables, hop_id at, hop_id to)
{
    const uint32_t slot = tables->slots[at];
    const plane *const planes = entries_of(tables, slot, to);
    uint64_t entry = 0;
    for (unsigned bit = 0; bit < tables->bits; bit++)
        entry |= (planes[bit][slot / 64 % SOURCE_SET_WORDS] >> slot % 64 & 1) << bit;
    return entry ? (hop_port)(hop_power_of_2(tables->bits) - 1 - entry) : HOP_NO_PORT;
}
