/* The forms of a trace. */
#ifndef OUTPUT_TRACE_WRITERS_H
#define OUTPUT_TRACE_WRITERS_H

#include <stdio.h>

#include "engine/trace.h"

enum { REPLAY_MOST_EVENTS = 1 << 17 };

typedef struct traced_run {
    hop_scope *scope;
    const char *title;
    const char *failure; /* or NULL */
    const hop_topology *topology;
    const trace_event *events; /* as trace_collect orders them */
    size_t count;
    const outages *down;  /* during the run */
    uint32_t buffer, vcs; /* 0 without flow control */
} traced_run;

hop_status trace_write_lines(FILE *out, const traced_run *run);
hop_status trace_write_text(FILE *out, const traced_run *run);
hop_status trace_write_replay(FILE *out, const traced_run *run);

/* A packet's payload as its program describes it, or else as signed numbers, with "..." for those
 * that the trace did not keep. */
typedef struct payload_text {
    char text[TRACE_WORDS * 21 + 32];
} payload_text;

payload_text payload_of(const trace_event *hop);

static inline const char *fate_of(const trace_event *hop)
{
    return hop->fate == TRACE_LOSS ? "lost" : hop->fate == TRACE_COPY ? "duplicated" : "";
}

#endif
