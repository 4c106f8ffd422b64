/* What the driver does to catch mistakes in users' code. */
#ifndef RUN_GUARD_H
#define RUN_GUARD_H

#include "engine/run.h"

extern const hop_option guard_options[];

/* For the plan. Gives a run that may be endless a limit of steps, and turns the checks on: as the
 * options say, or for users' code if hopstep `owns_signals`. */
void guard_plan(hop_run *run, bool owns_signals);

/* Calls one of the algorithm's stages, under the watch if the run is checked. */
hop_status guard_stage(hop_run *run, void *data, const char *name,
                       hop_status (*stage)(hop_run *run, void *data));

/* The same for the `run` stage. A small run of users' nodes on one rank also fails if those share
 * state, unless it `skips_rehearsal`. */
hop_status guard_run(hop_run *run, void *data, bool skips_rehearsal);

#endif
