/* Parses GOAL, the schedules of LogGOPSim, htsim and ATLAHS, line by line. */
#ifndef ALGORITHMS_WORKLOAD_GOAL_H
#define ALGORITHMS_WORKLOAD_GOAL_H

#include "algorithms/workload/schedule.h"

/* A line of a workload's file: an operation, or a dependency between two of its rank's. */
typedef struct statement {
    hop_id node;         /* once the ranks are placed */
    operation operation; /* of a dependency only the rank and the line */
    hop_quantity time;   /* a calc's length, or a row's time */
    uint32_t count;      /* of such operations; 0 for a dependency */
    dependency order;    /* its indices count the rank's operations */
} statement;

/* Start with the first two set. */
typedef struct goal_parser {
    hop_scope *scope;
    const char *path;
    uint64_t ranks; /* 0 before num_ranks */

    uint64_t line, comment_line, block_line; /* the last two are 0 outside */
    uint64_t blocks;
    bool *has_block; /* for each rank */
    bool stopped;
    uint32_t rank, operations; /* of the open block */
    hop_vector text, labels, requirements;
} goal_parser;

/* Whether a file is a schedule, by its extension or by its beginning. */
bool goal_recognises(const char *path, const char *beginning);

/* Appends the line's statements; a block's dependencies come at its end. The line is changed, and
 * is NULL at the end of the file. Fails with HOP_BAD_INPUT and "PATH:LINE: cause". */
hop_status goal_parse_line(goal_parser *parser, char *line, hop_vector *statements);

#endif
