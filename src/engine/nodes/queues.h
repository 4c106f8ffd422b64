/* Memory for the packets that wait for a link or are on a slow one, and the queues of the first. */
#ifndef ENGINE_NODES_QUEUES_H
#define ENGINE_NODES_QUEUES_H

#include <hopstep/vector.h>

#include "engine/nodes/packet.h"

/* The word of the pool at which a packet begins. None begins at 0, so that zeroed memory holds
 * empty queues. */
typedef uint32_t packet_id;

/* Sizes are exact up to 16 words, and then there are 8 for each doubling. */
enum { SIZE_CLASSES = 256 };

/* Start with the scope and `prioritized`. */
typedef struct packet_pool {
    hop_scope *scope;
    bool prioritized;
    hop_vector words;
    packet_id first_free[SIZE_CLASSES];
    uint64_t pushed;
    struct tail *tails; /* once many packets wait by priority */
} packet_pool;

/* A list in the order sent, or with priorities a pairing heap. */
typedef struct queue {
    packet_id first, last;
} queue;

static inline envelope *pool_packet(const packet_pool *pool, packet_id id)
{
    return (envelope *)((hop_word *)pool->words.items + id);
}

/* Room for a packet of so many words; 0 after recording a failure. The others may move. */
packet_id pool_take(packet_pool *pool, size_t words);
void pool_release(packet_pool *pool, packet_id id, size_t words);
void pool_close(packet_pool *pool);

/* Makes room for so many more words in an array whose places are numbered in 32 bits. False after
 * recording a failure. */
bool reserve_packet_words(hop_scope *scope, hop_vector *words, size_t extra);

void queue_push(packet_pool *pool, queue *line, packet_id id, uint64_t priority);

/* Takes the next packet out of a queue that has one. */
packet_id queue_pop(const packet_pool *pool, queue *line);

#endif
