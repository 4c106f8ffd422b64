#include "algorithms/routing/router.h"

#include <math.h>

#include <hopstep/catalog.h>
#include <hopstep/node.h>
#include <hopstep/routes.h>

enum { QUEUE_FIFO, QUEUE_FARTHEST_FIRST };

static uint64_t farthest_first(void *user, hop_id at, hop_id to)
{
    return UINT64_MAX - hop_run_route_length(((const chosen_router *)user)->run, at, to);
}

static hop_status plan_queues(hop_run *run, hop_routed *program)
{
    if (hop_run_model(run).buffer > 0)
        return hop_run_refuse_option(run, "queue", "with --buffer");
    if (program->router->prioritized)
        return hop_run_refuse_option(run, "queue",
                                     "with a router that gives priorities of its own");
    if (program->router->takes != HOP_ANY_BATCH)
        return hop_run_refuse_option(run, "queue", "with a router for permutations");
    if (hop_option_choice(hop_run_options(run), "queue") == QUEUE_FIFO)
        return HOP_OK;
    program->priority = farthest_first;
    if (hop_topology_rule(hop_run_topology(run)) == HOP_NO_RULE)
        hop_run_expect_distances(run, "--queue farthest-first");
    return HOP_OK;
}

hop_status router_plan(hop_run *run, bool steady, chosen_router *self)
{
    const hop_router *router = hop_run_choose(run, HOP_ROUTER_KIND, "router");
    if (!router)
        return HOP_BAD_INPUT;
    if (steady && router->steady)
        router = router->steady;
    void *const data = hop_alloc(hop_run_scope(run), 1, router->data_size);
    if (!data)
        return HOP_NO_RESOURCE;
    if (router->plan)
        HOP_TRY(router->plan(run, data));
    *self = (chosen_router){
        .run = run,
        .program = {sizeof(hop_routed), self, .words = 1,
                    .bytes = hop_option_count(hop_run_options(run), "bytes"), .router = router,
                    .router_data = data, .takes_buffers = true},
        .data = data,
    };
    if (router->deliver)
        HOP_TRY(hop_run_refuse_option(run, "bytes buffer",
                                      "with a router that moves packets of its own"));
    HOP_TRY(endpoints_of_router(run, router, data, &self->ends));
    return plan_queues(run, &self->program);
}

/* A router with tags may ask the way to some other node first, as Valiant's does. */
void router_expect_routes(const chosen_router *self, double packets, double targets)
{
    const hop_router *const router = self->program.router;
    hop_run_expect_routes(self->run, packets, fmin(packets, targets));
    if (router->launch && !router->needs_batch)
        hop_run_expect_routes(self->run, packets, packets);
}

hop_status router_setup(chosen_router *self, const hop_parcel *parcels, size_t count)
{
    const hop_router *const router = self->program.router;
    return router->setup ? router->setup(self->run, self->data, parcels, count) : HOP_OK;
}

hop_status router_require_family(hop_run *run, const char *router, const char *family)
{
    const hop_topology *const topology = hop_run_topology(run);
    if (hop_topology_is(topology, family))
        return HOP_OK;
    const hop_facts facts = hop_topology_facts(topology);
    return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                    "--router %s runs only on the %s family without faults, not on %s%s", router,
                    family, facts.spec,
                    facts.intact != topology                ? " with faults"
                    : hop_topology_is(topology, "switched") ? " with --terminals"
                                                            : "");
}
