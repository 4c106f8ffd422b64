/* The values of declared options, checked as they are set. */
#ifndef BASE_OPTIONS_H
#define BASE_OPTIONS_H

#include <hopstep/options.h>
#include <hopstep/vector.h>

#include "base/record.h"

typedef struct option_value {
    const hop_option *option;
    hop_vector given; /* of const char *: what the user typed */
    const char *text; /* the last of those, or the default */
    uint64_t count;   /* a count, a quantity's amount, or the position of a choice */
    hop_unit unit;
    double real;
    char letter; /* the option's, unless an algorithm has taken it */
    bool hidden; /* by an algorithm's option of the same name; only a letter can set it */
} option_value;

/* Start with {.scope = ...}. */
struct hop_options {
    hop_scope *scope;
    hop_vector values; /* of option_value, in the order declared */
    bool of_algorithm; /* a name means the algorithm's option, not the one that this hides */
};

/* Adds a list, which may be NULL. A name that is already declared keeps its first meaning. */
hop_status options_declare(hop_options *options, const hop_option *list);

/* Adds an algorithm's list. Its names and letters are no longer those of earlier options, so that
 * a new global option breaks no plug-in. One in `of_command`, which may be NULL, keeps its letter
 * if it loses only its name. */
hop_status options_declare_algorithm(hop_options *options, const hop_option *list,
                                     const hop_option *of_command);

bool option_is_listed(const hop_option *option, const hop_option *list);

/* The same values, as the algorithm reads them. No more options may be declared. */
hop_options options_of_algorithm(const hop_options *options);

/* Whether an algorithm's option has taken this name from another. */
bool options_hides(const hop_options *options, const char *name);

/* The value of exactly this option; NULL if it is not declared, or cannot be given. */
const option_value *options_in_force(const hop_options *options, const hop_option *option);

/* Sets the option that a user means by this name. `text` is NULL for a flag, and must last as long
 * as the options. */
hop_status options_set(hop_options *options, const char *name, const char *text);
hop_status option_value_set(hop_scope *scope, option_value *value, const char *text);

/* Whether an option's value, given or by default, is this word. */
bool option_is(const hop_options *options, const char *name, const char *word);
/* For a count whose default depends on the run. */
uint64_t option_count_or(const hop_options *options, const char *name, uint64_t otherwise);

/* A copy for one of several runs, in which a value may be changed; what was given is shared, so
 * `given` may only be replaced. The second is NULL for a name that is not declared. */
hop_status options_copy(hop_scope *scope, const hop_options *options, hop_options *copy);
option_value *options_value(const hop_options *options, const char *name);

/* Refuses the first of these options, with blanks between them, that was given although it has no
 * effect: "--NAME does not apply WHEN". */
hop_status options_refuse(const hop_options *options, const char *names, const char *when);

/* The given options that are `wanted`, each after a space, for a POSIX shell. Like shell_word, it
 * is "" after recording a failure. */
const char *options_as_typed(const hop_options *options, bool (*wanted)(const hop_option *option));
const char *shell_word(hop_scope *scope, const char *word);

/* Writes a list's values to the record's `options`; the defaults only if asked. */
void options_record(const hop_options *options, const hop_option *list, bool with_defaults,
                    const record *out);

#endif
