/* An algorithm: its descriptor, and the run in which it works. */
#ifndef HOPSTEP_ALGORITHM_H
#define HOPSTEP_ALGORITHM_H

#include <hopstep/options.h>
#include <hopstep/topology.h>

/* One algorithm on one topology, on all ranks. It owns whatever its calls return. */
typedef struct hop_run hop_run;

/* Where an algorithm's input or its answer lies, for --io-nodes. */
typedef struct hop_blocks hop_blocks;

/* Adds words that one of this rank's nodes holds. They travel as one packet. Not collective. */
HOP_API void hop_blocks_add(hop_blocks *blocks, hop_id node, void *words, size_t count);

/* Every rank calls the stages in this order, with the same `data_size` zeroed bytes. */
typedef struct hop_algorithm {
    size_t size;         /* sizeof(hop_algorithm) */
    const char *name;    /* "bitonic-sort" */
    const char *summary; /* one line */
    const char *help;    /* what it does, what a packet holds, what it costs */
    /* Small command lines, from the topology on, ending with NULL. The help shows the first. */
    const char *const *examples;
    const hop_option *options;
    bool needs_connected; /* a disconnected graph is refused before the start */
    size_t data_size;
    const void *user; /* for hop_run_user */

    /* Optional. Refuses what it cannot run and calls hop_run_expect_memory. The nodes have no
     * ranks yet, so calls that need those or distances fail. Nothing large may be allocated. */
    hop_status (*plan)(hop_run *run, void *data);
    /* Optional. Reads or draws the input, and computes schedules. */
    hop_status (*setup)(hop_run *run, void *data);
    /* The phases; this is what is timed. Data moves only on links here. */
    hop_status (*run)(hop_run *run, void *data);
    /* Judges the answer with hop_run_reject, and gives the digest, results and bounds. */
    hop_status (*check)(hop_run *run, void *data);
    /* Optional. Writes the answer for --output, if it passed the check. */
    hop_status (*write)(hop_run *run, void *data, const char *path);

    bool maps_guests; /* calls hop_run_map_guests, and so takes --map */
    /* Its check knows that nodes may have crashed; see hop_run_has_crashed. Otherwise a run that
     * ends after a terminal's crash is rejected, since a part of the answer is lost. */
    bool judges_crashes;

    /* Optional; with it the algorithm takes --io-nodes. Adds the blocks of the input as `setup`
     * leaves them, or those of the answer as `run` does. hopstep moves the first in before `run`,
     * and the second out before `check`. */
    void (*list_blocks)(void *data, bool answer, hop_blocks *blocks);
} hop_algorithm;

/* Only the last two calls of this header are collective. Texts are copied. */
HOP_API const hop_algorithm *hop_run_algorithm(const hop_run *run);
HOP_API hop_scope *hop_run_scope(const hop_run *run);
HOP_API const hop_topology *hop_run_topology(const hop_run *run);
HOP_API const hop_options *hop_run_options(const hop_run *run);
HOP_API const void *hop_run_user(const hop_run *run);
HOP_API hop_stream hop_run_stream(const hop_run *run, const char *purpose);

/* For `plan`. These fail with HOP_BAD_INPUT: "--NAME does not apply WHEN" if one of the options was
 * given, whose names have blanks between them; and "WHAT runs by the clock, ..." if a hop may take
 * more than one step. The first also leaves the options' defaults out of the record. */
HOP_API hop_status hop_run_refuse_option(const hop_run *run, const char *names, const char *when);
HOP_API hop_status hop_run_require_plain_model(const hop_run *run, const char *what);

/* Leaves an option out of the record, where its default would mislead. */
HOP_API void hop_run_omit_option(hop_run *run, const char *name);

/* This rank's nodes, ascending, from `setup` on; it may have none. HOP_NO_NODE past them. */
HOP_API size_t hop_run_local_nodes(const hop_run *run);
HOP_API hop_id hop_run_local_node(const hop_run *run, size_t index);

/* The reverse: a node's index among them, or HOP_NOT_LOCAL. */
#define HOP_NOT_LOCAL SIZE_MAX
HOP_API size_t hop_run_local_index(const hop_run *run, hop_id node);

/* For `plan`. Add to the estimate of peak memory: bytes divided among the ranks, bytes on each, and
 * bytes on a single one, such as a root's. Declare what is known: states, keys, tables, plans. */
HOP_API void hop_run_expect_memory(hop_run *run, double divided, double replicated);
HOP_API void hop_run_expect_on_one_rank(hop_run *run, double bytes);

/* As in the record's `cost`, on the algorithm's own network. It is the same on all ranks. */
typedef struct hop_cost {
    uint64_t steps, packets, words, critical_words, max_queue, phases;
    uint64_t class_steps[2];   /* by hop_link_class */
    uint64_t reliable_packets; /* `acknowledgements` and `resent_packets` together */
} hop_cost;

/* The cost of the phases so far, and the step at which the next one starts. */
HOP_API hop_cost hop_run_cost(const hop_run *run);
HOP_API hop_time hop_run_now(const hop_run *run);

/* Whether a node, on whichever rank, has failed by that step and has no repair to come. */
HOP_API bool hop_run_has_crashed(const hop_run *run, hop_id node);

/* With either, a long run shows its share done and the time left. The first gives the steps that
 * the run will about take. The second says how much of this rank's work is done, and is quick
 * enough for any callback. Neither enters the record. */
HOP_API void hop_run_expect_steps(hop_run *run, hop_time steps);
HOP_API void hop_run_progress(hop_run *run, double done, double total);

/* Marks the answer as wrong: the record says so and the command ends with HOP_FAILED. Any rank
 * may call it; the first reason of the lowest rank is shown. */
HOP_API void hop_run_reject(hop_run *run, const char *format, ...) HOP_PRINTF(2);

/* Adds a value of the output, held by this rank alone, to the record's digest. */
HOP_API void hop_run_digest(hop_run *run, uint64_t index, hop_word value);

/* Fields of the record's `result`, as rank 0 gives them. "latency.mean" nests. A real that is not
 * finite is null, as is a NULL text; a count above 2^63-1 is a string of digits. */
HOP_API void hop_result_int(hop_run *run, const char *name, int64_t value);
HOP_API void hop_result_count(hop_run *run, const char *name, uint64_t value);
HOP_API void hop_result_real(hop_run *run, const char *name, double value);
HOP_API void hop_result_text(hop_run *run, const char *name, const char *value);
HOP_API void hop_result_flag(hop_run *run, const char *name, bool value);
HOP_API void hop_result_null(hop_run *run, const char *name);

/* Lists of `count` items. With a `width` above 1, each item is a list of so many reals. */
HOP_API void hop_result_ints(hop_run *run, const char *name, const int64_t *values, size_t count);
HOP_API void hop_result_reals(hop_run *run, const char *name, const double *values, size_t count,
                              size_t width);

/* Fields of `bounds`, as rank 0 gives them; either may be HOP_UNKNOWN. */
HOP_API void hop_run_bounds(hop_run *run, hop_time expected_steps, hop_time lower_steps);

typedef enum hop_reduction { HOP_SUM, HOP_MIN, HOP_MAX } hop_reduction;

/* Collective, for set-up and checking; they fail in the `run` stage. The first combines
 * `values` over the ranks, in place. The second gives every rank all ranks' items, in the order
 * of the ranks, in memory of the scope. */
HOP_API hop_status hop_run_reduce(hop_run *run, hop_reduction how, uint64_t *values, size_t count);
HOP_API hop_status hop_run_gather(hop_run *run, const void *items, size_t count, size_t size,
                                  void **all, size_t *total);

#endif
