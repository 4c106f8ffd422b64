/* The embedding heuristic. It starts from the numberings or from recursive bisections of both
 * graphs, and swaps nodes to lessen the sum of the cubed lengths of the guest's edges. It uses
 * neither METIS nor library functions of reals, since a run's cost depends on its result. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include <hopstep/bits.h>

#include "graph/constructions.h"
#include "graph/partition.h"
#include "graph/search.h"

enum { MOST_TABLE_NODES = 4096, MOST_BISECTED_EDGES = 1 << 21 };
enum { MOVES_PER_NODE = 1 << 12, MOST_LOOKUPS = 1 << 25 };

#define VACANT UINT32_MAX

/* Host node h has the seats h * capacity and up. */
typedef struct annealer {
    hop_scope *scope;
    const embedding *placed; /* its map is the best so far */
    hop_adjacency guest, host;
    uint32_t capacity;
    uint32_t *usable, usable_count; /* the terminals of the host's largest component, ascending */
    uint16_t *table;                /* of the distances in a small host, or NULL */
    uint32_t *seat_of, *host_of;    /* for each guest node */
    uint32_t *occupant;             /* for each seat, or VACANT */
    uint64_t best_dilation, draws;
    double best_cost;
} annealer;

static bool may_bisect(const hop_topology *guest, const hop_topology *host)
{
    return hop_max(guest->edges, host->edges) <= MOST_BISECTED_EDGES;
}

double embedding_anneal_bytes(const hop_topology *guest, const hop_topology *host)
{
    const double hosts = (double)host->nodes;
    const bool bisects = may_bisect(guest, host) && !topology_is_complete(host);
    return hop_adjacency_bytes(guest) + hop_adjacency_bytes(host) + 16 * (double)guest->nodes +
           20 * hosts + (hosts <= MOST_TABLE_NODES ? 2 * hosts * hosts : 0) +
           (bisects ? fmax(partition_bytes(guest, false), partition_bytes(host, false)) : 0);
}

static bool knows_distances(const annealer *self)
{
    return self->table || self->placed->host->extras->distance;
}

static uint64_t host_distance(const annealer *self, uint32_t one, uint32_t other)
{
    const hop_topology *const host = self->placed->host;
    return self->table ? self->table[one * self->host.nodes + other]
                       : host->extras->distance(host->data, one, other);
}

static double cost_at(const annealer *self, uint32_t node)
{
    const double *const weights = self->placed->weights;
    double cost = 0;
    if (node == VACANT)
        return cost;
    for (uint32_t link = self->guest.first[node]; link < self->guest.first[node + 1]; link++) {
        const double length = (double)host_distance(self, self->host_of[node],
                                                    self->host_of[self->guest.neighbors[link]]);
        cost += length * length * length * (weights ? weights[link] : 1);
    }
    return cost;
}

static void sit(annealer *self, uint32_t node, uint32_t seat)
{
    self->occupant[seat] = node;
    if (node != VACANT) {
        self->seat_of[node] = seat;
        self->host_of[node] = seat / self->capacity;
    }
}

/* Seats the guests on the hosts that `map` gives them. */
static void seat_all(annealer *self, const hop_id *map)
{
    memset(self->occupant, 0xff, (size_t)self->host.nodes * self->capacity * sizeof(uint32_t));
    for (uint32_t node = 0; node < self->guest.nodes; node++) {
        const uint32_t first = (uint32_t)map[node] * self->capacity;
        uint32_t low = first, high = first + self->capacity - 1;
        while (low < high) /* the first vacant seat */
            if (self->occupant[(low + high) / 2] == VACANT)
                high = (low + high) / 2;
            else
                low = (low + high) / 2 + 1;
        sit(self, node, low);
    }
}

static void keep_if_better(annealer *self)
{
    uint64_t dilation = 0;
    double cost = 0;
    for (uint32_t node = 0; node < self->guest.nodes && knows_distances(self); node++) {
        cost += cost_at(self, node);
        for (uint32_t link = self->guest.first[node]; link < self->guest.first[node + 1]; link++)
            dilation = hop_max(dilation, host_distance(self, self->host_of[node],
                                                       self->host_of[self->guest.neighbors[link]]));
    }
    const bool by_cost = dilation == self->best_dilation ||
                         (self->placed->weights && self->best_dilation != UINT64_MAX);
    if (by_cost ? cost > self->best_cost : dilation > self->best_dilation)
        return;
    self->best_dilation = dilation;
    self->best_cost = cost;
    for (uint32_t node = 0; node < self->guest.nodes; node++)
        self->placed->map[node] = self->host_of[node];
}

/* The position in an order of the hosts that goes with a position in an order of the guests. */
static uint32_t scaled(const annealer *self, uint32_t position)
{
    return (uint32_t)(position * hop_min(self->usable_count, self->guest.nodes) /
                      self->guest.nodes);
}

static void start_from_numbering(annealer *self)
{
    for (uint32_t node = 0; node < self->guest.nodes; node++)
        self->host_of[node] = self->usable[scaled(self, node)];
    keep_if_better(self);
}

static hop_status start_from_bisections(annealer *self)
{
    uint32_t *const position =
        hop_alloc(self->scope, 2 * (size_t)self->host.nodes, sizeof *position);
    if (!position)
        return HOP_NO_RESOURCE;
    uint32_t *const order = position + self->host.nodes;
    HOP_TRY(partition_graph(self->scope, &self->host,
                            &(partition_request){.parts = self->host.nodes}, position));
    memset(order, 0xff, self->host.nodes * sizeof *order);
    for (uint32_t i = 0; i < self->usable_count; i++)
        order[position[self->usable[i]]] = self->usable[i];
    for (uint32_t i = 0, count = 0; i < self->host.nodes; i++)
        if (order[i] != VACANT)
            order[count++] = order[i];
    HOP_TRY(partition_graph(self->scope, &self->guest,
                            &(partition_request){.parts = self->guest.nodes}, self->host_of));
    for (uint32_t node = 0; node < self->guest.nodes; node++)
        self->host_of[node] = order[scaled(self, self->host_of[node])];
    hop_free(self->scope, position);
    keep_if_better(self);
    return HOP_OK;
}

/* Takes a number below `bound` off a random word. */
static uint32_t draw(uint64_t *random, uint32_t bound)
{
    const uint32_t drawn = (uint32_t)((*random >> 32) * bound >> 32);
    *random = *random * 6364136223846793005U + 1442695040888963407U;
    return drawn;
}

static uint32_t draw_neighbor(uint64_t *random, const hop_adjacency *graph, uint32_t node)
{
    const uint32_t degree = hop_adjacency_degree(graph, node);
    return degree > 0 ? graph->neighbors[graph->first[node] + draw(random, degree)] : node;
}

/* Walks on from a switch until it meets a terminal, or else takes any. */
static uint32_t draw_terminal(const annealer *self, uint64_t *random, uint32_t from)
{
    enum { LONGEST_WALK = 8 };
    for (unsigned hops = 0; !hop_topology_is_terminal(self->placed->host, from); hops++)
        from = hops < LONGEST_WALK ? draw_neighbor(random, &self->host, from)
                                   : self->usable[draw(random, self->usable_count)];
    return from;
}

/* Moves a node close to one of its neighbours. Returns the lookups that it took. */
static uint64_t try_swap(annealer *self, uint64_t random, double temperature)
{
    const uint32_t node = draw(&random, self->guest.nodes);
    uint32_t target = self->host_of[draw_neighbor(&random, &self->guest, node)];
    for (uint32_t hops = self->capacity > 1 ? draw(&random, 3) : 1 + draw(&random, 2); hops-- > 0;)
        target = draw_neighbor(&random, &self->host, target);
    if (self->usable_count < self->host.nodes)
        target = draw_terminal(self, &random, target);
    const uint32_t seat = target * self->capacity + draw(&random, self->capacity);
    const uint32_t other = self->occupant[seat], old_seat = self->seat_of[node];
    const double before = cost_at(self, node) + cost_at(self, other);
    sit(self, other, old_seat);
    sit(self, node, seat);
    /* Like an exponential, this tolerates a large loss now and then. */
    const double tolerated = temperature * (hop_lowest_bit(draw(&random, 1024) | 1024) + 0.5);
    if (cost_at(self, node) + cost_at(self, other) > before + tolerated) {
        sit(self, other, seat);
        sit(self, node, old_seat);
    }
    return 2 + hop_adjacency_degree(&self->guest, node) +
           (other == VACANT ? 0 : hop_adjacency_degree(&self->guest, other));
}

/* Cools the best map so far, from a temperature relative to its edges' mean cost. */
static void anneal(annealer *self, double heat)
{
    const double cooling = 0.9, coldest = 0.3;
    const double hottest = fmax(heat * self->best_cost / self->guest.links, 2 * coldest);
    uint64_t stages = 0;
    for (double temperature = hottest; temperature > coldest; temperature *= cooling)
        stages++;
    const uint64_t lookups =
        hop_min(2 * (uint64_t)(self->guest.links + self->guest.nodes) * MOVES_PER_NODE,
                self->table ? MOST_LOOKUPS : MOST_LOOKUPS / 4);
    const hop_stream stream = hop_stream_for(1, "embedding");
    seat_all(self, self->placed->map);
    double temperature = hottest;
    for (uint64_t stage = 0; stage < stages && self->best_dilation > 1; stage++) {
        for (uint64_t done = 0; done < lookups / stages;)
            done += try_swap(self, hop_random(stream, 0, self->draws++), temperature);
        if (hop_progress(self->scope, "annealing", (double)stage, (double)stages) != HOP_OK)
            break;
        temperature *= cooling;
        if (stage + 1 == stages || lookups / stages > 4 * (uint64_t)self->guest.links)
            keep_if_better(self);
    }
}

static hop_status find_usable(annealer *self)
{
    components parts;
    HOP_TRY(components_find(self->scope, self->placed->host, &parts));
    self->usable = parts.lowest;
    for (uint32_t node = 0; node < self->host.nodes; node++)
        if (parts.lowest[node] == parts.largest &&
            hop_topology_is_terminal(self->placed->host, node))
            self->usable[self->usable_count++] = node;
    self->capacity = (uint32_t)hop_ceil_div(self->guest.nodes, hop_max(self->usable_count, 1));
    if (self->guest.nodes <= self->usable_count || (self->placed->may_share && parts.count == 1))
        return HOP_OK;
    return hop_fail(
        self->scope, HOP_BAD_INPUT,
        "%s has %" PRIu32 " nodes, but the largest component of %s only %" PRIu32 " to take them",
        self->placed->guest->spec, self->guest.nodes, self->placed->host->spec, self->usable_count);
}

static hop_status tabulate_distances(annealer *self)
{
    const uint32_t nodes = self->host.nodes;
    if (nodes > MOST_TABLE_NODES || (uint64_t)nodes * self->host.links > 8 * (uint64_t)MOST_LOOKUPS)
        return HOP_OK;
    self->table = hop_search_all_pairs(self->scope, &self->host);
    return self->table ? HOP_OK : HOP_NO_RESOURCE;
}

hop_status embedding_anneal(hop_scope *scope, const embedding *placed)
{
    annealer self = {.scope = scope, .placed = placed, .best_dilation = UINT64_MAX};
    HOP_TRY(hop_adjacency_build(scope, placed->guest, &self.guest));
    HOP_TRY(hop_adjacency_build(scope, placed->host, &self.host));
    HOP_TRY(find_usable(&self));
    HOP_TRY(tabulate_distances(&self));
    self.seat_of = hop_alloc(scope, self.guest.nodes, sizeof(uint32_t));
    self.host_of = hop_alloc(scope, self.guest.nodes, sizeof(uint32_t));
    self.occupant = hop_alloc(scope, (size_t)self.host.nodes * self.capacity, sizeof(uint32_t));
    HOP_TRY(scope->status);
    start_from_numbering(&self);
    if (may_bisect(placed->guest, placed->host) &&
        (self.best_dilation > 1 || !knows_distances(&self)))
        HOP_TRY(start_from_bisections(&self));
    static const double heats[] = {0.1, 4, 0.5};
    for (size_t i = 0; i < HOP_COUNT_OF(heats) && self.best_dilation > 1; i++)
        anneal(&self, heats[i]);
    HOP_FREE_ALL(scope, self.usable, self.table, self.seat_of, self.host_of, self.occupant);
    hop_adjacency_free(scope, &self.guest);
    hop_adjacency_free(scope, &self.host);
    return HOP_OK;
}
