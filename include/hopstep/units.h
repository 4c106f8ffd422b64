/* Times, bandwidths and sizes as people write them, held in integers. Nothing here is collective.
 */
#ifndef HOPSTEP_UNITS_H
#define HOPSTEP_UNITS_H

#include <hopstep/base.h>

typedef enum hop_dimension {
    HOP_OF_TIME,      /* "3" steps, rounded up, or "500ns" */
    HOP_OF_BANDWIDTH, /* "16" words or "1bit" a step, or "400Gb/s"; above 0 */
    HOP_OF_SIZE       /* "800" bytes, or "1MiB" */
} hop_dimension;

typedef enum hop_unit {
    HOP_NO_VALUE,
    HOP_STEPS,
    HOP_PICOSECONDS,
    HOP_MILLIBITS_PER_STEP,
    HOP_BITS_PER_SECOND,
    HOP_BYTES
} hop_unit;

/* Zeroed, it has no value. */
typedef struct hop_quantity {
    uint64_t amount; /* at most 2^62 */
    hop_unit unit;
} hop_quantity;

/* False unless the whole text is such a quantity. A number without a unit takes `bare_unit`, such
 * as "ns" or "Gb/s"; if that is NULL, steps, words a step or bytes. */
HOP_API bool hop_quantity_parse(hop_dimension dimension, const char *text, const char *bare_unit,
                                hop_quantity *value);

/* A text that is read back as the same value. */
typedef struct hop_quantity_text {
    char text[40];
} hop_quantity_text;

HOP_API hop_quantity_text hop_quantity_format(hop_quantity value);

/* For messages: "steps or a time, such as 3 or 500ns". */
HOP_API const char *hop_dimension_forms(hop_dimension dimension);

static inline bool hop_quantity_is_physical(hop_quantity value)
{
    return value.unit == HOP_PICOSECONDS || value.unit == HOP_BITS_PER_SECOND;
}

#endif
