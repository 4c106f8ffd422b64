/* All that a command line can name. The built-in descriptors are those that the sources mark with
 * HOP_BUILTIN; a catalog adds users' own to them, and NULL is the catalog that adds none. */
#ifndef BASE_CATALOG_H
#define BASE_CATALOG_H

#include <hopstep/catalog.h>

#include "base/suggest.h"

/* A hop_kind, or one of the kinds that only hopstep itself defines. Descriptors of the former
 * begin with their size and their name, those of the latter with their name. */
typedef unsigned catalog_kind;
enum { GRAPH_FORMAT_KIND = HOP_METHOD_KIND + 1, COMMAND_KIND, TEST_SUITE_KIND };

typedef struct catalog_entry {
    catalog_kind kind;
    const void *descriptor;
} catalog_entry;

/* Adding replaces the array, so a copy of a catalog stays as it is. */
typedef struct catalog {
    const catalog_entry *added;
    size_t count;
} catalog;

hop_status catalog_add(hop_scope *scope, catalog *self, catalog_entry entry);

/* The index-th descriptor of a kind, in the order of the sources and then of adding; NULL past the
 * last. */
const void *catalog_at(const catalog *self, catalog_kind kind, size_t index);

/* The descriptor called name->typed, for a family or protocol in any letter case. Without one it
 * returns NULL, and `name` has a hint. */
const void *catalog_find(const catalog *self, catalog_kind kind, suggestion *name);

const char *catalog_name(catalog_kind kind, const void *descriptor);

/* What messages call a descriptor of this kind: "PRAM program". */
const char *catalog_noun(hop_kind kind);

#endif
