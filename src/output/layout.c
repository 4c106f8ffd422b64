#include "output/layout.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include <hopstep/bits.h>

#include "topology/families/plane.h"

#define LEAST_GAP 0.7  /* between two nodes */
#define SHOULDER 0.15  /* of a curve: how far along the edge its controls lie */
#define AMBIGUOUS 0.12 /* an edge that passes a node's centre this closely seems to end there */
#define WELL_CLEAR                                                                  \
    0.42         /* from a centre: there is a gap between a heavy line and the disc \
                  */
#define BEND 0.2 /* how far layout_steer_clear moves a control at a time */

enum { SEPARATION_ROUNDS = 40, MOST_BENDS = 7, MOST_OBSTACLES = 256 };

hop_status layout_require_fit(hop_scope *scope, const hop_topology *topology)
{
    return topology_require_within(scope, topology, LAYOUT_MOST_NODES, LAYOUT_MOST_EDGES,
                                   "a picture");
}

static void list_edges(const hop_topology *topology, drawn_edge *edges)
{
    for (edge_walk edge = {.topology = topology}; edge_walk_next(&edge);)
        *edges++ = (drawn_edge){.from = edge.from, .to = edge.to, .port = edge.port};
}

static hop_status place_nodes(hop_scope *scope, const hop_topology *topology, layout *self)
{
    const hop_family *const family = topology->family;
    self->method = "graphviz";
    if (!family->position && springs_place(scope, topology, self))
        return HOP_OK;
    const hop_topology *const intact = topology_intact(topology);
    self->method = !family->position ? "circle"
                   : hop_topology_is(intact->fabric ? intact->fabric : intact, "file") ? "file"
                                                                                       : "family";
    for (hop_id node = 0; node < topology->nodes; node++) {
        double xy[2] = {0, 0};
        if (family->position)
            family->position(topology->data, node, xy);
        else
            circle_position(node, topology->nodes, 1, xy);
        if (!isfinite(xy[0]) || !isfinite(xy[1]))
            return hop_fail(scope, HOP_BAD_INPUT, "%s: node %" PRIu64 " has no finite position",
                            topology->spec, node);
        self->nodes[node] = (spot){xy[0], xy[1]};
    }
    return scope->status;
}

static bool coincide(spot one, spot other)
{
    return fabs(one.x - other.x) + fabs(one.y - other.y) < 1e-6;
}

/* Nodes that coincide go on a small circle around their place. */
static void spread_stacks(spot *nodes, size_t count)
{
    for (size_t first = 0; first < count; first++) {
        const spot centre = nodes[first];
        size_t stacked = 0;
        for (size_t node = first; node < count; node++)
            stacked += coincide(nodes[node], centre);
        for (size_t node = first, index = 0; stacked > 1 && index < stacked; node++) {
            if (!coincide(nodes[node], centre))
                continue;
            double xy[2];
            circle_position(index++, stacked, 1, xy);
            nodes[node] = (spot){centre.x + xy[0], centre.y + xy[1]};
        }
    }
}

/* Whether the two had to move. */
static bool push_apart(spot *one, spot *other)
{
    const double x = other->x - one->x, y = other->y - one->y;
    if (x * x + y * y >= LEAST_GAP * LEAST_GAP)
        return false;
    const double angle = atan2(y, x), push = (1.1 * LEAST_GAP - hypot(x, y)) / 2;
    *one = (spot){one->x - push * cos(angle), one->y - push * sin(angle)};
    *other = (spot){other->x + push * cos(angle), other->y + push * sin(angle)};
    return true;
}

static void separate_nodes(spot *nodes, size_t count)
{
    spread_stacks(nodes, count);
    bool moved = true;
    for (unsigned round = 0; moved && round < SEPARATION_ROUNDS; round++) {
        moved = false;
        for (size_t one = 0; one < count; one++)
            for (size_t other = one + 1; other < count; other++)
                moved |= push_apart(&nodes[one], &nodes[other]);
    }
}

/* An edge's own coordinates: x runs along it, and y to its left. */
typedef struct frame {
    spot origin, direction;
    double length;
} frame;

static spot into_frame(const frame *edge, spot at)
{
    const double x = at.x - edge->origin.x, y = at.y - edge->origin.y;
    return (spot){x * edge->direction.x + y * edge->direction.y,
                  x * edge->direction.y - y * edge->direction.x};
}

static spot out_of_frame(const frame *edge, spot at)
{
    return (spot){edge->origin.x + at.x * edge->direction.x + at.y * edge->direction.y,
                  edge->origin.y + at.x * edge->direction.y - at.y * edge->direction.x};
}

/* How far the edge should bulge: not at all if it can, else to the side that has more room. */
static double choose_bulge(const frame *edge, const spot *nodes, size_t count)
{
    const double height = 0.28 + 0.34 * edge->length / (edge->length + 4);
    const double bulges[] = {height, -height};
    double crowding[HOP_COUNT_OF(bulges)] = {0};
    bool blocked = false;
    for (size_t node = 0; node < count; node++) {
        const spot at = into_frame(edge, nodes[node]);
        if (fabs(at.y) > 1 || at.x < LAYOUT_NODE_RADIUS || at.x > edge->length - LAYOUT_NODE_RADIUS)
            continue;
        blocked |= fabs(at.y) < AMBIGUOUS;
        const double along = at.x / edge->length, rise = sqrt(4 * along * (1 - along));
        for (size_t i = 0; i < HOP_COUNT_OF(bulges); i++)
            crowding[i] += fmax(0, LAYOUT_NODE_RADIUS - fabs(at.y - rise * bulges[i]));
    }
    return blocked ? bulges[crowding[1] < crowding[0] - 1e-6] : 0;
}

static frame frame_of(const drawn_edge *edge, const spot *nodes)
{
    const spot from = nodes[edge->from], to = nodes[edge->to];
    const double length = fmax(hypot(to.x - from.x, to.y - from.y), 1e-9);
    return (frame){from, {(to.x - from.x) / length, (to.y - from.y) / length}, length};
}

/* The two controls lie a `shoulder` from the edge's ends, and so far to its left. */
static void bend(drawn_edge *edge, const frame *own, double shoulder, double first, double second)
{
    edge->curved = first != 0 || second != 0;
    edge->controls[0] = out_of_frame(own, (spot){shoulder, first});
    edge->controls[1] = out_of_frame(own, (spot){own->length - shoulder, second});
}

static void shape_edge(drawn_edge *edge, const spot *nodes, size_t count)
{
    const frame own = frame_of(edge, nodes);
    const double bulge = choose_bulge(&own, nodes, count);
    bend(edge, &own, SHOULDER, bulge * 4 / 3, bulge * 4 / 3);
}

static spot point_on(const drawn_edge *edge, const spot *nodes, double t)
{
    const spot curve[] = {nodes[edge->from], edge->controls[0], edge->controls[1], nodes[edge->to]};
    const double s = 1 - t, weights[] = {s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t};
    spot at = {0, 0};
    for (size_t i = 0; i < HOP_COUNT_OF(curve); i++)
        at = (spot){at.x + weights[i] * curve[i].x, at.y + weights[i] * curve[i].y};
    return at;
}

/* The nodes that some bend of an edge may touch. */
typedef struct obstacles {
    spot at[MOST_OBSTACLES];
    size_t count;
} obstacles;

/* How close the edge comes to one of them, up to WELL_CLEAR; 0 if it leaves the picture. It gives
 * up once that is no more than `to_beat`. */
static double clearance(const layout *self, const drawn_edge *edge, const obstacles *near,
                        double to_beat)
{
    const unsigned samples = (unsigned)(16 * frame_of(edge, self->nodes).length) + 1;
    double least = WELL_CLEAR;
    for (unsigned i = 1; i < samples && least > to_beat; i++) {
        const spot at = point_on(edge, self->nodes, (double)i / samples);
        if (fmin(fmin(at.x, self->size.x - at.x), fmin(at.y, self->size.y - at.y)) < -2 * BEND)
            return 0;
        for (const spot *node = near->at; node < near->at + near->count; node++)
            if (fabs(node->x - at.x) < least && fabs(node->y - at.y) < least)
                least = fmin(least, hypot(node->x - at.x, node->y - at.y));
    }
    return least;
}

void layout_steer_clear(const layout *self, size_t nodes, drawn_edge *edge)
{
    const frame own = frame_of(edge, self->nodes);
    obstacles near = {.count = 0};
    for (size_t node = 0; node < nodes && near.count < MOST_OBSTACLES; node++) {
        const spot at = into_frame(&own, self->nodes[node]);
        if (node != edge->from && node != edge->to && fabs(at.y) < MOST_BENDS * BEND &&
            fabs(at.x - own.length / 2) < own.length / 2 + WELL_CLEAR)
            near.at[near.count++] = self->nodes[node];
    }
    double best = clearance(self, edge, &near, 0);
    for (int most = 0; most <= MOST_BENDS && best < WELL_CLEAR; most++) /* the gentlest first */
        for (int first = -most; first <= most; first++)
            for (int second = -most; second <= most; second += abs(first) == most ? 1 : 2 * most)
                for (int quarter = 0; quarter < 3; quarter++) {
                    drawn_edge tried = *edge;
                    bend(&tried, &own, SHOULDER + quarter * own.length / 4, first * BEND,
                         second * BEND);
                    const double room = clearance(self, &tried, &near, best);
                    *edge = room > best ? tried : *edge;
                    best = fmax(best, room);
                }
}

static spot *nth_spot(const layout *self, size_t nodes, size_t index)
{
    return index < nodes ? &self->nodes[index]
                         : &self->edges[(index - nodes) / 2].controls[(index - nodes) % 2];
}

static void move_to_origin(layout *self, size_t nodes, size_t edges)
{
    spot least = self->nodes[0];
    for (size_t i = 0; i < nodes + 2 * edges; i++) {
        const spot *const at = nth_spot(self, nodes, i);
        least = (spot){fmin(least.x, at->x), fmin(least.y, at->y)};
    }
    for (size_t i = 0; i < nodes + 2 * edges; i++) {
        spot *const at = nth_spot(self, nodes, i);
        *at = (spot){at->x - least.x, at->y - least.y};
        self->size = (spot){fmax(self->size.x, at->x), fmax(self->size.y, at->y)};
    }
}

hop_status layout_build(hop_scope *scope, const hop_topology *topology, layout *out)
{
    HOP_TRY(layout_require_fit(scope, topology));
    *out = (layout){.nodes = hop_alloc(scope, topology->nodes, sizeof *out->nodes),
                    .edges = hop_alloc(scope, topology->edges, sizeof *out->edges)};
    if (!out->nodes || !out->edges)
        return HOP_NO_RESOURCE;
    list_edges(topology, out->edges);
    HOP_TRY(place_nodes(scope, topology, out));
    separate_nodes(out->nodes, topology->nodes);
    for (uint64_t edge = 0; edge < topology->edges; edge++)
        shape_edge(&out->edges[edge], out->nodes, topology->nodes);
    move_to_origin(out, topology->nodes, topology->edges);
    return HOP_OK;
}
