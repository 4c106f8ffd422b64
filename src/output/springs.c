/* Graphviz's layout by forces, for a graph that brings no positions. */
#include "output/layout.h"

#ifdef HAVE_GVC
#include <gvc.h>
#include <math.h>

enum { MOST_FOR_NEATO = 400 }; /* nodes; sfdp is coarser, but far faster */

static Agraph_t *build_graph(const hop_topology *topology, const layout *out, Agnode_t **nodes)
{
    Agraph_t *const graph = agopen("topology", Agundirected, NULL);
    agattr(graph, AGRAPH, "overlap", "true");
    agattr(graph, AGRAPH, "splines", "none");
    agattr(graph, AGRAPH, "pack", "true");
    agattr(graph, AGNODE, "shape", "point");
    agattr(graph, AGNODE, "label", ""); /* measuring text would load fonts */
    for (hop_id node = 0; node < topology->nodes; node++)
        nodes[node] = agnode(graph, NULL, 1);
    for (uint64_t edge = 0; edge < topology->edges; edge++)
        agedge(graph, nodes[out->edges[edge].from], nodes[out->edges[edge].to], NULL, 1);
    return graph;
}

/* Makes the mean distance to the nearest node a little more than 1. */
static void rescale(spot *nodes, size_t count)
{
    double sum = 0;
    for (size_t one = 0; one < count; one++) {
        double nearest = INFINITY;
        for (size_t other = 0; other < count; other++) {
            const double x = nodes[one].x - nodes[other].x, y = nodes[one].y - nodes[other].y;
            if (other != one && x * x + y * y < nearest)
                nearest = x * x + y * y;
        }
        sum += sqrt(nearest);
    }
    const double scale = sum > 0 ? 1.2 * (double)count / sum : 1;
    for (size_t node = 0; node < count; node++)
        nodes[node] = (spot){nodes[node].x * scale, nodes[node].y * scale};
}

bool springs_place(hop_scope *scope, const hop_topology *topology, layout *out)
{
    Agnode_t **const nodes = hop_alloc(scope, topology->nodes, sizeof *nodes);
    if (!nodes)
        return false;
    const agerrlevel_t reported = agseterr(AGMAX);
    GVC_t *const context = gvContext();
    Agraph_t *const graph = build_graph(topology, out, nodes);
    const char *const engine = topology->nodes <= MOST_FOR_NEATO ? "neato" : "sfdp";
    const bool placed = gvLayout(context, graph, engine) == 0;
    if (placed) {
        for (hop_id node = 0; node < topology->nodes; node++)
            out->nodes[node] = (spot){ND_coord(nodes[node]).x, -ND_coord(nodes[node]).y};
        rescale(out->nodes, topology->nodes);
        gvFreeLayout(context, graph);
    } else {
        hop_warn(scope, "the nodes stand on a circle: Graphviz lacks %s (Debian: graphviz)",
                 engine);
    }
    agclose(graph);
    gvFreeContext(context);
    agseterr(reported);
    return placed;
}

#else

bool springs_place(hop_scope *scope, const hop_topology *topology, layout *out)
{
    (void)topology, (void)out;
    hop_warn(scope, "the nodes stand on a circle: this build lacks Graphviz (Debian: "
                    "libgraphviz-dev)");
    return false;
}

#endif
