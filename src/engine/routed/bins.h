/* Lists of items in chunks, which are reused while they are still in the cache. */
#ifndef ENGINE_ROUTED_BINS_H
#define ENGINE_ROUTED_BINS_H

#include <hopstep/vector.h>

#include "base/scope.h"

/* The size of a bin's items must divide this. */
enum { CHUNK_BYTES = 3072 };
enum { CACHE_LINE = 64 };

typedef struct chunk {
    char items[CHUNK_BYTES];
    struct chunk *next;
    char rest_of_line[CACHE_LINE - sizeof(void *)];
} chunk;

/* Start with {.scope = ...}. */
typedef struct chunk_pool {
    hop_scope *scope;
    chunk *released;
    chunk *unused, *unused_end; /* the rest of the last slab */
    hop_vector slabs;           /* of chunk * */
} chunk_pool;

/* The room in the last chunk of a ring, which leads to the first. A zeroed bin is empty. */
typedef struct bin {
    char *cursor, *end;
} bin;

static inline bool bin_is_empty(const bin *list)
{
    return list->end == NULL;
}

/* Appends an empty chunk; false after recording a failure. */
bool bin_grow(chunk_pool *pool, bin *list);

/* Room for one more item; NULL after recording a failure. */
static inline void *bin_extend(chunk_pool *pool, bin *list, size_t size)
{
    if (__builtin_expect(list->cursor == list->end, 0) && !bin_grow(pool, list))
        return NULL;
    __builtin_prefetch(list->cursor + CACHE_LINE, 1); /* too many bins are open to stay cached */
    list->cursor += size;
    return list->cursor - size;
}

static inline chunk *bin_last(const bin *list)
{
    return (chunk *)(list->end - CHUNK_BYTES);
}

static inline chunk *bin_first(const bin *list)
{
    return bin_last(list)->next;
}

/* In a bin that is not empty: the chunk after this one or, after NULL, the first. NULL ends. */
const chunk *bin_next(const bin *list, const chunk *previous);

static inline size_t bin_bytes_in(const bin *list, const chunk *part)
{
    return part == bin_last(list) ? (size_t)(list->cursor - part->items) : CHUNK_BYTES;
}

/* Chunks are scattered, so the processor only fetches ahead by itself once it is inside one. */
static inline void chunk_prefetch(const chunk *part)
{
    for (size_t line = 0; line < 8; line++)
        __builtin_prefetch(part->items + line * CACHE_LINE);
    __builtin_prefetch(&part->next);
}

/* For a bin that will be read soon, and may be short. */
static inline void bin_prefetch(const bin *list)
{
    if (!bin_is_empty(list))
        chunk_prefetch(bin_last(list));
}

/* The items in the first chunk of a bin that is not empty, and how many bytes they are. */
const void *bin_front(const bin *list, size_t *bytes);

/* Gives that chunk back to the pool. */
void bin_drop_front(chunk_pool *pool, bin *list);

/* Brings memory for so many chunks into a new pool. A lack of it fails the scope. */
void chunk_pool_set_aside(chunk_pool *pool, size_t count);

void chunk_pool_close(chunk_pool *pool);

#endif
