#include "cli/argv.h"

#include <popt.h>
#include <stdlib.h>
#include <string.h>

/* One pass over the words. */
typedef struct reading {
    const hop_options *declared;
    hop_options *values;   /* NULL sets none */
    hop_vector *arguments; /* NULL keeps none */
    const char *only;      /* the one option to set; NULL for all */
    bool strict;
} reading;

static option_value *value_at(const hop_options *options, size_t index)
{
    return (option_value *)options->values.items + index;
}

/* popt reads 010 as 8 and clamps overflow, so it takes every value as a string. */
static struct poptOption *table_of(const hop_options *options)
{
    struct poptOption *const table =
        hop_alloc(options->scope, options->values.count + 1, sizeof *table);
    for (size_t i = 0, rows = 0; table && i < options->values.count; i++) {
        const option_value *const value = value_at(options, i);
        if (!value->hidden || value->letter)
            table[rows++] = (struct poptOption){
                .longName = value->hidden ? NULL : value->option->name,
                .shortName = value->letter,
                .argInfo = value->option->kind == HOP_FLAG ? POPT_ARG_NONE : POPT_ARG_STRING,
                .val = (int)i + 1,
            };
    }
    return table;
}

static hop_status refuse_word(hop_options *options, const char *word, int error)
{
    hop_scope *const scope = options->scope;
    const int length = (int)strcspn(word, "=");
    if (error == POPT_ERROR_NOARG)
        return hop_fail(scope, HOP_BAD_INPUT, "%s needs a value", word);
    if (error == POPT_ERROR_UNWANTEDARG)
        return hop_fail(scope, HOP_BAD_INPUT, "%.*s takes no value", length, word);
    if (error != POPT_ERROR_BADOPT)
        return hop_fail(scope, HOP_BAD_INPUT, "%s: %s", word, poptStrerror(error));
    if (strncmp(word, "--", 2) != 0)
        return hop_fail(scope, HOP_BAD_INPUT, "unknown option %s; --help lists them", word);
    /* Setting an unknown option fails with a suggestion. */
    const char *const name = hop_format(scope, "%.*s", length - 2, word + 2);
    return name ? options_set(options, name, "") : HOP_NO_RESOURCE;
}

/* `code` is an option's place among the declared from 1, or 0 for an argument. */
static hop_status take_word(const reading *pass, poptContext parser, int code)
{
    hop_scope *const scope = pass->declared->scope;
    char *const borrowed = poptGetOptArg(parser);
    const char *const text = borrowed ? hop_format(scope, "%s", borrowed) : NULL;
    free(borrowed);
    HOP_TRY(scope->status);
    const hop_option *const option =
        code ? value_at(pass->declared, (size_t)code - 1)->option : NULL;
    if (!text && !(option && option->kind == HOP_FLAG))
        return hop_fail(scope, HOP_NO_RESOURCE, "out of memory for the command line");
    if (!option)
        return pass->arguments ? hop_vector_append(scope, pass->arguments, &text, sizeof text)
                               : HOP_OK;
    const bool sets = pass->values && (!pass->only || strcmp(option->name, pass->only) == 0);
    return sets ? option_value_set(scope, value_at(pass->values, (size_t)code - 1), text) : HOP_OK;
}

static hop_status take_words(const reading *pass, poptContext parser)
{
    for (int code; (code = poptGetNextOpt(parser)) != -1;) {
        if (code >= 0)
            HOP_TRY(take_word(pass, parser, code));
        else if (pass->strict)
            return refuse_word(pass->values, poptBadOption(parser, POPT_BADOPTION_NOALIAS), code);
    }
    return HOP_OK;
}

static hop_status read_words(const reading *pass, const char *const *words)
{
    hop_scope *const scope = pass->declared->scope;
    int count = 0;
    while (words[count])
        count++;
    const struct poptOption *const table = table_of(pass->declared);
    if (!table)
        return HOP_NO_RESOURCE;
    poptContext parser = poptGetContext(NULL, count, (const char **)words, table,
                                        POPT_CONTEXT_KEEP_FIRST | POPT_CONTEXT_ARG_OPTS);
    if (!parser)
        return hop_fail(scope, HOP_NO_RESOURCE, "out of memory for the command line");
    if (pass->arguments)
        pass->arguments->count = 0;
    const hop_status status = take_words(pass, parser);
    poptFreeContext(parser);
    return status;
}

hop_status argv_preview(const hop_options *options, const char *const *words, hop_vector *arguments)
{
    return read_words(&(reading){.declared = options, .arguments = arguments}, words);
}

hop_status argv_pick(hop_options *options, const char *const *words, const char *name)
{
    return read_words(&(reading){.declared = options, .values = options, .only = name}, words);
}

hop_status argv_read(hop_options *options, const char *const *words, hop_vector *arguments)
{
    return read_words(&(reading){options, options, arguments, .strict = true}, words);
}
