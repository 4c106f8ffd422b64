/* Room for what a packet carries beyond one word. It stays in its slot while the packet moves about
 * the rank, and the packet has the slot's number. */
#ifndef ENGINE_ROUTED_STORE_H
#define ENGINE_ROUTED_STORE_H

#include <hopstep/vector.h>

typedef struct packet_store {
    size_t slot_words; /* 0 if packets need no slots */
    hop_vector slots;
    uint64_t first_free; /* a number + 1, or 0; the slots' first words chain them */
} packet_store;

static inline hop_word *store_slot(const packet_store *store, uint32_t number)
{
    return (hop_word *)store->slots.items + number * store->slot_words;
}

/* False after recording a failure. The slots may move. */
static inline bool store_take(hop_scope *scope, packet_store *store, uint32_t *number)
{
    if (store->first_free) {
        *number = (uint32_t)(store->first_free - 1);
        store->first_free = *store_slot(store, *number);
        return true;
    }
    *number = (uint32_t)store->slots.count;
    if (*number == UINT32_MAX)
        return !hop_fail(scope, HOP_NO_RESOURCE, "2^32 packets are on one rank; use more ranks");
    return hop_vector_extend(scope, &store->slots, 1, store->slot_words * sizeof(hop_word)) != NULL;
}

static inline void store_release(packet_store *store, uint32_t number)
{
    *store_slot(store, number) = store->first_free;
    store->first_free = number + UINT64_C(1);
}

#endif
