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

/* For pool_take, where no packet of that size is free. */
packet_id pool_extend(packet_pool *pool, size_t words);

/* A size's class has its four highest bits, rounded up, and their place. */
static inline unsigned pool_class_shift(size_t words)
{
    return hop_floor_log2((words - 1) | 8) - 3;
}

static inline packet_id *pool_free_list(packet_pool *pool, size_t words)
{
    const unsigned shift = pool_class_shift(words);
    return &pool->first_free[8 * (size_t)shift + ((words - 1) >> shift)];
}

/* Room for a packet of so many words; 0 after recording a failure. The others may move. */
static inline packet_id pool_take(packet_pool *pool, size_t words)
{
    packet_id *const first_free = pool_free_list(pool, words);
    const packet_id id = *first_free;
    if (!id)
        return pool_extend(pool, words);
    *first_free = pool_packet(pool, id)->next;
    __builtin_prefetch(pool_packet(pool, *first_free));
    return id;
}

static inline void pool_release(packet_pool *pool, packet_id id, size_t words)
{
    packet_id *const first_free = pool_free_list(pool, words);
    pool_packet(pool, id)->next = *first_free;
    *first_free = id;
}

void pool_close(packet_pool *pool);

/* Makes room for so many more words in an array whose places are numbered in 32 bits. False after
 * recording a failure. */
bool reserve_packet_words(hop_scope *scope, hop_vector *words, size_t extra);

void queue_push(packet_pool *pool, queue *line, packet_id id, uint64_t priority);

/* Takes the next packet out of a queue that has one. */
packet_id queue_pop(const packet_pool *pool, queue *line);

#endif
