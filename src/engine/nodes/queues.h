/* Packets that wait for a link, or are on a slow one. They stay in a cell on the sender's rank
 * until the step before they are due. */
#ifndef ENGINE_NODES_QUEUES_H
#define ENGINE_NODES_QUEUES_H

#include "base/bits.h"
#include "base/vector.h"

/* Cells are numbered from 1, so that zeroed memory holds empty queues. */
typedef uint32_t cell_id;

typedef struct cell {
    cell_id left, right; /* in a heap its first child and next sibling; in a list `left` is next */
    uint64_t priority, order;
    hop_word packet[];
} cell;

/* Start with the scope, the cell size and `prioritized`. */
typedef struct cell_pool {
    hop_scope *scope;
    size_t cell_size;
    bool prioritized;
    vector cells;
    cell_id first_free;
    uint64_t pushed;
    struct tail *tails; /* once many cells wait by priority */
} cell_pool;

/* A list in the order sent, or with priorities a pairing heap. */
typedef struct queue {
    cell_id first, last;
} queue;

static inline cell *cell_at(const cell_pool *pool, cell_id id)
{
    return (cell *)((char *)pool->cells.items + (id - 1) * pool->cell_size);
}

static ALWAYS_INLINE void cell_prefetch(const cell_pool *pool, cell_id id)
{
    __builtin_prefetch(cell_at(pool, id));
    __builtin_prefetch((const char *)cell_at(pool, id) + pool->cell_size - 1);
}

void cell_pool_close(cell_pool *pool);

/* Adds a cell, whose packet the caller fills; NULL after recording a failure. Cells may move. */
cell *queue_push(cell_pool *pool, queue *line, uint64_t priority);

/* Takes the next cell out of a queue that has one. It is the caller's until cell_release. */
cell_id queue_pop(const cell_pool *pool, queue *line);
void cell_release(cell_pool *pool, cell_id id);

#endif
