#include "engine/footprint.h"

#include <math.h>

#include <hopstep/node.h>

#include "engine/calendar.h"
#include "engine/run.h"

double meeting_packets(const hop_topology *topology, double moving)
{
    return floor(moving / 2 * fmin(1, moving / (2 * (double)topology->edges + 1)));
}

double timer_bytes(double timers)
{
    return timers * sizeof(event);
}

double crossing_packets(const hop_run *run, double moving)
{
    return moving * placement_likely_cut(&run->network.placement, run->network.topology);
}

void expect_phase(hop_run *run, phase_size size)
{
    hop_run_expect_packets(run, size.moving + size.queued, size.words, size.routed);
}
