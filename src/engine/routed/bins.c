#include "engine/routed/bins.h"

#include <string.h>

#include <hopstep/bits.h>

/* In chunks. A small run stays small, and a large one gets huge pages. */
enum { SMALL_SLAB = 64, MOST_DOUBLINGS = 6 };

static bool add_slab(chunk_pool *pool, size_t count)
{
    chunk *const slab = hop_alloc(pool->scope, count, sizeof *slab);
    chunk **const noted =
        slab ? hop_vector_extend(pool->scope, &pool->slabs, 1, sizeof slab) : NULL;
    if (!noted)
        return false;
    *noted = pool->unused = slab;
    pool->unused_end = slab + count;
    return true;
}

void chunk_pool_set_aside(chunk_pool *pool, size_t count)
{
    if (add_slab(pool, count + count / 2 + SMALL_SLAB))
        memset(pool->unused, UINT8_MAX, count * sizeof(chunk));
}

static bool has_unused(chunk_pool *pool)
{
    return pool->unused != pool->unused_end ||
           (pool->scope->status == HOP_OK &&
            add_slab(pool, (size_t)SMALL_SLAB << hop_min(pool->slabs.count, MOST_DOUBLINGS)));
}

bool bin_grow(chunk_pool *pool, bin *list)
{
    chunk *added = pool->released;
    if (added)
        pool->released = added->next;
    else if (has_unused(pool))
        added = pool->unused++;
    else
        return false;
    added->next = added;
    if (!bin_is_empty(list)) {
        added->next = bin_last(list)->next;
        bin_last(list)->next = added;
    }
    *list = (bin){added->items, added->items + CHUNK_BYTES};
    return true;
}

const chunk *bin_next(const bin *list, const chunk *previous)
{
    const chunk *const last = bin_last(list);
    if (previous == last)
        return NULL;
    const chunk *const found = (previous ? previous : last)->next;
    if (found != last)
        chunk_prefetch(found->next);
    return found;
}

const void *bin_front(const bin *list, size_t *bytes)
{
    const chunk *const first = bin_next(list, NULL);
    *bytes = bin_bytes_in(list, first);
    return first->items;
}

void bin_drop_front(chunk_pool *pool, bin *list)
{
    chunk *const last = bin_last(list), *const first = last->next;
    if (first == last)
        *list = (bin){0};
    last->next = first->next;
    first->next = pool->released;
    pool->released = first;
}

void chunk_pool_close(chunk_pool *pool)
{
    chunk **const slabs = pool->slabs.items;
    for (size_t i = 0; i < pool->slabs.count; i++)
        hop_free(pool->scope, slabs[i]);
    hop_vector_free(pool->scope, &pool->slabs);
}
