/* The rough steps of a plan on links with a bandwidth, to weigh it against the methods. */
#include <math.h>

#include "algorithms/collectives/paths.h"
#include "algorithms/collectives/values.h"

/* Of an alltoall's busiest link over the least possible load. */
static const double usual_excess = 1.2;

/* The longest way of a plan's packet, which each node on it receives whole. */
typedef struct reach {
    hop_id start, end;
    double hops, steps;
} reach;

static hop_status find_reach(const collective *self, reach *found)
{
    const uint64_t segment = self->bytes / self->segments;
    const bool is_central = self->method == &allreduce_method;
    if (!is_small(self)) {
        const double hops = (double)self->facts.diameter / (1 + (is_central && has_switches(self)));
        const hop_time each =
            link_steps(self->run, self->root, first_port(self, self->root), segment);
        *found = (reach){self->root, self->root, hops, hops * (double)each};
        return HOP_OK;
    }
    extent whole = {.centre = self->root};
    quickest_paths paths;
    if (is_central)
        HOP_TRY(paths_find_extent(self, segment, &whole));
    HOP_TRY(paths_open(self, WHOLE, segment, &paths));
    HOP_TRY(paths_from(&paths, whole.centre));
    *found =
        (reach){paths.root, paths.farthest, paths.whole.depth[paths.farthest], (double)paths.steps};
    paths_close(&paths);
    return HOP_OK;
}

/* Going down, a terminal prepares a message for each child in turn. */
static double steps_of_tree(const collective *self, reach way)
{
    const double overhead = (double)self->model.overhead;
    const double senders = has_switches(self) ? 1 : way.hops;
    const double fan = terminal_index(self, way.start) == HOP_NO_NODE
                           ? 1
                           : hop_topology_degree(self->topology, way.start);
    const double up = way.steps + overhead * senders;
    const double down = up + overhead * (fan - 1) * (senders + 1) / 2;
    const hop_time segment = hop_run_link_occupancy(
        self->run, self->root, first_port(self, self->root), self->bytes / self->segments);
    const double pipeline = (self->segments - 1) * fmax((double)segment, fan * overhead);
    if (self->method == &allreduce_method)
        return up + down + pipeline;
    return (self->kind->function == HOP_BROADCAST ? down : up) + pipeline;
}

/* A value for each terminal passes the links of one, and at least `load` the busiest link. */
static double steps_of_packets(const collective *self, reach way, double load)
{
    const hop_id end = is_rooted(self->kind) ? way.start : way.end;
    const hop_port port = first_port(self, end);
    const double degree = hop_topology_degree(self->topology, end);
    const double others = (double)self->facts.terminals - 1;
    const double overhead = (double)self->model.overhead;
    const bool on_one_tree = has_switches(self) && !is_rooted(self->kind);
    const double packets = fmax(others / (on_one_tree ? 1 : degree), usual_excess * load);
    const double each = (double)hop_run_link_occupancy(self->run, end, port, self->bytes);
    if (has_switches(self))
        return fmax(packets * each,
                    (holds_all(self->kind->inputs) || degree > 1 ? others : 1) * overhead) +
               way.steps;
    const double delays = way.hops * (double)hop_run_link_delay(self->run, end, port);
    const double busy = packets * fmax(each, (load > 0 ? self->facts.ports : degree) * overhead);
    return fmax(busy + delays, way.steps + way.hops * overhead);
}

hop_status collective_forecast_plan(const collective *self, double *steps)
{
    reach way;
    double load = 0;
    HOP_TRY(find_reach(self, &way));
    if (is_small(self))
        HOP_TRY(collective_least_link_load(self, &load));
    *steps = has_pieces(self->kind) ? steps_of_packets(self, way, load) : steps_of_tree(self, way);
    return HOP_OK;
}
