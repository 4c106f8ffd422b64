/* What can be known about a topology: by formula where there is one, and else by computing. */
#ifndef ANALYSIS_MEASURES_H
#define ANALYSIS_MEASURES_H

#include "base/record.h"
#include "comm/comm.h"
#include "topology/topology.h"

/* Beside the size, the degrees, the components and the diameter, which are always given. */
typedef enum optional_measure {
    MEASURE_MEAN_DISTANCE,
    MEASURE_VERTEX_CONNECTIVITY,
    MEASURE_EDGE_CONNECTIVITY,
    MEASURE_BISECTION,
    MEASURE_FAULT_DIAMETER,
    MEASURE_WIDE_DIAMETER,
    MEASURE_LAYOUT_AREA,
    MEASURE_LAYOUT_AREA_LOWER,
    MEASURE_COUNT
} optional_measure;

typedef struct measure_request {
    bool wanted[MEASURE_COUNT];
    bool ignore_formulas;
    uint64_t budget; /* for each search; see effort.h */
} measure_request;

/* Collective. Writes each value to the record's `result`, and how it is known to `result.basis`. */
hop_status measures_record(const comm *ranks, const hop_topology *topology,
                           const measure_request *request, const record *out);

#endif
