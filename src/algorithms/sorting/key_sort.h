/* What the sorts of keys share. The data of each begins with a key_sort. */
#ifndef ALGORITHMS_SORTING_KEY_SORT_H
#define ALGORITHMS_SORTING_KEY_SORT_H

#include <hopstep/sorting.h>

#include "algorithms/sorting/kernels.h"

typedef struct key_sort {
    block_space space; /* first, since the kernels' `user` is this whole structure */
    unsigned layout;   /* the flags of hop_keys_plan */
    hop_keys *keys;
    hop_normal program; /* of a sort that is a normal algorithm */
} key_sort;

extern const hop_option key_sort_options[];

/* As hop_keys_plan and hop_keys_load, in blocks and with room to sort one. Until the keys are
 * loaded, `space.keys` is the likely size of a block. */
hop_status key_sort_plan(hop_run *run, key_sort *self, unsigned flags);
hop_status key_sort_load(hop_run *run, void *sort);

/* Sorts each of this rank's blocks by itself. */
hop_status key_sort_blocks(hop_run *run, const key_sort *self);

void key_sort_describe(const void *sort, const void *block, char *text, size_t size);
hop_status key_sort_check(hop_run *run, const key_sort *self);
hop_status key_sort_write(hop_run *run, void *sort, const char *path);
void key_sort_list_blocks(void *sort, bool answer, hop_blocks *blocks);

#endif
