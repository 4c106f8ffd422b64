/* A lower bound from the links' delays and bandwidths. It holds for every method, however that
 * cuts or bundles the values. */
#include <math.h>

#include <hopstep/bits.h>

#include "algorithms/collectives/bounds.h"
#include "algorithms/collectives/trees/paths.h"
#include "algorithms/collectives/values.h"

/* Some links side by side. */
typedef struct funnel {
    double bytes_per_step;
    hop_time delay; /* the least */
} funnel;

double link_bytes_per_step(const hop_run *run, hop_id node, hop_port port)
{
    const uint64_t longest = COLLECTIVE_MOST_BYTES;
    return (double)longest / (double)(hop_run_link_occupancy(run, node, port, longest) - 1);
}

static funnel link_at(const collective *self, hop_id node, hop_port port)
{
    if (hop_topology_neighbor(self->topology, node, port) == HOP_NO_NODE)
        return (funnel){.delay = HOP_UNKNOWN};
    return (funnel){link_bytes_per_step(self->run, node, port),
                    hop_run_link_delay(self->run, node, port)};
}

static funnel links_of(const collective *self, hop_id node)
{
    funnel all = {.delay = HOP_UNKNOWN};
    for (hop_port port = 0; port < hop_topology_ports(self->topology, node); port++) {
        const funnel link = link_at(self, node, port);
        all = (funnel){all.bytes_per_step + link.bytes_per_step, hop_min(all.delay, link.delay)};
    }
    return all;
}

/* No link has more bandwidth or less delay. Where links are alike, one node's speak for all. */
static funnel quickest_link(const collective *self)
{
    funnel best = {.delay = HOP_UNKNOWN};
    for (hop_id node = 0; node < (self->model.links_differ ? self->facts.nodes : 1); node++) {
        for (hop_port port = 0; port < hop_topology_ports(self->topology, node); port++) {
            const funnel link = link_at(self, node, port);
            best = (funnel){fmax(best.bytes_per_step, link.bytes_per_step),
                            hop_min(best.delay, link.delay)};
        }
    }
    return best;
}

/* Until the last of so many values has passed, and gone on for `delay` steps. */
static hop_time steps_through(const collective *self, funnel links, double values)
{
    const double steps = ceil(values * (double)self->bytes / links.bytes_per_step);
    return (hop_time)fmin(fmax(steps, 1), 0x1p62) - 1 + links.delay;
}

/* What the node at one end of a long path needs: a value from or for the other end, and in some
 * collectives one from or for every terminal. */
static hop_time bound_at(const collective *self, hop_id node, hop_time path_steps)
{
    const collective_kind *const kind = self->kind;
    const funnel links = links_of(self, node);
    const bool passes_all = kind->inputs == EACH_HAS_ALL || kind->outputs == EACH_HAS_ALL ||
                            (node == self->root && has_pieces(kind));
    const hop_time one = steps_through(self, (funnel){links.bytes_per_step, path_steps}, 1);
    return passes_all ? hop_max(one, steps_through(self, links, (double)self->facts.terminals - 1))
                      : one;
}

/* Each word of an allreduce is sent 2(N-1) times. */
hop_status collective_least_link_load(const collective *self, double *values)
{
    const collective_kind *const kind = self->kind;
    if (kind->combines == COMBINES_ALL && !is_rooted(kind) && !has_pieces(kind))
        *values = ((double)self->facts.terminals - 1) / (double)self->facts.edges;
    if (kind->inputs != EACH_HAS_ALL || kind->outputs != EACH_HAS_ALL ||
        !hop_adjacency_fits(self->topology))
        return HOP_OK;
    hop_adjacency graph;
    exchange_bound bound;
    HOP_TRY(hop_adjacency_build(self->scope, self->topology, &graph));
    HOP_TRY(alltoall_bound(self->scope, self->topology, &graph, &bound));
    hop_adjacency_free(self->scope, &graph);
    *values = bound.link_load;
    return HOP_OK;
}

hop_status collective_bound_by_links(const collective *self, hop_time *steps)
{
    quickest_paths paths;
    HOP_TRY(paths_open(self, paths_source(self), 0, &paths));
    HOP_TRY(paths_from(&paths, self->root));
    if (!is_rooted(self->kind))
        HOP_TRY(paths_from(&paths, paths.farthest));
    paths_close(&paths);
    *steps = 0;
    if (paths.steps == 0)
        return HOP_OK;
    *steps = hop_max(bound_at(self, paths.root, paths.steps),
                     bound_at(self, paths.farthest, paths.steps));
    double load = 0;
    if (self->model.has_bandwidth &&
        (!self->model.links_differ || hop_adjacency_fits(self->topology)))
        HOP_TRY(collective_least_link_load(self, &load));
    if (load > 0)
        *steps = hop_max(*steps, steps_through(self, quickest_link(self), load));
    return HOP_OK;
}
