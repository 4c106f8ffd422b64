/* What makes a point of a sweep the same as one that is done. Nothing is collective. */
#ifndef CLI_SWEEP_FINGERPRINT_H
#define CLI_SWEEP_FINGERPRINT_H

#include "cli/line.h"

typedef struct digest_text {
    char text[33];
} digest_text;

typedef struct fingerprint {
    digest_text inputs; /* of the contents of the files that the point reads; "" without any */
    digest_text point;  /* of those, its words, its tag, the version and the number of ranks */
} fingerprint;

/* `line` is parsed from `words`, and takes any failure, after which no more files count. `digests`
 * is an object in which files' digests are kept for the next call. */
fingerprint fingerprint_of(const invocation *sweep, command_line *line, const char *const *words,
                           json_t *digests);

#endif
