/* What `bench` times beside the collectives. */
#ifndef MEASURE_FUNCTIONS_H
#define MEASURE_FUNCTIONS_H

#include "algorithms/collectives/collective.h"

/* They are no algorithms for `run`, so they are not in its list. */
enum { LINK_FUNCTION, BANDWIDTH_FUNCTION, EXCHANGE_FUNCTION };
extern const hop_algorithm *const bench_functions[]; /* ending with NULL */

/* Whether `link` times the emulator's transport, which moves whole words, and no bare calls. */
bool link_uses_transport(const hop_options *options);

/* The `data` of `exchange`. A node has an input and an output for each link, by port. */
typedef struct neighbor_exchange {
    uint32_t words;
    value_arrays values;
    hop_program program;
} neighbor_exchange;

#endif
