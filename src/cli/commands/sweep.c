#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "base/number.h"
#include "cli/digest.h"
#include "cli/line.h"
#include "cli/sweep/journal.h"
#include "cli/sweep/plan.h"

typedef struct sweep {
    const invocation *call;
    const char *output;
    hop_vector points;
    uint64_t shard, shards;
    json_t *digests;           /* see digest_inputs */
    json_t *readers, *writers; /* objects from a file_identity to the index of a point */
    journal *journal;          /* on rank 0 */
    const plan_point *current;
    json_t *records; /* of that point, on rank 0 */
    uint64_t mine, skipped, ran, failed;
} sweep;

/* The only way out of a signal handler. */
static volatile sig_atomic_t asked_to_stop;

static void note_signal(int number)
{
    (void)number;
    asked_to_stop = 1;
}

/* Both 0..N-1 and 1..N name each shard once, so a job array may count either way. */
static hop_status read_shard(sweep *self)
{
    const char *const text = hop_option_text(self->call->options, "shard");
    char *rest = hop_format(self->call->scope, "%s", text);
    if (!rest)
        return HOP_NO_RESOURCE;
    if (parse_unsigned(strsep(&rest, "/"), &self->shard) != NUMBER_OK || !rest ||
        parse_unsigned(rest, &self->shards) != NUMBER_OK || self->shards == 0 ||
        self->shard > self->shards)
        return hop_fail(self->call->scope, HOP_BAD_INPUT,
                        "--shard must be I/N with I from 1 to N (or from 0 to N-1), not '%s'",
                        text);
    return HOP_OK;
}

static bool is_mine(const sweep *self, size_t index)
{
    return (index + 1) % self->shards == self->shard % self->shards;
}

static void pass_warning(void *user, const char *message)
{
    const sweep *const self = user;
    hop_warn(self->call->scope, "%s: %s", self->current->text, message);
}

static void pass_progress(void *user, const char *what, double done, double total)
{
    const sweep *const self = user;
    char text[128];
    snprintf(text, sizeof text, "point %" PRIu64 " of %" PRIu64 ", %s",
             self->skipped + self->ran + 1, self->mine, what);
    hop_progress(self->call->scope, text, done, total);
}

/* Without devices and pipes, which any number of points may share. */
static hop_status list_outputs(command_line *line, hop_vector *outputs)
{
    hop_vector listed = {0};
    HOP_TRY(line->scope.status);
    HOP_TRY(files_list(&line->scope, &line->call, &listed));
    const named_file *const files = listed.items;
    for (size_t i = 0; i < listed.count; i++)
        if (files[i].is_output && file_identity(&line->scope, files[i].path))
            HOP_TRY(hop_vector_append(&line->scope, outputs, &files[i], sizeof *files));
    return HOP_OK;
}

/* Any failure is the line's, and shows when that is executed. Only rank 0 gets the entry's digests
 * and outputs. */
static journal_entry open_line(sweep *self, const plan_point *point, command_line *line)
{
    self->current = point;
    if (line_parse(line, self->call->catalog, point->words) == HOP_OK &&
        (line->wants_help || line->wants_version || strcmp(line->command->name, "sweep") == 0))
        hop_fail(&line->scope, HOP_BAD_INPUT,
                 "a plan cannot have --help, --version or another sweep");
    const char *const outer = self->call->tag, *const own = line->call.tag;
    if (outer)
        line->call.tag = own ? hop_format(&line->scope, "%s/%s", outer, own) : outer;
    journal_entry entry = {.command = point->text, .tag = line->call.tag};
    if (self->call->ranks->rank == 0) {
        if (line->scope.status == HOP_OK)
            line->call.inputs = digest_inputs(&line->scope, &line->call, self->call, self->digests);
        entry.inputs = line->call.inputs;
        entry.point = digest_point(&line->call, point->words, self->call->ranks->size);
        list_outputs(line, &entry.outputs);
    }
    return entry;
}

/* The command of another point that has the file among `users`, or NULL. */
static const char *other_user(const sweep *self, const json_t *users, const char *identity)
{
    const json_t *const index = json_object_get(users, identity);
    const plan_point *const user = (plan_point *)self->points.items + json_integer_value(index);
    return index && user != self->current ? user->text : NULL;
}

/* Fails the line if it shares a file with an earlier point, and either of them writes it. */
static hop_status claim_files(sweep *self, command_line *line, size_t index)
{
    hop_scope *const scope = &line->scope;
    hop_vector listed = {0};
    HOP_TRY(scope->status);
    HOP_TRY(files_list(scope, &line->call, &listed));
    const named_file *const files = listed.items;
    for (size_t i = 0; i < listed.count; i++) {
        const named_file *const file = &files[i];
        const char *const identity = file_identity(scope, file->path);
        if (!identity)
            continue;
        const char *const writer = other_user(self, self->writers, identity);
        const char *const reader = other_user(self, self->readers, identity);
        if (file->is_output && (writer || reader))
            return hop_fail(scope, HOP_BAD_INPUT,
                            "--%s would overwrite %s, which '%s' %s; give each point a file of "
                            "its own",
                            file->option, file->path, writer ? writer : reader,
                            writer ? "writes too" : "reads");
        if (writer)
            return hop_fail(scope, HOP_BAD_INPUT,
                            "'%s' would overwrite %s, which this point reads; write to another "
                            "file, or before the sweep",
                            writer, file->path);
        HOP_TRY(json_put(scope, file->is_output ? self->writers : self->readers, identity,
                         json_integer((json_int_t)index)));
    }
    return HOP_OK;
}

/* Collective. A command that is meant for one process runs on rank 0. */
static hop_status execute_line(sweep *self, command_line *line, bool validate_only)
{
    comm ranks = *self->call->ranks;
    ranks.scope = &line->scope;
    HOP_TRY(comm_agree(&ranks));
    const comm alone = comm_alone(&line->scope);
    const line_setting setting = {
        .ranks = line_needs_ranks(line) ? &ranks : &alone,
        .listener = validate_only ? (listener){0} : (listener){self, pass_warning, pass_progress},
        .sink = {self->records, keep_record},
        .sweep = self->call,
        .validate_only = validate_only,
    };
    if (line_needs_ranks(line))
        return line_execute(line, &setting);
    if (ranks.rank == 0)
        line_execute(line, &setting);
    return comm_agree(&ranks);
}

static hop_status validate(sweep *self)
{
    const plan_point *const points = self->points.items;
    for (size_t i = 0; i < self->points.count; i++) {
        command_line line;
        open_line(self, &points[i], &line);
        if (self->call->ranks->rank == 0)
            claim_files(self, &line, i);
        const hop_status status = execute_line(self, &line, true);
        scope_close(&line.scope);
        if (status != HOP_OK)
            return hop_fail(self->call->scope, status, "%s:%" PRIu64 ": %s (in: %s)",
                            self->call->arguments[0], points[i].line, line.scope.message,
                            points[i].text);
        self->mine += is_mine(self, i);
        HOP_TRY(hop_progress(self->call->scope, "checking the plan", (double)i,
                             (double)self->points.count));
    }
    return HOP_OK;
}

static json_t *last_record(const sweep *self)
{
    return json_array_get(self->records, json_array_size(self->records) - 1);
}

/* Only a record marks a point as done, so one that gave none, or none of its failure, gets one. */
static hop_status store(sweep *self, const command_line *line, const journal_entry *entry)
{
    hop_scope *const scope = self->call->scope;
    const bool failed = line->scope.status != HOP_OK;
    const json_t *const verified = json_object_get(last_record(self), "verified");
    if (!last_record(self) || (failed && !json_is_false(verified))) {
        record bare;
        HOP_TRY(record_open(scope, line->command ? line->command->name : "", &bare));
        if (failed)
            record_flag(&bare, "verified", false);
        record_count(&bare, "machine.ranks", (uint64_t)self->call->ranks->size);
        invocation_stamp(&line->call, &bare);
        HOP_TRY(keep_record(self->records, &bare));
    }
    if (failed) {
        const record last = {scope, last_record(self)};
        record_count(&last, "status", line->scope.status);
        record_text(&last, "error", line->scope.message);
        hop_warn(scope, "%s: failed: %s", self->current->text, line->scope.message);
    }
    return journal_append(self->journal, entry, self->records);
}

/* Collective. The signal may have reached only some of the ranks. */
static hop_status run_point(sweep *self, command_line *line, const journal_entry *entry)
{
    const comm *const ranks = self->call->ranks;
    if (ranks->rank == 0)
        journal_check_outputs(self->journal, entry);
    enum { STATE, STOP };
    uint64_t agreed[] = {ranks->rank == 0 ? journal_state(self->journal, entry) : POINT_NEW,
                         asked_to_stop != 0};
    HOP_TRY(comm_reduce(ranks, HOP_MAX, agreed, 2));
    if (agreed[STATE] != POINT_NEW) {
        self->skipped++;
        self->failed += agreed[STATE] == POINT_FAILED;
        return HOP_OK;
    }
    if (agreed[STOP])
        return HOP_STOPPED;
    json_array_clear(self->records);
    const hop_status status = execute_line(self, line, false);
    if (status == HOP_STOPPED)
        return status;
    self->failed += status != HOP_OK;
    self->ran++;
    return ranks->rank == 0 ? store(self, line, entry) : HOP_OK;
}

/* Returns HOP_STOPPED without failing the scope, so that the summary can still be shown. */
static hop_status run_points(sweep *self)
{
    if (self->call->ranks->rank == 0)
        HOP_TRY(journal_open(self->call->scope, self->output, &self->journal));
    const plan_point *const points = self->points.items;
    for (size_t i = 0; i < self->points.count; i++) {
        if (!is_mine(self, i))
            continue;
        command_line line;
        const journal_entry entry = open_line(self, &points[i], &line);
        const hop_status status = run_point(self, &line, &entry);
        scope_close(&line.scope);
        HOP_TRY(status);
        HOP_TRY(hop_progress(self->call->scope, "points", (double)(self->skipped + self->ran),
                             (double)self->mine));
    }
    return HOP_OK;
}

static hop_status emit_summary(const sweep *self, double seconds)
{
    record out;
    HOP_TRY(record_open(self->call->scope, "sweep", &out));
    record_text(&out, "plan", self->call->arguments[0]);
    record_count(&out, "result.points", self->mine);
    if (!hop_option_given(self->call->options, "dry-run")) {
        record_count(&out, "result.skipped", self->skipped);
        record_count(&out, "result.ran", self->ran);
        record_count(&out, "result.failed", self->failed);
        record_real(&out, "time.run", seconds);
    }
    record_count(&out, "machine.ranks", (uint64_t)self->call->ranks->size);
    return invocation_emit(self->call, &out);
}

static hop_status carry_out(sweep *self)
{
    const invocation *const call = self->call;
    HOP_TRY(read_shard(self));
    HOP_TRY(plan_read(call->ranks, call->arguments[0], &self->points));
    HOP_TRY(comm_agree(call->ranks));
    HOP_TRY(validate(self));
    const double start = seconds_now();
    const hop_status status =
        hop_option_given(call->options, "dry-run") ? HOP_OK : run_points(self);
    HOP_TRY(comm_agree(call->ranks));
    HOP_TRY(emit_summary(self, seconds_now() - start));
    if (status == HOP_STOPPED)
        return hop_fail(call->scope, status,
                        "stopped by a signal after %" PRIu64 " of %" PRIu64
                        " points; the same command resumes",
                        self->skipped + self->ran, self->mine);
    if (self->failed > 0)
        return hop_fail(call->scope, HOP_FAILED,
                        "%" PRIu64 " of %" PRIu64
                        " points failed; their records in %s have an `error`",
                        self->failed, self->mine, self->output);
    return HOP_OK;
}

static hop_status execute(const invocation *call)
{
    sweep self = {.call = call,
                  .output = hop_option_text(call->options, "output"),
                  .digests = json_keep(call->scope, json_object()),
                  .readers = json_keep(call->scope, json_object()),
                  .writers = json_keep(call->scope, json_object()),
                  .records = json_keep(call->scope, json_array())};
    if (!self.output && !hop_option_given(call->options, "dry-run"))
        return hop_fail(call->scope, HOP_BAD_INPUT,
                        "sweep needs -o FILE, as in: hopstep sweep plan.txt -o results.jsonl");
    struct sigaction before; /* unlike other commands, a sweep first finishes what it is at */
    asked_to_stop = 0;
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART},
              &before);
    const hop_status status = carry_out(&self);
    /* By default the signal kills, which a finished sweep does not deserve. */
    if (before.sa_handler != SIG_DFL)
        sigaction(SIGUSR1, &before, NULL);
    return status;
}

HOP_BUILTIN const command sweep_command = {
    .name = "sweep",
    .arguments = "PLAN -o RESULTS",
    .summary = "run many commands in one job, and resume where it stopped",
    .help = "A plan has one command a line, in which {a,b}, {4..12}, {4..12..2} and {ranks} are "
            "expanded. The whole plan is checked first. Each record is then appended to a JSON "
            "Lines file, and the same command skips what that file already has: a point runs "
            "again only if its command, its input files, the --tag, the version or the number of "
            "ranks has changed, or if a file that it wrote has gone. A failed point is recorded "
            "and the rest go on. SIGUSR1 stops the sweep "
            "after the present point, and SIGTERM at once, both with exit status 75.",
    .example = "sweep plan.txt -o results.jsonl",
    .options =
        (const hop_option[]){
            {"output", HOP_OUTPUT_FILE, "FILE",
             .help = "the records, one a line; added to, never replaced", .letter = 'o'},
            {"shard", HOP_TEXT, "I/N", "1/1", .help = "run every N-th point, from the I-th on"},
            {"dry-run", HOP_FLAG, .help = "only check the plan and count its points"},
            {0}},
    .least_arguments = 1,
    .most_arguments = 1,
    .execute = execute,
};
