/* Users' own traffic: a rate for each pair of nodes, from a list or a matrix. */
#ifndef ALGORITHMS_ROUTING_RATES_H
#define ALGORITHMS_ROUTING_RATES_H

#include "algorithms/routing/endpoints.h"

typedef struct rates {
    struct flow *flows; /* that leave this rank's nodes, by source and destination */
    size_t *first;      /* for each of those nodes, and one more */
    double mean, most;  /* of the rates of all nodes that send */
} rates;

/* Collective, for `setup`. */
hop_status rates_read(hop_run *run, const endpoints *ends, const char *path, rates *self);

/* Both take a node's index. The first is the sum over its pairs. */
double rates_of_source(const rates *self, size_t index);

/* The destination that a random fraction stands for; HOP_NO_NODE if that has failed. */
hop_id rates_destination(const rates *self, size_t index, double fraction);

#endif
