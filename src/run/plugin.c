#include "run/plugin.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include <hopstep/bits.h>
#include <hopstep/method.h>
#include <hopstep/pattern.h>
#include <hopstep/pram.h>
#include <hopstep/protocol.h>
#include <hopstep/router.h>

#include "base/scope.h"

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
        if (strcmp(option->name, "plugin") == 0)
            return "another name for its option --plugin, by which it is loaded";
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

static const char *pattern_lacks(const void *descriptor)
{
    const hop_pattern *const pattern = descriptor;
    return !pattern->sink                     ? ".sink"
           : pattern->fits && !pattern->needs ? ".needs with its .fits"
                                              : NULL;
}

static const char *protocol_lacks(const void *descriptor)
{
    const hop_protocol *const protocol = descriptor;
    return protocol->type_names && protocol->plan && protocol->request && protocol->release &&
                   protocol->receive
               ? NULL
               : ".type_names, .plan, .request, .release and .receive";
}

static const char *method_lacks(const void *descriptor)
{
    static const char *const taken[] = {"all",  "tree",  "biswapped",
                                        "best", "cheap", "dimension-exchange"};
    const hop_method *const method = descriptor;
    for (size_t i = 0; i < HOP_COUNT_OF(taken); i++)
        if (strcasecmp(method->name, taken[i]) == 0)
            return "another name, since --method has a meaning for that one";
    return method->functions && method->plan && method->round ? NULL
                                                              : ".functions, .plan and .round";
}

/* One of a plug-in's lists, and what its descriptors must have. */
typedef struct offer {
    hop_kind kind;
    const void *list; /* of pointers to `type`, ending with NULL; or NULL */
    const char *type;
    size_t size;
    const char *(*lacks)(const void *descriptor); /* optional: what is missing, or NULL */
} offer;

static const void *offered_at(const offer *offered, size_t index)
{
    const void *descriptor = NULL;
    if (offered->list)
        memcpy(&descriptor, (const char *)offered->list + index * sizeof descriptor,
               sizeof descriptor);
    return descriptor;
}

/* In any letter case, as a spec names its family. */
static const void *holder_of_name(const catalog *known, hop_kind kind, const char *name)
{
    const void *holder;
    for (size_t i = 0; (holder = catalog_at(known, kind, i)); i++)
        if (strcasecmp(catalog_name(kind, holder), name) == 0)
            break;
    return holder;
}

static hop_status add_descriptor(hop_scope *scope, catalog *known, const offer *offered,
                                 const void *descriptor, const char *origin)
{
    const char *const noun = catalog_noun(offered->kind);
    if (*(const size_t *)descriptor != offered->size)
        return hop_fail(scope, HOP_BAD_INPUT, "%s: each %s needs .size = sizeof(%s)", origin, noun,
                        offered->type);
    const char *const name = catalog_name(offered->kind, descriptor);
    if (!is_plain_name(name))
        return hop_fail(scope, HOP_BAD_INPUT,
                        "%s: each %s needs a .name of letters, digits and inner dashes", origin,
                        noun);
    const void *const holder = holder_of_name(known, offered->kind, name);
    if (holder == descriptor) /* the plug-in was given twice */
        return HOP_OK;
    if (holder)
        return hop_fail(scope, HOP_BAD_INPUT, "%s: the name of the %s %s is taken; choose another",
                        origin, noun, name);
    const char *const lack = offered->lacks ? offered->lacks(descriptor) : NULL;
    if (lack)
        return hop_fail(scope, HOP_BAD_INPUT, "%s: the %s %s needs %s", origin, noun, name, lack);
    return catalog_add(scope, known, (catalog_entry){offered->kind, descriptor});
}

#define TYPE(name) #name, sizeof(name)

hop_status plugin_register(hop_scope *scope, catalog *known, const hop_plugin *plugin,
                           const char *origin)
{
    if (plugin->interface_version != HOP_INTERFACE_VERSION)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "%s is for interface version %u, and this hopstep has version %d; compile "
                        "it again with this installation's headers",
                        origin, plugin->interface_version, HOP_INTERFACE_VERSION);
    const offer offers[] = {
        {HOP_ALGORITHM_KIND, plugin->algorithms, TYPE(hop_algorithm), algorithm_lacks},
        {HOP_FAMILY_KIND, plugin->families, TYPE(hop_family), family_lacks},
        {HOP_ROUTER_KIND, plugin->routers, TYPE(hop_router), NULL},
        {HOP_PATTERN_KIND, plugin->patterns, TYPE(hop_pattern), pattern_lacks},
        {HOP_PRAM_PROGRAM_KIND, plugin->pram_programs, TYPE(hop_pram_program), NULL},
        {HOP_PROTOCOL_KIND, plugin->protocols, TYPE(hop_protocol), protocol_lacks},
        {HOP_METHOD_KIND, plugin->methods, TYPE(hop_method), method_lacks},
    };
    catalog extended = *known;
    for (const offer *offered = offers; offered < offers + HOP_COUNT_OF(offers); offered++) {
        const void *descriptor;
        for (size_t i = 0; (descriptor = offered_at(offered, i)); i++)
            HOP_TRY(add_descriptor(scope, &extended, offered, descriptor, origin));
    }
    *known = extended;
    return HOP_OK;
}

static void unload(void *library)
{
    dlclose(library);
}

static hop_status open_library(hop_scope *scope, const char *path, int binding,
                               const hop_plugin **plugin)
{
    /* dlopen would search the system's directories for a name without a slash. */
    const char *const file = strchr(path, '/') ? path : hop_format(scope, "./%s", path);
    if (!file)
        return HOP_NO_RESOURCE;
    void *const library = dlopen(file, binding | RTLD_LOCAL);
    if (!library)
        return HOP_BAD_INPUT;
    *plugin = dlsym(library, "hop_plugin_contents");
    return scope_defer(scope, unload, library);
}

/* A plug-in for another interface may lack functions, which is then not the thing to report. */
static hop_status explain_refusal(hop_scope *scope, catalog *known, const char *path)
{
    const char *const reason = hop_format(scope, "%s", dlerror());
    const hop_plugin *plugin = NULL;
    if (open_library(scope, path, RTLD_LAZY, &plugin) == HOP_OK && plugin &&
        plugin->interface_version != HOP_INTERFACE_VERSION)
        return plugin_register(scope, known, plugin, path);
    HOP_TRY(scope->status);
    return hop_fail(scope, HOP_BAD_INPUT,
                    "cannot load the plug-in: %s; compile it with mpicc -shared -fPIC "
                    "$(pkg-config --cflags --libs hopstep)",
                    reason);
}

hop_status plugin_load(hop_scope *scope, catalog *known, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return hop_fail(scope, HOP_BAD_INPUT, "cannot load the plug-in %s: %s", path,
                        strerror(errno));
    if (!S_ISREG(file.st_mode))
        return hop_fail(scope, HOP_BAD_INPUT, "the plug-in %s is not a regular file", path);
    const hop_plugin *plugin = NULL;
    if (open_library(scope, path, RTLD_NOW, &plugin) != HOP_OK)
        return scope->status != HOP_OK ? scope->status : explain_refusal(scope, known, path);
    if (!plugin)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "%s is not a hopstep plug-in: its source needs a line such as "
                        "HOP_PLUGIN(.algorithms = my_algorithms);",
                        path);
    return plugin_register(scope, known, plugin, path);
}
