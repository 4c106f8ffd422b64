/* The library: command lines on the caller's ranks, with their records kept as text. */
#include <stdlib.h>
#include <string.h>

#include <hopstep/hopstep.h>

#include "base/number.h"
#include "cli/line.h"
#include "output/console.h"
#include "run/plugin.h"

struct hop_context {
    hop_scope scope; /* the catalog's memory, and the outcome of the last call */
    comm ranks;
    catalog catalog;
    hop_vector records; /* of char; a '\0' lies behind them */
};

hop_context *hop_context_create(MPI_Comm ranks)
{
    hop_scope scope = {0};
    const comm callers = comm_attach(&scope, ranks);
    hop_context *const context = calloc(1, sizeof *context);
    if (!context)
        hop_fail(&scope, HOP_NO_RESOURCE, "out of memory");
    if (comm_agree(&callers) != HOP_OK || !context) {
        free(context);
        return NULL;
    }
    context->ranks = comm_duplicate(&callers);
    context->ranks.scope = &context->scope;
    return context;
}

void hop_context_destroy(hop_context *context)
{
    if (!context)
        return;
    comm_release(&context->ranks);
    scope_close(&context->scope);
    free(context);
}

static void forget_outcome(hop_context *context)
{
    context->scope.status = HOP_OK;
    context->scope.message[0] = '\0';
    context->scope.agreed = false;
    context->records.count = 0;
}

hop_status hop_register(hop_context *context, const hop_plugin *plugin)
{
    forget_outcome(context);
    catalog extended = context->catalog;
    const locale_t callers = c_locale_enter();
    plugin_register(&context->scope, &extended, plugin, "the plug-in");
    c_locale_leave(callers);
    HOP_TRY(comm_agree(&context->ranks));
    context->catalog = extended;
    return HOP_OK;
}

static hop_status append_record(void *user, const record *result)
{
    hop_context *const context = user;
    return json_append(&context->scope, &context->records, result->root, 0, "\n") == HOP_OK
               ? HOP_OK
               : json_out_of_memory(result->scope);
}

hop_status hop_execute(hop_context *context, const char *const *words)
{
    const locale_t callers = c_locale_enter();
    console errors;
    const line_setting setting = {
        .ranks = &context->ranks,
        .listener = console_open(&errors),
        .sink = {context, append_record},
    };
    forget_outcome(context);
    command_line line;
    line_parse(&line, &context->catalog, words);
    context->scope.status = line_execute(&line, &setting);
    memcpy(context->scope.message, line.scope.message, MESSAGE_SIZE);
    console_clear(&errors);
    scope_close(&line.scope);
    c_locale_leave(callers);
    return context->scope.status;
}

const char *hop_context_message(const hop_context *context)
{
    return context->scope.message;
}

const char *hop_context_records(const hop_context *context)
{
    return context->records.count ? context->records.items : "";
}
