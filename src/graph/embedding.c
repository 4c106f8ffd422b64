#include "graph/embedding.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <hopstep/bits.h>

#include "graph/constructions.h"
#include "graph/effort.h"
#include "graph/paths.h"
#include "topology/names.h"

enum { MOST_HOPS = 1 << 27 };

static bool is_asked_for(const embedding *wanted, const char *method)
{
    return !wanted->method || strcmp(wanted->method, method) == 0;
}

static const construction *choose_construction(const embedding *wanted)
{
    const bool takes_any_node = topology_terminal_count(wanted->host) == wanted->host->nodes;
    for (const construction *way = constructions; takes_any_node && way->name; way++)
        if (is_asked_for(wanted, way->name) && way->applies(wanted->guest, wanted->host))
            return way;
    return NULL;
}

double embedding_bytes(const hop_topology *guest, const hop_topology *host)
{
    const bool constructed = choose_construction(&(embedding){.guest = guest, .host = host});
    return (double)guest->nodes * sizeof(hop_id) +
           (constructed ? 0 : embedding_anneal_bytes(guest, host));
}

hop_status embedding_check(hop_scope *scope, const embedding *wanted)
{
    const hop_topology *const guest = wanted->guest, *const host = wanted->host;
    const hop_id room = topology_terminal_count(host);
    if (guest->nodes > room && !wanted->may_share)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "the guest %s has %" PRIu64 " nodes, but the host %s only %" PRIu64
                        "%s, and each takes one guest unless --share is given",
                        guest->spec, guest->nodes, host->spec, room,
                        room < host->nodes ? " terminals" : "");
    HOP_TRY(adjacency_require_fit(scope, guest));
    if (choose_construction(wanted))
        return HOP_OK;
    for (const construction *way = constructions; wanted->method && way->name; way++)
        if (is_asked_for(wanted, way->name))
            return hop_fail(scope, HOP_BAD_INPUT, "--method %s embeds %s, not %s in %s%s",
                            way->name, way->needs, guest->spec, host->spec,
                            host->intact   ? " with faults"
                            : host->fabric ? " with --terminals"
                                           : "");
    return is_asked_for(wanted, "heuristic") ? adjacency_require_fit(scope, host) : HOP_OK;
}

hop_status embedding_find(hop_scope *scope, embedding *placed)
{
    HOP_TRY(embedding_check(scope, placed));
    if (!(placed->map = hop_alloc(scope, placed->guest->nodes, sizeof *placed->map)))
        return HOP_NO_RESOURCE;
    const construction *const way = choose_construction(placed);
    placed->method = way ? way->name : "heuristic";
    if (!way)
        return embedding_anneal(scope, placed);
    for (hop_id node = 0; node < placed->guest->nodes; node++)
        placed->map[node] = way->place(placed->guest, placed->host, node);
    return HOP_OK;
}

typedef struct edge_router {
    const embedding *placed;
    pathfinder finder;
    hop_vector crossed; /* of uint64_t: for each hop, a number for its host edge */
    embedding_quality *quality;
} edge_router;

static hop_status route_edge(edge_router *self, hop_id one, hop_id other)
{
    const hop_topology *const guest = self->placed->guest, *const host = self->placed->host;
    hop_scope *const scope = self->finder.scope;
    HOP_TRY(pathfinder_find(&self->finder, self->placed->map[one], self->placed->map[other]));
    if (self->finder.path.count == 0)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "no path in %s joins the hosts of the neighbours %s and %s", host->spec,
                        hop_topology_name(guest, one).text, hop_topology_name(guest, other).text);
    const hop_id *const path = self->finder.path.items;
    const size_t hops = self->finder.path.count - 1;
    if (self->crossed.count + hops > MOST_HOPS || self->finder.work > USUAL_BUDGET)
        return hop_fail(scope, HOP_NO_RESOURCE,
                        "the guest's edges are too long to measure: the limits are %d hops and "
                        "%" PRIu64 " nodes searched, for all edges together",
                        MOST_HOPS, USUAL_BUDGET);
    self->quality->dilation = hop_max(self->quality->dilation, hops);
    self->quality->stretched_edges += hops > 1;
    for (size_t i = 0; i < hops; i++) {
        const hop_id low = hop_min(path[i], path[i + 1]), high = hop_max(path[i], path[i + 1]);
        const uint64_t edge = host->nodes <= UINT32_MAX
                                  ? low << 32 | high
                                  : low * host->ports + hop_topology_port_to(host, low, high);
        HOP_TRY(hop_vector_append(scope, &self->crossed, &edge, sizeof edge));
    }
    return HOP_OK;
}

/* Sorts the values. */
static uint64_t most_repeats(uint64_t *values, size_t count, uint64_t *commonest)
{
    if (count > 0)
        qsort(values, count, sizeof *values, hop_compare_words);
    uint64_t most = 0;
    for (size_t i = 0, first = 0; i < count; i++) {
        first = values[i] == values[first] ? first : i;
        if (i - first + 1 > most) {
            most = i - first + 1;
            *commonest = values[i];
        }
    }
    return most;
}

hop_status embedding_busiest_host(hop_scope *scope, const embedding *placed, hop_id *host,
                                  uint64_t *load)
{
    const size_t count = placed->guest->nodes;
    hop_id *const hosts = hop_alloc(scope, count, sizeof *hosts);
    if (!hosts)
        return HOP_NO_RESOURCE;
    memcpy(hosts, placed->map, count * sizeof *hosts);
    *load = most_repeats(hosts, count, host);
    hop_free(scope, hosts);
    return HOP_OK;
}

hop_status embedding_measure(hop_scope *scope, const embedding *placed, embedding_quality *quality)
{
    const hop_topology *const guest = placed->guest;
    edge_router self = {.placed = placed, .quality = quality};
    *quality = (embedding_quality){0};
    HOP_TRY(pathfinder_open(scope, placed->host, NULL, true, &self.finder));
    for (edge_walk edge = {.topology = guest}; edge_walk_next(&edge);) {
        HOP_TRY(route_edge(&self, edge.from, edge.to));
        if (edge.from % 1024 == 0)
            HOP_TRY(hop_progress(scope, "routing the guest's edges", (double)edge.from,
                                 (double)guest->nodes));
    }
    quality->total_length = self.crossed.count;
    uint64_t busiest = 0;
    quality->congestion = most_repeats(self.crossed.items, self.crossed.count, &busiest);
    hop_vector_free(scope, &self.crossed);
    quality->load = 1;
    return placed->may_share ? embedding_busiest_host(scope, placed, &busiest, &quality->load)
                             : HOP_OK;
}
