/* The inside of an exchange, shared by its spans and its boxes. */
#ifndef COMM_CHANNEL_H
#define COMM_CHANNEL_H

#include "comm/exchange.h"

enum { SHORT_MESSAGE = 255 }; /* words; with one more it still takes the eager protocols */

/* The arguments of one direction of a neighborhood collective. */
typedef struct side {
    hop_word *staging;
    int *counts, *offsets;
} side;

struct channel {
    MPI_Comm graph;
    transport how;
    bool complete; /* every rank is a peer of every other */
    size_t chunk;
    uint64_t recent_longest, steps_since; /* of the boxes, in a complete graph */
    side sent, received;
    const hop_word *zeros; /* the slots of empty outboxes */
    MPI_Request *requests;
};

/* Sends and receives what the two sides' counts and offsets say, as the collective would. */
void channel_move_point_to_point(const exchange *x, const hop_word *from, hop_word *to);

/* As exchange_spans, but not timed. */
void channel_move_spans(const exchange *x, size_t longest);

/* For how many exchanges the coming one is timed; 0 if it is not. Reading the clock twice costs a
 * fifth of a small exchange, so of those one in several stands for the others. The first are always
 * timed, for short runs. */
unsigned channel_timing_weight(exchange *x, bool small);
void channel_note_time(exchange *x, double start, unsigned weight);

#endif
