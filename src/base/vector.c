#include <hopstep/bits.h>
#include <hopstep/vector.h>

bool hop_vector_reserve(hop_scope *scope, hop_vector *list, size_t extra, size_t size)
{
    if (extra <= list->capacity - list->count)
        return true;
    const size_t needed = extra > SIZE_MAX - list->count ? SIZE_MAX : list->count + extra;
    const size_t capacity = hop_max(needed, list->capacity + list->capacity / 2 + 4);
    void *const items = hop_resize(scope, list->items, capacity, size);
    if (!items)
        return false;
    list->items = items;
    list->capacity = capacity;
    return true;
}

void hop_vector_free(hop_scope *scope, hop_vector *list)
{
    hop_free(scope, list->items);
    *list = (hop_vector){0};
}
