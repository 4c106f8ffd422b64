/* An array that grows, in a scope's memory. */
#ifndef BASE_VECTOR_H
#define BASE_VECTOR_H

#include <string.h>

#include "base/scope.h"

/* A zeroed vector is empty. Every call on one vector passes the same item size. */
typedef struct vector {
    void *items;
    size_t count, capacity;
} vector;

/* Makes room for `extra` more items; false after recording a failure. */
bool vector_reserve(hop_scope *scope, vector *list, size_t extra, size_t size);

void vector_free(hop_scope *scope, vector *list);

/* Appends `extra` (at least 1) items that are not initialised, and returns the first; NULL
 * after recording a failure. The items may move. */
static inline void *vector_extend(hop_scope *scope, vector *list, size_t extra, size_t size)
{
    if (__builtin_expect(extra > list->capacity - list->count, 0) &&
        !vector_reserve(scope, list, extra, size))
        return NULL;
    void *const first = (char *)list->items + list->count * size;
    list->count += extra;
    return first;
}

/* Appends a copy of one item. */
static inline hop_status vector_append(hop_scope *scope, vector *list, const void *item,
                                       size_t size)
{
    void *const added = vector_extend(scope, list, 1, size);
    if (!added)
        return HOP_NO_RESOURCE;
    memcpy(added, item, size);
    return HOP_OK;
}

#endif
