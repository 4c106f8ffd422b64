/* The clock takes an executor through the steps of a phase. It skips idle time, exchanges the
 * packets between ranks, counts the cost, and ends the phase: when nothing is left to do, at
 * --max-steps, or at the first failure of a node.
 *
 * A round is as many steps as the quickest link between two ranks takes. Nothing sent in it can
 * reach another rank before its end, so the ranks exchange once a round, with their neighbours.
 * They compare notes with all others only after a window of many rounds. */
#ifndef ENGINE_CLOCK_H
#define ENGINE_CLOCK_H

#include "comm/comm.h"

struct network;

#define LAST_STEP (UINT64_C(1) << 62)

/* An executor, as the clock sees it. The step is the network's `now`, and what is sent is counted
 * in its `tally`. A step of HOP_UNKNOWN is never. */
typedef struct stepper {
    void *executor;

    /* Plays this rank's part of a step, and returns the next in which it has something to do. The
     * clock calls it for the phase's first step, and then only for those that were asked for. */
    hop_time (*play)(void *executor);

    /* Takes in the packets from other ranks, none of which arrives before this step, and returns
     * as `play` does. NULL if the executor uses no outboxes. */
    hop_time (*receive)(void *executor);
    uint64_t packet_words; /* the most that one takes in an outbox */

    /* Optional, while packets are on their way: does a part of this step that needs none of them
     * and touches no outbox. `receive` and `play` follow. */
    void (*overlap)(void *executor);

    /* Optional and collective. Moves the packets after each step, in place of the exchange. */
    hop_status (*carry)(void *executor);

    /* For the message at --max-steps: this rank's lowest node, by index, that holds a packet or a
     * timer, or to which a packet is on its way; HOP_UNKNOWN for none. */
    uint64_t (*lowest_busy)(const void *executor);
} stepper;

/* What the ranks compare for each step: the largest packet, whether a link of each
 * hop_link_class was entered, and whether the step was played. */
enum { LARGEST_PACKET, CLASS_ENTERED, PLAYED = CLASS_ENTERED + 2, STEP_FIGURES };

/* What one rank has counted in a phase. */
typedef struct tally {
    uint64_t packets, words, max_queue;
    hop_time last_arrival;       /* only needed for packets that take more than a step */
    uint64_t step[STEP_FIGURES]; /* of the step that is being played */
} tally;

/* The failure that comes first, by its keys, among those that one rank has met. */
typedef struct first_failure {
    bool found;
    uint64_t keys[2]; /* below 2^64 - 1 */
    char message[MESSAGE_SIZE];
} first_failure;

typedef struct phase_clock {
    hop_time round;                  /* in steps */
    size_t longest_window;           /* in steps */
    uint64_t *figures[STEP_FIGURES]; /* for each step of the window */
    first_failure failure;           /* by step and node */
    uint64_t played_steps;           /* by any rank, while the limit may grow */
    hop_time longest_hop;            /* of this rank's */
} phase_clock;

/* Collective, for network_open. */
hop_status clock_open(struct network *net);

/* Collective. Runs from the network's `now` until no rank has anything left to do, adds to its
 * cost, and leaves `now` at the last step played. It counts no phase.
 *
 * A default limit is there to stop endless programs. Where steps may be as short as nanoseconds, it
 * grows until `patience` steps have been played, and to that many times the longest hop. */
hop_status clock_run(struct network *net, const stepper *steps);

/* Ends the phase after this step, with "node N, step S: ...". Of several such failures, all
 * ranks report that of the earliest step's lowest node. */
void clock_fail(struct network *net, hop_id node, const char *format, ...) HOP_PRINTF(3);

enum { EVENTS_BETWEEN_LOOKS = 16 };

/* Asked that often, for a node that has given itself so many events in this step. From `most` it is
 * taken to be in a loop, and fails. False then, and once a failure that comes before its own has
 * been met. */
bool clock_lets_repeat(struct network *net, hop_id node, uint64_t events, uint64_t most,
                       const char *doing);

/* Whether a failure with these keys comes before all that this rank has noted. The caller then
 * writes its message, which must be the same on all ranks that note the same keys. */
bool failure_note(first_failure *failure, uint64_t key, uint64_t second_key);

/* Collective. The first gives every rank the first failure of all, and the second fails with it, if
 * there is one. */
hop_status failure_share(const comm *ranks, first_failure *failure);
hop_status failure_report(const comm *ranks, const first_failure *failure);

#endif
