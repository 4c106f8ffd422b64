/* Watches the rows of an edge list for what makes it doubtful: doc/input-files.md has the rules. */
#ifndef TOPOLOGY_FORMATS_EDGE_CHECKS_H
#define TOPOLOGY_FORMATS_EDGE_CHECKS_H

#include "base/text.h"
#include "topology/formats/adjacency.h"

/* Start with the first three set. */
typedef struct edge_watch {
    graph_draft *draft;
    const hop_table *in;
    bool third_is_used; /* the column after the ends */

    hop_vector ends; /* of uint8_t: where each node has stood */
    listing listing;
    uint64_t first_number, counted_up; /* so many first ends have gone up by one from that */
    /* Names that are not numbers, to tell a slip in a file of numbers from a file of names. */
    uint64_t words, slips, odd_line;
    excerpt odd_name;
} edge_watch;

/* For each row, once its ends are nodes of the draft; and after the last. */
hop_status edge_watch_row(edge_watch *watch, const uint32_t nodes[2]);
hop_status edge_watch_finish(const edge_watch *watch);

/* A slip is made of a number's characters but is no whole number: 1,000 or 2.5. */
typedef enum name_kind { WHOLE_NUMBER, SLIP, WORD } name_kind;
name_kind kind_of_name(const char *name);

typedef struct spelling {
    char text[32];
} spelling;

/* Whether the name is a whole number in another than its plain spelling, as 007 and 7.0 are. */
bool is_respelt(const char *name, spelling *plain);
bool is_written_as_real(const char *name);

#endif
