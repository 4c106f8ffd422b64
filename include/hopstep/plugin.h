/* Users' own descriptors, for hop_register or in a shared object for --plugin. Each has a
 * `user` pointer, so that several can share their callbacks. */
#ifndef HOPSTEP_PLUGIN_H
#define HOPSTEP_PLUGIN_H

#include <hopstep/algorithm.h>

/* Changes when code compiled with older headers would no longer work. */
#define HOP_INTERFACE_VERSION 3

/* Each list ends with NULL, and may be NULL. */
typedef struct hop_plugin {
    unsigned interface_version; /* HOP_INTERFACE_VERSION */
    const hop_algorithm *const *algorithms;
    const hop_family *const *families;
    const struct hop_router *const *routers;
    const struct hop_pram_program *const *pram_programs;
    const struct hop_pattern *const *patterns;
    const struct hop_protocol *const *protocols;
    const struct hop_method *const *methods;
} hop_plugin;

/* Once in a shared object, as in HOP_PLUGIN(.algorithms = my_algorithms); */
#define HOP_PLUGIN(...)                                                                         \
    HOP_API const hop_plugin hop_plugin_contents = {.interface_version = HOP_INTERFACE_VERSION, \
                                                    __VA_ARGS__}

#endif
