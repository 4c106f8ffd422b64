/* An entry is a distance modulo 4, as a Gray code. A neighbour is one hop nearer, as far or one hop
 * farther, and one bit of its entry tells the first case from the others. The entries of a wave of
 * searches are two bit planes for each destination, and are computed where they stay. */
#include "graph/route_tables.h"

#include <math.h>

#include <hopstep/bits.h>

#include "graph/wavefront.h"

enum { MOST_PREFETCHED = 32 }; /* neighbours; more would push each other out */

struct route_tables {
    const hop_adjacency *graph;
    uint64_t *first_bits; /* for each node that has entries, the place of its first in `planes` */
    source_set *planes;   /* by wave, destination and plane */
};

double route_tables_bytes(double nodes)
{
    return nodes * (ceil(nodes / WAVE_SOURCES) * GRAY_PLANES * sizeof(source_set) +
                    WAVE_BYTES_PER_NODE + sizeof(uint64_t) + sizeof(uint32_t));
}

/* The local nodes and their neighbours. */
static uint32_t list_sources(const hop_adjacency *graph, const bool *is_local, uint32_t *sources)
{
    uint32_t count = 0;
    for (uint32_t node = 0; node < graph->nodes; node++) {
        bool needed = is_local[node];
        for (uint32_t link = graph->first[node]; !needed && link < graph->first[node + 1]; link++)
            needed = is_local[graph->neighbors[link]];
        if (needed)
            sources[count++] = node;
    }
    return count;
}

static hop_status fill(hop_scope *scope, route_tables *tables, uint32_t *sources, uint32_t count)
{
    const size_t wave_planes = (size_t)tables->graph->nodes * GRAY_PLANES;
    wavefront *const wave = wavefront_open(scope, tables->graph);
    tables->planes =
        hop_alloc(scope, hop_ceil_div(count, WAVE_SOURCES) * wave_planes, sizeof(source_set));
    if (!wave || !tables->planes)
        return HOP_NO_RESOURCE;
    wavefront_cluster(wave, sources, count);
    for (uint32_t first = 0; first < count; first += WAVE_SOURCES) {
        const uint32_t width = (uint32_t)hop_min(count - first, WAVE_SOURCES);
        const size_t place = first / WAVE_SOURCES * wave_planes;
        HOP_TRY(hop_progress(scope, "routing tables", first, count));
        wavefront_label(wave, sources + first, width, tables->planes + place);
        for (uint32_t i = 0; i < width; i++)
            tables->first_bits[sources[first + i]] = place * WAVE_SOURCES + i;
    }
    wavefront_close(scope, wave);
    return HOP_OK;
}

route_tables *route_tables_build(hop_scope *scope, const hop_adjacency *graph, const bool *is_local)
{
    route_tables *const tables = hop_alloc(scope, 1, sizeof *tables);
    uint64_t *const first_bits = hop_alloc(scope, graph->nodes, sizeof *first_bits);
    uint32_t *const sources = hop_alloc(scope, graph->nodes, sizeof *sources);
    if (!tables || !first_bits || !sources)
        return NULL;
    *tables = (route_tables){graph, .first_bits = first_bits};
    const hop_status status = fill(scope, tables, sources, list_sources(graph, is_local, sources));
    hop_free(scope, sources);
    return status == HOP_OK ? tables : NULL;
}

void route_tables_free(hop_scope *scope, route_tables *tables)
{
    if (tables)
        HOP_FREE_ALL(scope, tables->first_bits, tables->planes, tables);
}

static bool bit_at(const source_set *planes, uint64_t place)
{
    return ((const uint64_t *)planes)[place / 64] >> place % 64 & 1;
}

hop_port route_tables_ports(const route_tables *tables, uint32_t at, uint32_t to, hop_port *ports)
{
    const hop_adjacency *const graph = tables->graph;
    const uint64_t *const first_bits = tables->first_bits;
    const source_set *const entries = tables->planes + (size_t)to * GRAY_PLANES;
    const bool low = bit_at(entries, first_bits[at]), high = bit_at(entries + 1, first_bits[at]);
    /* From an odd distance the low bit flips on the way down, and from an even one the high bit. */
    const source_set *const plane = entries + (low == high);
    hop_port count = 0;
    for (uint32_t link = graph->first[at], end = graph->first[at + 1]; link < end; link++) {
        ports[count] = graph->ports[link];
        count += bit_at(plane, first_bits[graph->neighbors[link]]) != low;
    }
    return count;
}

/* Both planes of a destination share a cache line. */
void route_tables_prefetch(const route_tables *tables, uint32_t at, uint32_t to)
{
    const hop_adjacency *const graph = tables->graph;
    const source_set *const entries = tables->planes + (size_t)to * GRAY_PLANES;
    if (hop_adjacency_degree(graph, at) > MOST_PREFETCHED)
        return;
    __builtin_prefetch(entries + tables->first_bits[at] / WAVE_SOURCES);
    for (uint32_t link = graph->first[at]; link < graph->first[at + 1]; link++)
        __builtin_prefetch(entries + tables->first_bits[graph->neighbors[link]] / WAVE_SOURCES);
}
