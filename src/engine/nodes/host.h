/* --on: a host network carries the packets of a guest. Each guest step is routed on the host to
 * its last arrival, so the guest keeps its own time and order of delivery. */
#ifndef ENGINE_NODES_HOST_H
#define ENGINE_NODES_HOST_H

#include "engine/nodes/packet.h"
#include "engine/program.h"

/* A guest's packet that the host has yet to carry. */
typedef struct guest_packet {
    hop_id node, neighbor;
    size_t at; /* among the words */
} guest_packet;

/* Start with the network, opened, and the map. A guest node must be on the rank of its host node.
 */
typedef struct host {
    network network;
    const hop_id *map; /* for each guest node its host node */

    executor *guest, *routing;      /* the second runs on the host */
    hop_vector packets, words;      /* of this guest step */
    hop_time guest_time, host_time; /* at which the last guest step was, or is being, carried */
} host;

/* Collective; around the life of a guest's executor. */
hop_status host_begin(executor *guest);
void host_end(executor *guest);

/* Where to write a packet of so many words from `node` to a port of `neighbor`; NULL after
 * recording a failure. */
envelope *host_load(executor *guest, hop_id node, hop_id neighbor, hop_port port, size_t words);

/* Collective. Brings the packets of the last step to the inboxes of the guest, an executor. */
hop_status host_carry(void *guest);

#endif
