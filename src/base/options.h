/* The values of declared options, checked as they are set. */
#ifndef BASE_OPTIONS_H
#define BASE_OPTIONS_H

#include <hopstep/options.h>

#include "base/record.h"
#include "base/vector.h"

typedef struct option_value {
    const hop_option *option;
    vector given;     /* of const char *: what the user typed */
    const char *text; /* the last of those, or the default */
    uint64_t count;   /* a count, or the position of a choice */
    double real;
} option_value;

/* Start with {.scope = ...}. */
struct hop_options {
    hop_scope *scope;
    vector values; /* of option_value, in the order declared */
};

/* Adds a list, which may be NULL. A name that is already declared keeps its first meaning. */
hop_status options_declare(hop_options *options, const hop_option *list);

/* `text` is NULL for a flag, and must last as long as the options. */
hop_status options_set(hop_options *options, const char *name, const char *text);

/* Whether an option's value, given or by default, is this word. */
bool option_is(const hop_options *options, const char *name, const char *word);
/* For a count whose default depends on the run. */
uint64_t option_count_or(const hop_options *options, const char *name, uint64_t otherwise);

/* Refuses an option that was given although it has no effect: "--NAME does not apply WHEN". */
hop_status options_refuse(const hop_options *options, const char *name, const char *when);

/* Writes a list's values to the record's `options`; the defaults only if asked. */
void options_record(const hop_options *options, const hop_option *list, bool with_defaults,
                    const record *out);

#endif
