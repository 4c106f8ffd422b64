/* Querying a topology and defining a family. No call is collective; only hop_spec_number fails. */
#ifndef HOPSTEP_TOPOLOGY_H
#define HOPSTEP_TOPOLOGY_H

#include <hopstep/base.h>

/* A simple undirected graph on nodes 0..N-1. It belongs to the command that loaded it. */
typedef struct hop_topology hop_topology;

typedef enum hop_link_class { HOP_INTRA, HOP_INTER } hop_link_class;

HOP_API hop_id hop_topology_nodes(const hop_topology *topology);

/* The topology owns it. It is "faulty" with faults, and otherwise "switched" with --terminals. */
HOP_API const char *hop_topology_family(const hop_topology *topology);

/* Whether it is a member of this family, without faults or --terminals. A member may belong to a
 * second family: bsn-mot:3 is also a bsn. */
HOP_API bool hop_topology_is(const hop_topology *topology, const char *family);

/* What is known of a topology without a search. The topology owns what the pointers point to. */
typedef struct hop_facts {
    const char *spec; /* as in the record: "hypercube:4" */
    hop_id nodes;
    hop_id terminals; /* the nodes that hold data, compute and send; all, without switches */
    hop_id switches;  /* the others, which only forward; --among all counts them as both */
    uint64_t edges;
    hop_port ports;             /* the most that a node has */
    bool connected;             /* as every member of its family is; if false, it still may be */
    bool two_level;             /* it has link classes */
    uint64_t diameter;          /* by the family's formula, or HOP_UNKNOWN */
    const hop_topology *intact; /* the same without its faults; itself if it has none */

    /* How a member is built; zero where it does not apply. With --terminals the sides are those of
     * the switches. */
    const hop_id *sides; /* mesh, torus: the slowest coordinate first; line, ring: one side */
    unsigned side_count;
    hop_id side;               /* the n of mct, mmt, omult, crossbar and a two-dimensional mot */
    const hop_topology *group; /* of bsn, otis and bsn-mot */
    hop_id groups; /* of those and dragonfly: equal runs of the switches, or else of the nodes */
} hop_facts;

HOP_API hop_facts hop_topology_facts(const hop_topology *topology);

/* The terminals in ascending order, and a node's place among them; HOP_NO_NODE for none. */
HOP_API hop_id hop_topology_terminal(const hop_topology *topology, hop_id index);
HOP_API hop_id hop_topology_terminal_index(const hop_topology *topology, hop_id node);

static inline bool hop_topology_is_terminal(const hop_topology *topology, hop_id node)
{
    return hop_topology_terminal_index(topology, node) != HOP_NO_NODE;
}

/* The switches in ascending order; HOP_NO_NODE past them. These two tell how the machine is built,
 * so --among all does not change them. */
HOP_API hop_id hop_topology_switch(const hop_topology *topology, hop_id index);
HOP_API bool hop_topology_is_switch(const hop_topology *topology, hop_id node);

/* Faults renumber the surviving nodes from 0, in their old order. These give a node's id in the
 * intact topology, and the reverse, which is HOP_NO_NODE for a node that has failed. */
HOP_API hop_id hop_topology_intact_id(const hop_topology *topology, hop_id node);
HOP_API hop_id hop_topology_surviving_id(const hop_topology *topology, hop_id intact_id);

/* A node's ports are 0..hop_topology_ports()-1; an empty one has the neighbour HOP_NO_NODE. */
HOP_API hop_port hop_topology_ports(const hop_topology *topology, hop_id node);
HOP_API hop_id hop_topology_neighbor(const hop_topology *topology, hop_id node, hop_port port);
HOP_API hop_port hop_topology_degree(const hop_topology *topology, hop_id node); /* ports in use */

/* The neighbours at all its ports at once, which is quicker. Returns the number of ports; there
 * must be room for those of hop_facts. */
HOP_API hop_port hop_topology_neighbors(const hop_topology *topology, hop_id node,
                                        hop_id *neighbors);

/* The port of `node` that leads to `neighbor`, and the neighbour's port for the edge at `port`.
 * HOP_NO_PORT if there is no such edge. */
HOP_API hop_port hop_topology_port_to(const hop_topology *topology, hop_id node, hop_id neighbor);
HOP_API hop_port hop_topology_return_port(const hop_topology *topology, hop_id node, hop_port port);

/* One member of a family. */
typedef struct hop_shape {
    void *data;     /* passed to the family's other callbacks; allocate it in the scope */
    hop_id nodes;   /* at least 1, at most 2^62 */
    uint64_t edges; /* leave it HOP_UNKNOWN to have them counted */
    hop_port ports; /* the most that a node has */
} hop_shape;

/* What a family is asked to create. It and its text are valid during `create`. */
typedef struct hop_spec hop_spec;

HOP_API hop_scope *hop_spec_scope(const hop_spec *spec);
HOP_API const void *hop_spec_user(const hop_spec *spec); /* the family's */

/* The text after "family:". */
HOP_API const char *hop_spec_text(const hop_spec *spec);

/* Reads that text as one number in a range, or fails with a message that gives the range. */
HOP_API hop_status hop_spec_number(const hop_spec *spec, uint64_t least, uint64_t most,
                                   uint64_t *number);

typedef struct hop_family {
    size_t size;            /* sizeof(hop_family) */
    const char *name;       /* "hypercube" */
    const char *parameters; /* "D" */
    const char *summary;    /* one line that says what the parameters mean */
    const char *numbering;  /* of nodes and ports */
    const char *example;    /* "hypercube:4" */

    hop_status (*create)(const hop_spec *spec, hop_shape *shape);

    /* HOP_NO_NODE for a border, a loop, or an edge that a lower port already has. */
    hop_id (*neighbor)(const void *data, hop_id node, hop_port port);

    /* The rest is optional. */

    /* The neighbour's port for the same edge. Without it the neighbour's ports are searched. */
    hop_port (*return_port)(const void *data, hop_id node, hop_port port);
    /* This node's number of ports, where they differ widely. */
    hop_port (*ports)(const void *data, hop_id node);
    /* The stateless routing rule: the port to take at `at`, which is not `to`. */
    hop_port (*route)(const void *data, hop_id at, hop_id to);
    /* Makes the network two-level. Both links of an edge have the same class. */
    hop_link_class (*link_class)(const void *data, hop_id node, hop_port port);
    /* Where to draw the node: y grows downwards, and close nodes are about 1 apart. */
    void (*position)(const void *data, hop_id node, double xy[2]);
    /* The node as the textbooks write it, for --labels native: UTF-8, and no two alike. */
    void (*label)(const void *data, hop_id node, char *text, size_t size);

    const struct hop_family_extras *extras; /* see family.h */
    const void *user;                       /* for hop_spec_user */
} hop_family;

#endif
