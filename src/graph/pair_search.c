#include "graph/pair_search.h"

#include <hopstep/bits.h>

/* Added to a distance from the source, until the next search. */
enum { ON_PATH = 1 << 30 };

hop_status pair_search_open(hop_scope *scope, const hop_adjacency *graph, pair_search *self)
{
    *self = (pair_search){.on_paths = hop_alloc(scope, graph->nodes, sizeof(uint32_t))};
    HOP_TRY(hop_search_open(scope, graph, &self->source.nodes));
    HOP_TRY(hop_search_open(scope, graph, &self->target.nodes));
    return self->on_paths ? HOP_OK : HOP_NO_RESOURCE;
}

void pair_search_close(hop_scope *scope, pair_search *self)
{
    hop_search_close(scope, &self->source.nodes);
    hop_search_close(scope, &self->target.nodes);
    hop_free(scope, self->on_paths);
}

static void shrink_to(ball *self, uint32_t centre)
{
    search_until(&self->nodes, centre, centre);
    self->rim = 0;
}

/* Adds the next level. */
static void grow(ball *self)
{
    const hop_adjacency *const graph = self->nodes.graph;
    const uint32_t *const first = graph->first, *const neighbors = graph->neighbors;
    uint32_t *const distance = self->nodes.distance, *const order = self->nodes.order;
    const uint32_t rim_end = self->nodes.reached, next = distance[order[self->rim]] + 1;
    uint32_t reached = rim_end;
    for (uint32_t i = self->rim; i < rim_end; i++) {
        const uint32_t begin = first[order[i]], end = first[order[i] + 1];
        for (uint32_t link = begin; link < end; link++) {
            if (distance[neighbors[link]] != HOP_UNREACHED)
                continue;
            distance[neighbors[link]] = next;
            order[reached++] = neighbors[link];
        }
        self->work += end - begin;
    }
    self->rim = rim_end;
    self->nodes.reached = reached;
}

/* The least length of a path through a node that is on the source's rim and in the target's ball.
 */
static uint32_t meeting(const pair_search *self)
{
    const hop_search *const near = &self->source.nodes, *const far = &self->target.nodes;
    uint32_t rest = HOP_UNREACHED;
    for (uint32_t i = self->source.rim; i < near->reached; i++)
        rest = (uint32_t)hop_min(rest, far->distance[near->order[i]]);
    return rest == HOP_UNREACHED ? rest : near->distance[near->order[self->source.rim]] + rest;
}

static bool can_grow(const ball *self)
{
    return self->rim < self->nodes.reached;
}

uint32_t pair_search_distance(pair_search *self, uint32_t source, uint32_t target)
{
    if (source == target)
        return 0;
    if (self->target.nodes.reached == 0 || self->target.nodes.order[0] != target) {
        shrink_to(&self->target, target);
        self->source.work = self->target.work = 0;
    }
    shrink_to(&self->source, source);
    grow(&self->source);
    for (;;) {
        const uint32_t found = meeting(self);
        if (found != HOP_UNREACHED || !can_grow(&self->source) || !can_grow(&self->target))
            return found;
        if (self->source.work < self->target.work) {
            grow(&self->source);
        } else {
            grow(&self->target);
            self->target.work += self->source.nodes.reached - self->source.rim; /* met again */
        }
    }
}

/* Every shortest path crosses the source's rim. From there they are traced back to its neighbours.
 */
static void mark_paths(pair_search *self, uint32_t length)
{
    const hop_search *const near = &self->source.nodes, *const far = &self->target.nodes;
    const hop_adjacency *const graph = near->graph;
    uint32_t *const distance = near->distance, *const marked = self->on_paths, count = 0;
    for (uint32_t i = self->source.rim; i < near->reached; i++)
        if (far->distance[near->order[i]] == length - distance[near->order[i]])
            distance[marked[count++] = near->order[i]] += ON_PATH;
    for (uint32_t i = 0; i < count && distance[marked[i]] > ON_PATH + 1; i++) {
        const uint32_t node = marked[i], nearer = distance[node] - ON_PATH - 1;
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++)
            if (distance[graph->neighbors[link]] == nearer)
                distance[marked[count++] = graph->neighbors[link]] += ON_PATH;
    }
}

hop_port pair_search_ports(pair_search *self, uint32_t source, uint32_t target, hop_port *ports)
{
    const uint32_t length = pair_search_distance(self, source, target);
    if (length == HOP_UNREACHED)
        return 0;
    mark_paths(self, length);
    const hop_search *const near = &self->source.nodes;
    hop_port count = 0;
    for (uint32_t link = near->graph->first[source]; link < near->graph->first[source + 1]; link++)
        if (near->distance[near->graph->neighbors[link]] == ON_PATH + 1)
            ports[count++] = near->graph->ports[link];
    return count;
}
