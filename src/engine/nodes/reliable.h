/* --reliable: two layers that number packets, acknowledge them, send them again, and pass each on
 * once and in order. All that they send takes the links as any packet does.
 *
 * The link layer mends what chance does to a crossing, and resends after a time-out. Doing that at
 * each hop keeps long routes as cheap as short ones. It cannot bring back what an outage takes, so
 * where there are outages, a message is also numbered from its source to its destination. That
 * layer needs no time-out: its source resends whenever the routes change. What a node has yet to
 * resend survives its failure, as its state does. */
#ifndef ENGINE_NODES_RELIABLE_H
#define ENGINE_NODES_RELIABLE_H

#include "engine/nodes/timed.h"

/* The words at an executor's `sequence_at`. The port is the source's, for a message to a neighbour,
 * which is routed only while that link is down; otherwise HOP_NO_PORT. */
enum { MESSAGE_SEQUENCE, MESSAGE_PORT, MESSAGE_WORDS };

static inline bool reliable_on_links(const fault_model *faults)
{
    return faults->reliable && (faults_by_chance(faults) || faults->down.count == 0);
}

static inline bool reliable_end_to_end(const fault_model *faults)
{
    return faults->reliable && faults->down.count > 0;
}

/* A packet's place in its queue: acknowledgements go first, and then what is resent. */
uint64_t reliable_priority(const envelope *packet, uint64_t own);

/* Whether an event is the time-out of a packet that has been acknowledged. The second takes such
 * events off the front of the calendar, so that they do not prolong the phase. */
bool reliable_is_void(const void *user, const event *due);
void reliable_drop_void(executor *self);

/* The link layer. The first is for a packet that has entered its link, which it leaves free at
 * `free_at`; the second for an acknowledgement or a resent packet whose link is down. The others
 * are the current node's. */
void reliable_enter_link(executor *self, size_t index, hop_id node, packet_id id, hop_time free_at);
void reliable_turn_aside(executor *self, size_t index, packet_id id);
void reliable_receive_on_link(executor *self, packet_id id, hop_port port);
void reliable_resend_on_link(executor *self, packet_id id);

/* The upper layer, at the current node. The first makes a message routed, if it has a port, numbers
 * it and keeps a copy. */
void reliable_send_message(executor *self, packet_id id, hop_port port);
void reliable_receive_message(executor *self, packet_id id, hop_port port);
void reliable_resend_message(executor *self, packet_id id);

/* The same for a program that relays, whose packets need no order. The second acknowledges the
 * packet in hand as it leaves the network, and is false if it has done so before. */
void reliable_launch(executor *self, const hop_message *message);
bool reliable_land(executor *self, hop_id source, hop_id to);

#endif
