/* The built-in PRAM programs, and what several of them need. */
#ifndef ALGORITHMS_PRAM_PROGRAMS_H
#define ALGORITHMS_PRAM_PROGRAMS_H

#include <hopstep/pram.h>

/* The program that --program names. Refuses the options that it does not read. */
hop_status pram_choose_program(hop_run *run, const hop_pram_program **program);

#define NO_STORE ((hop_store){.address = HOP_PRAM_IDLE})

/* --size, or the program's default. */
uint64_t pram_size(const hop_run *run, uint64_t fallback);

/* a * b, or UINT64_MAX if that overflows, for a shape that is then refused. */
static inline uint64_t pram_product(uint64_t a, uint64_t b)
{
    return __builtin_mul_overflow(a, b, &a) ? UINT64_MAX : a;
}

/* Refuses more than 2^32 - 2 of something that the program keeps in half a word. */
hop_status pram_require_half_words(hop_run *run, uint64_t count, const char *what);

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

/* For a program whose data begins with such a list. As `initial`, the first cells get the values;
 * as `print_cell`, as many cells are the answer. */
hop_word value_list_initial(const void *list, uint64_t cell);
void value_list_print(const void *list, uint64_t cell, hop_word value, char separator, FILE *out);

#endif
