#include <hopstep/router.h>

HOP_BUILTIN const hop_router greedy_router = {
    .size = sizeof(hop_router),
    .name = "greedy",
    .summary = "the family's routing rule, or on any other graph a shortest path",
    .oblivious = true,
};
