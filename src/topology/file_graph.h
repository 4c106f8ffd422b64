/* Users' graph files as topologies.
 *
 * If all of a file's names are whole numbers, its nodes are 0..N-1 in ascending order of those;
 * otherwise in order of first mention. A node's ports go by ascending neighbour. */
#ifndef TOPOLOGY_FILE_GRAPH_H
#define TOPOLOGY_FILE_GRAPH_H

#include "topology/spec.h"

/* Collective if the loader shares: one rank reads the file. The family is called "file". It has
 * `position`, `link_class` and `link_speed` only if the file has them, and its `label` is the
 * file's name for the node. */
hop_status file_graph_load(const topology_loader *loader, const char *path,
                           hop_topology **topology);

/* Whether the file's format, as its name or the options tell it, is a table. Not collective. */
bool file_graph_is_table(const topology_loader *loader, const char *path);

#endif
