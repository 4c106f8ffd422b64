/* Command-line options, as an algorithm declares them. */
#ifndef HOPSTEP_OPTIONS_H
#define HOPSTEP_OPTIONS_H

#include <hopstep/units.h>

typedef enum hop_option_kind {
    HOP_FLAG,
    HOP_COUNT,  /* a whole number from `least` to `most` */
    HOP_REAL,   /* a finite number; with a `value` such as "L|auto" also that word, as choice 1 */
    HOP_CHOICE, /* one of the words in `value`, as in "sum|min|max" */
    HOP_TEXT,
    HOP_INPUT_FILE,  /* a sweep runs a command again when this file changes */
    HOP_OUTPUT_FILE, /* never in the record */
    HOP_SIZE,        /* bytes from `least` to `most`, as in "1MiB"; hop_option_count reads it */
    HOP_TIME,        /* steps, or "500ns"; hop_option_quantity reads it and the next */
    HOP_BANDWIDTH
} hop_option_kind;

/* A list of options ends with an entry that has no name. An algorithm's option takes its name and
 * its letter from any global one; a global one that has lost its name keeps its default. */
typedef struct hop_option {
    const char *name; /* without the dashes */
    hop_option_kind kind;
    const char *value;    /* what the help calls the value */
    const char *fallback; /* the default, as a user would type it; NULL for none */
    const char *help;
    uint64_t least, most; /* `most` 0 means 2^63-1 */
    char letter;          /* the short form, or 0 */
    bool repeats;         /* may be given several times */
    bool unrecorded;      /* cannot change the answer or the cost, so stays out of the record */
} hop_option;

/* Checked values. None of the calls is collective or can fail; an option that has no value or
 * was never declared reads as false, 0 or NULL. Texts last as long as the command. */
typedef struct hop_options hop_options;

HOP_API bool hop_option_given(const hop_options *options, const char *name);
HOP_API uint64_t hop_option_count(const hop_options *options, const char *name);
HOP_API double hop_option_real(const hop_options *options, const char *name);
HOP_API hop_quantity hop_option_quantity(const hop_options *options, const char *name);
HOP_API const char *hop_option_text(const hop_options *options, const char *name);

/* The chosen word's position among the choices, from 0. */
HOP_API unsigned hop_option_choice(const hop_options *options, const char *name);

/* The index-th value of an option that repeats; NULL past the last. */
HOP_API const char *hop_option_nth(const hop_options *options, const char *name, size_t index);

#endif
