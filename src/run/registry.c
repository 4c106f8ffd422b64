#include "run/registry.h"

#include <string.h>
#include <strings.h>

#include "algorithms/pram/programs.h"
#include "algorithms/routing/router.h"
#include "base/scope.h"
#include "descriptors.h"
#include "topology/spec.h"

#define DECLARE(name) extern const hop_algorithm name;
#define ADDRESS(name) &(name),
EACH_HOP_ALGORITHM(DECLARE)
static const hop_algorithm *const builtin_algorithms[] = {EACH_HOP_ALGORITHM(ADDRESS) NULL};

registry registry_builtin(void)
{
    static const hop_family *const no_families[] = {NULL};
    static const hop_router *const no_routers[] = {NULL};
    static const hop_pram_program *const no_programs[] = {NULL};
    return (registry){HOP_INTERFACE_VERSION, builtin_algorithms, no_families, no_routers,
                      no_programs};
}

const hop_algorithm *algorithm_named(const hop_algorithm *const *list, const char *name)
{
    for (; list && *list; list++)
        if (strcmp((*list)->name, name) == 0)
            return *list;
    return NULL;
}

/* Every kind of descriptor begins like this, so one piece of code serves all the lists. */
typedef struct heading {
    size_t size;
    const char *name;
} heading;

typedef struct descriptor_kind {
    const char *noun, *type;
    size_t size;
    const void *builtin;                          /* a list whose names are taken too, or NULL */
    const char *(*lacks)(const void *descriptor); /* what it needs and has not, or NULL */
} descriptor_kind;

static const void *item_of(const void *list, size_t index)
{
    const void *item = NULL;
    if (list)
        memcpy(&item, (const char *)list + index * sizeof item, sizeof item);
    return item;
}

static heading heading_of(const void *descriptor)
{
    heading head;
    memcpy(&head, descriptor, sizeof head);
    return head;
}

static size_t length_of(const void *list)
{
    size_t length = 0;
    while (item_of(list, length))
        length++;
    return length;
}

/* In any letter case, as a spec names its family. */
static const void *item_named(const void *list, const char *name)
{
    const void *item;
    for (size_t i = 0; (item = item_of(list, i)); i++)
        if (strcasecmp(heading_of(item).name, name) == 0)
            break;
    return item;
}

static bool is_plain_name(const char *name)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    return name && *name && *name != '-' && name[strspn(name, allowed)] == '\0';
}

static const char *algorithm_lacks(const void *descriptor)
{
    const hop_algorithm *const algorithm = descriptor;
    for (const hop_option *option = algorithm->options; option && option->name; option++) {
        if (!is_plain_name(option->name))
            return "options whose names are letters, digits and inner dashes";
        if (option->kind == HOP_CHOICE && !option->value)
            return "the words of each HOP_CHOICE option in its .value";
    }
    return !algorithm->run ? ".run" : !algorithm->check ? ".check" : NULL;
}

static const char *family_lacks(const void *descriptor)
{
    const hop_family *const family = descriptor;
    if (!family->parameters || !family->example)
        return ".parameters and .example";
    return !family->create ? ".create" : !family->neighbor ? ".neighbor" : NULL;
}

static const descriptor_kind algorithms = {"algorithm", "hop_algorithm", sizeof(hop_algorithm),
                                           NULL, algorithm_lacks};
static const descriptor_kind families = {"family", "hop_family", sizeof(hop_family),
                                         builtin_families, family_lacks};
static const descriptor_kind routers = {"router", "hop_router", sizeof(hop_router), builtin_routers,
                                        NULL};
static const descriptor_kind programs = {"PRAM program", "hop_pram_program",
                                         sizeof(hop_pram_program), builtin_pram_programs, NULL};

static hop_status check_descriptor(hop_scope *scope, const descriptor_kind *kind,
                                   const void *descriptor, const void *known, const char *origin)
{
    const heading head = heading_of(descriptor);
    if (head.size != kind->size)
        return hop_fail(scope, HOP_BAD_INPUT, "%s: each %s needs .size = sizeof(%s)", origin,
                        kind->noun, kind->type);
    if (!is_plain_name(head.name))
        return hop_fail(scope, HOP_BAD_INPUT,
                        "%s: each %s needs a .name of letters, digits and inner dashes", origin,
                        kind->noun);
    if (item_named(known, head.name) || item_named(kind->builtin, head.name))
        return hop_fail(scope, HOP_BAD_INPUT, "%s: the name of the %s %s is taken; choose another",
                        origin, kind->noun, head.name);
    const char *const lack = kind->lacks ? kind->lacks(descriptor) : NULL;
    if (lack)
        return hop_fail(scope, HOP_BAD_INPUT, "%s: the %s %s needs %s", origin, kind->noun,
                        head.name, lack);
    return HOP_OK;
}

/* A new list with the items of both; those that are in both count once. */
static const void *joined(hop_scope *scope, const descriptor_kind *kind, const void *known,
                          const void *added, const char *origin)
{
    size_t length = length_of(known);
    const void **const list = hop_alloc(scope, length + length_of(added) + 1, sizeof *list);
    if (!list)
        return NULL;
    memcpy(list, known, length * sizeof *list);
    const void *item;
    for (size_t i = 0; (item = item_of(added, i)); i++) {
        const char *const name = heading_of(item).name;
        if (name && item_named(list, name) == item)
            continue;
        if (check_descriptor(scope, kind, item, list, origin) != HOP_OK)
            return NULL;
        list[length++] = item;
    }
    return list;
}

hop_status registry_add(hop_scope *scope, registry *self, const hop_plugin *plugin,
                        const char *origin)
{
    if (plugin->interface_version != HOP_INTERFACE_VERSION)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "%s is for interface version %u, and this hopstep has version %d; compile "
                        "it again with this installation's headers",
                        origin, plugin->interface_version, HOP_INTERFACE_VERSION);
    registry extended = *self;
    extended.algorithms = joined(scope, &algorithms, self->algorithms, plugin->algorithms, origin);
    extended.families = joined(scope, &families, self->families, plugin->families, origin);
    extended.routers = joined(scope, &routers, self->routers, plugin->routers, origin);
    extended.pram_programs =
        joined(scope, &programs, self->pram_programs, plugin->pram_programs, origin);
    if (scope->status == HOP_OK)
        *self = extended;
    return scope->status;
}
