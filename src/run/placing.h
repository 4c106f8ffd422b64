/* --placement and --bind: chooses which rank plays which node, and where it runs. */
#ifndef RUN_PLACING_H
#define RUN_PLACING_H

#include "comm/machine.h"
#include "engine/run.h"

/* Collective, before all else: machine_arrange, as the options ask. Without it the ranks count as
 * cores of one package. */
hop_status placing_arrange(const hop_options *options, comm *ranks);

/* These work on net->placement. The first is quick and not collective: it sets the name, the
 * ranks and, for a computed placement, the period, on which estimates of memory depend. The last
 * is collective and completes it. */
void placing_plan(const hop_options *options, network *net);
double placing_bytes(const network *net); /* on each rank */
hop_status placing_complete(network *net);

/* Collective. As much of that as placement_locate needs, which never grows with a rank's nodes. */
hop_status placing_divide(network *net);

/* Collective. Writes the placement's fields of `machine`, once the network is open. */
hop_status placing_record(const network *net, const record *out);

/* Not collective: the part of those that a dry run has too. `cut` has the edges between ranks, by
 * their separation. Returns the most nodes that a rank has. */
uint64_t placing_record_cut(const placement *where, const uint64_t cut[SEPARATIONS],
                            const record *out);

#endif
