/* The ways to embed one topology in another. */
#ifndef GRAPH_CONSTRUCTIONS_H
#define GRAPH_CONSTRUCTIONS_H

#include "graph/embedding.h"

typedef struct construction {
    const char *name;
    const char *needs; /* the pairs to which it applies, for messages */
    bool (*applies)(const hop_topology *guest, const hop_topology *host);
    hop_id (*place)(const hop_topology *guest, const hop_topology *host, hop_id node);
} construction;

/* In the order of preference, ending with one that has no name. Each is one to one where the
 * guest is no larger than the host. */
extern const construction constructions[];

/* For any pair; fills `placed->map`. */
hop_status embedding_anneal(hop_scope *scope, const embedding *placed);
double embedding_anneal_bytes(const hop_topology *guest, const hop_topology *host);

/* Whether these are butterfly:D and ccc:D, where a column's first and last node share a host. */
bool construction_wraps_butterfly(const hop_topology *guest, const hop_topology *host);

#endif
