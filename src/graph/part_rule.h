/* A partition that is computed for each node, and so serves at any size: a family's own parts,
 * tiles, or runs of ids. Terminals of --terminals go with their switch, and faults change no
 * node's part. Nothing here is collective. */
#ifndef GRAPH_PART_RULE_H
#define GRAPH_PART_RULE_H

#include "graph/partition.h"

typedef struct part_rule part_rule;

/* Tiles if topology_core is a grid, else its family's parts, else runs of its rows. NULL after a
 * failure. A family with `part` must have `part_below` for the last two calls. */
part_rule *part_rule_create(hop_scope *scope, const hop_topology *topology,
                            const partition_request *request);
void part_rule_free(hop_scope *scope, part_rule *rule);

int part_rule_part(const part_rule *rule, hop_id node);

/* How many of the nodes below `node`, which may be N, a part has. */
hop_id part_rule_below(const part_rule *rule, int part, hop_id node);

/* Writes all of a part's nodes, ascending. The time grows with those alone. */
void part_rule_list(const part_rule *rule, int part, hop_id *nodes);

#endif
