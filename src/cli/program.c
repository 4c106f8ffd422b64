/* The program: one command line, with its records on standard output. */
#include <errno.h>
#include <string.h>

#include <hopstep/hopstep.h>

#include "base/number.h"
#include "cli/line.h"
#include "cli/signals.h"
#include "comm/launch.h"
#include "output/console.h"
#include "output/records.h"
#include "run/plugin.h"

typedef struct program {
    hop_scope scope; /* for what is not the line's: it still works after the line has failed */
    command_line line;
    console console;
    json_t *held; /* text and CSV can be laid out only when all records are there */
} program;

static record_format format_of(const program *self)
{
    return (record_format)hop_option_choice(&self->line.options, "format");
}

static hop_status flush_output(hop_scope *scope)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return HOP_OK;
    return hop_fail(scope, HOP_NO_RESOURCE, "cannot write to standard output: %s", strerror(errno));
}

static hop_status take_record(void *user, const record *result)
{
    program *const self = user;
    if (format_of(self) == RECORDS_JSON) {
        console_clear(&self->console);
        HOP_TRY(record_print_json(result->scope, stdout, result->root));
        return flush_output(result->scope);
    }
    if (!self->held)
        self->held = json_array();
    return keep_record(self->held, result);
}

static hop_status print_held(program *self)
{
    if (json_array_size(self->held) == 0)
        return HOP_OK;
    if (format_of(self) == RECORDS_CSV)
        return records_print_csv(&self->scope, stdout, self->held);
    if (self->line.command->print_text)
        return self->line.command->print_text(&self->scope, stdout, self->held);
    return records_print_text(&self->scope, stdout, self->held);
}

/* Leaves the outcome in self->scope, the same on all ranks. */
static void execute(program *self, const comm *ranks)
{
    const line_setting setting = {
        .ranks = ranks,
        .listener = console_open(&self->console),
        .sink = {self, take_record},
    };
    const hop_status status = line_execute(&self->line, &setting);
    console_clear(&self->console);
    if (print_held(self) == HOP_OK)
        flush_output(&self->scope);
    if (comm_agree(ranks) == HOP_OK && status != HOP_OK)
        hop_fail(&self->scope, status, "%s", self->line.scope.message);
}

int hop_main(int argc, char **argv, const hop_plugin *plugin)
{
    static const char *const no_words[] = {NULL};
    const locale_t callers = c_locale_enter();
    const launch started = launch_detect();
    signals_guard_files();
    program self = {0};
    catalog known = {0};
    if (plugin)
        plugin_register(&self.scope, &known, plugin, "the plug-in");
    const bool parsed =
        line_parse(&self.line, &known, argc ? (const char *const *)argv + 1 : no_words) == HOP_OK;

    /* After a failure the ranks must still meet, since it may be this rank's alone. */
    const bool uses_mpi =
        parsed && self.scope.status == HOP_OK ? line_needs_ranks(&self.line) : started.by_launcher;
    comm ranks = comm_alone(&self.scope);
    if (uses_mpi) {
        signals_stop_cleanly(started.rank == 0);
        launch_start(&self.scope, &started, &ranks);
    }
    /* Separate copies all speak: the launcher may kill the others when the first one fails. */
    const bool speaks = (uses_mpi ? ranks.rank : started.rank) == 0;
    if (comm_agree(&ranks) == HOP_OK && (uses_mpi || speaks))
        execute(&self, &ranks);
    signals_command_over();
    if (self.scope.status != HOP_OK && speaks)
        console_say(&self.console, "error", self.scope.message);

    json_decref(self.held);
    scope_close(&self.line.scope);
    scope_close(&self.scope);
    if (uses_mpi)
        launch_end();
    c_locale_leave(callers);
    return (int)self.scope.status;
}
