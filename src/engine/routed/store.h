/* Room for what a packet carries beyond one word. It stays in its entry while the packet moves
 * about the rank, and the packet has the entry's number. */
#ifndef ENGINE_ROUTED_STORE_H
#define ENGINE_ROUTED_STORE_H

#include <hopstep/vector.h>

typedef struct packet_store {
    size_t entry_words; /* 0 if packets need no entries */
    hop_vector entries;
    uint64_t first_free; /* a number + 1, or 0; the entries' first words chain them */
} packet_store;

static inline hop_word *store_entry(const packet_store *store, uint32_t number)
{
    return (hop_word *)store->entries.items + number * store->entry_words;
}

/* False after recording a failure. The entries may move. */
static inline bool store_take(hop_scope *scope, packet_store *store, uint32_t *number)
{
    if (store->first_free) {
        *number = (uint32_t)(store->first_free - 1);
        store->first_free = *store_entry(store, *number);
        return true;
    }
    *number = (uint32_t)store->entries.count;
    if (*number == UINT32_MAX)
        return !hop_fail(scope, HOP_NO_RESOURCE, "2^32 packets are on one rank; use more ranks");
    return hop_vector_extend(scope, &store->entries, 1, store->entry_words * sizeof(hop_word)) !=
           NULL;
}

static inline void store_release(packet_store *store, uint32_t number)
{
    *store_entry(store, number) = store->first_free;
    store->first_free = number + UINT64_C(1);
}

#endif
