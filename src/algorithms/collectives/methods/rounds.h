/* A hop_method applied to the terminals' values: where its pieces lie, and which of them each
 * message holds. The node program in rounds_program.c plays these messages, and `bench` may play
 * them with MPI. Nothing here is collective. */
#ifndef ALGORITHMS_COLLECTIVES_METHODS_ROUNDS_H
#define ALGORITHMS_COLLECTIVES_METHODS_ROUNDS_H

#include "algorithms/collectives/collective.h"

/* One terminal's places for the pieces low..high-1. It needs no others. */
typedef struct workspace {
    hop_id number; /* the terminal's, from the root */
    hop_word *words;
    uint64_t low, high;
} workspace;

/* The `plan` of such a collective. */
typedef struct rounds_plan {
    hop_call call;
    uint64_t channels; /* with the segments */
    uint64_t pieces;
    workspace *spaces; /* by index; those of switches have no words */
} rounds_plan;

/* What a terminal sends in one round. */
typedef struct transfer {
    hop_round round;
    uint64_t channel;
    size_t words;
    uint64_t bytes;
} transfer;

/* What a method makes of this collective. It points into `self`. */
hop_call rounds_call(const collective *self, const hop_method *method);

/* For `plan`. The first cuts the values, and the second declares the workspaces. */
hop_status rounds_cut(collective *self, uint64_t *parts);
void rounds_expect_memory(const collective *self);

hop_status rounds_allocate(const collective *self);

/* Between the terminals' numbers and their nodes. */
hop_id rounds_node(const collective *self, hop_id number);
hop_id rounds_number(const collective *self, hop_id node);

static inline hop_round rounds_ask(const collective *self, hop_id number, uint64_t channel,
                                   uint64_t round)
{
    const hop_call *const call = &((const rounds_plan *)self->plan)->call;
    return self->described->round(call, number, call->channels > 1 ? channel % call->channels : 0,
                                  round);
}

/* Whether it names only terminals and pieces that exist. */
bool rounds_is_sound(const collective *self, const hop_round *round);

/* For a sound round with a message. */
transfer rounds_transfer(const collective *self, const hop_round *round, uint64_t channel);

/* Before the first round and after the last: from the inputs, and to the outputs. */
void rounds_begin(const collective *self, size_t index);
void rounds_end(const collective *self, size_t index);

/* Where a message's words lie in a workspace; NULL unless they are adjacent. */
hop_word *rounds_place(const collective *self, size_t index, const transfer *message);

/* Copies them out; and stores or combines those that have arrived. */
void rounds_pack(const collective *self, size_t index, const transfer *message, hop_word *words);
void rounds_unpack(const collective *self, size_t index, const transfer *message,
                   const hop_word *words);

#endif
