/* Embeddings: where each node of a guest sits in a host. */
#ifndef GRAPH_EMBEDDING_H
#define GRAPH_EMBEDDING_H

#include "comm/comm.h"
#include "topology/topology.h"

#define EMBEDDING_METHODS "identity|gray-code|in-order|double-rooted|columns|grid|heuristic"

/* The caller sets the first three fields, and may ask for a method. */
typedef struct embedding {
    const hop_topology *guest, *host;
    bool may_share;     /* a host node may take several guest nodes, as a larger guest needs */
    const char *method; /* one of EMBEDDING_METHODS, or "map" */
    hop_id *map;        /* for each guest node its host node; whole on every rank */
    /* For the heuristic: what each link of the guest's adjacency counts, about 1; or NULL. The
     * longest edge then matters no more than any other. */
    const double *weights;
} embedding;

/* What embedding_find needs on each rank, at most. */
double embedding_bytes(const hop_topology *guest, const hop_topology *host);

/* Not collective. Refuses a guest that is too large, or a method that does not apply. */
hop_status embedding_check(hop_scope *scope, const embedding *wanted);

/* Not collective. A known construction, or else a heuristic; the same on every rank. */
hop_status embedding_find(hop_scope *scope, embedding *placed);

/* Collective. Rank 0 reads a table with a guest node and its host node on each line. */
hop_status embedding_read(const comm *ranks, const hop_options *options, const char *path,
                          embedding *placed);

/* Not collective. Writes such a table. */
hop_status embedding_write(hop_scope *scope, const char *path, const embedding *placed);

/* Each guest edge takes a shortest path from its lower end: the host's rule, if that is one. */
typedef struct embedding_quality {
    uint64_t dilation;   /* the longest path */
    uint64_t congestion; /* the most paths on one host edge */
    uint64_t load;       /* the most guest nodes on one host node */
    uint64_t total_length, stretched_edges;
} embedding_quality;

/* Not collective. A host node with the most guests, and their number. */
hop_status embedding_busiest_host(hop_scope *scope, const embedding *placed, hop_id *host,
                                  uint64_t *load);

/* Not collective. Fails if the host does not connect the ends of a guest edge. */
hop_status embedding_measure(hop_scope *scope, const embedding *placed, embedding_quality *quality);

#endif
