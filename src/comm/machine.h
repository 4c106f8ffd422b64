/* Where the ranks run: hosts, packages and processors, as hwloc sees them. */
#ifndef COMM_MACHINE_H
#define COMM_MACHINE_H

#include "comm/comm.h"

enum { NO_PACKAGE = -1 };

typedef struct site {
    int host;    /* from 0, in the order of the hosts' lowest ranks */
    int package; /* on its host; NO_PACKAGE if the rank may run on several */
} site;

typedef struct site_label {
    int launched_as; /* the rank before machine_arrange */
    char host[65];
    char cores[123]; /* the processors that it may use, as taskset takes them: "0-3,8" */
} site_label;

/* The same on every rank, but for the labels. */
typedef struct machine {
    int ranks;
    const site *sites;        /* for each rank */
    const site_label *labels; /* for each rank; only rank 0 of a real machine has them */
    const char *binding;      /* who has bound ranks: "hopstep", "launcher" or "none" */
    bool oversubscribed;      /* some ranks outnumber the processors that they may use */
} machine;

/* The largest part of the machine that two ranks do not share. */
typedef enum separation { APART_BY_CORE, APART_BY_PACKAGE, APART_BY_HOST, SEPARATIONS } separation;

static inline separation machine_separation(const machine *layout, int one, int other)
{
    const site a = layout->sites[one], b = layout->sites[other];
    return a.host != b.host         ? APART_BY_HOST
           : a.package != b.package ? APART_BY_PACKAGE
                                    : APART_BY_CORE;
}

/* Collective. Sets ranks->machine. With `bind`, a host whose ranks are all unbound divides its
 * processors among them. With `reorder`, the ranks are renumbered so that those of a host, and in
 * it those of a package, are consecutive; rank 0 stays. Both last until the scope closes.
 *
 * `ranks` must be the very one on which the scope's owner calls comm_agree. */
hop_status machine_arrange(comm *ranks, bool bind, bool reorder);

/* Not collective. One whose hosts take `per_host` consecutive ranks each; NULL after a failure. */
const machine *machine_imagine(hop_scope *scope, int ranks, int per_host);

/* Not collective. Lists the ranks in the order of machine_arrange. */
hop_status machine_order(hop_scope *scope, const site *sites, int ranks, int *order);

#endif
