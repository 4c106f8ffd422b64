#include "engine/nodes/queues.h"

static cell_id take_cell(cell_pool *pool)
{
    const cell_id id = pool->first_free;
    if (id) {
        pool->first_free = cell_at(pool, id)->left;
        if (pool->first_free)
            cell_prefetch(pool, pool->first_free);
        return id;
    }
    if (pool->cells.count == UINT32_MAX) {
        hop_fail(pool->scope, HOP_NO_RESOURCE, "2^32 packets wait on one rank; use more ranks");
        return 0;
    }
    if (!vector_extend(pool->scope, &pool->cells, 1, pool->cell_size))
        return 0;
    return (cell_id)pool->cells.count;
}

void cell_release(cell_pool *pool, cell_id id)
{
    cell_at(pool, id)->left = pool->first_free;
    pool->first_free = id;
}

/* Long queues mostly hold runs of equal priorities. A cell that is made the child of the last of
 * its run costs no work in the heap. This is a hint of where that one is, by queue and priority. */
typedef struct tail {
    const queue *line;
    uint64_t order; /* which the cell no longer has once it has left */
    cell_id id;
} tail;

enum { TAIL_BITS = 16, MANY_CELLS = 1 << 14 };

#define NO_ORDER UINT64_MAX

void cell_pool_close(cell_pool *pool)
{
    vector_free(pool->scope, &pool->cells);
    hop_free(pool->scope, pool->tails);
}

static bool joins_its_run(cell_pool *pool, const queue *line, cell_id id)
{
    if (pool->cells.count < MANY_CELLS)
        return false;
    if (!pool->tails && !(pool->tails = hop_alloc(pool->scope, 1 << TAIL_BITS, sizeof(tail))))
        return false;
    cell *const added = cell_at(pool, id);
    tail *const hint = &pool->tails[hop_hash((uintptr_t)line, added->priority) % (1 << TAIL_BITS)];
    const tail last = *hint;
    *hint = (tail){line, added->order, id};
    cell *const parent = last.line == line ? cell_at(pool, last.id) : NULL;
    if (!parent || parent->order != last.order || parent->priority != added->priority)
        return false;
    added->right = parent->left;
    parent->left = id;
    return true;
}

static bool leaves_before(const cell *one, const cell *other)
{
    return one->priority != other->priority ? one->priority < other->priority
                                            : one->order < other->order;
}

/* Of two roots, the later becomes the first child of the other. */
static cell_id pair_up(const cell_pool *pool, cell_id one, cell_id other)
{
    const bool one_wins = leaves_before(cell_at(pool, one), cell_at(pool, other));
    const cell_id winner = one_wins ? one : other, loser = one_wins ? other : one;
    cell_at(pool, loser)->right = cell_at(pool, winner)->left;
    cell_at(pool, winner)->left = loser;
    return winner;
}

/* Pairs the siblings off, and then joins the pairs from the last to the first. */
static cell_id join_siblings(const cell_pool *pool, cell_id next)
{
    cell_id pairs = 0, root = 0;
    while (next) {
        const cell_id one = next, other = cell_at(pool, one)->right;
        next = other ? cell_at(pool, other)->right : 0;
        const cell_id pair = other ? pair_up(pool, one, other) : one;
        cell_at(pool, pair)->right = pairs;
        pairs = pair;
    }
    while (pairs) {
        const cell_id pair = pairs;
        pairs = cell_at(pool, pair)->right;
        root = root ? pair_up(pool, root, pair) : pair;
    }
    return root;
}

cell *queue_push(cell_pool *pool, queue *line, uint64_t priority)
{
    const cell_id id = take_cell(pool);
    if (!id)
        return NULL;
    cell *const added = cell_at(pool, id);
    *added = (cell){.priority = priority, .order = pool->pushed++};
    if (!line->first) {
        line->first = line->last = id;
    } else if (!pool->prioritized) {
        cell_at(pool, line->last)->left = id;
        line->last = id;
    } else if (!joins_its_run(pool, line, id)) {
        line->first = pair_up(pool, line->first, id);
    }
    return added;
}

cell_id queue_pop(const cell_pool *pool, queue *line)
{
    const cell_id id = line->first;
    cell *const next = cell_at(pool, id);
    next->order = NO_ORDER;
    line->first = pool->prioritized ? join_siblings(pool, next->left) : next->left;
    return id;
}
