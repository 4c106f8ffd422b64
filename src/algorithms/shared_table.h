/* A small table that every rank holds whole: a workload, or the input of a sequential check. */
#ifndef ALGORITHMS_SHARED_TABLE_H
#define ALGORITHMS_SHARED_TABLE_H

#include <hopstep/algorithm.h>

#include "base/vector.h"
#include "io/table.h"

typedef struct shared_table {
    const char *path;
    const table_layout *layout; /* NULL for a list of values, as in table_open_column */
    const char *column;
    size_t item_size, most_items;
    bool item_per_field; /* otherwise a row is one item */
    const void *user;
    /* Called on rank 0. `field` is 0 for a whole row. */
    hop_status (*read_item)(const void *user, const table *in, size_t field, void *item);
} shared_table;

/* Collective, from the `plan` stage on. Rank 0 reads the file, which must not be empty. */
hop_status run_share_table(hop_run *run, const shared_table *source, vector *items, size_t *rows);

/* For a row of a node and a number. The node is in the field `usual`, 0 or 1, unless the header
 * has "node" or "leader" only over the other one. Gives the number's field. */
hop_status read_node_beside_number(const hop_run *run, const table *in, size_t usual, hop_id *node,
                                   size_t *number_field);

/* A `read_item` for a list of int64_t. */
hop_status read_integer_item(const void *user, const table *in, size_t field, void *item);

#endif
