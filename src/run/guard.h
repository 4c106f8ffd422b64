/* What the driver does to catch mistakes in users' code. */
#ifndef RUN_GUARD_H
#define RUN_GUARD_H

#include "engine/run.h"

extern const hop_option guard_options[];

/* For the plan: turns the checks on, `by_default` or as the options say. */
void guard_plan(hop_run *run, bool by_default);

/* Calls one of the algorithm's stages, under the watch if the run is checked. */
hop_status guard_stage(hop_run *run, void *data, const char *name,
                       hop_status (*stage)(hop_run *run, void *data));

/* The same for the `run` stage. If it `rehearses`, a small run on one rank also fails if nodes
 * share state. The built-in ones are not asked, since some number their entries in a pool of the
 * rank's. */
hop_status guard_run(hop_run *run, void *data, bool rehearses);

#endif
