/* A trial sends for as long as a link needs for n packets, and then lets the network drain. At the
 * saturation load the longest queue wanders to a few times sqrt(n) packets; 1% above, it grows by
 * n/100 more. So the time to drain places that load to about 2/sqrt(n). Short trials come first,
 * which leaves two or three for the long ones. */
#include "algorithms/routing/saturation.h"

#include <math.h>

#include <hopstep/bits.h>

enum { USUAL_PACKETS = 1 << 15, USUAL_LATENCIES = 64 }; /* in a long trial */
enum { STAGES = 3, STAGE_BITS = 3 };                    /* each is 8 times as long as the last */

/* The backlog at the saturation load, in units of sqrt(n): about 1 for a single bottleneck, and 3
 * for the worst of a thousand. */
#define CRITICAL_BACKLOG 2.0

/* Below it, not even the longest trial would see a packet. */
#define LEAST_LOAD 0x1p-60

typedef struct search {
    sources *from;
    hop_routed *program;
    hop_time steps, zero_load_latency;
} search;

typedef struct trial {
    double load;
    double excess; /* of the backlog over the critical one, as a share of that */
} trial;

hop_time saturation_usual_steps(const link_times *links, hop_time zero_load_latency)
{
    return (hop_time)fmin(fmax(USUAL_PACKETS * (double)link_times_service(links),
                               USUAL_LATENCIES * (double)zero_load_latency),
                          0x1p62);
}

double saturation_backlog(const link_times *links, hop_time steps)
{
    return CRITICAL_BACKLOG * sqrt((double)steps * (double)link_times_service(links));
}

static hop_status try_load(const search *self, double load, trial *result)
{
    sources *const from = self->from;
    const double critical = saturation_backlog(&from->links, self->steps);
    /* A longer queue would tell no more. */
    const double enough = 2 * critical + (double)self->zero_load_latency;
    self->program->queue_limit =
        (uint32_t)fmin(ceil(enough / (double)from->links.least.occupancy), INT32_MAX);
    HOP_TRY(sources_start(from, load, self->steps));
    HOP_TRY(hop_run_routed(from->run, self->program));
    const double drain = (double)(hop_run_now(from->run) - from->start) - (double)self->steps -
                         (double)self->zero_load_latency;
    *result = (trial){load, fmax(drain, 0) / critical - 1};
    return HOP_OK;
}

static bool is_saturated(trial result)
{
    return result.excess > 0;
}

/* Goes out from a guess in growing strides, and then halves the last until its ends are within
 * `ratio` of each other. */
static hop_status refine(const search *self, double ratio, double *load)
{
    const double most = sources_most_load(self->from);
    trial ends[2] = {0}, last; /* carried and saturated */
    for (double next = *load, stride = ratio; ends[0].load == 0 || ends[1].load == 0;
         stride *= stride) {
        HOP_TRY(try_load(self, next, &last));
        ends[is_saturated(last)] = last;
        if (is_saturated(last) ? next <= LEAST_LOAD : next >= most) {
            *load = NAN;
            return HOP_OK;
        }
        next = is_saturated(last) ? fmax(next / stride, LEAST_LOAD) : fmin(next * stride, most);
    }
    while (ends[1].load / ends[0].load > ratio * sqrt(ratio)) {
        HOP_TRY(try_load(self, sqrt(ends[0].load * ends[1].load), &last));
        ends[is_saturated(last)] = last;
    }
    const double share = ends[0].excess / (ends[0].excess - ends[1].excess);
    *load = ends[0].load + share * (ends[1].load - ends[0].load);
    return HOP_OK;
}

hop_status saturation_search(sources *from, hop_routed *program, hop_time steps,
                             hop_time zero_load_latency, double *load)
{
    const double service = (double)link_times_service(&from->links);
    *load = fmin((double)from->links.slowest_source / service, sources_most_load(from)) / 2;
    for (unsigned stage = STAGES; stage-- > 0 && !isnan(*load);) {
        const search self = {from, program, hop_max(steps >> stage * STAGE_BITS, 1),
                             zero_load_latency};
        const double packets =
            fmin((double)self.steps / service, USUAL_PACKETS >> stage * STAGE_BITS);
        HOP_TRY(refine(&self, 1 + 3 / sqrt(packets), load));
    }
    return HOP_OK;
}
