#include "engine/nodes/queues.h"

/* Lies before each packet of a prioritized pool. The packet's `next` is its first child. */
typedef struct heap_node {
    uint64_t priority, order;
    packet_id sibling;
} heap_node;

enum { HEAP_WORDS = sizeof(heap_node) / sizeof(hop_word) };

static heap_node *heap_node_of(const packet_pool *pool, packet_id id)
{
    return (heap_node *)pool_packet(pool, id) - 1;
}

bool reserve_packet_words(hop_scope *scope, hop_vector *words, size_t extra)
{
    if (words->count + extra > UINT32_MAX) {
        hop_fail(scope, HOP_NO_RESOURCE,
                 "over 32 GiB of packets are under way on one rank; use more ranks");
        return false;
    }
    const bool grown = hop_vector_reserve(scope, words, extra, sizeof(hop_word));
    words->capacity = hop_min(words->capacity, UINT32_MAX);
    return grown;
}

packet_id pool_extend(packet_pool *pool, size_t words)
{
    const size_t before = pool->prioritized ? HEAP_WORDS : pool->words.count == 0;
    const size_t rounded = ((words - 1) | (hop_power_of_2(pool_class_shift(words)) - 1)) + 1;
    if (before + rounded > pool->words.capacity - pool->words.count &&
        !reserve_packet_words(pool->scope, &pool->words, before + rounded))
        return 0;
    pool->words.count += before + rounded;
    return (packet_id)(pool->words.count - rounded);
}

void pool_close(packet_pool *pool)
{
    hop_vector_free(pool->scope, &pool->words);
    hop_free(pool->scope, pool->tails);
}

/* Long queues mostly hold runs of equal priorities. A packet that is made the child of the last of
 * its run costs no work in the heap. This is a hint of where that one is, by queue and priority. */
typedef struct tail {
    const queue *line;
    uint64_t order; /* which the packet no longer has once it has left */
    packet_id id;
} tail;

enum { TAIL_BITS = 16, MANY_WORDS = 1 << 17 };

#define NO_ORDER UINT64_MAX

static void adopt(const packet_pool *pool, packet_id parent, packet_id child)
{
    heap_node_of(pool, child)->sibling = pool_packet(pool, parent)->next;
    pool_packet(pool, parent)->next = child;
}

static bool joins_its_run(packet_pool *pool, const queue *line, packet_id id)
{
    if (pool->words.count < MANY_WORDS)
        return false;
    if (!pool->tails && !(pool->tails = hop_alloc(pool->scope, 1 << TAIL_BITS, sizeof(tail))))
        return false;
    const heap_node *const added = heap_node_of(pool, id);
    tail *const hint = &pool->tails[hop_hash((uintptr_t)line, added->priority) % (1 << TAIL_BITS)];
    const tail last = *hint;
    *hint = (tail){line, added->order, id};
    const heap_node *const parent = last.line == line ? heap_node_of(pool, last.id) : NULL;
    if (!parent || parent->order != last.order || parent->priority != added->priority)
        return false;
    adopt(pool, last.id, id);
    return true;
}

static bool leaves_before(const heap_node *one, const heap_node *other)
{
    return one->priority != other->priority ? one->priority < other->priority
                                            : one->order < other->order;
}

/* Of two roots, the later becomes the first child of the other. */
static packet_id pair_up(const packet_pool *pool, packet_id one, packet_id other)
{
    const bool one_wins = leaves_before(heap_node_of(pool, one), heap_node_of(pool, other));
    const packet_id winner = one_wins ? one : other;
    adopt(pool, winner, one_wins ? other : one);
    return winner;
}

/* Pairs the siblings off, and then joins the pairs from the last to the first. */
static packet_id join_siblings(const packet_pool *pool, packet_id next)
{
    packet_id pairs = 0, root = 0;
    while (next) {
        const packet_id one = next, other = heap_node_of(pool, one)->sibling;
        next = other ? heap_node_of(pool, other)->sibling : 0;
        const packet_id pair = other ? pair_up(pool, one, other) : one;
        heap_node_of(pool, pair)->sibling = pairs;
        pairs = pair;
    }
    while (pairs) {
        const packet_id pair = pairs;
        pairs = heap_node_of(pool, pair)->sibling;
        root = root ? pair_up(pool, root, pair) : pair;
    }
    return root;
}

void queue_push(packet_pool *pool, queue *line, packet_id id, uint64_t priority)
{
    pool_packet(pool, id)->next = 0;
    if (pool->prioritized)
        *heap_node_of(pool, id) = (heap_node){priority, pool->pushed++, 0};
    if (!line->first) {
        line->first = line->last = id;
    } else if (!pool->prioritized) {
        pool_packet(pool, line->last)->next = id;
        line->last = id;
    } else if (!joins_its_run(pool, line, id)) {
        line->first = pair_up(pool, line->first, id);
    }
}

packet_id queue_pop(const packet_pool *pool, queue *line)
{
    const packet_id id = line->first;
    line->first = pool_packet(pool, id)->next;
    if (pool->prioritized) {
        heap_node_of(pool, id)->order = NO_ORDER;
        line->first = join_siblings(pool, line->first);
    }
    return id;
}
