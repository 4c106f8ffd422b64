/* Adjacency lists and matrices, for the reader of edge lists: their files have the same extensions.
 * The tables given here have been sampled and not yet started. */
#ifndef TOPOLOGY_FORMATS_ADJACENCY_H
#define TOPOLOGY_FORMATS_ADJACENCY_H

#include "topology/formats/draft.h"

/* Whose neighbours a row lists: those of its first cell, or of the row's number. */
typedef enum listing_kind { HEADED_ROWS, ROWS_FROM_0, ROWS_FROM_1, NOT_MUTUAL } listing_kind;

/* Finds out in constant memory whether rows of numbers list each other: for each kind, it sums a
 * hash of every pair, less that of the reversed pair. Zeroed, it is empty. */
typedef struct listing {
    uint64_t rows, with_degree, balances[NOT_MUTUAL];
    bool ruled_out[NOT_MUTUAL];
} listing;

void listing_add(listing *rows, const cells *row, size_t margin);

/* Whether each row's second number counts those after it. */
bool listing_has_degrees(const listing *rows);
#define DEGREES_MESSAGE                                                                        \
    "the second number of each row seems to count the node's neighbours; remove it, and give " \
    "--graph-format adjacency"

/* The first kind in which every listed neighbour lists back. */
listing_kind listing_kind_of(const listing *rows);

/* Whether the sample leaves no doubt. */
bool resembles_adjacency_list(const hop_table *in);
hop_status read_adjacency_rows(graph_draft *draft, hop_table *in);

typedef enum resemblance { UNLIKE, DOUBTFUL, CERTAIN } resemblance;
resemblance resemblance_to_matrix(const hop_table *in);
hop_status read_matrix_rows(graph_draft *draft, hop_table *in);

#endif
