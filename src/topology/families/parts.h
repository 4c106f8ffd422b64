/* Deals a row of cells to parts in equal runs, for the families' `part` and `part_below`. */
#ifndef TOPOLOGY_FAMILIES_PARTS_H
#define TOPOLOGY_FAMILIES_PARTS_H

#include <hopstep/bits.h>

/* A cell goes to the part that has its middle. */
static inline int part_of_cell(hop_id cell, hop_id cells, int parts)
{
    return (int)((unsigned __int128)(2 * cell + 1) * (unsigned)parts / (2 * cells));
}

static inline hop_id first_cell_of_part(int part, hop_id cells, int parts)
{
    const uint64_t count = (uint64_t)parts;
    return (hop_id)(((unsigned __int128)(2 * cells) * (unsigned)part + count - 1) / (2 * count));
}

/* Consecutive ids from `first`, in cells of equal size. */
typedef struct cell_row {
    hop_id first, cells, cell_nodes;
} cell_row;

/* How many of the row's nodes below `node` the part has. */
static inline hop_id cell_row_below(cell_row row, int part, int parts, hop_id node)
{
    if (node <= row.first)
        return 0;
    const hop_id low = row.first + first_cell_of_part(part, row.cells, parts) * row.cell_nodes;
    const hop_id high = row.first + first_cell_of_part(part + 1, row.cells, parts) * row.cell_nodes;
    return hop_min(hop_max(node, low), high) - low;
}

#endif
