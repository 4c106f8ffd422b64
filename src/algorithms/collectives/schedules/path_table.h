/* Plans that give each value its own path. Every rank computes and holds the whole table. */
#ifndef ALGORITHMS_COLLECTIVES_SCHEDULES_PATH_TABLE_H
#define ALGORITHMS_COLLECTIVES_SCHEDULES_PATH_TABLE_H

#include <hopstep/graph.h>

#include "algorithms/collectives/schedules/unicast.h"

typedef struct path {
    uint32_t first, length; /* in the table's arrays of hops */
} path;

typedef struct path_table {
    /* A value's path is paths[source * source_stride + destination * destination_stride]. */
    size_t source_stride, destination_stride;
    path *paths;
    hop_port *ports;
    uint32_t *steps; /* in which each hop is made, or NULL */
} path_table;

static inline const path *path_of(const path_table *table, unicast trip)
{
    return &table->paths[trip.source * table->source_stride +
                         trip.destination * table->destination_stride];
}

/* A shortest path for every pair of terminals. `hops` is the sum of their lengths. */
hop_status alltoall_balance_paths(const collective *call, const hop_adjacency *graph, uint64_t hops,
                                  path_table *table);

#endif
