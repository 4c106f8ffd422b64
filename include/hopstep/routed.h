/* Routed programs: nodes hand packets over, and a router takes them to their destinations. The
 * nodes on the way do nothing, so the engine moves packets in bulk, many times faster than those of
 * a node program. */
#ifndef HOPSTEP_ROUTED_H
#define HOPSTEP_ROUTED_H

#include <hopstep/router.h>

struct hop_message;

/* Where and when a packet left the network. It was delivered if `at` is `to`. */
typedef struct hop_outcome {
    hop_id at, to;
    hop_time step;
    const hop_word *words; /* its header, and then its payload */
    bool dropped;          /* at a full queue, and not by the router */
} hop_outcome;

/* For each of this rank's queues, in no stated order, the packets that found another in it or on
 * its link. A node with one port has one queue, of which all packets count. The list stays empty
 * until a packet is counted. */
typedef struct hop_contention {
    uint64_t *packets;
    size_t queues;
} hop_contention;

/* The steps that packets spend on links and not in queues, summed on this rank. Only those count
 * whose first word is from `first` to `last`. Jitter is in neither sum. */
typedef struct hop_transit {
    hop_word first, last;
    uint64_t propagation;  /* the links' delays */
    uint64_t transmission; /* what the packets' lengths add to those */
} hop_transit;

/* Nodes are given by their index, as hop_run_local_node takes it. In a step, a node passes on its
 * arrivals, by port, before it hands over packets of its own. */
typedef struct hop_routed {
    size_t size; /* sizeof(hop_routed) */
    void *user;
    /* Of every packet, and at least one in all. Only the payload's `words` are counted. */
    uint32_t header_words, words;

    /* The step of a node's first packet. Any past step means now, and HOP_UNKNOWN never. The nodes
     * are asked in ascending order, and what one has due now is taken before the next is asked. */
    hop_time (*first_due)(void *user, size_t index);
    /* Gives the destination of the packet that is due, and its header followed by its payload.
     * Returns the step of the node's next packet. A node that hands over 2^24 more in one step than
     * hop_routed_expect_packets has declared is taken to be in a loop, and fails the run. */
    hop_time (*take)(void *user, size_t index, hop_id *to, hop_word *words);
    /* Gets packets that have left the network at this rank's nodes, in an order and in portions
     * that depend on the ranks and the engine. The pointers are valid during the call. */
    void (*end)(void *user, const hop_outcome *outcomes, size_t count);

    /* The rest is optional. */

    uint64_t bytes; /* the length that is counted in place of the payload's, as in a hop_message */

    /* NULL takes the topology's routes. A packet's first word is that of its hop_parcel.
     * The engine calls only the router's `launch` and `choose`. The caller allocates its
     * `data_size` zeroed bytes and calls its `plan` and `setup`, also for one that hop_run_choose
     * gave. */
    const hop_router *router;
    const void *router_data;
    /* Lower leaves a queue first. It takes the place of the router's priorities. */
    uint64_t (*priority)(void *user, hop_id at, hop_id to);
    /* A packet that finds this many waiting for its link is dropped; 0 for no limit. */
    uint32_t queue_limit;
    hop_contention *contention; /* zeroed, to be filled */
    hop_transit *transit;       /* to be added to */

    /* It may run under --buffer, if its `plan` stage calls hop_routed_expect_packets. `take` is
     * then called when the source's link is ready, which may be long after the packet was due, and
     * priorities, `queue_limit`, `contention` and `describe` have no effect. */
    bool takes_buffers;

    /* For traces: what the packets are called, a node's state in a few words, and as in a
     * hop_program a payload. */
    const char *type_name;
    void (*describe)(const void *user, size_t index, char *text, size_t size);
    void (*describe_payload)(const void *user, const struct hop_message *message, char *text,
                             size_t size);

    struct hop_routed_executor *prepared; /* by hop_routed_prepare */
} hop_routed;

/* Collective, for the `run` stage. Runs one phase, until no packet is left or due. */
HOP_API hop_status hop_run_routed(hop_run *run, hop_routed *program);

/* For the `plan` stage, in place of hop_run_expect_packets: at its busiest, the program has so many
 * packets under way on all ranks. It needs no callbacks yet, other than `priority`. */
HOP_API void hop_routed_expect_packets(hop_run *run, const hop_routed *program, double packets);

/* Optional, for the `setup` stage, and not collective. Brings in the memory for one phase in which
 * this rank starts with so many packets, so that its page faults are not timed. The
 * program must then stay where and as it is until it has run. */
HOP_API hop_status hop_routed_prepare(hop_run *run, hop_routed *program, size_t packets);

#endif
