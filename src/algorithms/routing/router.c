#include "algorithms/routing/router.h"

#include <hopstep/catalog.h>

#include "engine/routes.h"
#include "engine/run.h"

enum { QUEUE_FIFO, QUEUE_FARTHEST_FIRST };

static uint64_t hops_to_go(const void *routes, hop_id at, hop_id to)
{
    return ruler_measure(routes, at, to);
}

static hop_status plan_queues(hop_run *run, dispatcher *self)
{
    const hop_router *const router = self->program.router;
    const hop_options *const options = hop_run_options(run);
    if (router->prioritized)
        return options_refuse(options, "queue", "with a router that gives priorities of its own");
    if (self->extras->takes != ANY_BATCH)
        return options_refuse(options, "queue", "with a router for permutations");
    if (hop_option_choice(options, "queue") == QUEUE_FIFO)
        return HOP_OK;
    self->program.hops_to_go = hops_to_go;
    self->program.ruler = &self->routes;
    return ruler_plan(run, ALONG_ROUTES, "--queue farthest-first");
}

hop_status dispatcher_plan(hop_run *run, dispatcher *self)
{
    static const hop_router_extras none;
    const hop_router *const router = hop_run_choose(run, HOP_ROUTER_KIND, "router");
    if (!router)
        return HOP_BAD_INPUT;
    self->router_data = hop_alloc(hop_run_scope(run), 1, router->data_size);
    if (!self->router_data)
        return HOP_NO_RESOURCE;
    self->program = (routed_program){.router = router, .router_data = self->router_data};
    self->extras = router->extras ? router->extras : &none;
    if (router->plan)
        HOP_TRY(router->plan(run, self->router_data));
    const hop_topology *const topology = hop_run_topology(run);
    self->ends = self->extras->endpoints ? self->extras->endpoints(topology)
                                         : endpoints_at_terminals(topology);
    return plan_queues(run, self);
}

void dispatcher_expect_routes(hop_run *run, const dispatcher *self, double packets, bool one_target)
{
    routes_expect(run, packets, one_target ? 1 : packets);
    if (self->extras->shape == BY_A_RANDOM_NODE)
        routes_expect(run, packets, packets);
}

hop_status dispatcher_setup(hop_run *run, dispatcher *self, const hop_parcel *parcels, size_t count)
{
    const hop_router *const router = self->program.router;
    if (self->program.hops_to_go)
        HOP_TRY(ruler_setup(run, ALONG_ROUTES, &self->routes));
    return router->setup ? router->setup(run, self->router_data, parcels, count) : HOP_OK;
}

hop_status router_require_family(hop_run *run, const char *router, const char *family)
{
    const hop_topology *const topology = hop_run_topology(run);
    if (topology_is(topology, family))
        return HOP_OK;
    return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                    "--router %s runs only on the %s family without faults, not on %s%s", router,
                    family, topology->spec, topology->intact ? " with faults" : "");
}
