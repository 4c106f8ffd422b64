#include "base/scope.h"

#include <math.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <hopstep/bits.h>

#include "base/number.h"

/* Vector loops want whole cache lines; the address sanitizer wants no slack behind a block. */
#ifdef __SANITIZE_ADDRESS__
enum { ALIGNMENT = 16 };
#else
enum { ALIGNMENT = 64 };
#endif
enum { HUGE_PAGE = 1 << 21, PAGE = 1 << 12 };

/* Lies just before the memory that a caller gets. */
struct block {
    struct block *previous, *next;
    uint32_t offset; /* of the caller's memory in the allocation */
    bool resized;
    uint8_t size_class; /* 0 unless it was allocated for a cache */
    size_t bytes;
};

/* Four classes for each power of 2, so that a block is at most a quarter too large. */
enum { SIZE_CLASSES = 4 * 62 };

struct block_cache {
    struct block *spares[SIZE_CLASSES];
};

enum { OVERHEAD = sizeof(struct block) + ALIGNMENT - alignof(max_align_t) };

struct cleanup {
    struct cleanup *next;
    void (*release)(void *);
    void *resource;
};

hop_status hop_fail(hop_scope *scope, hop_status status, const char *format, ...)
{
    if (scope->status != HOP_OK)
        return scope->status;
    /* A plug-in may return any number, and the status becomes the exit code. */
    const bool known =
        status == HOP_BAD_INPUT || status == HOP_NO_RESOURCE || status == HOP_STOPPED;
    scope->status = known ? status : HOP_FAILED;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(scope->message, sizeof scope->message, format, arguments);
    va_end(arguments);
    return scope->status;
}

void scope_take_failure(hop_scope *scope, char message[MESSAGE_SIZE])
{
    memcpy(message, scope->message, MESSAGE_SIZE);
    scope->status = HOP_OK;
    scope->agreed = false;
}

hop_status hop_scope_status(const hop_scope *scope)
{
    return scope->status;
}

void hop_warn(hop_scope *scope, const char *format, ...)
{
    if (!scope->listener.warn)
        return;
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    scope->listener.warn(scope->listener.user, message);
}

/* The only way out of a signal handler. */
static const char *_Atomic stopping_signal;

void scopes_stop(const char *signal_name)
{
    stopping_signal = signal_name;
}

hop_status hop_progress(hop_scope *scope, const char *what, double done, double total)
{
    const char *const signal_name = stopping_signal;
    if (signal_name && total > 0)
        return hop_fail(scope, HOP_STOPPED, "stopped by %s at: %s %.0f%%", signal_name, what,
                        floor(100 * fmin(done / total, 1)));
    if (signal_name)
        return hop_fail(scope, HOP_STOPPED, "stopped by %s at: %s %.0f", signal_name, what, done);
    scope->reports++;
    if (scope->listener.progress)
        scope->listener.progress(scope->listener.user, what, done, total);
    return scope->status;
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void *out_of_memory(hop_scope *scope, size_t count, size_t size)
{
    hop_fail(scope, HOP_NO_RESOURCE, "out of memory: could not allocate %.1f MiB more",
             (double)count * (double)size / (1 << 20));
    return NULL;
}

/* What is resident may yet grow by the untouched half of each block that doubles as it fills. */
static bool within_bound(hop_scope *scope, size_t more, size_t resized_elsewhere)
{
    memory_bound *const bound = &scope->bound;
    if (!bound->resident || (bound->unchecked -= (double)more) >= 0)
        return true;
    bound->unchecked =
        bound->most - bound->resident() - (double)more - (double)resized_elsewhere / 2;
    if (bound->unchecked >= 0)
        return true;
    hop_fail(scope, HOP_NO_RESOURCE,
             "out of memory: queues, tables or a file have outgrown the %s that this rank may have "
             "of its host's or control group's memory; use more hosts, a lower load or a smaller "
             "size",
             format_bytes(bound->most).text);
    return false;
}

static bool too_large(size_t count, size_t size)
{
    return size != 0 && count > (PTRDIFF_MAX - OVERHEAD) / size;
}

static size_t offset_in(const char *allocation)
{
    return sizeof(struct block) +
           (-((uintptr_t)allocation + sizeof(struct block)) & (ALIGNMENT - 1));
}

static char *allocation_of(struct block *block)
{
    return (char *)(block + 1) - block->offset;
}

/* Large arrays are walked at random, so TLB misses and page faults are much of their cost. The
 * advice covers the whole mapping: a part would split it, and realloc would have to copy. */
static void ask_for_huge_pages(char *allocation, size_t bytes)
{
#ifdef MADV_HUGEPAGE
    const size_t offset = (uintptr_t)allocation % PAGE;
    if (bytes >= 2 * (size_t)HUGE_PAGE)
        madvise(allocation - offset, offset + bytes + OVERHEAD, MADV_HUGEPAGE);
#endif
}

static void *link_block(hop_scope *scope, char *allocation, size_t bytes, bool resized)
{
    const size_t offset = offset_in(allocation);
    struct block *const block = (struct block *)(allocation + offset) - 1;
    *block = (struct block){
        .next = scope->blocks, .offset = (uint32_t)offset, .resized = resized, .bytes = bytes};
    scope->resized_bytes += resized ? bytes : 0;
    if (block->next)
        block->next->previous = block;
    scope->blocks = block;
    if (!scope->cache)
        ask_for_huge_pages(allocation, bytes);
    return block + 1;
}

static void unlink_block(hop_scope *scope, const struct block *block)
{
    scope->resized_bytes -= block->resized ? block->bytes : 0;
    *(block->previous ? &block->previous->next : &scope->blocks) = block->next;
    if (block->next)
        block->next->previous = block->previous;
}

static size_t class_bytes(unsigned size_class)
{
    return (size_t)(4 + size_class % 4) << size_class / 4;
}

/* Not zeroed. A new block is touched whole, since its next use may be a larger one. */
static void *take_cached(hop_scope *scope, size_t bytes)
{
    unsigned size_class = 4 * (hop_floor_log2(bytes + OVERHEAD) - 2);
    while (class_bytes(size_class) < bytes + OVERHEAD)
        size_class++;
    const size_t room = class_bytes(size_class);
    struct block *const spare = scope->cache->spares[size_class];
    if (!spare && !within_bound(scope, room, scope->resized_bytes))
        return NULL;
    char *const allocation = spare ? allocation_of(spare) : malloc(room);
    if (!allocation)
        return out_of_memory(scope, bytes, 1);
    if (spare) {
        scope->cache->spares[size_class] = spare->next;
    } else {
        ask_for_huge_pages(allocation, room - OVERHEAD);
        explicit_bzero(allocation, room);
    }
    struct block *const block = (struct block *)link_block(scope, allocation, bytes, false) - 1;
    block->size_class = (uint8_t)size_class;
    return block + 1;
}

static void *resize_cached(hop_scope *scope, void *memory, size_t bytes)
{
    const size_t old_bytes = ((struct block *)memory)[-1].bytes;
    void *const moved = take_cached(scope, bytes);
    if (moved) {
        memcpy(moved, memory, hop_min(old_bytes, bytes));
        hop_free(scope, memory);
    }
    return moved;
}

static void release_block(const hop_scope *scope, struct block *block)
{
    if (!scope->cache || block->size_class == 0) {
        free(allocation_of(block));
        return;
    }
    block->next = scope->cache->spares[block->size_class];
    scope->cache->spares[block->size_class] = block;
}

static void drop_cache(void *owner)
{
    hop_scope *const scope = owner;
    for (size_t i = 0; i < SIZE_CLASSES; i++)
        for (struct block *spare; (spare = scope->cache->spares[i]); free(allocation_of(spare)))
            scope->cache->spares[i] = spare->next;
    scope->cache = NULL;
}

hop_status scope_cache_blocks(hop_scope *scope)
{
    scope->cache = hop_alloc(scope, 1, sizeof *scope->cache);
    return scope->cache ? scope_defer(scope, drop_cache, scope) : HOP_NO_RESOURCE;
}

void *hop_alloc(hop_scope *scope, size_t count, size_t size)
{
    if (too_large(count, size))
        return out_of_memory(scope, count, size);
    if (scope->cache) {
        void *const memory = take_cached(scope, count * size);
        return memory ? memset(memory, 0, count * size) : NULL;
    }
    if (!within_bound(scope, count * size + OVERHEAD, scope->resized_bytes))
        return NULL;
    char *const allocation = calloc(1, count * size + OVERHEAD);
    if (!allocation)
        return out_of_memory(scope, count, size);
    return link_block(scope, allocation, count * size, false);
}

void *hop_resize(hop_scope *scope, void *memory, size_t count, size_t size)
{
    if (!memory)
        return hop_alloc(scope, count, size);
    if (too_large(count, size))
        return out_of_memory(scope, count, size);
    if (scope->cache)
        return resize_cached(scope, memory, count * size);
    const struct block old = ((struct block *)memory)[-1];
    const size_t bytes = count * size;
    if (bytes > old.bytes && !within_bound(scope, bytes - old.bytes,
                                           scope->resized_bytes - (old.resized ? old.bytes : 0)))
        return NULL;
    char *const allocation = realloc((char *)memory - old.offset, bytes + OVERHEAD);
    if (!allocation)
        return out_of_memory(scope, count, size);
    unlink_block(scope, &old);
    if (offset_in(allocation) != old.offset)
        memmove(allocation + offset_in(allocation), allocation + old.offset,
                old.bytes < bytes ? old.bytes : bytes);
    return link_block(scope, allocation, bytes, bytes > old.bytes);
}

void hop_free(hop_scope *scope, void *memory)
{
    if (!memory)
        return;
    struct block *const block = (struct block *)memory - 1;
    unlink_block(scope, block);
    release_block(scope, block);
}

void return_freed_memory(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

char *hop_format(hop_scope *scope, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *const text = hop_alloc(scope, size, 1);
    if (!text)
        return NULL;
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

hop_status scope_defer(hop_scope *scope, void (*release)(void *), void *resource)
{
    struct cleanup *const cleanup = hop_alloc(scope, 1, sizeof *cleanup);
    if (!cleanup) {
        release(resource);
        return HOP_NO_RESOURCE;
    }
    *cleanup = (struct cleanup){scope->cleanups, release, resource};
    scope->cleanups = cleanup;
    return HOP_OK;
}

void scope_close(hop_scope *scope)
{
    for (; scope->cleanups; scope->cleanups = scope->cleanups->next)
        scope->cleanups->release(scope->cleanups->resource);
    while (scope->blocks) {
        struct block *const block = scope->blocks;
        scope->blocks = block->next;
        release_block(scope, block);
    }
}
