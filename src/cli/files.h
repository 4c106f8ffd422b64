/* The files that a command line names. Nothing is collective. */
#ifndef CLI_FILES_H
#define CLI_FILES_H

#include "cli/command.h"

typedef struct named_file {
    const char *path;
    const char *option; /* NULL for an argument */
    bool is_output;
} named_file;

/* Appends them to a vector of named_file. An argument counts if there is such a file. */
hop_status files_list(hop_scope *scope, const invocation *call, hop_vector *files);

/* A text that all paths to one file have in common. NULL for what any number of outputs may share:
 * devices, pipes and standard output. */
const char *file_identity(hop_scope *scope, const char *path);

/* Refuses an output that cannot be written, or that is another file of the line or of the sweep
 * in which the line runs. `sweep` may be NULL. */
hop_status files_check(const invocation *call, const invocation *sweep);

#endif
