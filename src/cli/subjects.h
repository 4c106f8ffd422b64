/* The options that many commands share, by subject. The help only names them, and `hopstep list
 * SUBJECT` explains them. An option without a subject is explained in the help. */
#ifndef CLI_SUBJECTS_H
#define CLI_SUBJECTS_H

#include <hopstep/options.h>

typedef struct subject {
    const char *name, *title;
    const char *const *options; /* their names, ending with NULL */
} subject;

/* Ends with an entry that has no name. */
extern const subject subjects[];

/* Of the options that `run` takes with every algorithm, the one with this name; or NULL. */
const hop_option *shared_option(const char *name);

/* NULL if the option has none, as is so for a command's or an algorithm's own. */
const subject *subject_of(const hop_option *option);

#endif
