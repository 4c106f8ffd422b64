/* The terminals' values: where they are kept, and what they are at the start. */
#ifndef ALGORITHMS_COLLECTIVES_VALUES_H
#define ALGORITHMS_COLLECTIVES_VALUES_H

#include "algorithms/collectives/collective.h"

static inline bool holds_all(holding what)
{
    return what == ROOT_HAS_ALL || what == EACH_HAS_ALL;
}

static inline bool held_by_root(holding what)
{
    return what == ROOT_HAS_ONE || what == ROOT_HAS_ALL;
}

static inline bool is_rooted(const collective_kind *kind)
{
    return held_by_root(kind->inputs) || held_by_root(kind->outputs);
}

/* Whether it moves a value for or from each terminal, and not just one. */
static inline bool has_pieces(const collective_kind *kind)
{
    return holds_all(kind->inputs) || holds_all(kind->outputs);
}

/* The values of one node that has any. */
static inline size_t values_held(const collective *self, holding what)
{
    return holds_all(what) ? self->facts.terminals : 1;
}

/* Those of this rank's node `index`, as in its buffers. */
hop_word *values_output(const collective *self, size_t index);

/* The parts that are not empty. Under --bytes a word stands for each, unless they are too many. */
uint64_t values_filled_parts(const collective *self);
uint64_t values_sample_words(const collective *self);

void values_expect_memory(const collective *self);

/* Allocates this rank's values, draws the inputs and spoils the outputs. */
hop_status values_create(collective *self);

/* Overwrites the outputs, so that a run that delivers nothing cannot pass. */
void values_spoil_outputs(const value_arrays *values, size_t words);

/* Room for so many values of `words` words, with the outputs spoiled. */
hop_status values_allocate(hop_scope *scope, size_t inputs, size_t outputs, size_t words,
                           value_arrays *values);

/* Computes the inputs first..first+count-1 of any terminal, which is given by its index. */
void values_draw(const collective *self, hop_id terminal, size_t first, size_t count,
                 hop_word *words);

/* Fills `count` values with the word that changes nothing under the operation. */
void values_identity(const collective *self, size_t count, hop_word *words);

#endif
