/* An application's operations and their dependencies. "Rank" here is the application's: a process
 * that sits on a terminal, and has nothing to do with the ranks that emulate the network. */
#ifndef ALGORITHMS_WORKLOAD_SCHEDULE_H
#define ALGORITHMS_WORKLOAD_SCHEDULE_H

#include <hopstep/algorithm.h>
#include <hopstep/vector.h>

#define ANY UINT64_MAX /* a receive's source or tag */
#define NO_INDEX UINT32_MAX
#define MOST_MESSAGE_BYTES (UINT64_C(1) << 40)
enum { MOST_RANKS = 1 << 24, MOST_OPERATIONS = INT32_MAX };

typedef enum operation_kind { SEND, RECEIVE, CALC } operation_kind;

typedef struct operation {
    uint32_t rank;
    operation_kind kind;
    uint64_t peer; /* a rank; a calc's processor */
    uint64_t tag;
    uint64_t amount; /* bytes; a calc's steps */
    uint64_t line;   /* of the file; the stencil counts each rank's operations instead */
    hop_time not_before;
} operation;

/* Between two operations of one rank, by their indices. */
typedef struct dependency {
    uint32_t waiter, awaited : 31, on_start : 1;
} dependency;

/* The part for this process's nodes. A node's operations are together, by `not_before`, rank and
 * line. Only those without dependencies have a `not_before`. */
typedef struct schedule {
    const char *source; /* the file's name, for messages */
    bool has_receives;  /* a table has none, and its messages need none */
    hop_id ranks;
    const hop_id *node_of;   /* for each rank */
    uint32_t *first;         /* for each local node and one more: its first operation */
    hop_vector operations;   /* of operation */
    hop_vector dependencies; /* of dependency */
} schedule;

static inline const operation *operation_at(const schedule *self, size_t index)
{
    return (const operation *)self->operations.items + index;
}

/* Both are collective, for `setup`. `bytes` is the length of a message that is given none. */
hop_status schedule_read(hop_run *run, const char *path, uint64_t bytes, schedule *self);

enum { MOST_GRID_SIDES = 24 };

typedef struct stencil {
    hop_id sides[MOST_GRID_SIDES], ranks; /* the slowest coordinate first; none is 1 */
    unsigned side_count;
    bool wraps;
    uint64_t iterations, bytes;
    hop_time compute;
} stencil;

hop_status schedule_stencil(hop_run *run, const stencil *shape, schedule *self);

/* For `plan`: reads the options, and says how many operations there are at most. */
hop_status stencil_plan(hop_run *run, stencil *shape, double *operations);

#endif
