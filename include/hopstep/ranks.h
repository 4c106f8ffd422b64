/* What the ranks do together beside the network, beyond hop_run_reduce and hop_run_gather. An
 * algorithm's record must not depend on them. A collective call fails if any rank has failed. */
#ifndef HOPSTEP_RANKS_H
#define HOPSTEP_RANKS_H

#include <hopstep/algorithm.h>

/* Not collective. */
HOP_API unsigned hop_run_rank(const hop_run *run);
HOP_API unsigned hop_run_rank_count(const hop_run *run);

/* The next four are collective, for set-up and checking; they fail in the `run` stage. */

/* Replaces `value` by the sum of those of the lower ranks. */
HOP_API hop_status hop_run_prefix_sum(hop_run *run, uint64_t *value);

/* From `setup` on. Sends items that each begin with a hop_id to the rank of that node, which must
 * exist. What arrives is in the order of the senders and then as given, in the scope's memory. */
HOP_API hop_status hop_run_deal(hop_run *run, const void *items, size_t count, size_t size,
                                void **received, size_t *total);

/* Gives every rank a second topology, from a spec or a file that rank 0 reads. The run owns it. It
 * fails with HOP_BAD_INPUT as the command's own topology would. */
HOP_API hop_status hop_run_load_topology(hop_run *run, const char *spec,
                                         const hop_topology **topology);

typedef struct hop_flow {
    uint32_t from, to; /* guests */
    uint64_t bytes;
} hop_flow;

/* Puts guests, such as an application's processes, on the terminals: guest i on terminal i, or as
 * --map says. Each rank gives its part of their traffic, for --map optimized, and gets all guests'
 * nodes, in the scope's memory. */
HOP_API hop_status hop_run_map_guests(hop_run *run, hop_id guests, const hop_flow *flows,
                                      size_t count, const hop_id **terminals);

/* The rest serves the `run` stage, between phases. It can end the run, but moves no data. */

/* Of this rank's voters, the lowest that halts and the lowest that goes on; or HOP_NO_NODE. */
typedef struct hop_votes {
    hop_id halts, goes_on;
} hop_votes;

/* Collective. Tells every rank whether the voters halt. They must have agreed already, on links: if
 * they have not, it fails with "WHEN, VOTER 1 halts and VOTER 0 does not". */
HOP_API hop_status hop_run_vote(hop_run *run, hop_votes cast, const char *when, const char *voter,
                                bool *halts);

/* Not collective; callbacks may call it. Notes a failure, of which the one with the least keys
 * counts, whichever rank meets it. Keys are below 2^64 - 1, and equal keys need equal messages. */
HOP_API void hop_run_note_failure(hop_run *run, uint64_t key, uint64_t second_key,
                                  const char *format, ...) HOP_PRINTF(4);

/* Collective. Fails with HOP_FAILED and that message, if any rank has noted one. The end of a
 * stage does the same. */
HOP_API hop_status hop_run_report_failure(hop_run *run);

#endif
