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

/* A zeroed scope is ready for use, and silent. */
struct hop_scope {
    hop_status status;
    char message[MESSAGE_SIZE];
    bool agreed; /* all ranks know of the failure */
    listener listener;
    struct block *blocks;
    struct cleanup *cleanups;
};

/* Runs the clean-ups, last first, and frees the memory. The status and message stay. */
void scope_close(hop_scope *scope);

/* Has scope_close call release(resource). If that cannot be noted, it is called at once. */
hop_status scope_defer(hop_scope *scope, void (*release)(void *), void *resource);

/* Like realloc for memory of hop_alloc, or NULL: added bytes are not zeroed, and after a
 * failure the old memory is still valid. */
void *scope_resize(hop_scope *scope, void *memory, size_t count, size_t size);

/* hop_free for each of several blocks. */
#define FREE_ALL(scope, ...) \
    scope_free_all(scope, (void *[]){__VA_ARGS__}, sizeof((void *[]){__VA_ARGS__}) / sizeof(void *))
void scope_free_all(hop_scope *scope, void *const *blocks, size_t count);

/* After work that has freed much memory in small pieces, which the C library would otherwise keep
 * beside the large arrays of a run. */
void return_freed_memory(void);

/* A formatted string in the scope's memory, or NULL. */
char *scope_printf(hop_scope *scope, const char *format, ...) HOP_PRINTF(2);

/* Reports long work, as often as is convenient. `total` is 0 when it is not known. */
void scope_progress(const hop_scope *scope, const char *what, double done, double total);

/* A clock in seconds, for differences. */
double seconds_now(void);

#endif
