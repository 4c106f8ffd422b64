/* What a run cost in the model, for its record. */
#ifndef RUN_COSTS_H
#define RUN_COSTS_H

#include "engine/run.h"

/* Collective. Writes `cost`, `bounds`, and the figures of `result` that follow from them. */
hop_status costs_record(hop_run *run);

#endif
