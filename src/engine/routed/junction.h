/* What both executors of routed programs ask of a router, and what they tell it. */
#ifndef ENGINE_ROUTED_JUNCTION_H
#define ENGINE_ROUTED_JUNCTION_H

#include <hopstep/node.h>

#include "engine/routed.h"

struct hop_junction {
    network *network;
    hop_id at;
    size_t index;

    /* Either has the queues' lengths; neither for an oblivious router. */
    const hop_node *node;
    const struct backlog *backlog;

    /* A route that has been looked up in advance; HOP_NO_NODE for none. */
    hop_id known_target;
    hop_port known_port;
    hop_id *last_target; /* gets each other node to which the router asks the way */
};

static inline bool routed_has_tags(const hop_routed *program)
{
    return program->router && !program->router->oblivious;
}

static inline bool routed_has_priorities(const hop_routed *program)
{
    return program->priority || (program->router && program->router->prioritized);
}

static inline bool routed_follows_routes(const hop_routed *program)
{
    return !program->router || !program->router->choose;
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

static inline hop_port routed_choose(const hop_routed *program, const hop_junction *junction,
                                     hop_id to, hop_tag *tag)
{
    if (routed_follows_routes(program) || (program->router->oblivious && junction->at == to))
        return hop_junction_route(junction, to);
    return program->router->choose(program->router_data, junction, to, tag);
}

static inline uint64_t routed_priority(const hop_routed *program, hop_id at, hop_id to,
                                       const hop_tag *tag)
{
    return program->priority ? program->priority(program->user, at, to) : tag->priority;
}

/* Fails the phase, and returns false, if a node hands over a packet for one that does not exist. */
bool routed_check_destination(network *net, hop_id from, hop_id to);

/* Allocates the program's list of contention, unless it has been; NULL after recording a failure.
 */
uint64_t *routed_contention(const network *net, hop_contention *counts);

#endif
