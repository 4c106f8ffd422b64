/* A sweep's plan: one command a line, in which braces stand for several commands. */
#ifndef CLI_SWEEP_PLAN_H
#define CLI_SWEEP_PLAN_H

#include <hopstep/vector.h>

#include "comm/comm.h"

enum { MOST_POINTS = 100000 };

typedef struct plan_point {
    uint64_t line;
    const char *text;         /* the command, for messages */
    const char *const *words; /* those after "hopstep", ending with NULL */
} plan_point;

/* Collective; rank 0 reads the file. `points` gets each different command once, in order. */
hop_status plan_read(const comm *ranks, const char *path, hop_vector *points);

#endif
