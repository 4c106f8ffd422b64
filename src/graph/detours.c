/* The lists are found as by Ramalingam and Reps after a deletion: first the nodes that are cut off
 * from the target's shortest paths, and then their distances. All ids here are intact ones. */
#include "graph/detours.h"

#include <math.h>
#include <stdlib.h>

#include <hopstep/bits.h>

#include "topology/faults.h"

/* The work of one call of a family's rule or formula. */
enum { CALL_WORK = 4 };

/* Every list starts with a look at each of them. */
enum { MOST_LOST_EDGES = 1 << 20 };

/* A list is a head, and then these by ascending node. */
typedef struct detour {
    uint32_t node, distance;
} detour;

static detour head_of_list(size_t length)
{
    return (detour){.node = (uint32_t)length};
}

static size_t list_length(const detour *head)
{
    return head->node;
}

enum { NOT_LISTED, EMPTY_LIST }; /* places in `lists` */

struct detours {
    hop_scope *scope;
    const hop_topology *topology, *intact;
    hop_vector lost;   /* of lost_link */
    hop_vector lists;  /* of detour */
    uint32_t *list_of; /* for each target, its place in those */
    uint32_t *marks;   /* while a list is made, its nodes' distances; 0 for the other nodes */
    uint64_t calls;
    uint64_t last_call; /* after which a trial gives its list up */
};

bool detours_apply(const hop_topology *topology)
{
    const hop_topology *const intact = topology->intact;
    return intact && intact->extras->shortest_routes && hop_adjacency_fits(intact) &&
           intact->edges - topology->edges <= MOST_LOST_EDGES;
}

detours *detours_open(hop_scope *scope, const hop_topology *topology)
{
    detours *const self = hop_alloc(scope, 1, sizeof *self);
    if (!self)
        return NULL;
    const hop_topology *const intact = topology->intact;
    *self = (detours){scope,
                      topology,
                      intact,
                      .list_of = hop_alloc(scope, intact->nodes, sizeof *self->list_of),
                      .marks = hop_alloc(scope, intact->nodes, sizeof *self->marks),
                      .last_call = UINT64_MAX};
    const detour empty = head_of_list(0);
    for (unsigned place = NOT_LISTED; place <= EMPTY_LIST; place++)
        hop_vector_append(scope, &self->lists, &empty, sizeof empty);
    topology_list_lost_links(scope, topology, &self->lost);
    return scope->status == HOP_OK ? self : NULL;
}

void detours_close(detours *self)
{
    if (self)
        HOP_FREE_ALL(self->scope, self->lost.items, self->lists.items, self->list_of, self->marks,
                     self);
}

static uint32_t intact_distance(detours *self, hop_id node, hop_id target)
{
    const uint64_t distance = topology_distance(self->intact, node, target);
    self->calls += self->intact->extras->distance ? 1 : 2 * distance;
    return (uint32_t)distance;
}

/* HOP_NO_NODE also for a link that has failed. */
static hop_id live_neighbor(detours *self, hop_id node, hop_port port)
{
    const hop_id next = topology_neighbor(self->intact, node, port);
    self->calls += 2;
    return next != HOP_NO_NODE && topology_keeps_link(self->topology, node, next) ? next
                                                                                  : HOP_NO_NODE;
}

/* By way of the neighbours that are not listed, or HOP_UNREACHED. It stops at one that is `enough`.
 */
static uint32_t way_out(detours *self, hop_id node, hop_id target, uint32_t enough)
{
    uint32_t best = HOP_UNREACHED;
    for (hop_port port = topology_ports(self->intact, node); port-- > 0 && best > enough;) {
        const hop_id next = live_neighbor(self, node, port);
        if (next != HOP_NO_NODE && !self->marks[next])
            best = (uint32_t)hop_min(best, intact_distance(self, next, target) + 1);
    }
    return best;
}

static void list_if_cut_off(detours *self, hop_id node, hop_id target)
{
    if (self->marks[node] || node == target || self->calls > self->last_call)
        return;
    const uint32_t distance = intact_distance(self, node, target);
    const detour entry = {(uint32_t)node, HOP_UNREACHED};
    if (way_out(self, node, target, distance) > distance &&
        hop_vector_append(self->scope, &self->lists, &entry, sizeof entry) == HOP_OK)
        self->marks[node] = HOP_UNREACHED;
}

/* A node is cut off only if the rule's link has failed, or a neighbour is cut off. */
static void list_cut_off(detours *self, hop_id target)
{
    const hop_topology *const intact = self->intact;
    const lost_link *const lost = self->lost.items;
    const size_t first = self->lists.count;
    for (size_t i = 0; i < self->lost.count; i++)
        if (lost[i].node != target &&
            intact->family->route(intact->data, lost[i].node, target) == lost[i].port)
            list_if_cut_off(self, lost[i].node, target);
    self->calls += self->lost.count;
    for (size_t i = first; i < self->lists.count; i++) {
        const hop_id node = ((const detour *)self->lists.items)[i].node;
        for (hop_port port = topology_ports(intact, node); port-- > 0;) {
            const hop_id next = live_neighbor(self, node, port);
            if (next != HOP_NO_NODE)
                list_if_cut_off(self, next, target);
        }
    }
}

static int compare_distances(const void *left, const void *right)
{
    const uint32_t one = ((const detour *)left)->distance,
                   other = ((const detour *)right)->distance;
    return (one > other) - (one < other);
}

static int compare_nodes(const void *left, const void *right)
{
    const uint32_t one = ((const detour *)left)->node, other = ((const detour *)right)->node;
    return (one > other) - (one < other);
}

/* A breadth-first search among the listed nodes, which each joins at the length of its way out. */
static void measure(detours *self, hop_id target, detour *list, size_t count, uint32_t *queue)
{
    uint32_t *const marks = self->marks;
    for (size_t i = 0; i < count; i++)
        marks[list[i].node] = list[i].distance = way_out(self, list[i].node, target, 0);
    qsort(list, count, sizeof *list, compare_distances);
    for (size_t joined = 0, head = 0, tail = 0; joined < count || head < tail;) {
        const bool queued =
            head < tail && (joined == count || marks[queue[head]] <= list[joined].distance);
        const uint32_t node = queued ? queue[head++] : list[joined++].node;
        if (marks[node] == HOP_UNREACHED)
            break;
        for (hop_port port = topology_ports(self->intact, node); port-- > 0;) {
            const hop_id next = live_neighbor(self, node, port);
            if (next != HOP_NO_NODE && marks[next] > marks[node] + 1) {
                marks[next] = marks[node] + 1;
                queue[tail++] = (uint32_t)next;
            }
        }
    }
}

/* Returns the new list's place. */
static uint32_t add_list(detours *self, hop_id target)
{
    const size_t place = self->lists.count;
    if (place > UINT32_MAX)
        hop_fail(self->scope, HOP_NO_RESOURCE, "the faults make over 2^32 detours");
    if (self->scope->status != HOP_OK ||
        !hop_vector_extend(self->scope, &self->lists, 1, sizeof(detour)))
        return EMPTY_LIST;
    list_cut_off(self, target);
    detour *const list = (detour *)self->lists.items + place + 1;
    const size_t count = self->lists.count - place - 1;
    uint32_t *const queue = count > 0 ? hop_alloc(self->scope, count, sizeof *queue) : NULL;
    if (!queue) {
        self->lists.count = place;
        return EMPTY_LIST;
    }
    measure(self, target, list, count, queue);
    hop_free(self->scope, queue);
    for (size_t i = 0; i < count; i++) {
        list[i].distance = self->marks[list[i].node];
        self->marks[list[i].node] = 0;
    }
    qsort(list, count, sizeof *list, compare_nodes);
    list[-1] = head_of_list(count);
    return (uint32_t)place;
}

static const detour *list_for(detours *self, hop_id target)
{
    if (self->list_of[target] == NOT_LISTED)
        self->list_of[target] = add_list(self, target);
    return (const detour *)self->lists.items + self->list_of[target];
}

static uint32_t distance_by(detours *self, const detour *list, hop_id node, hop_id target)
{
    const detour *const listed = bsearch(&(detour){.node = (uint32_t)node}, list + 1,
                                         list_length(list), sizeof *list, compare_nodes);
    return listed ? listed->distance : intact_distance(self, node, target);
}

static bool leads_below(detours *self, const detour *list, hop_id node, hop_port port,
                        hop_id target, uint32_t distance)
{
    const hop_id next = topology_neighbor(self->intact, node, port);
    return next != HOP_NO_NODE && distance_by(self, list, next, target) < distance &&
           topology_keeps_link(self->topology, node, next);
}

static hop_port ports_by(detours *self, const detour *list, hop_id node, hop_id target,
                         bool prefers_rule, hop_port *ports)
{
    const hop_topology *const intact = self->intact;
    const uint32_t distance = distance_by(self, list, node, target);
    if (distance == 0 || distance == HOP_UNREACHED)
        return 0;
    ports[0] = intact->family->route(intact->data, node, target);
    if (prefers_rule && leads_below(self, list, node, ports[0], target, distance))
        return 1;
    hop_port count = 0;
    for (hop_port port = 0, end = topology_ports(intact, node); port < end; port++)
        if (leads_below(self, list, node, port, target, distance))
            ports[count++] = port;
    return count;
}

uint32_t detours_distance(detours *self, hop_id from, hop_id to)
{
    const hop_id target = hop_topology_intact_id(self->topology, to);
    return distance_by(self, list_for(self, target), hop_topology_intact_id(self->topology, from),
                       target);
}

hop_port detours_ports(detours *self, hop_id from, hop_id to, bool prefers_rule, hop_port *ports)
{
    const hop_id target = hop_topology_intact_id(self->topology, to);
    return ports_by(self, list_for(self, target), hop_topology_intact_id(self->topology, from),
                    target, prefers_rule, ports);
}

/* Adds the cost of one random route and its list, which is not kept. */
static void try_route(detours *self, uint64_t serial, hop_port *ports, detours_cost *sum)
{
    const hop_stream stream = hop_stream_for(0, "detours");
    const hop_topology *const topology = self->topology;
    hop_id ends[2];
    for (unsigned end = 0; end < 2; end++)
        ends[end] = hop_topology_intact_id(topology,
                                           hop_random_below(stream, serial, end, topology->nodes));
    const size_t kept = self->lists.count;
    const uint64_t before = self->calls;
    const uint32_t place = add_list(self, ends[1]);
    const uint64_t listed = self->calls;
    ports_by(self, (const detour *)self->lists.items + place, ends[0], ends[1], true, ports);
    const double hop_work = CALL_WORK * (double)(self->calls - listed);
    sum->route_work += hop_work * intact_distance(self, ends[0], ends[1]);
    sum->work += listed > self->last_call ? INFINITY : CALL_WORK * (double)(listed - before);
    sum->bytes += (double)(self->lists.count - kept) * sizeof(detour);
    self->lists.count = kept;
}

/* Few targets have long lists, so it takes many to find their mean. */
detours_cost detours_try(hop_scope *scope, const hop_topology *topology)
{
    enum { TARGETS = 1 << 10, FEW_CALLS = 1 << 21, MOST_CALLS = 1 << 24, SMALL_SHARE = 256 };
    detours *const self = detours_apply(topology) ? detours_open(scope, topology) : NULL;
    hop_port *const ports = self ? hop_alloc(scope, topology->ports, sizeof *ports) : NULL;
    if (!ports)
        return (detours_cost){.work = INFINITY};
    detours_cost sum = {0};
    uint64_t tried = 0;
    while (tried < hop_min(topology->nodes, TARGETS) &&
           self->calls <= (tried < topology->nodes / SMALL_SHARE ? MOST_CALLS : FEW_CALLS)) {
        self->last_call = self->calls + MOST_CALLS;
        try_route(self, tried++, ports, &sum);
    }
    const size_t base_bytes =
        topology->nodes * sizeof *self->list_of + self->lost.count * sizeof(lost_link);
    hop_free(scope, ports);
    detours_close(self);
    return (detours_cost){.work = sum.work / (double)tried,
                          .bytes = sum.bytes / (double)tried,
                          .base_bytes = (double)base_bytes,
                          .route_work = sum.route_work / (double)tried};
}
