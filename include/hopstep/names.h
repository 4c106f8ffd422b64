/* Nodes as users name them. Inside, nodes are always 0..N-1, also in a file with other names and in
 * a network with failed nodes, so options, messages and output go through these calls. */
#ifndef HOPSTEP_NAMES_H
#define HOPSTEP_NAMES_H

#include <hopstep/algorithm.h>

/* In a struct, so that a call can stand among printf's arguments. */
typedef struct hop_name {
    char text[256];
    bool is_number; /* JSON shows it as one */
} hop_name;

/* Not collective. A node that does not exist fails the run. */
HOP_API hop_name hop_topology_name(const hop_topology *topology, hop_id node);

/* The reverse, and not collective either. It fails with HOP_BAD_INPUT if the text names no node;
 * `where` opens the message: "--root", or "pairs.txt:3". */
HOP_API hop_status hop_topology_parse_node(hop_scope *scope, const hop_topology *topology,
                                           const char *where, const char *text, hop_id *node);

typedef struct hop_node_set {
    hop_id count;
    const hop_id *members; /* ascending, in the scope's memory; NULL for the nodes 0..count-1 */
} hop_node_set;

HOP_API bool hop_node_set_has(const hop_node_set *set, hop_id node);
HOP_API hop_id hop_node_set_count_below(const hop_node_set *set, hop_id node);

/* These read the text of an option, and fail with HOP_BAD_INPUT if it names no such nodes, or a
 * switch. If the option has no value, the answer is left as it is. None is collective. */

HOP_API hop_status hop_run_read_node(hop_run *run, const char *option, hop_id *node);

/* Terminals: `all`, `roots`, a list such as `0,1,11-13`, or `random:K` or `random:P%`, whose stream
 * `purpose` names. */
HOP_API hop_status hop_run_read_nodes(hop_run *run, const char *option, const char *purpose,
                                      hop_node_set *set);

/* For `plan`: the size of that set, which must not be 0. It declares the set's memory, but draws
 * no `random:K`, which can take seconds, so that a run that is too large is refused at once. */
HOP_API hop_status hop_run_count_nodes(hop_run *run, const char *option, hop_id *count);

#endif
