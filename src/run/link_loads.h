/* --link-loads: the crossings of each link. Both calls are collective. */
#ifndef RUN_LINK_LOADS_H
#define RUN_LINK_LOADS_H

#include "engine/network.h"

hop_status link_loads_max(const network *net, uint64_t *most);

/* CSV with the columns from, to and load: every directed link, by node and port. */
hop_status link_loads_write(hop_run *run, const network *net, const char *path);

#endif
