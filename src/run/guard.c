#include "run/guard.h"

#include <inttypes.h>
#include <sys/mman.h>

#include <hopstep/names.h>

#include "comm/memory.h"
#include "engine/rehearsal.h"
#include "run/networks.h"

enum { DEFAULT_MAX_STEPS = 1000000 };
enum { MOST_REHEARSED_NODES = 1 << 10, MOST_REHEARSED_BYTES = 1 << 30, REHEARSED_PHASES = 8 };

const hop_option guard_options[] = {
    {"check-callbacks", HOP_CHOICE, "usual|strict|none", "usual",
     "catch a plug-in's crashes, loops and shared state; `strict` also its bounds",
     .unrecorded = true},
    {"callback-timeout", HOP_COUNT, "SECONDS", "10",
     "fail if a node's turn takes longer; 0 for no limit", .most = UINT32_MAX, .unrecorded = true},
    {0},
};

static bool is_users(const hop_run *run, hop_kind kind, const char *name)
{
    suggestion wanted = {.typed = name};
    return name && catalog_find(run->catalog, kind, &wanted) != catalog_find(NULL, kind, &wanted);
}

/* With USERS_NODES a plug-in decides what nodes do, so they may share state or never end. */
typedef enum users_code { NO_USERS_CODE, USERS_FUNCTIONS, USERS_NODES } users_code;

static users_code users_code_in(const hop_run *run)
{
    const hop_options *const options = run->options;
    if (is_users(run, HOP_ALGORITHM_KIND, run->algorithm->name) ||
        is_users(run, HOP_ROUTER_KIND, hop_option_text(options, "router")) ||
        is_users(run, HOP_PROTOCOL_KIND, hop_option_text(options, "protocol")))
        return USERS_NODES;
    if (is_users(run, HOP_PATTERN_KIND, hop_option_text(options, "pattern")) ||
        is_users(run, HOP_METHOD_KIND, hop_option_text(options, "method")) ||
        is_users(run, HOP_PRAM_PROGRAM_KIND, hop_option_text(options, "program")))
        return USERS_FUNCTIONS;
    return NO_USERS_CODE;
}

void guard_plan(hop_run *run, bool owns_signals)
{
    const hop_options *const options = run->options;
    const users_code code = users_code_in(run);
    /* Under faults that nothing mends, a built-in algorithm may be endless too. */
    const bool is_exposed = has_faults(run) && !physical_network(run)->model.faults.reliable;
    if ((code == USERS_NODES || is_exposed) && !hop_option_given(options, "max-steps"))
        run->network.max_steps = run->network.patience = DEFAULT_MAX_STEPS;
    const bool is_on =
        ((owns_signals && code != NO_USERS_CODE) || hop_option_given(options, "check-callbacks") ||
         hop_option_given(options, "callback-timeout")) &&
        !option_is(options, "check-callbacks", "none");
    run->network.is_watched = is_on;
    run->network.has_fences = is_on && option_is(options, "check-callbacks", "strict");
    run->network.reference_only |= run->network.has_fences;
}

hop_status guard_stage(hop_run *run, void *data, const char *name,
                       hop_status (*stage)(hop_run *run, void *data))
{
    if (!run->network.is_watched)
        return stage(run, data);
    const double timeout = (double)hop_option_count(run->options, "callback-timeout");
    return watch_stage(run, data, (watched_stage){name, stage, timeout});
}

/* In memory that the copies of the process share with it. */
typedef struct performance {
    hop_run *run;
    void *data;
    rehearsal notes;
} performance;

static void rehearse(void *user)
{
    performance *const self = user;
    network *const net = &self->run->network;
    net->rehearsal = &self->notes;
    net->reference_only = true;
    net->is_watched = net->has_fences = false;
    self->run->algorithm->run(self->run, self->data);
}

static hop_status fail_at_shared_state(const network *net, const rehearsal *notes)
{
    return hop_fail(
        net->scope, HOP_FAILED,
        "node %s, step %" PRIu64
        ": nodes share state. With the same packets and timers, its `%s` callback acts "
        "differently when other nodes are left out, so it learns of them through a "
        "global or static variable, the `user` pointer, another node's state or rand(). Keep "
        "data in the node's state, send it in packets, set every word that is sent, and draw with "
        "hop_random",
        hop_topology_name(net->topology, notes->node).text, notes->step, notes->callback);
}

static bool is_rehearsed(const hop_run *run)
{
    const network *const net = &run->network;
    return net->is_watched && net->ranks->size == 1 && users_code_in(run) == USERS_NODES &&
           net->flow.buffer == 0 && net->topology->nodes <= MOST_REHEARSED_NODES &&
           memory_resident() <= MOST_REHEARSED_BYTES;
}

hop_status guard_run(hop_run *run, void *data, bool skips_rehearsal)
{
    network *const net = &run->network;
    performance *const self =
        !skips_rehearsal && is_rehearsed(run) ? shared_with_copies(sizeof *self) : NULL;
    if (!self)
        return guard_stage(run, data, "run", run->algorithm->run);
    const double start = seconds_now();
    *self = (performance){run, data, .notes = {.phases_left = REHEARSED_PHASES}};
    in_a_copy(rehearse, self);
    const bool shares = self->notes.callback != NULL;
    net->planning_seconds += seconds_now() - start;
    net->reference_only |= self->notes.met_trouble; /* which then says where it is */
    hop_status status = HOP_OK;
    if (!shares || net->trace || net->has_fences) /* which may know the cause */
        status = guard_stage(run, data, "run", run->algorithm->run);
    if (shares)
        status = fail_at_shared_state(net, &self->notes);
    munmap(self, sizeof *self);
    return status;
}
