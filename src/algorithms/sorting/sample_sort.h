/* Sample sort on the columns of any network, for keys and for the PRAM's requests. */
#ifndef ALGORITHMS_SORTING_SAMPLE_SORT_H
#define ALGORITHMS_SORTING_SAMPLE_SORT_H

#include <hopstep/normal.h>

typedef struct sample_sorter sample_sorter;

/* For `plan`. Each column has so many keys, of which it gives so many samples; 0 for the default.
 */
void sample_sorter_expect_memory(hop_run *run, size_t block_keys, size_t samples, bool with_values);

/* For `setup`, and not collective. A state of `blocks` begins with its keys, which compare as
 * int64_t. As many values may follow them. */
hop_status sample_sorter_create(hop_run *run, hop_columns *blocks, size_t block_keys,
                                size_t samples, sample_sorter **created);

/* Collective. The blocks have states of so many words, and each must ascend already. INT64_MAX
 * stands for no key, and is never sent. */
hop_status sample_sorter_run(sample_sorter *self, size_t state_words, bool with_values);

#endif
