/* What an edge list says beside the ends of its edges: in further columns, in networkx's
 * {'name': value}, and in a comment that lists the terminals. */
#ifndef TOPOLOGY_FORMATS_EDGE_COLUMNS_H
#define TOPOLOGY_FORMATS_EDGE_COLUMNS_H

#include "topology/formats/draft.h"

#define TERMINALS_MARK "# Terminals:"
#define TERMINALS_HEADING "terminals"

/* The words of that column. Bit 0 of a word's index is for the source, and bit 1 for the target. */
extern const char *const terminal_ends[4];

typedef struct edge_columns {
    graph_draft *draft;
    const hop_table *in;
    size_t of_role[EDGE_ROLES], of_terminals; /* or NO_COLUMN */
    excerpt units[EDGE_ROLES];                /* of their bare numbers */
    uint64_t settled; /* a bit for each of the first 64 that is used, or named as unused */
} edge_columns;

hop_status edge_columns_find(graph_draft *draft, const hop_table *in, edge_columns *columns);
bool edge_columns_use(const edge_columns *columns, size_t column);

/* For each row, once its ends are nodes of the draft; and after the last. */
hop_status edge_columns_add_row(edge_columns *columns, const uint32_t ends[2]);
hop_status edge_columns_finish(const edge_columns *columns);

#endif
