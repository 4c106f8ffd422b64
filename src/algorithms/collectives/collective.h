/* What the nine collectives share: their options, the terminals' values, and how --method moves
 * them. That is either one of schedules/, which are made for the network, or one of methods/, those
 * of MPI libraries. Both find their trees and distances with trees/. */
#ifndef ALGORITHMS_COLLECTIVES_COLLECTIVE_H
#define ALGORITHMS_COLLECTIVES_COLLECTIVE_H

#include <string.h>

#include <hopstep/method.h>
#include <hopstep/names.h>
#include <hopstep/node.h>

/* The values that the terminals start or end with. Several are indexed by terminal. */
typedef enum holding { ROOT_HAS_ONE, ROOT_HAS_ALL, EACH_HAS_ONE, EACH_HAS_ALL } holding;

/* Whose values an answer combines. */
typedef enum combining { COMBINES_NONE, COMBINES_ALL, COMBINES_PREFIX } combining;

enum { COLLECTIVE_MOST_WORDS = 1 << 27 };
#define COLLECTIVE_MOST_BYTES (UINT64_C(1) << 40) /* of a message */

enum { TIMER_BYTES = 64 }; /* that the engine takes for one that shares its step with few */

/* All of this rank's values. */
typedef struct value_arrays {
    hop_word *inputs, *outputs;
    size_t input_count, output_count;
} value_arrays;

/* Stands in for the operation while `bench` rehearses a collective (see measure/direct.h). A
 * value's first word is then its name. */
typedef struct value_namer {
    void *user;
    hop_word (*combined)(void *user, hop_word left, hop_word right);
} value_namer;

typedef struct collective collective;

/* A schedule that is made for the network, or the program that runs every hop_method. */
typedef struct collective_method {
    bool (*applies)(const hop_topology *topology); /* NULL if it always does */
    size_t plan_size;                              /* of the collective's `plan` */
    /* The parts into which it cuts a value. Without it that is 1, and --segments is refused. */
    hop_status (*cut)(collective *self, uint64_t *parts);
    /* Refuses what it cannot run, and declares its memory beyond the values. */
    hop_status (*plan)(const collective *self);
    /* Plans, and sets `schedule`, `lower_steps` and, where it is known, `expected_steps`. */
    hop_status (*setup)(collective *self);
    /* Computes the outputs from the inputs, which it leaves alone, and may be called again.
     * Without it the phase is `program`. */
    hop_status (*run)(collective *self);
} collective_method;

/* A schedule as --method names it. Of several with one name, the first that applies is meant. */
typedef struct named_schedule {
    const char *name; /* NULL in the scan, which has no --method */
    const collective_method *method;
    bool cheap; /* it plans as for a large network */
} named_schedule;

/* The `user` of a collective's descriptor. */
typedef struct collective_kind {
    hop_collective function; /* 0 for the scan, which has no hop_method */
    holding inputs, outputs;
    combining combines;
    bool dual;         /* runs its schedule backwards: reduce, gather, reduce-scatter */
    const char *group; /* the option that names the nodes that take part, or NULL */
    const named_schedule *schedules; /* up to a zeroed one; the first on offer is the default */
} collective_kind;

/* The `data` of a collective's descriptor. */
struct collective {
    hop_run *run;
    hop_scope *scope;
    const hop_topology *topology;
    hop_facts facts; /* of the topology */
    hop_model model;
    const collective_kind *kind;
    const collective_method *method;
    const hop_method *described; /* what `method` runs, or NULL for a schedule */
    const char *method_name;

    hop_id root, root_index; /* the latter among the terminals */
    hop_node_set group;      /* the members; without a list, all terminals */
    uint64_t bytes;          /* of a value */
    uint32_t words; /* that stand for it: all its words, or under --bytes the first of each part */
    uint32_t segments;
    uint64_t parts;
    hop_reduction op;
    bool counts_up; /* --values ids */
    hop_stream stream;
    value_arrays values;
    value_namer namer; /* usually zero */

    /* For the method. It sets `cheap` if the network is too large for its best planner. */
    bool cheap;
    const char *schedule;
    hop_time expected_steps, lower_steps;
    hop_program program;
    void *plan; /* `plan_size` zeroed bytes, unless the method points it elsewhere */
};

static inline bool has_switches(const collective *self)
{
    return self->facts.terminals < self->facts.nodes;
}

static inline hop_id terminal_at(const collective *self, hop_id index)
{
    return has_switches(self) ? hop_topology_terminal(self->topology, index) : index;
}

/* HOP_NO_NODE for a switch. */
static inline hop_id terminal_index(const collective *self, hop_id node)
{
    return has_switches(self) ? hop_topology_terminal_index(self->topology, node) : node;
}

static inline bool is_member(const collective *self, hop_id node)
{
    return self->group.count == self->facts.terminals ? terminal_index(self, node) != HOP_NO_NODE
                                                      : hop_node_set_has(&self->group, node);
}

/* As hop_run_deal takes it. */
typedef struct link_end {
    hop_id node;
    uint64_t port;
} link_end;

/* The lowest that has a link; there must be one. */
static inline hop_port first_port(const collective *self, hop_id node)
{
    hop_port port = 0;
    while (hop_topology_neighbor(self->topology, node, port) == HOP_NO_NODE)
        port++;
    return port;
}

/* Until a message has crossed an idle link whole. */
static inline hop_time link_steps(const hop_run *run, hop_id node, hop_port port, uint64_t bytes)
{
    return hop_run_link_occupancy(run, node, port, bytes) - 1 + hop_run_link_delay(run, node, port);
}

/* Never too low; INFINITY without a bandwidth. */
double link_bytes_per_step(const hop_run *run, hop_id node, hop_port port);

/* One node's own values, or NULL. */
typedef struct buffers {
    const hop_word *input;
    hop_word *output;
} buffers;

/* Those of this rank's node `index`. A node that only relays has no input, and may keep what it
 * copies or combines in its output. In a reduce every node has one for that. */
buffers collective_buffers(const collective *self, size_t index);

/* Makes `program`, of which the callbacks and `state_size` are set, the collective's. Its `user`
 * is the collective, and its states are zero. */
hop_status collective_use_program(collective *self, hop_program program);

/* For `plan`: refuses a network whose nodes a schedule cannot number in 32 bits. */
hop_status collective_require_small(const collective *self);

/* The values that the busiest link carries under any method; unchanged if none is known. */
hop_status collective_least_link_load(const collective *self, double *values);

/* Collective. A lower bound on the steps of any method. */
hop_status collective_bound_by_links(const collective *self, hop_time *steps);

/* Some parts of a value: the words that stand for them, and their length. */
typedef struct slice {
    size_t first, words;
    uint64_t bytes;
} slice;

/* The second leaves out the length, which is dearer to find. */
slice collective_slice(const collective *self, uint64_t first, uint64_t count);
slice collective_words_of(const collective *self, uint64_t first, uint64_t count);

static inline hop_message slice_message(const hop_word *value, slice part)
{
    return (hop_message){.words = value + part.first,
                         .count = (uint32_t)part.words,
                         .bytes = part.bytes == part.words * sizeof *value ? 0 : part.bytes};
}

static inline hop_message value_message(const collective *self, const hop_word *value)
{
    return slice_message(value, (slice){0, self->words, self->bytes});
}

/* result = left op right, word by word. `result` may be either of them. */
void collective_combine_words(const collective *self, hop_word *result, const hop_word *left,
                              const hop_word *right, size_t words);

static inline void collective_combine(const collective *self, hop_word *result,
                                      const hop_word *left, const hop_word *right)
{
    collective_combine_words(self, result, left, right, self->words);
}

void combine_words(hop_reduction op, hop_word *result, const hop_word *left, const hop_word *right,
                   size_t words);

static inline void collective_copy(const collective *self, hop_word *to, const hop_word *from)
{
    if (self->words == 1)
        *to = *from;
    else
        memcpy(to, from, self->words * sizeof *to);
}

/* The stages of all nine descriptors. */
hop_status collective_plan(hop_run *run, void *data);
hop_status collective_setup(hop_run *run, void *data);
hop_status collective_run(hop_run *run, void *data);
hop_status collective_check(hop_run *run, void *data);
void collective_expect_check(const collective *self); /* declares its memory */
hop_status collective_write(hop_run *run, void *data, const char *path);

/* For `plan`. */
hop_status collective_choose_method(collective *self);

/* Whether a schedule, or a method, suits the network and the options. */
bool collective_offers_schedule(const hop_algorithm *algorithm, const hop_topology *topology,
                                const hop_options *options, const named_schedule *schedule);
bool collective_offers_method(const hop_algorithm *algorithm, const hop_options *options,
                              const hop_method *method);

/* The nine, ending with NULL. */
extern const hop_algorithm *const collective_algorithms[];

extern const collective_method tree_method, scatter_method, cube_scatter_method, allgather_method;
extern const collective_method alltoall_method, cube_alltoall_method;
extern const collective_method allreduce_method, scan_method, dimension_exchange_method;
extern const collective_method pipeline_method, biswapped_method, rounds_method;

#endif
