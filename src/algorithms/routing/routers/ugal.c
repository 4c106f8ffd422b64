/* Universal globally adaptive load balancing on a dragonfly: the first router sends a packet
 * through a random group if the minimal route looks busier, by its own queues. */
#include <hopstep/node.h>

#include "algorithms/routing/router.h"

/* A detour is about twice as long, and is not worth taking for a short queue. */
enum { DETOUR_FACTOR = 2, THRESHOLD = 30 };

/* A tag's notes: the group to pass through, and the global links entered. */
enum { DETOUR, GLOBALS };
#define NO_DETOUR HOP_UNKNOWN
#define UNDECIDED HOP_UNKNOWN /* for the second, until the first router */

typedef struct ugal {
    const hop_topology *topology;
    hop_stream stream;
    hop_id groups, hosts, hosts_each, routers_each; /* the last two of a group */
} ugal;

static hop_status plan(hop_run *run, void *data)
{
    HOP_TRY(router_require_family(run, "ugal", "dragonfly"));
    const hop_facts facts = hop_topology_facts(hop_run_topology(run));
    const hop_id hosts = facts.nodes - facts.switches;
    *(ugal *)data = (ugal){hop_run_topology(run), hop_run_stream(run, "ugal"),  facts.groups, hosts,
                           hosts / facts.groups,  facts.switches / facts.groups};
    const uint32_t buffer = hop_run_model(run).buffer;
    if (buffer > 0 && buffer <= THRESHOLD)
        hop_warn(hop_run_scope(run),
                 "ugal detours only where a port lacks over %d credits, which one channel of "
                 "--buffer %u cannot; unless packets fill several, it routes as greedy does",
                 THRESHOLD, (unsigned)buffer);
    return HOP_OK;
}

static hop_id group_of(const ugal *self, hop_id node)
{
    return node < self->hosts ? node / self->hosts_each : (node - self->hosts) / self->routers_each;
}

static hop_port towards_group(const ugal *self, const hop_junction *junction, hop_id group)
{
    return hop_junction_route(junction, self->hosts + group * self->routers_each);
}

static void launch(const void *data, const hop_parcel *parcel, hop_tag *tag)
{
    const ugal *const self = data;
    tag->notes[DETOUR] = hop_random_below(self->stream, parcel->word, 0, self->groups);
    tag->notes[GLOBALS] = UNDECIDED;
}

static bool detour_is_better(const ugal *self, const hop_junction *junction, hop_id detour,
                             hop_id goal)
{
    const hop_id here = group_of(self, hop_junction_node(junction));
    if (here == goal || detour == here || detour == goal)
        return false;
    return hop_junction_queue(junction, towards_group(self, junction, goal)) >
           DETOUR_FACTOR * hop_junction_queue(junction, towards_group(self, junction, detour)) +
               THRESHOLD;
}

static hop_port choose(const void *data, const hop_junction *junction, hop_id to, hop_tag *tag)
{
    const ugal *const self = data;
    const hop_id at = hop_junction_node(junction), here = group_of(self, at);
    hop_word *const detour = &tag->notes[DETOUR];
    if (at < self->hosts)
        return hop_junction_route(junction, to);
    if (tag->notes[GLOBALS] == UNDECIDED) {
        tag->notes[GLOBALS] = 0;
        if (!detour_is_better(self, junction, *detour, group_of(self, to)))
            *detour = NO_DETOUR;
    }
    if (*detour == here)
        *detour = NO_DETOUR;
    const hop_port port = *detour == NO_DETOUR ? hop_junction_route(junction, to)
                                               : towards_group(self, junction, *detour);
    tag->notes[GLOBALS] += port != HOP_NO_PORT &&
                           group_of(self, hop_topology_neighbor(self->topology, at, port)) != here;
    return port;
}

static uint64_t classes(const void *data, uint64_t longest_route)
{
    (void)data, (void)longest_route;
    return 3;
}

static uint64_t choose_class(const void *data, hop_id at, hop_port port, hop_id to,
                             const hop_tag *tag)
{
    (void)data, (void)at, (void)port, (void)to;
    return tag->notes[GLOBALS];
}

HOP_BUILTIN const hop_router ugal_router = {
    .size = sizeof(hop_router),
    .name = "ugal",
    .summary = "on a dragonfly, through a random group if the minimal route's queue is long",
    .data_size = sizeof(ugal),
    .plan = plan,
    .launch = launch,
    .choose = choose,
    .classes = classes,
    .choose_class = choose_class,
};
