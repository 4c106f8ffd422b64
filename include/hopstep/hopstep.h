/* hopstep as a library: command lines, executed on the ranks of a communicator. */
#ifndef HOPSTEP_HOPSTEP_H
#define HOPSTEP_HOPSTEP_H

#include <mpi.h>

#include <hopstep/plugin.h>

typedef struct hop_context hop_context;

/* Collective, after MPI_Init. The context works on a duplicate of the communicator, and belongs
 * to the caller. Returns NULL on all ranks if one lacks the memory. */
HOP_API hop_context *hop_context_create(MPI_Comm ranks);

/* Collective, before MPI_Finalize. NULL is allowed. */
HOP_API void hop_context_destroy(hop_context *context);

/* Collective. Adds descriptors to this context; they must outlive it. Fails, and adds none of
 * them, if one is incomplete or its name is taken. */
HOP_API hop_status hop_register(hop_context *context, const hop_plugin *plugin);

/* Collective. Executes the words that would follow "hopstep" in a shell; they end with NULL and
 * are the same on all ranks. All ranks return the same status. Warnings and progress go to rank
 * 0's standard error, and help to its standard output. The calling thread is in the C locale
 * meanwhile, whatever the program has set. */
HOP_API hop_status hop_execute(hop_context *context, const char *const *words);

/* What the last hop_register or hop_execute left: the reason for its failure, and on rank 0 its
 * records, one line of JSON each. Both may be empty, and last until the next such call. These
 * two are not collective and cannot fail. */
HOP_API const char *hop_context_message(const hop_context *context);
HOP_API const char *hop_context_records(const hop_context *context);

/* The whole program, for a main() that has not started MPI: starts and ends MPI, prints records
 * and errors, and returns the exit code. `plugin` may be NULL. */
HOP_API int hop_main(int argc, char **argv, const hop_plugin *plugin);

#endif
