#include "base/catalog.h"

#include <string.h>
#include <strings.h>

#include <hopstep/bits.h>

#include "builtins.inc"

hop_status catalog_add(hop_scope *scope, catalog *self, catalog_entry entry)
{
    catalog_entry *const added = hop_alloc(scope, self->count + 1, sizeof *added);
    if (!added)
        return HOP_NO_RESOURCE;
    for (size_t i = 0; i < self->count; i++)
        added[i] = self->added[i];
    added[self->count++] = entry;
    self->added = added;
    return HOP_OK;
}

const void *catalog_at(const catalog *self, catalog_kind kind, size_t index)
{
    const size_t count = HOP_COUNT_OF(builtins) + (self ? self->count : 0);
    for (size_t i = 0; i < count; i++) {
        const catalog_entry entry =
            i < HOP_COUNT_OF(builtins) ? builtins[i] : self->added[i - HOP_COUNT_OF(builtins)];
        if (entry.kind == kind && index-- == 0)
            return entry.descriptor;
    }
    return NULL;
}

const void *catalog_find(const catalog *self, catalog_kind kind, suggestion *name)
{
    const bool any_case = kind == HOP_FAMILY_KIND || kind == HOP_PROTOCOL_KIND;
    const void *descriptor;
    for (size_t i = 0; (descriptor = catalog_at(self, kind, i)); i++) {
        const char *const known = catalog_name(kind, descriptor);
        if ((any_case ? strcasecmp : strcmp)(known, name->typed) == 0)
            break;
        suggestion_offer(name, known);
    }
    return descriptor;
}

const char *catalog_name(catalog_kind kind, const void *descriptor)
{
    const size_t offset = kind < GRAPH_FORMAT_KIND ? offsetof(hop_algorithm, name) : 0;
    return *(const char *const *)((const char *)descriptor + offset);
}

const char *catalog_noun(hop_kind kind)
{
    static const char *const nouns[] = {
        [HOP_ALGORITHM_KIND] = "algorithm",
        [HOP_FAMILY_KIND] = "family",
        [HOP_ROUTER_KIND] = "router",
        [HOP_PATTERN_KIND] = "pattern",
        [HOP_PRAM_PROGRAM_KIND] = "PRAM program",
        [HOP_PROTOCOL_KIND] = "protocol",
        [HOP_METHOD_KIND] = "method",
    };
    return nouns[kind];
}
