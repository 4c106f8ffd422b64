/* Timed sending under the faults of engine/faults.h: packets that are lost or turned aside, and
 * nodes that are down. */
#ifndef ENGINE_NODES_LOSSES_H
#define ENGINE_NODES_LOSSES_H

#include "engine/nodes/timed.h"

/* True if the current node is down. It then gets no callbacks, but keeps its state, and this start,
 * timer or call of `sent` happens at its repair. */
bool losses_put_off(executor *self, event_kind kind, uint64_t tag);

/* Before the turns of a step, and after a phase: has the routes avoid what is down. */
void losses_follow_outages(executor *self);

/* For hop_node_route, where outages have cut the current node off from another. Programs count on a
 * network that was connected, so they get a port of the way there was, up to the link that is down.
 */
hop_port losses_port_to_cut(executor *self, hop_id source, hop_id to);

/* Ends a packet at one of this rank's nodes: on the link that it has just entered, in the step
 * `when`, or for HOP_NO_PORT in the node. */
void losses_lose(executor *self, size_t index, packet_id id, hop_port port, fault_kind cause,
                 hop_time when);

/* The types of a relayed packet. Once the link that its router has chosen is down, it follows the
 * routes: the router might lead it back there, and has noted on its tag that it has left. */
enum { BY_ROUTER, DETOURED };

/* Takes a packet whose link is down. One that is routed looks for another way in the next step. */
void losses_turn_aside(executor *self, size_t index, packet_id id);

/* For a packet that descends from a duplicate, and has joined so many in a queue of the current
 * node. Where every copy is passed on their number grows exponentially, and the run would fill the
 * memory long before its limit of steps. Unless the user has set that limit, this fails the node.
 */
void losses_watch_duplicates(executor *self, packet_id id, uint32_t waiting);

/* In place of timed_take, for all that the current node finds in its inbox. */
void losses_deliver(executor *self, packet_id id, hop_port port);

#endif
