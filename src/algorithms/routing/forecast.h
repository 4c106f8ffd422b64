/* How many packets steady traffic will have on links and in queues, for the estimate of memory. */
#ifndef ALGORITHMS_ROUTING_FORECAST_H
#define ALGORITHMS_ROUTING_FORECAST_H

#include "algorithms/routing/pattern.h"
#include "algorithms/routing/router.h"

/* Not collective. Each sender offers `load` packets a step, for so many steps. */
hop_status forecast_traffic(hop_run *run, const dispatcher *chosen, const demand *wanted,
                            double load, double steps, phase_size *size);

#endif
