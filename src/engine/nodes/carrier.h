/* --on: a host network carries the packets of a guest. Each guest step is routed on the host to
 * its last arrival, so the guest keeps its own time and order of delivery. */
#ifndef ENGINE_NODES_CARRIER_H
#define ENGINE_NODES_CARRIER_H

#include "engine/program.h"

typedef struct manifest_entry {
    hop_id node, neighbor;
    size_t slot; /* among the packets */
} manifest_entry;

/* Start with the host, opened, and the map. A guest node must be on the rank of its host node. */
typedef struct carrier {
    network host;
    const hop_id *map; /* for each guest node its host node */

    executor *guest, *ferry;        /* the ferry runs on the host */
    vector packets;                 /* this step's */
    vector manifest;                /* their order */
    hop_time guest_time, host_time; /* at which the last guest step was, or is being, carried */
} carrier;

/* Collective; around the life of a guest's executor. */
hop_status carrier_begin(executor *guest);
void carrier_end(executor *guest);

/* Where to write a packet that leaves `node` for `neighbor`; NULL after recording a failure. */
struct envelope *carrier_load(executor *guest, hop_id node, hop_port port, hop_id neighbor);

/* Collective. Brings this step's packets to the guest's next inboxes. */
hop_status carrier_deliver(executor *guest);

#endif
