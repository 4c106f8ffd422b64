/* The rough steps of schedules and methods on links with a bandwidth, by which the default is
 * chosen. No forecast enters a record or depends on the ranks. They are for `plan`, and not
 * collective. */
#ifndef ALGORITHMS_COLLECTIVES_FORECAST_H
#define ALGORITHMS_COLLECTIVES_FORECAST_H

#include "algorithms/collectives/collective.h"

typedef struct schedule_forecast {
    double steps;
    uint32_t segments; /* a pipeline's own choice; otherwise those of the collective */
} schedule_forecast;

/* Of the schedule in `method`. Fails if the network is not connected. */
hop_status forecast_schedule(const collective *self, schedule_forecast *found);

/* The quickest built-in method on a connected network, or NULL if none beats so many steps. */
hop_status forecast_quicker_method(const collective *self, double steps, const hop_method **best);

#endif
