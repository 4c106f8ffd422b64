#include "topology/vlsi.h"

#include <hopstep/bits.h>

double vlsi_area(const hop_topology *topology)
{
    const hop_topology *const intact = topology_intact(topology);
    if (!intact->extras->layout)
        return 0;
    const hop_point size = intact->extras->layout->size(intact->data);
    return (double)size.x * (double)size.y;
}

json_t *vlsi_area_json(double area)
{
    return area <= 0x1p53 ? json_integer((json_int_t)area) : json_real(area);
}

static hop_wire wire_at(const hop_topology *topology, hop_id node, hop_port port)
{
    const hop_vlsi_layout *const layout = topology->extras->layout;
    if (layout->wire)
        return layout->wire(topology->data, node, port);
    const hop_point to = layout->place(topology->data, topology_neighbor(topology, node, port));
    return (hop_wire){{layout->place(topology->data, node), to, to, to}};
}

static uint64_t distance(hop_point one, hop_point other)
{
    return hop_max(one.x, other.x) - hop_min(one.x, other.x) + hop_max(one.y, other.y) -
           hop_min(one.y, other.y);
}

static uint64_t length_of(hop_wire wire)
{
    const hop_point *const at = wire.points;
    return distance(at[0], at[1]) + distance(at[1], at[2]) + distance(at[2], at[3]);
}

uint64_t vlsi_wire_length(const hop_topology *topology, hop_id node, hop_port port)
{
    const hop_topology *const core = topology_core(topology);
    const hop_id terminals = topology_added_terminals(topology);
    const hop_id each = terminals / core->nodes;
    const hop_id id = hop_topology_intact_id(topology, node);
    if (id < terminals || port < each)
        return 1;
    return length_of(wire_at(core, id - terminals, port - (hop_port)each));
}

/* What lies on a grid point. A wire takes a point for its direction, and both where it bends. */
enum { ACROSS = 1, DOWN = 2, NODE = 4 };

typedef struct chip {
    const hop_topology *topology;
    hop_point size, node_size;
    uint8_t *points;
} chip;

/* False if the point is off the chip, or taken by a node or for the same use. */
static bool take(const chip *self, hop_point at, uint8_t use)
{
    if (at.x >= self->size.x || at.y >= self->size.y)
        return false;
    uint8_t *const point = &self->points[at.y * self->size.x + at.x];
    const bool is_free = !(*point & (use | NODE));
    *point |= use;
    return is_free;
}

static hop_point place_of(const chip *self, hop_id node)
{
    return self->topology->extras->layout->place(self->topology->data, node);
}

static bool draw_node(const chip *self, hop_id node)
{
    const hop_point corner = place_of(self, node);
    bool fits = true;
    for (uint64_t y = 0; y < self->node_size.y; y++)
        for (uint64_t x = 0; x < self->node_size.x; x++)
            fits &= take(self, (hop_point){corner.x + x, corner.y + y}, NODE);
    return fits;
}

static bool is_on_node(const chip *self, hop_point at, hop_id node)
{
    const hop_point corner = place_of(self, node);
    return at.x - corner.x < self->node_size.x && at.y - corner.y < self->node_size.y;
}

static uint64_t nearer(uint64_t at, uint64_t goal)
{
    return at < goal ? at + 1 : at - (at > goal);
}

/* Takes the points between the wire's ends, each as the wire leaves it. */
static bool draw_wire(const chip *self, hop_wire wire)
{
    hop_point at = wire.points[0];
    uint8_t came = 0;
    for (size_t i = 1; i < HOP_COUNT_OF(wire.points); i++) {
        const hop_point goal = wire.points[i];
        const uint8_t goes = at.x == goal.x ? DOWN : ACROSS;
        if (at.x != goal.x && at.y != goal.y)
            return false;
        for (; distance(at, goal) > 0; came = goes) {
            if (came && !take(self, at, came | goes))
                return false;
            at = (hop_point){nearer(at.x, goal.x), nearer(at.y, goal.y)};
        }
    }
    return true;
}

static const char *edge_problem(const chip *self, const edge_walk *edge)
{
    const hop_topology *const topology = self->topology;
    const hop_wire wire = wire_at(topology, edge->from, edge->port);
    const hop_port back = topology_return_port(topology, edge->from, edge->port);
    if (!is_on_node(self, wire.points[0], edge->from) ||
        !is_on_node(self, wire.points[3], edge->to))
        return "does not join its two nodes";
    if (length_of(wire) != length_of(wire_at(topology, edge->to, back)))
        return "has another length from its other end";
    return draw_wire(self, wire) ? NULL : "leaves the grid, or runs over a node or along a wire";
}

hop_status vlsi_check(hop_scope *scope, const hop_topology *topology)
{
    const hop_topology *const intact = topology_intact(topology);
    const hop_vlsi_layout *const layout = intact->extras->layout;
    const chip self = {intact, layout->size(intact->data),
                       layout->node_size ? layout->node_size(intact->data) : (hop_point){1, 1},
                       hop_alloc(scope, (size_t)vlsi_area(intact), 1)};
    if (!self.points)
        return HOP_NO_RESOURCE;
    for (hop_id node = 0; node < intact->nodes; node++)
        if (!draw_node(&self, node))
            return hop_fail(scope, HOP_FAILED,
                            "the layout of %s puts node %s on another, or off the chip",
                            intact->spec, hop_topology_name(intact, node).text);
    for (edge_walk edge = {.topology = intact}; edge_walk_next(&edge);) {
        const char *const problem = edge_problem(&self, &edge);
        if (problem)
            return hop_fail(scope, HOP_FAILED, "in the layout of %s, the wire %s:%s %s",
                            intact->spec, hop_topology_name(intact, edge.from).text,
                            hop_topology_name(intact, edge.to).text, problem);
    }
    hop_free(scope, self.points);
    return HOP_OK;
}
