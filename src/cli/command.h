/* A command of the program: one file in commands/ with one descriptor. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <stdio.h>
#include <time.h>

#include "base/catalog.h"
#include "comm/comm.h"
#include "topology/spec.h"

/* Where records go. `take` is called on rank 0 alone. It may keep a reference to the root, and
 * fails through result->scope. */
typedef struct record_sink {
    void *user;
    hop_status (*take)(void *user, const record *result);
} record_sink;

/* A `take` that appends a copy to a JSON array. */
hop_status keep_record(void *array, const record *result);

typedef struct digest_text {
    char text[17];
} digest_text;

/* One command line, parsed and checked, on every rank. */
typedef struct invocation {
    hop_scope *scope;
    const comm *ranks;
    const catalog *catalog;
    const struct command *command;
    const hop_options *options;
    const char *const *arguments; /* those after the command's name that are not options */
    size_t argument_count;
    const hop_algorithm *algorithm; /* the one that arguments[0] names, if the command takes one */
    topology_loader loader;         /* ready for topology_load */
    time_t started;
    double began;       /* by seconds_now, when `execute` was called */
    const char *tag;    /* or NULL */
    digest_text inputs; /* on rank 0; see digest_inputs */
    /* A sweep checks its whole plan first: refuse what is wrong, then return before the work. */
    bool validate_only;
    record_sink sink;
} invocation;

typedef struct command {
    const char *name;
    const char *arguments; /* "TOPOLOGY FROM TO" */
    const char *summary;
    const char *help;
    const char *example; /* what follows "hopstep " */
    const hop_option *options;
    const hop_option *const *more_options; /* optional: further lists, ending with NULL */
    bool takes_topology;                   /* and so topology_options too */
    /* The first argument names an algorithm, whose options and run_options are then declared
     * after the command's own. */
    bool takes_algorithm;
    /* Optional, ending with NULL: what only this command takes in an algorithm's place. The
     * command line reads only their names, texts and options. */
    const hop_algorithm *const *own_algorithms;
    /* Optional, for the help: which of the declared options `execute` always refuses with an
     * algorithm, or for NULL with any. */
    bool (*refuses)(const hop_algorithm *algorithm, const hop_option *option);
    bool without_mpi; /* runs in one process, whose `ranks` serve only for comm_agree */
    size_t least_arguments, most_arguments;
    hop_status (*execute)(const invocation *call); /* on every rank */
    /* Optional: replaces the usual layout of --format text. `records` is a non-empty array,
     * whose items it may change. */
    hop_status (*print_text)(hop_scope *scope, FILE *out, const json_t *records);
} command;

/* Adds machine.version, .started, .tag and .inputs. */
void invocation_stamp(const invocation *call, const record *result);

/* Collective. Stamps rank 0's record, and shows it in the format that the user chose. */
hop_status invocation_emit(const invocation *call, const record *result);

/* For a command that examines a topology: opens the record with the options and that topology. */
hop_status graph_record_open(const invocation *call, const hop_topology *topology, record *result);

/* Collective. Adds `time` and `machine`, and emits the record. The set-up ended at `loaded`. */
hop_status graph_record_emit(const invocation *call, double loaded, const record *result);

#endif
