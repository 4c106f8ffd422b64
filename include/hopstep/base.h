/* Types, failures, memory and random numbers: what every other header builds on. All names
 * in these headers start with hop_ or HOP_. */
#ifndef HOPSTEP_BASE_H
#define HOPSTEP_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define HOP_API extern "C" __attribute__((visibility("default")))
#else
#define HOP_API __attribute__((visibility("default")))
#endif
#define HOP_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Stands before the definition of a descriptor in hopstep's own sources, for the build to put it
 * in the catalog. A plug-in lists its descriptors with HOP_PLUGIN instead. */
#define HOP_BUILTIN

typedef uint64_t hop_id;   /* a node, from 0 */
typedef uint32_t hop_port; /* one of a node's slots for a link, from 0 */
typedef uint64_t hop_time; /* a step, from 0 */
typedef uint64_t hop_word; /* the unit of payload */

#define HOP_NO_NODE UINT64_MAX
#define HOP_NO_PORT UINT32_MAX
#define HOP_UNKNOWN UINT64_MAX /* for a count or a time */

/* The values are the program's exit codes. */
typedef enum hop_status {
    HOP_OK = 0,
    HOP_FAILED = 1,      /* a wrong answer, a deadlock, too many steps, no convergence */
    HOP_BAD_INPUT = 2,   /* bad usage or input */
    HOP_NO_RESOURCE = 3, /* out of memory, or a failed write */
    HOP_STOPPED = 75     /* stopped by a signal, to be resumed */
} hop_status;

/* Returns a failure to the caller. One rank may do so alone: the scope frees the memory, and
 * the other ranks get the same failure from their next collective call. */
#define HOP_TRY(call)                       \
    do {                                    \
        const hop_status hop_try_ = (call); \
        if (hop_try_ != HOP_OK)             \
            return hop_try_;                \
    } while (0)

/* One command's memory and first failure. Nothing in this header is collective. */
typedef struct hop_scope hop_scope;

/* Records a failure, unless the scope has one, and returns the scope's status: never HOP_OK. */
HOP_API hop_status hop_fail(hop_scope *scope, hop_status status, const char *format, ...)
    HOP_PRINTF(3);

/* HOP_OK until a failure is recorded: one test after several allocations. */
HOP_API hop_status hop_scope_status(const hop_scope *scope);

/* One line on standard error. Only rank 0's are shown. */
HOP_API void hop_warn(hop_scope *scope, const char *format, ...) HOP_PRINTF(2);

/* Reports long work, as often as is convenient; rank 0's is shown now and then. `total` is 0 if
 * it is not known. It is also where a signal stops the program: the scope then fails with
 * HOP_STOPPED. Returns the scope's status. */
HOP_API hop_status hop_progress(hop_scope *scope, const char *what, double done, double total);

/* Zeroed memory that lasts until hop_free or the end of the command; `count` may be 0. NULL means
 * that a failure has been recorded: the caller then returns HOP_NO_RESOURCE. */
HOP_API void *hop_alloc(hop_scope *scope, size_t count, size_t size);

/* Like realloc, for such memory or NULL. Added bytes are not zeroed. It fails as hop_alloc does,
 * and the old memory is then still valid. */
HOP_API void *hop_resize(hop_scope *scope, void *memory, size_t count, size_t size);

/* A formatted string in such memory; it fails likewise. */
HOP_API char *hop_format(hop_scope *scope, const char *format, ...) HOP_PRINTF(2);

/* Releases such memory early: one block, or several. NULL is allowed. */
HOP_API void hop_free(hop_scope *scope, void *memory);
#define HOP_FREE_ALL(scope, ...)                                                       \
    do {                                                                               \
        void *const hop_all_[] = {__VA_ARGS__};                                        \
        for (size_t hop_i_ = 0; hop_i_ < sizeof hop_all_ / sizeof *hop_all_; hop_i_++) \
            hop_free(scope, hop_all_[hop_i_]);                                         \
    } while (0)

/* Random numbers are addressed, not drawn in sequence, so they do not depend on which rank
 * asks. A stream is a seed and a purpose; different purposes are independent. */
typedef struct hop_stream {
    uint64_t key[2];
} hop_stream;

HOP_API hop_stream hop_stream_for(uint64_t seed, const char *purpose);
HOP_API uint64_t hop_random(hop_stream stream, hop_id node, uint64_t counter);

/* Uniform on 0..bound-1, with a bias below bound / 2^64. */
HOP_API uint64_t hop_random_below(hop_stream stream, hop_id node, uint64_t counter, uint64_t bound);

/* Uniform on [0, 1). */
HOP_API double hop_random_fraction(hop_stream stream, hop_id node, uint64_t counter);

/* The values of hop_random for the counters first..first+count-1, computed faster. */
HOP_API void hop_random_fill(hop_stream stream, hop_id node, uint64_t first, uint64_t *values,
                             size_t count);

/* Where a random permutation of 0..size-1 takes `index`, which is below `size`. No table is built,
 * so each rank can evaluate its own part. */
HOP_API uint64_t hop_random_permuted(hop_stream stream, uint64_t size, uint64_t index);

/* One term of a digest. Terms are summed, so their order and their ranks do not matter. */
HOP_API uint64_t hop_hash(uint64_t index, hop_word value);

#endif
