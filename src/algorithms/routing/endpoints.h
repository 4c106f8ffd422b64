/* The numbered sources and sinks between which a pattern sends. They are those of the intact
 * topology, so that a fault does not change the pattern. */
#ifndef ALGORITHMS_ROUTING_ENDPOINTS_H
#define ALGORITHMS_ROUTING_ENDPOINTS_H

#include <hopstep/router.h>
#include <hopstep/table.h>

typedef enum endpoint_kind {
    AT_TERMINALS, /* or at all nodes, in a topology that has none */
    AT_BOTH_ENDS, /* of a switching network: from its first nodes to its last */
    AT_COLUMNS    /* the homes of a normal algorithm's columns */
} endpoint_kind;

typedef struct endpoints {
    const hop_topology *topology, *intact;
    endpoint_kind kind;
    hop_id count;
} endpoints;

/* The first row of a butterfly, a Benes network or a crossbar; 0 for any other network. */
hop_id switching_inputs(const hop_topology *intact);

/* After the router's `plan`, whose data this is. */
hop_status endpoints_of_router(hop_run *run, const hop_router *router, const void *data,
                               endpoints *ends);

/* Which source or sink a node is, or HOP_NO_NODE. At both ends, an input also stands for the
 * output of the same number. These take an id of the intact topology. */
hop_id endpoint_source_number(const endpoints *ends, hop_id intact_node);
hop_id endpoint_sink_number(const endpoints *ends, hop_id intact_node);

/* The node of a sink, or HOP_NO_NODE if it has failed. */
hop_id endpoint_sink(const endpoints *ends, hop_id number);

/* The first two fields of a table of pairs. */
#define PAIR_HEADINGS                               \
    "from source src origin orig sender start u s", \
        "to destination dest dst target receiver end v d"

typedef struct pair_reader {
    const endpoints *ends;
    uint64_t rows, from_failed_nodes;
} pair_reader;

/* Reads those, and refuses a node that is no source or no sink. One that has failed is HOP_NO_NODE.
 */
hop_status endpoints_read_pair(pair_reader *reader, const hop_table *in, hop_id *from, hop_id *to);

#endif
