/* Makes a file's coordinates fit for drawing. */
#include <math.h>

#include "topology/formats/stored.h"

#define GOLDEN_ANGLE 2.399963229728653
#define SPACING 2.0 /* on average; real maps are clustered */

/* Moves the known positions to the origin and scales them. Returns their height, or NAN if they
 * all coincide. */
static double scale(double *xy, size_t nodes)
{
    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (size_t i = 0; i < 2 * nodes; i++) {
        low[i % 2] = fmin(low[i % 2], xy[i]);
        high[i % 2] = fmax(high[i % 2], xy[i]);
    }
    const double width = high[0] - low[0], height = high[1] - low[1];
    const double unit =
        fmax(sqrt(width * height / (double)nodes), fmax(width, height) / (double)nodes) / SPACING;
    for (size_t i = 0; i < 2 * nodes; i++)
        xy[i] = (xy[i] - low[i % 2]) / unit;
    return unit > 0 ? height / unit : NAN;
}

/* Beside the middle of its placed neighbours; NAN if it has none. */
static void place_by_neighbors(const stored_graph *graph, size_t node)
{
    const uint32_t *const first = graph->first.items, *const links = graph->links.items;
    double *const xy = graph->positions.items;
    double x = 0, y = 0, placed = 0;
    for (uint32_t i = first[node]; i < first[node + 1]; i++) {
        const double *const neighbor = &xy[2 * (size_t)(links[i] / 2)];
        if (!isnan(neighbor[0])) {
            x += neighbor[0];
            y += neighbor[1];
            placed++;
        }
    }
    xy[2 * node] = x / placed + cos(GOLDEN_ANGLE * (double)node);
    xy[2 * node + 1] = y / placed + sin(GOLDEN_ANGLE * (double)node);
}

void stored_graph_settle(hop_scope *scope, stored_graph *graph)
{
    const size_t nodes = graph->positions.count / 2;
    double *const xy = graph->positions.items;
    const double height = scale(xy, nodes);
    if (isnan(height)) {
        hop_vector_free(scope, &graph->positions);
        return;
    }
    double strays = 0;
    for (size_t node = 0; node < nodes; node++) {
        if (isnan(xy[2 * node]))
            place_by_neighbors(graph, node);
        if (isnan(xy[2 * node])) {
            xy[2 * node] = strays++;
            xy[2 * node + 1] = height + SPACING;
        }
    }
}
