#include "graph/pair_search.h"

hop_status pair_search_open(hop_scope *scope, const hop_adjacency *graph, pair_search *self)
{
    *self = (pair_search){.first_ports = hop_alloc(scope, graph->nodes, sizeof(hop_port))};
    HOP_TRY(hop_search_open(scope, graph, &self->source.nodes));
    HOP_TRY(hop_search_open(scope, graph, &self->target.nodes));
    return self->first_ports ? HOP_OK : HOP_NO_RESOURCE;
}

void pair_search_close(hop_scope *scope, pair_search *self)
{
    hop_search_close(scope, &self->source.nodes);
    hop_search_close(scope, &self->target.nodes);
    hop_free(scope, self->first_ports);
}

static void shrink_to(ball *self, uint32_t centre)
{
    search_until(&self->nodes, centre, centre);
    self->rim = 0;
}

/* Adds the next level. With `ports`, each new node inherits the port of the one that found it;
 * the first level is in the order of the ports, so all are, and that port is the lowest. */
static void grow(ball *self, hop_port *ports)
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
            if (ports)
                ports[reached] = i == 0 ? graph->ports[link] : ports[i];
            distance[neighbors[link]] = next;
            order[reached++] = neighbors[link];
        }
        self->work += end - begin;
    }
    self->rim = rim_end;
    self->nodes.reached = reached;
}

/* The best path through a node that is on the source's rim and in the target's ball. */
static shortest_path meeting(const pair_search *self)
{
    const hop_search *const near = &self->source.nodes, *const far = &self->target.nodes;
    uint32_t best = 0, rest = HOP_UNREACHED;
    for (uint32_t i = self->source.rim; i < near->reached; i++)
        if (far->distance[near->order[i]] < rest) {
            rest = far->distance[near->order[i]];
            best = i;
        }
    if (rest == HOP_UNREACHED)
        return (shortest_path){HOP_UNREACHED, HOP_NO_PORT};
    return (shortest_path){near->distance[near->order[best]] + rest, self->first_ports[best]};
}

static bool can_grow(const ball *self)
{
    return self->rim < self->nodes.reached;
}

shortest_path pair_search_find(pair_search *self, uint32_t source, uint32_t target)
{
    if (source == target)
        return (shortest_path){0, HOP_NO_PORT};
    if (self->target.nodes.reached == 0 || self->target.nodes.order[0] != target) {
        shrink_to(&self->target, target);
        self->source.work = self->target.work = 0;
    }
    shrink_to(&self->source, source);
    grow(&self->source, self->first_ports);
    for (;;) {
        const shortest_path found = meeting(self);
        if (found.length != HOP_UNREACHED || !can_grow(&self->source) || !can_grow(&self->target))
            return found;
        if (self->source.work < self->target.work) {
            grow(&self->source, self->first_ports);
        } else {
            grow(&self->target, NULL);
            self->target.work += self->source.nodes.reached - self->source.rim; /* met again */
        }
    }
}
