/* The scope: one command's memory, its first failure, and where its messages go. */
#ifndef BASE_SCOPE_H
#define BASE_SCOPE_H

#include <stdarg.h>

#include <hopstep/base.h>

enum { MESSAGE_SIZE = 1024 };

/* Where a scope's warnings and progress go. Either callback may be NULL. */
typedef struct listener {
    void *user;
    void (*warn)(void *user, const char *message);
    void (*progress)(void *user, const char *what, double done, double total);
} listener;

/* Keeps a process within its share of the memory. The system lets allocations succeed that it
 * cannot back, and kills the process once it touches them. Zeroed, it bounds nothing. */
typedef struct memory_bound {
    double most;              /* resident bytes */
    double (*resident)(void); /* slow, so asked only when the allocations could reach `most` */
    double unchecked;         /* so many more bytes cannot */
} memory_bound;

/* A zeroed scope is ready for use, and silent. */
struct hop_scope {
    hop_status status;
    char message[MESSAGE_SIZE];
    bool agreed; /* all ranks know of the failure */
    listener listener;
    memory_bound bound;
    size_t resized_bytes; /* in blocks that have grown, of which half may be untouched */
    uint64_t reports;     /* of progress, as a sign of life */
    struct block *blocks;
    struct cleanup *cleanups;
    struct block_cache *cache; /* see scope_cache_blocks; may be an outer scope's */
};

/* Runs the clean-ups, last first, and frees the memory. The status and message stay. */
void scope_close(hop_scope *scope);

/* Takes the failure out of a scope, with its message, for work that must be done before it is
 * reported. All ranks do so together. */
void scope_take_failure(hop_scope *scope, char message[MESSAGE_SIZE]);

/* Has scope_close call release(resource). If that cannot be noted, it is called at once. */
hop_status scope_defer(hop_scope *scope, void (*release)(void *), void *resource);

/* For a signal handler. From now on hop_progress fails, in every scope. */
void scopes_stop(const char *signal_name);

/* From now on the scope keeps the blocks that are freed, and gives them out again. Work that is
 * repeated then neither allocates nor takes page faults after its first time. */
hop_status scope_cache_blocks(hop_scope *scope);

/* After work that has freed much memory in small pieces, which the C library would otherwise keep
 * beside the large arrays of a run. */
void return_freed_memory(void);

/* A clock in seconds, for differences. */
double seconds_now(void);

#endif
