/* A pattern, applied to the endpoints of one run: who sends, and to whom. */
#ifndef ALGORITHMS_ROUTING_DEMAND_H
#define ALGORITHMS_ROUTING_DEMAND_H

#include <hopstep/algorithm.h>
#include <hopstep/pattern.h>

#include "algorithms/routing/endpoints.h"

typedef struct demand {
    hop_scope *scope;
    const hop_pattern *pattern;
    endpoints ends;
    hop_endpoints numbered; /* as the pattern sees them */
    hop_id senders;         /* how many of the sources send */
    hop_stream sender_stream;
} demand;

#define PATTERN_OPTION_NAMES "pattern target fraction"
#define PATTERN_OPTIONS(usual)                                                    \
    {"pattern", HOP_TEXT, "NAME", usual,                                          \
     .help = "who sends to whom; see `hopstep list patterns`"},                   \
        {"target", HOP_TEXT, "NODES",                                             \
         .help = "the hot spots, such as 0,7 or random:4; by default the first"}, \
    {                                                                             \
        "fraction", HOP_REAL, "F", "1",                                           \
            .help = "the share of the nodes, drawn at random, that send"          \
    }

/* Reads those options, and refuses a pattern that does not fit. */
hop_status demand_from_options(hop_run *run, endpoints ends, demand *wanted);

/* For estimates: about how many senders faults leave, together with their destinations. */
double demand_live_pairs(const demand *wanted);

/* For estimates: the most nodes that get packets. */
double demand_targets(const demand *wanted);

/* Which source a node is; HOP_NO_NODE if it sends nothing. */
hop_id demand_source(const demand *wanted, hop_id node);

/* The node to which a source sends; HOP_NO_NODE if that has failed. A pattern that names no sink
 * fails the scope. */
hop_id demand_destination(const demand *wanted, hop_id source, uint64_t round);

#endif
