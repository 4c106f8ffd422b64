/* How long links take: the options and the topology's own values, resolved to steps. */
#ifndef TOPOLOGY_TIMING_H
#define TOPOLOGY_TIMING_H

#include "base/options.h"
#include "topology/topology.h"

/* For the list of a command that asks only for delays, and of one that asks for bandwidths too. */
#define DELAY_OPTIONS                                                                     \
    {"delay", HOP_TIME, "T", .help = "steps that a link takes, or a time such as 500ns"}, \
        {"inter-delay", HOP_TIME, "T", .help = "the same for inter links"},               \
        {"terminal-delay", HOP_TIME, "T", .help = "the same for the links of terminals"}, \
        {"wire-delay", HOP_CHOICE, "none|log", "none",                                    \
         .help = "steps that a link takes, by its length"},                               \
    {                                                                                     \
        "step", HOP_TIME, "T", "1ns", .help = "the length of a step"                      \
    }
#define BANDWIDTH_OPTIONS                                                                       \
    {"bandwidth", HOP_BANDWIDTH, "B",                                                           \
     .help = "of a link: words a step, bits (1bit), or a rate (400Gb/s)"},                      \
        {"inter-bandwidth", HOP_BANDWIDTH, "B", .help = "the same for inter links"},            \
    {                                                                                           \
        "terminal-bandwidth", HOP_BANDWIDTH, "B", .help = "the same for the links of terminals" \
    }

#define LONGEST_DELAY (UINT64_C(1) << 40) /* in steps */

typedef enum link_role { ORDINARY_LINK, INTER_LINK, TERMINAL_LINK, LINK_ROLES } link_role;

/* Zeroed, every link takes one step, whatever a message's length. */
typedef struct link_timing {
    const hop_topology *topology;
    hop_link_speed options[LINK_ROLES]; /* for links that lack values of their own */
    bool wire_delay;
    uint64_t step_picoseconds;

    bool physical;          /* some value is in seconds */
    bool slow;              /* some link may take more than one step */
    bool has_bandwidth;     /* some link may have one */
    bool delays_differ;     /* otherwise the quickest paths are those of fewest hops */
    bool bandwidths_differ; /* both may be true although all links are alike */
} link_timing;

/* Fails, naming a link, if only some links of a file have a value and no option serves the rest. */
hop_status timing_resolve(hop_scope *scope, const hop_options *options,
                          const hop_topology *topology, link_timing *timing);

/* For a command without those options: the links' own values, in steps of 1 ns. */
link_timing timing_without_options(const hop_topology *topology);

/* A time in steps, rounded up; 0 if it has no value. */
hop_time timing_steps(const link_timing *timing, hop_quantity time);

/* Of the link at a port that has one: its own values, or else those of the options. It may have
 * neither. */
hop_link_speed timing_speed(const link_timing *timing, hop_id node, hop_port port);

/* Its delay L, from 1 to LONGEST_DELAY. */
hop_time timing_delay(const link_timing *timing, hop_id node, hop_port port);

/* The steps s, from 1 to 2^62, for which a message of at most 2^40 bytes occupies a link. */
hop_time timing_occupancy(const link_timing *timing, hop_quantity bandwidth, uint64_t bytes);

#endif
