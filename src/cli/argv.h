/* Splits a command line into options and arguments, in any order. */
#ifndef CLI_ARGV_H
#define CLI_ARGV_H

#include "base/options.h"

/* Finds the arguments (a vector of const char *) while not all options are declared yet. It sets
 * no option, and the values of unknown ones pass for arguments. */
hop_status argv_preview(const hop_options *options, const char *const *words,
                        hop_vector *arguments);

/* Sets the option of this name, and passes over all other words. */
hop_status argv_pick(hop_options *options, const char *const *words, const char *name);

/* Sets the options, refuses unknown ones, and finds the arguments. */
hop_status argv_read(hop_options *options, const char *const *words, hop_vector *arguments);

#endif
