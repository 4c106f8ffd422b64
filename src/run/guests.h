/* --map: which terminal takes each guest. The guests are the nodes of the topology under --on, or
 * what an algorithm places itself, such as a workload's ranks. */
#ifndef RUN_GUESTS_H
#define RUN_GUESTS_H

#include "engine/run.h"
#include "graph/embedding.h"

/* Collective. `map` is a file's name, random or optimized. */
hop_status guests_place(const network *net, const hop_options *options, const char *map,
                        embedding *placed);

#endif
