#include "run/outcome.h"

#include <inttypes.h>
#include <popt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/number.h"
#include "base/record.h"

enum { SECONDS_FOR_A_LINE = 90 };

static char last_words[2 * MESSAGE_SIZE];
static struct sigaction on_fault; /* that of MPI or a sanitizer, which prints the stack */

static void bail_out(int signal_number)
{
    if (write(STDOUT_FILENO, last_words, strlen(last_words)) < 0 || signal_number == SIGALRM)
        _exit(EXIT_FAILURE);
    sigaction(SIGSEGV, &on_fault, NULL); /* the fault recurs on return */
}

static void leave_team(void *resource)
{
    team *const self = resource;
    hop_context_destroy(self->context);
    MPI_Comm_free(&self->ranks.handle);
}

const team *team_join(const int *sizes, size_t *place)
{
    *place = 0;
    for (int end = 0; sizes[*place] && (end += sizes[*place]) <= test_ranks->rank;)
        ++*place;
    MPI_Comm handle;
    MPI_Comm_split(test_ranks->handle, (int)*place, test_ranks->rank, &handle);
    team *const self = hop_alloc(test_scope, 1, sizeof *self);
    self->ranks = comm_attach(test_scope, handle);
    self->context = hop_context_create(handle);
    int leader = getpid();
    MPI_Bcast(&leader, 1, MPI_INT, 0, handle);
    self->output = hop_format(test_scope, "outcome-%d.txt", leader);
    scope_defer(test_scope, leave_team, self);
    return self;
}

/* Also removes the file. */
static uint64_t digest_of_file(const char *path)
{
    FILE *const file = fopen(path, "rb");
    if (!file)
        return 0;
    uint64_t digest = 1;
    for (int byte; (byte = getc(file)) != EOF;)
        digest = hop_hash(digest, (hop_word)byte);
    fclose(file);
    unlink(path);
    return digest;
}

static const char *without_measurements(const char *records)
{
    const char *text = "";
    for (const char *end; (end = strchr(records, '\n')); records = end + 1) {
        json_t *const root = json_loadb(records, (size_t)(end - records), 0, NULL);
        json_object_del(root, "time");
        json_object_del(root, "machine");
        char *const rest = json_dumps(root, 0);
        text = hop_format(test_scope, "%s%s ", text, rest ? rest : "not JSON");
        free(rest);
        json_decref(root);
    }
    return text;
}

static hop_status execute_watched(const team *self, const char *line)
{
    int count;
    const char **words;
    if (poptParseArgvString(line, &count, &words) != 0)
        return HOP_BAD_INPUT;
    snprintf(last_words, sizeof last_words, "Bail out! rank %d of %d hung or crashed in: %s\n",
             self->ranks.rank, self->ranks.size, line);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = bail_out}, &on_fault);
    signal(SIGALRM, bail_out);
    alarm(SECONDS_FOR_A_LINE);
    const hop_status status = hop_execute(self->context, words);
    alarm(0);
    sigaction(SIGSEGV, &on_fault, NULL);
    free(words);
    return status;
}

hop_status team_try(const team *self, const hop_algorithm *algorithm, const char *line)
{
    char whole[MESSAGE_SIZE];
    snprintf(whole, sizeof whole, algorithm && algorithm->write ? "%s -q -o %s" : "%s -q", line,
             self->output);
    return execute_watched(self, whole);
}

outcome team_outcome(const team *self, hop_status status)
{
    const char *const message = hop_context_message(self->context);
    if (self->ranks.rank != 0)
        return (outcome){status, message};
    return (outcome){status,
                     hop_format(test_scope, "exit %d: %s %soutput %016" PRIx64, status, message,
                                without_measurements(hop_context_records(self->context)),
                                digest_of_file(self->output))};
}

outcome team_execute(const team *self, const hop_algorithm *algorithm, const char *line)
{
    return team_outcome(self, team_try(self, algorithm, line));
}

outcome outcome_of_rank_0(outcome own)
{
    void *text = (void *)own.text;
    size_t size = strlen(own.text) + 1;
    comm_share(test_ranks, &text, &size);
    comm_broadcast(test_ranks, 0, &own.status, sizeof own.status);
    return (outcome){own.status, text};
}

bool outcome_matches(const team *self, const char *line, outcome expected, outcome got)
{
    if (self->ranks.rank != 0 || strcmp(expected.text, got.text) == 0)
        return true;
    fprintf(stderr, "# on %d ranks: hopstep %s\n#   expected %s\n#   got      %s\n",
            self->ranks.size, line, expected.text, got.text);
    return false;
}

uint64_t test_setting(const char *variable, uint64_t fallback)
{
    const char *const text = getenv(variable);
    uint64_t value = fallback;
    ck_assert_msg(!text || parse_unsigned(text, &value) == NUMBER_OK, "%s is no number", variable);
    return value;
}

const hop_algorithm *tested_algorithm(int index)
{
    const char *const only = getenv("TEST_ALGORITHM");
    if (!only)
        return catalog_at(NULL, HOP_ALGORITHM_KIND, index);
    return index == 0 ? catalog_find(NULL, HOP_ALGORITHM_KIND, &(suggestion){.typed = only}) : NULL;
}

int tested_algorithm_count(void)
{
    int count = 0;
    while (tested_algorithm(count))
        count++;
    return count;
}
