/* Sample sort on the columns of any network, for keys and for the PRAM's requests. */
#ifndef ALGORITHMS_SORTING_SAMPLE_SORTER_H
#define ALGORITHMS_SORTING_SAMPLE_SORTER_H

#include <hopstep/normal.h>
#include <hopstep/sorting.h>

typedef struct sample_sorter sample_sorter;

/* For `plan`. Each column gives `samples` of its keys; 0 stands for the default. */
void sample_sorter_expect_memory(hop_run *run, size_t block_keys, size_t samples, bool with_values);

/* For `setup`, and not collective. A state of `blocks` begins with its keys, which compare as
 * int64_t. As many values may follow them. */
hop_status sample_sorter_create(hop_run *run, hop_columns *blocks, size_t block_keys,
                                size_t samples, sample_sorter **created);

/* Collective. The blocks have states of so many words, and each must ascend already. INT64_MAX
 * stands for no key, and is never sent. */
hop_status sample_sorter_run(sample_sorter *self, size_t state_words, bool with_values);

/* Lets a trace show the words that travel as keys of this type. */
void sample_sorter_trace_as(sample_sorter *self, const hop_keys *keys);

/* Collective, for `check`. Records the samples of a block, and the largest bucket. */
hop_status sample_sorter_report(sample_sorter *self);

#endif
