/* Methods for the collectives, as MPI libraries have them: who sends which pieces to whom in which
 * round. One program runs them all, with routed messages, and checks their answers.
 *
 * In a round a terminal sends at most one message, and then waits for at most one, which was sent
 * in the same round. There is no barrier. Terminals are numbered from 0, which is the root if there
 * is one. The pieces are these:
 *
 *   broadcast, reduce, allreduce   equal parts of the value; the method says how many
 *   scatter, reduce-scatter        piece j is for terminal j
 *   gather, allgather              piece j is from terminal j
 *   alltoall                       piece j must go j terminals onward, modulo their number
 *
 * Each terminal has one place for each piece, so a piece that arrives replaces its namesake, or is
 * combined with it. */
#ifndef HOPSTEP_METHOD_H
#define HOPSTEP_METHOD_H

#include <hopstep/base.h>

/* They are bits, so that they form sets. */
typedef enum hop_collective {
    HOP_BROADCAST = 1 << 0,
    HOP_REDUCE = 1 << 1,
    HOP_SCATTER = 1 << 2,
    HOP_GATHER = 1 << 3,
    HOP_ALLGATHER = 1 << 4,
    HOP_REDUCE_SCATTER = 1 << 5,
    HOP_ALLTOALL = 1 << 6,
    HOP_ALLREDUCE = 1 << 7
} hop_collective;

typedef struct hop_call {
    hop_collective function;
    hop_id terminals;
    /* The terminals as a grid, the slowest coordinate first: the sides of a mesh or torus, and
     * otherwise one side. */
    const hop_id *sides;
    unsigned side_count;
    const void *user; /* the method's */

    /* Set by the method's `plan`, and each below 2^32. The last two start as 1. */
    uint64_t rounds;
    uint64_t parts; /* of the value, where the pieces are those */
    /* So many equal shares of the data go through their rounds independently. --segments
     * multiplies them, unknown to the method. */
    uint64_t channels;
} hop_call;

typedef struct hop_round {
    hop_id to, from; /* HOP_NO_NODE for nobody */

    /* The pieces sent: `count` from `first` on, where the first piece follows the last. With a
     * `run` they are not all adjacent: so many are, and such a run begins every `stride`. */
    uint64_t first, count;
    uint64_t run, stride;
    bool combines; /* the receiver combines them with its own by --op */

    uint64_t rests; /* optional: so many rounds after this one have nothing for the terminal */
} hop_round;

typedef struct hop_method {
    size_t size;         /* sizeof(hop_method) */
    const char *name;    /* for --method */
    const char *summary; /* one line */
    unsigned functions;  /* the hop_collective that it serves, joined by | */
    const void *user;

    void (*plan)(hop_call *call);
    /* It may be asked more than once, and about any terminal. */
    hop_round (*round)(const hop_call *call, hop_id terminal, uint64_t channel, uint64_t round);
} hop_method;

#endif
