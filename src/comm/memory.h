/* How much memory the ranks may use, and how much they have used. */
#ifndef COMM_MEMORY_H
#define COMM_MEMORY_H

#include "comm/comm.h"

/* Collective. `bytes` is what this rank is about to allocate. Fails with HOP_NO_RESOURCE and
 * "WHAT needs about ..." if the ranks of a host would exceed its memory or their control
 * group's limit, or one rank its limit on address space. From then on the scope refuses to grow
 * past this rank's share of that memory. */
hop_status memory_require(const comm *ranks, double bytes, const char *what);

/* Until then, while rank 0 alone reads the files: all that the host or control group has. */
memory_bound memory_bound_alone(void);

/* Collective. The ranks' peak resident memory, summed. */
hop_status memory_peak(const comm *ranks, uint64_t *bytes);

/* What this process has resident now. */
double memory_resident(void);

/* The lowest memory limit of this process's control group and those above it, in either version
 * of the interface, or INFINITY. `root` is put before /proc and /sys. */
double memory_group_limit(const char *root);

#endif
