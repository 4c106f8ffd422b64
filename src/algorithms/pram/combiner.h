/* What a node remembers of the accesses that have passed it in one phase, so that it can combine
 * later ones with them. */
#ifndef ALGORITHMS_PRAM_COMBINER_H
#define ALGORITHMS_PRAM_COMBINER_H

#include <hopstep/bits.h>

#include "algorithms/pram/machine.h"

/* Who waits for a value: an entry of the neighbour at a port, or else a processor's slot. */
typedef struct asker {
    hop_port port;
    uint32_t handle;
} asker;

/* A read or a write. Entries are numbered from 1, so that 0 is none. */
typedef struct entry {
    hop_word value;
    union {
        asker from;         /* of a read */
        uint64_t processor; /* of a write */
    };
    uint32_t next; /* another reader of this cell, or the next write in the line */
    uint32_t home; /* of a write */
    uint64_t cell : 63;
    uint64_t done : 1; /* the value has come back, or the write has left */
} entry;

/* It has the low half of the cell, so that a search need not fetch other cells' entries. */
typedef struct index_slot {
    uint32_t low_cell, first_entry;
} index_slot;

/* The writes that wait for one port. A line has a timer while it is not empty, or its last write
 * is still entering the link. */
typedef struct write_line {
    uint32_t first, last, length;
    bool has_timer;
} write_line;

/* A rank's nodes take their entries from one array. Replies come, and writes leave, roughly in the
 * order in which those were made, so it is walked almost in sequence. */
typedef struct combiner_pool {
    hop_scope *scope;
    hop_vector entries;
    hop_vector arrivals; /* of the node whose turn it is */
} combiner_pool;

typedef struct combiner {
    combiner_pool *pool;
    index_slot *index; /* a hash table */
    uint32_t capacity, used;
    uint32_t most_held;
    write_line *lines; /* by port */
} combiner;

/* Gives each node a combiner as its `work`, and the machine their pool. */
hop_status combiners_open(pram_machine *machine);

/* What a node takes for so many cells. */
double combiner_bytes(double cells);

/* Forgets the node's cells. The entries go when the pool is emptied. */
void combiner_clear(combiner *self);

/* The cell's slot, in which a new cell has no entry yet; NULL after recording a failure. The
 * caller must give it one that names the cell, for which there is room. */
index_slot *combiner_look_up(combiner *self, uint64_t cell);

/* A call that only prefetches would be dropped as having no effect. */
static HOP_ALWAYS_INLINE void combiner_prefetch(const combiner *self, uint64_t cell)
{
    if (self->index)
        __builtin_prefetch(&self->index[address_slot((uint32_t)cell, self->capacity)]);
}

static inline entry *combiner_entry(const combiner *self, uint32_t number)
{
    return (entry *)self->pool->entries.items + (number - 1);
}

/* At most once after each combiner_look_up. Returns the entry's number. */
static inline uint32_t combiner_add(const combiner *self, entry added)
{
    const uint32_t number = (uint32_t)++self->pool->entries.count;
    *combiner_entry(self, number) = added;
    return number;
}

#endif
