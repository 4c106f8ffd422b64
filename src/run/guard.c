#include "run/guard.h"

#include <sys/mman.h>

#include "comm/memory.h"
#include "engine/rehearsal.h"

enum { MOST_REHEARSED_NODES = 1 << 10, MOST_REHEARSED_BYTES = 1 << 30, REHEARSED_PHASES = 8 };

const hop_option guard_options[] = {
    {"check-callbacks", HOP_CHOICE, "usual|strict|none", "usual",
     "catch a plug-in's crashes, loops and shared state; `strict` also its bounds",
     .unrecorded = true},
    {"callback-timeout", HOP_COUNT, "SECONDS", "10",
     "fail if a node's turn takes longer; 0 for no limit", .most = UINT32_MAX, .unrecorded = true},
    {0},
};

void guard_plan(hop_run *run, bool by_default)
{
    const hop_options *const options = run->options;
    const bool is_on = (by_default || hop_option_given(options, "check-callbacks") ||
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

typedef struct performance {
    hop_run *run;
    void *data;
    rehearsal *outcome;
} performance;

static void rehearse(void *user)
{
    const performance *const self = user;
    network *const net = &self->run->network;
    net->rehearsal = self->outcome;
    net->reference_only = true;
    net->is_watched = net->has_fences = false;
    self->run->algorithm->run(self->run, self->data);
}

static bool is_rehearsed(const network *net)
{
    return net->is_watched && net->ranks->size == 1 &&
           net->topology->nodes <= MOST_REHEARSED_NODES &&
           memory_resident() <= MOST_REHEARSED_BYTES;
}

hop_status guard_run(hop_run *run, void *data, bool rehearses)
{
    network *const net = &run->network;
    rehearsal *const outcome =
        rehearses && is_rehearsed(net) ? shared_with_copies(sizeof *outcome) : NULL;
    if (!outcome)
        return guard_stage(run, data, "run", run->algorithm->run);
    const double start = seconds_now();
    outcome->phases_left = REHEARSED_PHASES;
    in_a_copy(rehearse, &(performance){run, data, outcome});
    net->planning_seconds += seconds_now() - start;
    net->reference_only |= outcome->met_trouble; /* which then says where it is */
    hop_status status = HOP_OK;
    if (!*outcome->finding || net->trace || net->has_fences) /* which may know the cause */
        status = guard_stage(run, data, "run", run->algorithm->run);
    if (*outcome->finding)
        status = hop_fail(net->scope, HOP_FAILED, "%s", outcome->finding);
    munmap(outcome, sizeof *outcome);
    return status;
}
