/* A loaded topology, and what the built-in families know beyond the public descriptor. */
#ifndef TOPOLOGY_TOPOLOGY_H
#define TOPOLOGY_TOPOLOGY_H

#include <hopstep/normal.h>

#include "base/scope.h"

#define MOST_NODES (UINT64_C(1) << 62)
enum { MOST_SIDES = 62 }; /* of a mesh or torus */

/* Measures by formula. Each starts as HOP_UNKNOWN, or NAN. */
typedef struct formulas {
    uint64_t min_degree, max_degree, diameter;
    uint64_t vertex_connectivity, edge_connectivity, bisection;
    uint64_t layout_area, switches, switched_ports;
    double mean_distance;
} formulas;

/* Where the columns of a normal algorithm sit on one row: column x is on the node
 * base + hop_rotate_left(x, rotation, D). */
typedef struct column_map {
    hop_id base;
    unsigned rotation; /* below D */
} column_map;

/* How a cube-like family hosts normal algorithms, on rows 0..D. The columns' home is row D. */
typedef struct normal_host {
    hop_crossing style;
    bool cyclic; /* row 0 is row D */
    unsigned (*dimension)(const void *data);
    column_map (*map)(const void *data, unsigned row);
} normal_host;

/* The nodes first..end-1. */
typedef struct id_range {
    hop_id first, end;
} id_range;

/* For a file, whose nodes go by their labels and never by their ids. */
typedef struct node_namer {
    hop_id (*find)(const void *data, const char *name); /* HOP_NO_NODE if there is none */
    bool (*all_numbers)(const void *data);              /* in plain decimal, below 2^63 */
} node_namer;

/* The routing rule's questions and answers for many packets, on at most 2^32 nodes. */
typedef struct route_batch {
    size_t count;
    const uint32_t *at, *to; /* never equal */
    hop_port *ports, *return_ports;
    uint32_t *next;
} route_batch;

enum { LONGEST_WHOLE_ROUTE = 128 }; /* in nodes */

/* All optional. */
typedef struct hop_family_extras {
    bool connected;        /* every member is */
    bool shortest_routes;  /* the routing rule takes shortest paths */
    bool same_return_port; /* an edge has the same port at both ends */
    const char *also_is;   /* a second family to which the member belongs */
    void (*formulas)(const void *data, formulas *known);
    const normal_host *normal;
    void (*route_many)(const void *data, const route_batch *batch);
    uint64_t (*distance)(const void *data, hop_id one, hop_id other);
    /* Edges between two disjoint ranges, where counting them one by one would take long. */
    uint64_t (*edges_between)(const void *data, id_range one, id_range other);
    /* The length of a wire in the family's layout, for --wire-delay. */
    uint64_t (*wire_length)(const void *data, hop_id node, hop_port port);
    /* The textbook's route, where it counts its hops and so differs from the stateless rule.
     * Returns the number of nodes in the path, both ends included. */
    size_t (*whole_route)(const void *data, hop_id from, hop_id to, hop_id *path);
    /* A good partition: either the same range of every row of `period` ids, or a part for each
     * node. Parts with close numbers are close in the network. Without both: blocks of ids. */
    hop_id (*period)(const void *data);
    int (*part)(const void *data, hop_id node, int parts);
    const node_namer *namer;
    /* Takes from copies of the descriptors what this one member lacks, or adds to them. */
    void (*refine)(const void *data, hop_family *family, struct hop_family_extras *extras);
    /* Sets the fields that say how the member is built. */
    void (*describe)(const void *data, hop_topology *topology);
} hop_family_extras;

struct hop_topology {
    const hop_family *family;
    const hop_family_extras *extras; /* never NULL */
    const void *data;
    const char *spec; /* as in the record */
    hop_id nodes;
    uint64_t edges;
    hop_port ports; /* the most that a node has */
    bool two_level;
    bool native_labels;
    const struct label_entry *by_label; /* see topology_use_labels */

    /* How a member is built; zero where it does not apply. */
    const hop_id *sides; /* mesh, torus: the slowest coordinate first; line, ring: one side */
    unsigned side_count;
    hop_id side;                /* the n of mct, mot, mmt, omult and crossbar */
    const hop_topology *factor; /* of bsn, otis and bsn-mot: one group */
    const hop_topology *intact; /* of a topology with faults: see faults.h */
    id_range terminals;         /* the nodes that traffic runs between; empty for all */
    const hop_id *terminal_ids; /* ascending; `terminals` then indexes it */
};

/* Makes a topology of a shape, and counts its edges if they are unknown. `spec` is kept. */
hop_status topology_create(hop_scope *scope, const hop_family *family, const hop_shape *shape,
                           const char *spec, hop_topology **topology);

/* The topology without its faults, if it has any. */
static inline const hop_topology *topology_intact(const hop_topology *topology)
{
    return topology->intact ? topology->intact : topology;
}

static inline bool topology_is_complete(const hop_topology *topology)
{
    const hop_id nodes = topology->nodes;
    return (nodes - 1) >> 32 == 0 && topology->edges == nodes * (nodes - 1) / 2;
}

static inline hop_id topology_terminal_count(const hop_topology *topology)
{
    const hop_id count = topology->terminals.end - topology->terminals.first;
    return count > 0 ? count : topology->nodes;
}

/* `index` is below topology_terminal_count. */
static inline hop_id topology_terminal(const hop_topology *topology, hop_id index)
{
    const hop_id at = topology->terminals.first + index;
    return topology->terminal_ids ? topology->terminal_ids[at] : at;
}

static inline bool topology_is_terminal(const hop_topology *topology, hop_id node)
{
    return hop_topology_terminal_index(topology, node) != HOP_NO_NODE;
}

static inline hop_port topology_ports(const hop_topology *topology, hop_id node)
{
    return topology->family->ports ? topology->family->ports(topology->data, node)
                                   : topology->ports;
}

/* `port` is below topology_ports. */
static inline hop_id topology_neighbor(const hop_topology *topology, hop_id node, hop_port port)
{
    return topology->family->neighbor(topology->data, node, port);
}

/* The neighbour's port for the edge at a port that is not empty. */
static inline hop_port topology_return_port(const hop_topology *topology, hop_id node,
                                            hop_port port)
{
    if (topology->extras->same_return_port)
        return port;
    if (topology->family->return_port)
        return topology->family->return_port(topology->data, node, port);
    return hop_topology_port_to(topology, topology_neighbor(topology, node, port), node);
}

static inline hop_link_class topology_link_class(const hop_topology *topology, hop_id node,
                                                 hop_port port)
{
    return topology->two_level ? topology->family->link_class(topology->data, node, port)
                               : HOP_INTRA;
}

/* By the family's formula, or else along its rule, which need not be the shortest way. The family
 * must have one of the two. */
uint64_t topology_distance(const hop_topology *topology, hop_id at, hop_id to);

/* Visits each edge once, from its lower end. Start with {.topology = ...}. */
typedef struct edge_walk {
    const hop_topology *topology;
    hop_id from, to;
    hop_port port; /* of `from` */
} edge_walk;
bool edge_walk_next(edge_walk *walk);

formulas topology_formulas(const hop_topology *topology);

/* Fails with HOP_NO_RESOURCE past these sizes. `what` has the limit: "a picture". */
hop_status topology_require_within(hop_scope *scope, const hop_topology *topology, int nodes,
                                   int edges, const char *what);

#endif
