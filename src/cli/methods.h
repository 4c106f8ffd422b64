/* --method a,b,c and --method all, for the commands that take a collective. */
#ifndef CLI_METHODS_H
#define CLI_METHODS_H

#include "cli/command.h"

/* Collective. Calls `perform` with the invocation itself, unless that asks for several methods. It
 * then calls it for each, with a scope of its own and that one name in --method: first to validate
 * all, and then in earnest. Their records get result.quickest: of the methods at that size, the one
 * of the least median time where that was measured, or else of the fewest steps. The MPI
 * library's call, which --native times beside the first method alone, takes part. */
hop_status each_method(const invocation *call, const hop_topology *topology,
                       hop_status (*perform)(const invocation *call, void *user), void *user);

#endif
