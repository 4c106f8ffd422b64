/* The built-in PRAM programs, and what several of them need. */
#ifndef ALGORITHMS_PRAM_PROGRAMS_H
#define ALGORITHMS_PRAM_PROGRAMS_H

#include <hopstep/pram.h>

/* The program that --program names. Refuses the options that it does not read. */
hop_status pram_choose_program(hop_run *run, const hop_pram_program **program);

#define NO_STORE ((hop_store){.address = HOP_PRAM_IDLE})

/* --size, or the program's default. */
uint64_t pram_size(const hop_run *run, uint64_t fallback);

/* --input, or NULL; refuses a second one. */
hop_status pram_single_input(const hop_run *run, const char **path);

enum { MOST_INPUT_VALUES = 1 << 25 }; /* in a file */

/* The integers of --input, or else --size random ones. */
typedef struct value_list {
    uint64_t count;
    const char *path;      /* NULL without --input */
    const int64_t *values; /* likewise */
    hop_stream stream;
} value_list;

/* Collective. */
hop_status value_list_open(hop_run *run, uint64_t default_size, value_list *list);

/* A random value is below 10^6. */
int64_t value_at(const value_list *list, uint64_t index);

void print_integers(const hop_word *cells, uint64_t count, FILE *out);

#endif
