/* How far it is from a node to any other: by formula, by walking the family's rule, by its
 * detours round faults, or from tables, of which each rank holds the rows of its own nodes and
 * their neighbours. */
#ifndef ALGORITHMS_ROUTING_RULER_H
#define ALGORITHMS_ROUTING_RULER_H

#include <hopstep/algorithm.h>

#include "graph/detours.h"

typedef enum ruler_kind {
    SHORTEST_PATHS,
    ALONG_ROUTES /* those of the greedy router, which may be longer */
} ruler_kind;

typedef struct ruler {
    const hop_topology *topology;
    detours *detours;
    uint16_t **rows; /* for each node, or NULL where no tables are needed */
} ruler;

/* After the plan. If not, ruler_setup takes no time, and the ruler measures from any node. */
bool ruler_needs_tables(hop_run *run, ruler_kind kind);

/* For the stages of these names. `who` needs the ruler: "--router adaptive". Not collective. */
hop_status ruler_plan(hop_run *run, ruler_kind kind, const char *who);
hop_status ruler_setup(hop_run *run, ruler_kind kind, ruler *self);

/* `from` is on this rank or next to it. HOP_UNKNOWN if no path joins the two. */
uint64_t ruler_measure(const ruler *self, hop_id from, hop_id to);

#endif
