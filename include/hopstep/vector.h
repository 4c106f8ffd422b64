/* An array that grows, in a scope's memory. No call is collective; those that fail do so for lack
 * of memory, record that in the scope, and leave the vector as it was. */
#ifndef HOPSTEP_VECTOR_H
#define HOPSTEP_VECTOR_H

#include <string.h>

#include <hopstep/base.h>

/* A zeroed vector is empty. Every call on one vector passes the same item size. */
typedef struct hop_vector {
    void *items;
    size_t count, capacity;
} hop_vector;

/* Makes room for `extra` more items; false on failure. */
HOP_API bool hop_vector_reserve(hop_scope *scope, hop_vector *list, size_t extra, size_t size);

HOP_API void hop_vector_free(hop_scope *scope, hop_vector *list);

/* Appends `extra` (at least 1) items that are not initialised, and returns the first; NULL
 * on failure. The items may move. */
static inline void *hop_vector_extend(hop_scope *scope, hop_vector *list, size_t extra, size_t size)
{
    if (__builtin_expect(extra > list->capacity - list->count, 0) &&
        !hop_vector_reserve(scope, list, extra, size))
        return NULL;
    void *const first = (char *)list->items + list->count * size;
    list->count += extra;
    return first;
}

/* Appends a copy of one item. */
static inline hop_status hop_vector_append(hop_scope *scope, hop_vector *list, const void *item,
                                           size_t size)
{
    void *const added = hop_vector_extend(scope, list, 1, size);
    if (!added)
        return HOP_NO_RESOURCE;
    memcpy(added, item, size);
    return HOP_OK;
}

#endif
