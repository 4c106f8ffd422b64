/* Routers: the decisions that take packets to their destinations in `route` and `traffic`. */
#ifndef HOPSTEP_ROUTER_H
#define HOPSTEP_ROUTER_H

#include <hopstep/algorithm.h>

/* A packet as its source hands it over. No two of a run have the same word. */
typedef struct hop_parcel {
    hop_id from, to;
    hop_word word;
} hop_parcel;

/* What a router writes on a packet. It starts zeroed and travels along, uncounted. */
typedef struct hop_tag {
    hop_word notes[2];
    uint64_t priority; /* with a prioritized router, lower leaves a queue first */
} hop_tag;

/* The node at which a packet is. It is valid during one call of `choose`.
 * The calls on it are not collective and cannot fail. */
typedef struct hop_junction hop_junction;

HOP_API hop_id hop_junction_node(const hop_junction *junction);

/* The port of the topology's own route to a node, for this packet; HOP_NO_PORT if this is it, or no
 * path leads there. For distances and terminals, a router keeps the run that its `plan` gets: see
 * routes.h and topology.h. */
HOP_API hop_port hop_junction_route(const hop_junction *junction, hop_id to);

/* Packets for this port that wait, or that entered the link in this step; under --buffer, the
 * credits that the port lacks. An oblivious router always gets 0. */
HOP_API uint64_t hop_junction_queue(const hop_junction *junction, hop_port port);

/* The batches that a router can deliver. In a permutation, no two packets leave or reach one node;
 * in a full one, each source sends. */
typedef enum hop_batch { HOP_ANY_BATCH, HOP_PERMUTATION, HOP_FULL_PERMUTATION } hop_batch;

struct hop_routed;

/* Every callback is optional, and gets the same `data_size` bytes, zeroed at first. */
typedef struct hop_router {
    size_t size;         /* sizeof(hop_router) */
    const char *name;    /* for --router */
    const char *summary; /* one line */
    size_t data_size;
    const void *user; /* `plan` finds it in the descriptor, which hop_run_choose returns */

    /* The port depends only on the node, the destination and the route. Such a router has no tags,
     * is not asked at the destination, and is the fastest. */
    bool oblivious;
    bool prioritized;
    bool needs_batch; /* plans for the parcels that `setup` gets, so cannot serve `traffic` */

    /* As an algorithm's stages of the same names. The parcels are those that leave this rank's
     * nodes, by ascending source and then word; they last as long as the run. */
    hop_status (*plan)(hop_run *run, void *data);
    hop_status (*setup)(hop_run *run, void *data, const hop_parcel *parcels, size_t count);

    /* Called once for each packet, at its source. */
    void (*launch)(const void *data, const hop_parcel *parcel, hop_tag *tag);

    /* Called at the source and at each node that the packet reaches. With HOP_NO_PORT it stays:
     * it is delivered if this is `to`, and otherwise given up. NULL takes the topology's route. */
    hop_port (*choose)(const void *data, const hop_junction *junction, hop_id to, hop_tag *tag);

    /* Takes this one's place in `traffic`, where what suits a batch may not. */
    const struct hop_router *steady;

    /* The rest is for a router that suits one kind of network or batch. Its callbacks follow
     * `plan`, and those that take a run are collective. */

    hop_batch takes; /* any other is refused, as is `traffic` */
    /* Packets run between the terminals, or a switching network's inputs and outputs, unless they
     * run between the homes of a normal algorithm's columns, or from so many first nodes of a
     * switching network to as many last ones. */
    bool between_columns;
    hop_id (*inputs)(const void *data);

    /* For the record's `bounds`: the steps of any batch that is not empty, or HOP_UNKNOWN. */
    hop_time (*expected_steps)(const void *data);
    /* Moves the batch that `setup` got in phases of its own, and tells the program's `end`. */
    hop_status (*deliver)(hop_run *run, void *data, const struct hop_routed *program);
    /* Writes --output, in place of the list of arrivals. */
    hop_status (*write)(hop_run *run, const void *data, const char *path);

    /* Under --buffer, classes of virtual channels prevent deadlock. Without the rest, a packet's
     * class is the number of links between routers that it has crossed, and there are as many as
     * the topology's longest route has links. A class past the last counts as the last. */

    /* Asked after `plan`, and again after `setup`. */
    uint64_t (*classes)(const void *data, uint64_t longest_route);
    /* After `choose` has given a port that leads to a router. */
    uint64_t (*choose_class)(const void *data, hop_id at, hop_port port, hop_id to,
                             const hop_tag *tag);
    /* It takes the topology's route to the last node that it has asked the way to. Then one class
     * is enough for each such leg, and the engine divides that as the topology needs. */
    bool follows_routes;
} hop_router;

#endif
