/* The catalog: the built-in descriptors and those of plug-ins, which options choose by name. */
#ifndef HOPSTEP_CATALOG_H
#define HOPSTEP_CATALOG_H

#include <hopstep/algorithm.h>

/* Each is named after the type of its descriptors. */
typedef enum hop_kind {
    HOP_ALGORITHM_KIND,
    HOP_FAMILY_KIND,
    HOP_ROUTER_KIND,
    HOP_PATTERN_KIND,
    HOP_PRAM_PROGRAM_KIND,
    HOP_PROTOCOL_KIND,
    HOP_METHOD_KIND
} hop_kind;

/* The descriptor whose name is the text of this option. NULL means that a failure has been
 * recorded, with the nearest name as a hint: the caller then returns HOP_BAD_INPUT. Not
 * collective; the descriptor lasts as long as the command. */
HOP_API const void *hop_run_choose(hop_run *run, hop_kind kind, const char *option);

/* The index-th descriptor of a kind, or NULL past the last. Not collective. */
HOP_API const void *hop_run_descriptor(const hop_run *run, hop_kind kind, size_t index);

#endif
