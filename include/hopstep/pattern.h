/* Traffic patterns: to which sink each source sends, in `route` and `traffic`. */
#ifndef HOPSTEP_PATTERN_H
#define HOPSTEP_PATTERN_H

#include <hopstep/topology.h>

/* What a pattern is applied to. Sources and sinks are each numbered from 0. They are the terminals,
 * unless the router has others, and those of the intact network: faults do not change a pattern. */
typedef struct hop_endpoints {
    const hop_topology *topology; /* without its faults */
    hop_id count;                 /* of the sources, and of the sinks */
    bool apart;            /* no sink is a source: they are a switching network's two sides */
    hop_id target;         /* the first sink that --target names, or 0 */
    hop_stream stream;     /* for the pattern's random numbers */
    const void *user;      /* the pattern's */
    const hop_id *targets; /* all of those sinks, at least one */
    hop_id target_count;
    hop_id groups; /* equal ones, of consecutive numbers; 0 if the network has none */
} hop_endpoints;

typedef struct hop_pattern {
    size_t size;         /* sizeof(hop_pattern) */
    const char *name;    /* for --pattern */
    const char *summary; /* one line */
    const void *user;

    /* The sink of a source's packet number `round`, from 0. It may be asked more than once. */
    hop_id (*sink)(const hop_endpoints *ends, hop_id source, uint64_t round);

    /* The rest is optional. */

    bool permutes;   /* in each round every sink gets one packet; `traffic` then keeps to round 0 */
    bool has_target; /* takes --target */
    bool needs_groups;
    /* The numbers of endpoints for which it is defined, as a test and in words: "a square". */
    bool (*fits)(hop_id count);
    const char *needs;
} hop_pattern;

#endif
