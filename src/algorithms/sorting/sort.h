/* The data of bitonic-sort and butterfly-sort. */
#ifndef ALGORITHMS_SORTING_SORT_H
#define ALGORITHMS_SORTING_SORT_H

#include <hopstep/sorting.h>

#include "algorithms/sorting/kernels.h"

typedef struct key_sort {
    block_space space; /* first, since the program's `user` is this whole structure */
    hop_keys *keys;
    hop_normal program;
} key_sort;

extern const hop_algorithm bitonic_sort_algorithm, butterfly_sort_algorithm;

#endif
