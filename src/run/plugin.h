/* Adds users' descriptors to a catalog. */
#ifndef RUN_PLUGIN_H
#define RUN_PLUGIN_H

#include <hopstep/plugin.h>

#include "base/catalog.h"

/* Refuses descriptors that are incomplete or whose name is taken; `origin` opens the message.
 * A failure leaves the catalog as it was. */
hop_status plugin_register(hop_scope *scope, catalog *known, const hop_plugin *plugin,
                           const char *origin);

/* The same for a shared object, which stays loaded as long as the scope is open. */
hop_status plugin_load(hop_scope *scope, catalog *known, const char *path);

#endif
