#include "algorithms/pram/combiner.h"

#include <math.h>
#include <string.h>

enum { LEAST_INDEX = 8 };

static uint32_t most_used(uint32_t capacity)
{
    return capacity / 4 * 3;
}

hop_status combiners_open(pram_machine *machine)
{
    hop_run *const run = machine->run;
    hop_scope *const scope = hop_run_scope(run);
    const hop_topology *const topology = hop_run_topology(run);
    const size_t count = hop_run_local_nodes(run);
    const bool writes = pram_allows_concurrent(machine->rules.shape.model, WRITING);
    size_t links = 0;
    for (size_t i = 0; writes && i < count; i++)
        links += hop_topology_ports(topology, hop_run_local_node(run, i));
    combiner_pool *const pool = machine->work = hop_alloc(scope, 1, sizeof *pool);
    combiner *const combiners = hop_alloc(scope, count, sizeof *combiners);
    write_line *lines = hop_alloc(scope, links, sizeof *lines);
    if (!pool || !combiners || !lines)
        return HOP_NO_RESOURCE;
    pool->scope = scope;
    for (size_t i = 0; i < count; i++) {
        combiners[i] = (combiner){.pool = pool, .lines = lines};
        lines += writes ? hop_topology_ports(topology, hop_run_local_node(run, i)) : 0;
        machine->states[i].work = &combiners[i];
    }
    return HOP_OK;
}

void combiner_clear(combiner *self)
{
    if (self->used > 0)
        memset(self->index, 0, self->capacity * sizeof *self->index);
    self->used = 0;
}

double combiner_bytes(double cells)
{
    const double slots =
        cells < 1 ? cells * LEAST_INDEX : fmax(exp2(ceil(log2(cells * 4 / 3))), LEAST_INDEX);
    return sizeof(combiner) + slots * sizeof(index_slot);
}

/* The cell's slot, or an empty one. A cell that `is_new` is not looked for. */
static index_slot *find_slot(const combiner *self, uint64_t cell, bool is_new)
{
    for (uint32_t at = address_slot((uint32_t)cell, self->capacity);;
         at = (at + 1) & (self->capacity - 1)) {
        index_slot *const slot = &self->index[at];
        if (!slot->first_entry || (!is_new && slot->low_cell == (uint32_t)cell &&
                                   combiner_entry(self, slot->first_entry)->cell == cell))
            return slot;
    }
}

static bool grow_index(combiner *self)
{
    const combiner old = *self;
    const uint32_t capacity = old.capacity ? 2 * old.capacity : LEAST_INDEX;
    index_slot *const index = hop_alloc(self->pool->scope, capacity, sizeof *index);
    if (!index)
        return false;
    self->index = index;
    self->capacity = capacity;
    for (uint32_t slot = 0; slot < old.capacity; slot++)
        if (old.index[slot].first_entry)
            *find_slot(self, old.index[slot].low_cell, true) = old.index[slot];
    hop_free(self->pool->scope, old.index);
    return true;
}

static bool room_for_entry(combiner_pool *pool)
{
    if (pool->entries.count == UINT32_MAX) {
        hop_fail(pool->scope, HOP_NO_RESOURCE,
                 "2^32 accesses pass the nodes of one rank in one step; use more ranks");
        return false;
    }
    return pool->entries.count < pool->entries.capacity ||
           hop_vector_reserve(pool->scope, &pool->entries, 1, sizeof(entry));
}

index_slot *combiner_look_up(combiner *self, uint64_t cell)
{
    if ((self->used == most_used(self->capacity) && !grow_index(self)) ||
        !room_for_entry(self->pool))
        return NULL;
    index_slot *const slot = find_slot(self, cell, false);
    slot->low_cell = (uint32_t)cell;
    self->used += !slot->first_entry;
    return slot;
}
