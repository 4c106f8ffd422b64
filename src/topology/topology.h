/* A loaded topology. */
#ifndef TOPOLOGY_TOPOLOGY_H
#define TOPOLOGY_TOPOLOGY_H

#include <hopstep/family.h>
#include <hopstep/names.h>

#include "base/scope.h"

#define MOST_NODES (UINT64_C(1) << 62)
#define TOPOLOGY_LIMITS "a topology has at most 2^62 nodes, and fewer than 2^63 edges"
enum { MOST_SIDES = 62 }; /* of a mesh or torus */

struct hop_topology {
    const hop_family *family;
    const hop_family_extras *extras; /* never NULL */
    const void *data;
    hop_scope *scope; /* that owns it */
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
    hop_id groups;              /* as in hop_facts */
    const hop_topology *fabric; /* under --terminals: the switches alone; see terminals.h */
    const hop_topology *intact; /* of a topology with faults: see faults.h */

    hop_node_set terminals; /* as the family or file marks them; empty if it has no switches */
    bool among_all;         /* the switches take part as if they were terminals */
};

/* Makes a topology of a shape, and counts its edges if they are unknown. `spec` is kept. */
hop_status topology_create(hop_scope *scope, const hop_family *family, const hop_shape *shape,
                           const char *spec, hop_topology **topology);

/* The topology without its faults, if it has any. */
static inline const hop_topology *topology_intact(const hop_topology *topology)
{
    return topology->intact ? topology->intact : topology;
}

/* The same without the terminals of --terminals too: what the spec alone describes. */
static inline const hop_topology *topology_core(const hop_topology *topology)
{
    const hop_topology *const intact = topology_intact(topology);
    return intact->fabric ? intact->fabric : intact;
}

/* Those of --terminals, which come before the core's nodes among the intact ids. */
static inline hop_id topology_added_terminals(const hop_topology *topology)
{
    return topology_intact(topology)->nodes - topology_core(topology)->nodes;
}

static inline bool topology_is_complete(const hop_topology *topology)
{
    const hop_id nodes = topology->nodes;
    return (nodes - 1) >> 32 == 0 && topology->edges == nodes * (nodes - 1) / 2;
}

/* The set's member, and the node outside it, with so many below it. */
static inline hop_id node_set_member(const hop_node_set *set, hop_id index)
{
    return set->members ? set->members[index] : index;
}
hop_id node_set_outsider(const hop_node_set *set, hop_id index);

static inline hop_id topology_switch_count(const hop_topology *topology)
{
    return topology->terminals.count > 0 ? topology->nodes - topology->terminals.count : 0;
}

/* The terminals as algorithms see them. The topology owns the members. */
static inline hop_node_set topology_participants(const hop_topology *topology)
{
    return topology->terminals.count > 0 && !topology->among_all
               ? topology->terminals
               : (hop_node_set){.count = topology->nodes};
}

static inline hop_id topology_terminal_count(const hop_topology *topology)
{
    return topology_participants(topology).count;
}

/* `index` is below topology_terminal_count. */
static inline hop_id topology_terminal(const hop_topology *topology, hop_id index)
{
    const hop_node_set terminals = topology_participants(topology);
    return node_set_member(&terminals, index);
}

/* Whether the edge has a marked terminal at an end. --among all does not change that. */
static inline bool topology_is_terminal_link(const hop_topology *topology, hop_id one, hop_id other)
{
    return topology_switch_count(topology) > 0 &&
           !(hop_topology_is_switch(topology, one) && hop_topology_is_switch(topology, other));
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

hop_formulas topology_formulas(const hop_topology *topology);

/* Fails with HOP_NO_RESOURCE past these sizes. `what` has the limit: "a picture". */
hop_status topology_require_within(hop_scope *scope, const hop_topology *topology, int nodes,
                                   int edges, const char *what);

#endif
