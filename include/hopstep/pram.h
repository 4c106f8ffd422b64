/* PRAM programs: synchronous processors with one shared memory, simulated on any network. */
#ifndef HOPSTEP_PRAM_H
#define HOPSTEP_PRAM_H

#include <stdio.h>

#include <hopstep/share.h>

/* Which processors may use one cell in one step, and what concurrent writes leave there. */
typedef enum hop_pram_model {
    HOP_EREW,           /* one reader and one writer */
    HOP_CREW,           /* any readers, as in all that follow, and one writer */
    HOP_CRCW_COMMON,    /* writers that agree on the value */
    HOP_CRCW_ARBITRARY, /* one writer wins, drawn from the seed */
    HOP_CRCW_PRIORITY,  /* the lowest processor wins */
    HOP_CRCW_SUM        /* the sum of the values written, modulo 2^64 */
} hop_pram_model;

#define HOP_PRAM_MOST (UINT64_C(1) << 48) /* processors, cells or steps */

/* The machine that a program needs. */
typedef struct hop_pram_shape {
    uint64_t processors, cells;
    uint64_t steps;       /* the program ends after so many, unless it halts before */
    size_t registers;     /* a processor's own words, which start as zeros */
    uint64_t spacing;     /* cell i has the address i * spacing, below 2^60; preset to 1 */
    hop_pram_model model; /* preset to the one that will be used; --pram-model overrules a change */
    const void *user;     /* preset to the program's */
} hop_pram_shape;

/* The processor whose turn it is. It is valid during one callback. */
typedef struct hop_processor {
    uint64_t id, step; /* both from 0 */
    hop_word *registers;
} hop_processor;

/* In place of an address: no access in this step; and, for a write, the end of the program. All
 * processors must halt in the same step, so they learn of the end through the shared memory. */
#define HOP_PRAM_IDLE UINT64_MAX
#define HOP_PRAM_HALT (UINT64_MAX - 1)

typedef struct hop_store {
    uint64_t address;
    hop_word value;
} hop_store;

/* In a step all processors read, then all compute and write. The run fails at an access that the
 * model forbids, and at an address that no cell has. An interpreter without a network then runs the
 * program again and compares memory and registers, so a step may change nothing else. */
typedef struct hop_pram_program {
    size_t size;         /* sizeof(hop_pram_program) */
    const char *name;    /* for `run pram --program NAME` */
    const char *summary; /* one line */
    /* Which of the options size, input, column and pattern it reads, ending with NULL; or NULL. */
    const char *const *options;
    size_t data_size;     /* zeroed bytes, the `data` of the callbacks */
    hop_pram_model model; /* the weakest that it needs, and the default of --pram-model */

    /* Called on all ranks. `plan` gives the shape; the optional `setup` may then allocate much. */
    hop_status (*plan)(hop_run *run, void *data, hop_pram_shape *shape);
    hop_status (*setup)(hop_run *run, void *data);
    /* Asked only for this rank's share of the cells, as hop_share_of gives it. */
    hop_word (*initial)(const void *data, uint64_t cell);

    /* Returns an address. `compute` gets the value there, or 0 if the processor was idle. */
    uint64_t (*read)(const void *data, const hop_processor *self);
    hop_store (*compute)(const void *data, const hop_processor *self, hop_word value);

    /* The rest is optional. A check is called on all ranks, and judges the cells with
     * hop_run_reject. A print writes the answer for --output, instead of every cell's address and
     * value; the separator, for values on one line, suits the file's name. */

    /* The simple form, for which every rank must hold all cells, at most 2^30. */
    hop_status (*check)(hop_run *run, void *data, const hop_word *cells);
    void (*print)(const void *data, const hop_word *cells, char separator, FILE *out);

    const void *user; /* `plan` finds it in the shape */

    /* The form for any size. Each rank gets its share, and prints what each of those cells adds to
     * the answer. */
    hop_status (*check_share)(hop_run *run, void *data, const hop_share *cells);
    void (*print_cell)(const void *data, uint64_t cell, hop_word value, char separator, FILE *out);
} hop_pram_program;

#endif
