/* What a family may know about its members beyond hop_family's callbacks. It saves searches, and
 * gives a network the speed of the built-in ones. All of it is optional. hopstep takes it on trust,
 * so compare a run with --engine reference, or with the exported graph. Every callback gets the
 * shape's `data`; none is collective or can fail. */
#ifndef HOPSTEP_FAMILY_H
#define HOPSTEP_FAMILY_H

#include <hopstep/normal.h>
#include <hopstep/units.h>

/* Measures by formula, as `info` names them. Each starts as HOP_UNKNOWN, or NAN. */
typedef struct hop_formulas {
    uint64_t min_degree, max_degree, diameter;
    uint64_t vertex_connectivity, edge_connectivity, bisection;
    uint64_t switches, switched_ports;
    double mean_distance;
    /* Where there are switches. The first counts the edges with a terminal at an end. */
    uint64_t terminal_edges, terminal_diameter, switch_diameter;
    double terminal_mean_distance, switch_mean_distance;
} hop_formulas;

/* Where the columns of a normal algorithm are on one row: column x is on the node
 * base + hop_rotate_left(x, rotation, D). */
typedef struct hop_column_map {
    hop_id base;
    unsigned rotation; /* below D, and 0 on row D */
} hop_column_map;

/* How a cube-like family hosts normal algorithms, on the rows 0..D. With HOP_CROSS_ANY_BIT, port b
 * crosses bit b. It needs both callbacks. */
typedef struct hop_normal_host {
    hop_crossing style; /* not HOP_CROSS_ROUTED */
    bool cyclic;        /* row 0 is row D */
    unsigned (*dimension)(const void *data);
    hop_column_map (*map)(const void *data, unsigned row);
} hop_normal_host;

/* The nodes first..end-1. */
typedef struct hop_id_range {
    hop_id first, end;
} hop_id_range;

/* For nodes that go by their labels and never by their ids, as those of a file do. It needs both
 * callbacks, and the family's `label`. */
typedef struct hop_node_namer {
    hop_id (*find)(const void *data, const char *name); /* HOP_NO_NODE if there is none */
    bool (*all_numbers)(const void *data);              /* in plain decimal, below 2^63 */
} hop_node_namer;

/* The family's routing rule for many packets, on at most 2^32 nodes. For each, it gives the port,
 * the next node, and that node's port for the same edge. */
typedef struct hop_route_batch {
    size_t count;
    const uint32_t *at, *to; /* never equal */
    hop_port *ports, *return_ports;
    uint32_t *next;
} hop_route_batch;

/* A link's own values, either of which it may lack. Both links of an edge have the same. */
typedef struct hop_link_speed {
    hop_quantity delay, bandwidth;
} hop_link_speed;

typedef struct hop_point {
    uint64_t x, y;
} hop_point;

/* From a point of one node to a point of another, in three straight pieces, which may be empty. */
typedef struct hop_wire {
    hop_point points[4];
} hop_wire;

/* The network on a chip, in Thompson's grid. Nodes are rectangles of grid points. Wires follow the
 * grid's lines, and may cross each other but no node. `info --measure layout_area` checks that. */
typedef struct hop_vlsi_layout {
    hop_point (*size)(const void *data);               /* of the chip, in grid points */
    hop_point (*place)(const void *data, hop_id node); /* its least x and y */
    hop_point (*node_size)(const void *data);          /* NULL: a node is one point */
    hop_wire (*wire)(const void *data, hop_id node, hop_port port); /* NULL: all are straight */
} hop_vlsi_layout;

enum { HOP_LONGEST_WHOLE_ROUTE = 128 }; /* in nodes */

typedef struct hop_family_extras {
    bool connected;        /* every member is */
    bool shortest_routes;  /* the family has a routing rule, which takes shortest paths */
    bool same_return_port; /* an edge has the same port at both ends */
    bool scattered;        /* close ids are far apart, so it is partitioned as a file is */
    const char *also_is;   /* a second family, whose numbering and extras the member has */
    void (*formulas)(const void *data, hop_formulas *known);
    const hop_normal_host *normal;
    void (*route_many)(const void *data, const hop_route_batch *batch);
    uint64_t (*distance)(const void *data, hop_id one, hop_id other);
    /* Edges between two disjoint ranges, where counting them one by one would take long. */
    uint64_t (*edges_between)(const void *data, hop_id_range one, hop_id_range other);
    const hop_vlsi_layout *layout; /* for the area, and for --wire-delay */
    /* The roots of its trees, for the set of nodes `roots`; HOP_NO_NODE past the last. */
    hop_id (*root)(const void *data, hop_id index);
    /* They go before --delay, --bandwidth and their like. */
    hop_link_speed (*link_speed)(const void *data, hop_id node, hop_port port);
    /* The textbook's route, where it counts its hops and so differs from the stateless rule.
     * Returns the number of nodes in the path, both ends included. */
    size_t (*whole_route)(const void *data, hop_id from, hop_id to, hop_id *path);
    /* A good partition: either the same range of every row of `period` ids, or a part for each
     * node, from 0 to parts - 1. Parts with close numbers are close in the network. Without both:
     * blocks of ids. */
    hop_id (*period)(const void *data);
    int (*part)(const void *data, hop_id node, int parts);
    /* How many of the nodes below `node`, which may be N, a part has. Without it `part` fills a
     * table on every rank, and serves only up to 2^22 nodes. */
    hop_id (*part_below)(const void *data, int part, int parts, hop_id node);
    const hop_node_namer *namer;
    /* Takes from copies of the descriptors what this one member lacks, or adds to them. */
    void (*refine)(const void *data, hop_family *family, struct hop_family_extras *extras);
    /* Sets the facts that say how the member is built, and `terminals` if only the first so many
     * nodes are. The others are ignored. */
    void (*describe)(const void *data, hop_facts *facts);
} hop_family_extras;

#endif
