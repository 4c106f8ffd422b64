/* The link crossings that each access costs, for `result.max_hops_per_access`. The engine forwards
 * a message without telling the program, so one of its two ends charges the route's length to its
 * own latest access. The engine's count of packets, less those that --reliable adds, must then
 * confirm the sum of all charges. */
#ifndef ALGORITHMS_MUTEX_HOPS_H
#define ALGORITHMS_MUTEX_HOPS_H

#include "algorithms/mutex/contender.h"

/* Whether a figure may ask for a table of all distances. */
bool has_cheap_distances(const hop_topology *topology);

/* For `plan`: whether the lengths of the routes can be had at little cost. */
bool hops_plan(hop_run *run, const contest *rules);

/* Returns the hops that a relayed answer takes along, for the first word of its header. */
hop_word hops_send(const turn *self, hop_id to, uint16_t type);

/* A multicast, and its answers if they are merged. */
void hops_multicast(const turn *self, uint16_t type);

/* A message that has travelled alone. */
void hops_receive(const turn *self, hop_id from, const hop_packet *packet);

/* The node is about to wait or to enter, at one of which the account of an access closes. */
void hops_change_phase(const turn *self, hop_peer_phase phase);

/* Collective. */
hop_status hops_report(hop_run *run, const contest *rules, void *states);

#endif
