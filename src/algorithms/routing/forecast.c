/* The routes of a sample are taken as streams of a fluid. A link that is offered more than a packet
 * a step lets the same share of each stream pass, and the rest piles up in its queue. */
#include "algorithms/routing/forecast.h"

#include <math.h>

#include "algorithms/routing/route_sample.h"
#include "engine/run.h"

/* The sample has a hop for every few packets of the run, so it takes a small part of its time. */
enum { LEAST_HOPS = 1 << 12, MOST_HOPS = 1 << 20, PACKETS_FOR_A_HOP = 8 };

/* A link's own load is known if it has enough hops, or far more than chance would give it. The
 * other links are pooled. */
enum { ENOUGH_HOPS = 64, DEVIATIONS = 6 };

enum { ROUNDS = 10 }; /* in which the shares that pass settle */

typedef struct link_flow {
    float offered, passing; /* in streams, and as a share */
    float narrowed;         /* those streams, each times the overloaded links that it has passed */
    bool pooled, overloaded;
} link_flow;

typedef struct fluid {
    const route_sample *sample;
    link_flow *links;
    double stream;    /* the packets a step for which a route of the sample stands */
    double own_load;  /* what a packet's own sender is sure to add to each link on its way */
    double all_links; /* of the network */
    struct {
        double offered, load, passing; /* on all its links, on one, and as a share */
        double narrows;                /* the mean of the overloaded links before one of its own */
    } pool;
} fluid;

/* Returns the sum of the squares of the streams on pooled links. */
static double pour(const fluid *self)
{
    const uint32_t *const hops = self->sample->hops.items;
    double squares = 0, left = 1, narrows = 0;
    for (uint32_t link = 0; link < self->sample->links; link++)
        self->links[link].offered = self->links[link].narrowed = 0;
    for (size_t i = 0; i < self->sample->hops.count; i++) {
        if (hops[i] == END_OF_ROUTE) {
            left = 1;
            narrows = 0;
            continue;
        }
        link_flow *const link = &self->links[hops[i]];
        link->offered += (float)left;
        link->narrowed += (float)(left * narrows);
        narrows += link->overloaded;
        squares += link->pooled ? left * left : 0;
        left *= link->pooled ? self->pool.passing : link->passing;
    }
    return squares;
}

/* The load that a packet meets on a pooled link shows in how often two routes share one: it is the
 * ordered pairs of streams on the same link, over the streams. Two deviations of that count are
 * taken off for chance, and the load is at least the mean of all links. */
static void load_pool(fluid *self, double squares)
{
    double streams = 0, narrowed = 0, meetings = -squares;
    for (const link_flow *link = self->links; link < self->links + self->sample->links; link++) {
        if (!link->pooled)
            continue;
        streams += link->offered;
        narrowed += link->narrowed;
        meetings += (double)link->offered * link->offered;
    }
    self->pool.narrows = streams > 0 ? narrowed / streams : 0;
    const double sure_meetings = fmax(0, meetings - 2 * sqrt(fmax(meetings, 0)));
    self->pool.offered = self->stream * streams;
    self->pool.load = streams > 0 ? fmax(self->pool.offered / self->all_links,
                                         self->own_load + self->stream * sure_meetings / streams)
                                  : 0;
}

static double load_of(const fluid *self, const link_flow *link)
{
    return link->pooled ? self->pool.load : self->stream * link->offered;
}

/* Returns whether any is. A link that has held something back stays so. */
static bool mark_overloaded(const fluid *self)
{
    bool any = false;
    for (link_flow *link = self->links; link < self->links + self->sample->links; link++)
        any |= link->overloaded |= load_of(self, link) > 1;
    return any;
}

/* The overloaded links before this one relieve it in the same round, so each takes only its part of
 * the correction. With more, the shares on long routes would swing for ever. */
static double settled(double passing, double load, double narrows)
{
    return fmin(1, passing / pow(passing * load, 1 / (1 + narrows)));
}

static void throttle(fluid *self)
{
    self->pool.passing = settled(self->pool.passing, self->pool.load, self->pool.narrows);
    for (link_flow *link = self->links; link < self->links + self->sample->links; link++)
        if (link->overloaded && !link->pooled && link->offered > 0)
            link->passing =
                (float)settled(link->passing, load_of(self, link), link->narrowed / link->offered);
}

static void settle(fluid *self)
{
    const route_sample *const sample = self->sample;
    for (uint32_t link = 0; link < sample->links; link++)
        self->links[link].passing = 1;
    pour(self);
    const double mean = (double)sample->hops.count / self->all_links;
    const double enough = fmin(ENOUGH_HOPS, mean + DEVIATIONS * (sqrt(mean) + 1));
    for (uint32_t link = 0; link < sample->links; link++)
        self->links[link].pooled = !sample->complete && self->links[link].offered < enough;
    load_pool(self, pour(self));
    if (!mark_overloaded(self))
        return;
    load_pool(self, pour(self));
    for (unsigned round = 0; round < ROUNDS; round++) {
        throttle(self);
        mark_overloaded(self);
        load_pool(self, pour(self));
    }
}

/* What does not pass, and the mean of an M/D/1 queue, for which the time may be too short. */
static double queue_length(double load, double passing, double steps, double limit)
{
    const double by_chance = fmin(load * load / (2 * fabs(1 - load)), sqrt(steps) / 2);
    return fmin(limit, load * (1 - passing) * steps + by_chance);
}

static phase_size size_of(const fluid *self, double steps, double limit)
{
    const double each = self->pool.load, pooled = each > 0 ? self->pool.offered / each : 0;
    phase_size size = {.moving = pooled * fmin(each, 1),
                       .queued = pooled * queue_length(each, self->pool.passing, steps, limit)};
    for (const link_flow *link = self->links; link < self->links + self->sample->links; link++) {
        const double load = link->pooled ? 0 : load_of(self, link);
        size.moving += fmin(load, 1);
        size.queued += queue_length(load, link->passing, steps, limit);
    }
    return size;
}

hop_status forecast_traffic(hop_run *run, const dispatcher *chosen, const demand *wanted,
                            double load, double steps, phase_size *size)
{
    hop_scope *const scope = hop_run_scope(run);
    const hop_topology *const topology = hop_run_topology(run);
    const model *const variants = run_model(run);
    const double offered = load * demand_live_senders(wanted);
    const double packets = load * demand_live_pairs(wanted) * steps;
    const double hops = fmin(fmax(packets / PACKETS_FOR_A_HOP, LEAST_HOPS), MOST_HOPS);
    const double links = 2 * (double)topology->edges, nodes = (double)topology->nodes;
    const double room = chosen->program.queue_limit * links;
    if (!route_sample_possible(&wanted->ends)) {
        const double moving = fmin(links, packets);
        *size = (phase_size){.moving = moving, .queued = fmin(room, packets - moving)};
        return HOP_OK;
    }
    route_sample sample;
    HOP_TRY(route_sample_take(run, wanted, chosen->extras->shape, (size_t)hops, &sample));
    fluid self = {&sample,
                  hop_alloc(scope, sample.links, sizeof *self.links),
                  .stream = offered / fmax((double)sample.routes, 1),
                  .own_load = sample.same_routes ? load : 0,
                  .all_links = variants->one_port ? nodes : links,
                  .pool.passing = 1};
    if (!self.links)
        return HOP_NO_RESOURCE;
    settle(&self);
    *size = size_of(&self, steps, room / fmax(self.all_links, 1));
    FREE_ALL(scope, self.links, sample.hops.items);
    size->moving = fmin(size->moving, packets);
    const double mean_delay =
        (double)sample.delays / fmax((double)(sample.hops.count - sample.routes), 1);
    size->timers = fmin(size->moving * mean_delay, packets - size->moving);
    const double still_on_links = size->timers + size->moving * (double)variants->jitter / 2;
    size->queued = fmin(size->queued + still_on_links, packets - size->moving);
    return HOP_OK;
}
