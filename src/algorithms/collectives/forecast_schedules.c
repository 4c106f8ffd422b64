/* A schedule's steps are forecast from its longest way and its busiest link or node. */
#include <math.h>

#include <hopstep/bits.h>

#include "algorithms/collectives/forecast.h"
#include "algorithms/collectives/trees/paths.h"
#include "algorithms/collectives/values.h"

/* Of an alltoall's busiest link over the least possible load. */
static const double usual_excess = 1.2;

/* A pipeline doubles its segments while that saves 1%, and while it is quick to emulate. */
static const double clear_gain = 0.99;
enum { MOST_SEGMENTS_OF_ALL_NODES = 1 << 23 };

/* The longest way of a schedule's packet, which each node on it receives whole. */
typedef struct reach {
    hop_id start, end;
    double hops, steps;
    double slowest; /* the steps for which it occupies a link of the tree */
} reach;

static double occupancy_at(const collective *self, hop_id node)
{
    return (double)hop_run_link_occupancy(self->run, node, first_port(self, node),
                                          self->bytes / self->segments);
}

/* On a large network the root's first link stands for all. */
static reach guess_reach(const collective *self)
{
    const hop_facts *const net = &self->facts;
    const double across =
        net->diameter != HOP_UNKNOWN ? (double)net->diameter : log2((double)net->nodes);
    const double hops =
        self->method == &allreduce_method && has_switches(self) ? across / 2 : across;
    const hop_time each = link_steps(self->run, self->root, first_port(self, self->root),
                                     self->bytes / self->segments);
    return (reach){self->root, self->root, hops, hops * (double)each,
                   occupancy_at(self, self->root)};
}

static hop_status find_reach(const collective *self, reach *found)
{
    const uint64_t segment = self->bytes / self->segments;
    extent span = {.centre = self->root};
    quickest_paths paths;
    if (self->method == &allreduce_method)
        HOP_TRY(paths_find_extent(self, segment, &span));
    HOP_TRY(paths_open(self, WHOLE, segment, &paths));
    HOP_TRY(paths_from(&paths, span.centre));
    HOP_TRY(tree_prune(self, &paths.whole));
    const tree *const whole = &paths.whole;
    hop_time slowest = 1;
    for (const uint32_t *node = whole->order + 1; node < whole->order + whole->count; node++)
        slowest = hop_max(slowest, hop_run_link_occupancy(self->run, whole->parent[*node],
                                                          whole->down[*node], segment));
    *found = (reach){paths.root, paths.farthest, whole->depth[paths.farthest], (double)paths.steps,
                     (double)slowest};
    paths_close(&paths);
    return HOP_OK;
}

/* Going down, a terminal prepares a message for each child in turn, and with one port any node
 * sends them in turn. */
static double steps_of_tree(const collective *self, reach way)
{
    const double overhead = (double)self->model.overhead;
    const double senders = has_switches(self) ? 1 : way.hops;
    const double degree = hop_topology_degree(self->topology, way.start);
    const double fan = terminal_index(self, way.start) == HOP_NO_NODE ? 1 : degree;
    const double turns = !self->model.one_port ? 1
                         : has_switches(self)  ? self->facts.ports - 1
                                               : degree;
    const double up = way.steps + overhead * senders;
    const double down =
        up +
        fmax(overhead * (fan - 1) * (senders + 1), way.slowest * (turns - 1) * (way.hops + 1)) / 2;
    const double later = self->segments - 1;
    if (self->kind->function == HOP_REDUCE)
        return up + later * fmax(way.slowest, overhead);
    return (self->kind->function == HOP_ALLREDUCE ? up : 0) + down +
           later * fmax(turns * way.slowest, fan * overhead);
}

/* A value for each terminal passes the links of one, and at least `load` the busiest link. */
static double steps_of_packets(const collective *self, reach way, double load)
{
    const hop_id end = is_rooted(self->kind) ? way.start : way.end;
    const double degree = hop_topology_degree(self->topology, end);
    const double others = (double)self->facts.terminals - 1;
    const double overhead = (double)self->model.overhead;
    const bool on_one_tree = has_switches(self) && !is_rooted(self->kind);
    const double own = others / (on_one_tree ? 1 : degree), busiest = usual_excess * load;
    const double packets = fmax(own, busiest);
    /* The links that a sender fills at once: only one where all values flow inwards. */
    const bool fills_one = self->kind->function == HOP_GATHER ||
                           (has_switches(self) && self->kind->function == HOP_REDUCE_SCATTER);
    const double filled = fills_one ? 1 : load > 0 || on_one_tree ? self->facts.ports : degree;
    const double sending = fmax(own * occupancy_at(self, end), busiest * way.slowest) *
                           (self->model.one_port ? filled : 1);
    if (has_switches(self))
        return fmax(sending,
                    (holds_all(self->kind->inputs) || degree > 1 ? others : 1) * overhead) +
               way.steps;
    const double delays =
        way.hops * (double)hop_run_link_delay(self->run, end, first_port(self, end));
    return fmax(fmax(sending, packets * filled * overhead) + delays,
                way.steps + way.hops * overhead);
}

static hop_status forecast_steps(const collective *self, double *steps)
{
    reach way = guess_reach(self);
    double load = 0;
    if (is_small(self)) {
        HOP_TRY(find_reach(self, &way));
        HOP_TRY(collective_least_link_load(self, &load));
    }
    *steps = has_pieces(self->kind) ? steps_of_packets(self, way, load) : steps_of_tree(self, way);
    return HOP_OK;
}

/* A pipeline cuts no word. */
static uint64_t most_segments(const collective *self)
{
    return hop_min(self->bytes / sizeof(hop_word), MOST_SEGMENTS_OF_ALL_NODES / self->facts.nodes);
}

hop_status forecast_schedule(const collective *self, schedule_forecast *found)
{
    *found = (schedule_forecast){.segments = self->segments};
    HOP_TRY(hop_topology_require_connected(self->scope, self->topology,
                                           hop_run_algorithm(self->run)->name));
    if (self->facts.terminals < 2)
        return HOP_OK;
    HOP_TRY(forecast_steps(self, &found->steps));
    collective finer = *self;
    while (self->method == &pipeline_method && (finer.segments *= 2) <= most_segments(self)) {
        double steps;
        HOP_TRY(forecast_steps(&finer, &steps));
        if (steps > clear_gain * found->steps)
            break;
        *found = (schedule_forecast){steps, finer.segments};
    }
    return HOP_OK;
}
