/* What the nodes of a rank remember for --reliable: numbers in a hash table, so that only the
 * channels in use take memory. */
#ifndef ENGINE_NODES_CHANNELS_H
#define ENGINE_NODES_CHANNELS_H

#include <hopstep/base.h>

/* One node's end of its numbered traffic: over the link at a port, or with another node. */
typedef struct channel {
    uint32_t index;
    bool is_link;
    uint64_t peer; /* that port, or that node */
} channel;

typedef enum channel_field {
    NEXT_TO_SEND,
    ACKNOWLEDGED_BELOW,
    NEXT_TO_RECEIVE,
    WAITING_ACKS,
    /* The others are there for each sequence number. */
    ATTEMPTS, /* until it is acknowledged */
    EARLY     /* the packet, while one before it is missing */
} channel_field;

/* Start with the scope. */
typedef struct channels {
    hop_scope *scope;
    struct channel_slot *slots;
    size_t size, count;
} channels;

/* All values are 0 at first. `sequence` is 0 for a field that has none. A lack of memory is
 * recorded. */
uint64_t channels_get(const channels *self, channel at, channel_field field, uint64_t sequence);
void channels_set(channels *self, channel at, channel_field field, uint64_t sequence,
                  uint64_t value);

#endif
