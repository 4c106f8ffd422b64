/* What tells whether a command has the same inputs as another, and whether a point of a sweep is
 * the same as one that is done. Nothing is collective. */
#ifndef CLI_DIGEST_H
#define CLI_DIGEST_H

#include "cli/command.h"

/* Of the contents of the files that a line reads; "" without any. A pipe or a huge file is known
 * by its inode, size and time of modification instead.
 *
 * For a point of a sweep, the sweep's plug-ins count too, a pipe or an unreadable file fails the
 * scope, and `known` is an object that keeps files' digests for the next call. Otherwise both are
 * NULL, and an unreadable file is left for the command to refuse. */
digest_text digest_inputs(hop_scope *scope, const invocation *call, const invocation *sweep,
                          json_t *known);

/* Of a point's words, tag and call->inputs, the version and the number of ranks. */
digest_text digest_point(const invocation *call, const char *const *words, int ranks);

#endif
