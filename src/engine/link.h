/* What a link is: how long a packet takes on it, and what a crossing counts for. */
#ifndef ENGINE_LINK_H
#define ENGINE_LINK_H

#include "topology/topology.h"

/* The variants of the model; zeroed, it is the plain one. */
typedef struct model {
    bool one_port, wire_delay;
    hop_time inter_delay; /* 0 or 1 is plain */
    hop_time jitter;
} model;

bool model_is_plain(const model *variants);

/* The steps that a link takes, without jitter. */
hop_time model_delay(const model *variants, const hop_topology *topology, hop_id node,
                     hop_port port);

#endif
