/* What all executors of routed programs ask of a router, and what they tell it. */
#ifndef ENGINE_ROUTED_JUNCTION_H
#define ENGINE_ROUTED_JUNCTION_H

#include <inttypes.h>

#include <hopstep/node.h>

#include "engine/routed.h"

struct hop_junction {
    network *network;
    hop_id at;
    hop_id source; /* of the packet; needed only where the topology has no rule */

    /* One has the queues' lengths; none for an oblivious router. */
    const struct flit_executor *buffers;
    const hop_node *node;
    const struct backlog *backlog;
    uint32_t slot; /* of the node's port 0 in that */

    /* A route that has been looked up in advance; at worst that to `at`, which has no port. */
    hop_port known_port;
    hop_id known_target;
    /* Optional. Its high half gets any other node to which the router asks the way. */
    hop_word *word;
};

static inline bool routed_has_tags(const hop_routed *program)
{
    return program->router && !program->router->oblivious;
}

static inline uint32_t routed_tag_words(const hop_routed *program)
{
    return routed_has_tags(program) ? sizeof(hop_tag) / sizeof(hop_word) : 0;
}

static inline bool routed_has_priorities(const hop_routed *program)
{
    return program->priority || (program->router && program->router->prioritized);
}

static inline bool routed_is_measured(const hop_transit *transit, hop_word first_word)
{
    return first_word - transit->first <= transit->last - transit->first;
}

/* For a packet at its source, whose first word this is. */
static inline hop_tag routed_launch(const hop_routed *program, hop_id from, hop_id to,
                                    hop_word word)
{
    hop_tag tag = {0};
    if (routed_has_tags(program) && program->router->launch)
        program->router->launch(program->router_data, &(hop_parcel){from, to, word}, &tag);
    return tag;
}

typedef hop_port router_choice(const void *data, const hop_junction *junction, hop_id to,
                               hop_tag *tag);

router_choice routed_take_route;

static inline router_choice *routed_chooser(const hop_routed *program)
{
    return program->router && program->router->choose ? program->router->choose : routed_take_route;
}

/* Fails the phase, and returns false, if a node hands over a packet for one that does not exist. */
static inline bool routed_check_destination(network *net, hop_id from, hop_id to)
{
    if (to < net->topology->nodes)
        return true;
    if (to == HOP_NO_NODE)
        clock_fail(net, from, "`take` gives its packet no destination");
    else
        clock_fail(net, from, "it sends to node %" PRIu64 ", which does not exist", to);
    return false;
}

/* Whether a node may hand over its packet of this number, from 1, in this step. */
static inline bool routed_may_take(network *net, hop_id from, uint64_t number)
{
    enum { MOST_UNDECLARED = 1 << 24 };
    return number % EVENTS_BETWEEN_LOOKS != 0 ||
           clock_lets_repeat(net, from, number, net->routed_packets + MOST_UNDECLARED,
                             "handing over packets");
}

/* Allocates the program's list of contention, unless it has been; NULL after recording a failure.
 */
uint64_t *routed_contention(const network *net, hop_contention *counts);

#endif
