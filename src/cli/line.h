/* One command line in a scope of its own: the program's, the library's, or a point of a sweep. */
#ifndef CLI_LINE_H
#define CLI_LINE_H

#include "cli/command.h"

/* It must not move between line_parse and the closing of its scope, which is collective after
 * line_execute. */
typedef struct command_line {
    hop_scope scope; /* its status and message outlast scope_close */
    comm ranks;
    catalog catalog;
    hop_options options;
    const command *command; /* NULL only with --help or --version */
    bool wants_help, wants_version;
    invocation call;
} command_line;

/* Those that every command takes. */
extern const hop_option common_options[];

/* Not collective. `words` follow "hopstep" and end with NULL. Whatever this returns, go on with
 * line_execute, which tells all ranks of a failure, and close line->scope. */
hop_status line_parse(command_line *line, const catalog *known, const char *const *words);

/* Whether executing the line takes the ranks, and so MPI. */
bool line_needs_ranks(const command_line *line);

/* What a line gets from whoever executes it. The sink and the listener may stay zero. */
typedef struct line_setting {
    const comm *ranks; /* its scope is not touched */
    listener listener;
    record_sink sink;
    const invocation *sweep; /* of which the line is a point, or NULL */
    bool validate_only;
} line_setting;

/* Collective. All ranks return the same status, and have the same line->scope.message. */
hop_status line_execute(command_line *line, const line_setting *setting);

/* The help of the line's algorithm, or else of its command, or else of the program. */
void help_print(FILE *out, const command_line *line);

/* One option's entry, with this short form or none. */
void help_print_option(FILE *out, const option_value *value);

#endif
