/* Patterns: to which sink each source sends. */
#ifndef ALGORITHMS_ROUTING_PATTERN_H
#define ALGORITHMS_ROUTING_PATTERN_H

#include <hopstep/algorithm.h>

#include "algorithms/routing/endpoints.h"

/* A pattern, applied to the endpoints of one run. */
typedef struct demand {
    const struct traffic_pattern *pattern;
    endpoints ends;
    hop_stream stream;
    hop_id target;  /* the number of the sink that --target names */
    hop_id senders; /* how many of the sources send */
    hop_stream sender_stream;
} demand;

typedef struct traffic_pattern {
    const char *name;
    const char *summary;
    bool permutes;   /* in each round, every sink gets one packet */
    bool has_target; /* takes --target */
    /* Optional: the numbers of endpoints for which it is defined, as a test and in words. */
    bool (*fits)(hop_id count);
    const char *needs;
    /* In round r, each source sends its r-th packet. */
    hop_id (*sink)(const demand *wanted, hop_id source, uint64_t round);
} traffic_pattern;

#define PATTERN_OPTIONS(usual)                                                                  \
    {"pattern", HOP_TEXT, "NAME", usual, .help = "who sends to whom; `hopstep list` has them"}, \
        {"target", HOP_TEXT, "NODE",                                                            \
         .help = "the hot spot; by default node 0, or the first terminal"},                     \
    {                                                                                           \
        "fraction", HOP_REAL, "F", "1",                                                         \
            .help = "the share of the nodes, drawn at random, that send"                        \
    }

/* Reads those options, and refuses a pattern that does not fit. */
hop_status demand_from_options(hop_run *run, endpoints ends, demand *wanted);

/* For estimates: about how many senders faults leave, and how many of those their destination. */
double demand_live_senders(const demand *wanted);
double demand_live_pairs(const demand *wanted);

/* Which source a node is; HOP_NO_NODE if it sends nothing. */
hop_id demand_source(const demand *wanted, hop_id node);

/* The node to which a source sends; HOP_NO_NODE if that has failed. */
hop_id demand_destination(const demand *wanted, hop_id source, uint64_t round);

#endif
