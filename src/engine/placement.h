/* Which rank plays which node. A rank's nodes are indexed from 0 in ascending order. */
#ifndef ENGINE_PLACEMENT_H
#define ENGINE_PLACEMENT_H

#include "topology/topology.h"

/* Either computed: the ids are cut into rows of `period`, and a rank owns the same range of
 * every row (one row gives blocks, rows of one node a rank give the cyclic placement, and a
 * butterfly's rows give its columns). Or given by a rule, or by tables that every rank holds; a
 * rank then lists its own nodes. */
typedef struct placement {
    const char *name;
    int rank, ranks;
    hop_id nodes;
    size_t local_count;

    hop_id period;
    const hop_id *bounds; /* rank r owns bounds[r]..bounds[r+1]-1 of each row */
    hop_id first, width;  /* this rank's range; the width is 0 without rows */

    const struct part_rule *rule; /* or NULL */
    const int *owners;            /* for each node, or NULL */
    const uint32_t *indices;      /* for each node, its index on its owner */
    const hop_id *locals;         /* this rank's nodes */
} placement;

typedef struct location {
    int rank;
    size_t index;
} location;

/* What bounds[rank] will be, for a plan. */
hop_id placement_bound(hop_id period, int rank_count, int rank);

/* Each fills a placement of which `name`, `rank`, `ranks`, `nodes` and `period` are set. */
hop_status placement_by_rows(hop_scope *scope, placement *where);
hop_status placement_by_table(hop_scope *scope, const int *owners, placement *where);

/* Completes one that has a `rule`. */
hop_status placement_list_nodes(hop_scope *scope, placement *where);

location placement_search(const placement *where, hop_id node);

static inline location placement_locate(const placement *where, hop_id node)
{
    if (node - where->first < where->width)
        return (location){where->rank, node - where->first};
    return placement_search(where, node);
}

/* Whether the link to a neighbour, which may be HOP_NO_NODE, leads from this rank to another. */
static inline bool placement_is_cut(const placement *where, hop_id neighbor)
{
    return neighbor != HOP_NO_NODE && placement_locate(where, neighbor).rank != where->rank;
}

static inline hop_id placement_node(const placement *where, size_t index)
{
    if (index < where->width)
        return where->first + index;
    if (where->locals)
        return where->locals[index];
    return index / where->width * where->period + where->first + index % where->width;
}

/* How many of this rank's nodes are below `node`. */
size_t placement_count_below(const placement *where, hop_id node);

/* Adds to links_to[r] the links from this rank's nodes to those of each other rank r. It
 * refuses a dense network whose links it would take minutes to visit. */
hop_status placement_count_links(hop_scope *scope, const placement *where,
                                 const hop_topology *topology, uint64_t *links_to);

/* The share of the links that join two ranks, from a sample. Of the placement it needs only the
 * period, so it serves before that is filled. */
double placement_likely_cut(const placement *where, const hop_topology *topology);

#endif
