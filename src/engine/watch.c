#include "engine/watch.h"

#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "engine/run.h"

enum { TICKS_IN_TIMEOUT = 8, WIND_UP_SECONDS = 5, STACK_BYTES = 1 << 17 };

static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

/* What must change from tick to tick, or the turn counts as endless. */
typedef struct pulse {
    uint64_t node, step, reports;
} pulse;

static struct {
    const network *net; /* NULL while the watch is off */
    pthread_t thread;
    timer_t timer;
    sigjmp_buf *volatile landing;
    pulse last;
    unsigned still_ticks;
    volatile sig_atomic_t caught; /* the signal */
    bool awaits_exit, has_exited;
    const void *address;
    double timeout;
    struct sigaction before[HOP_COUNT_OF(crashes) + 1];
} watch;

static void set_ticks(double seconds)
{
    const struct timespec every = {(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};
    timer_settime(watch.timer, 0, &(struct itimerspec){every, every}, NULL);
}

/* The jump may have left a lock of the C library taken, or other ranks in an exchange. */
static void give_up(void)
{
    static const char message[] =
        "hopstep: error: the plug-in has crashed or hung, and the run could not be wound up; on "
        "one rank and with --engine reference, the message names the node\n";
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(HOP_FAILED);
}

static void on_crash(int number, siginfo_t *about, void *context)
{
    (void)context;
    if (watch.caught || !pthread_equal(pthread_self(), watch.thread))
        give_up();
    watch.caught = number;
    watch.address = about ? about->si_addr : NULL;
    set_ticks(WIND_UP_SECONDS);
    siglongjmp(*watch.landing, 1);
}

/* It counts ticks and not seconds, so that a pause in a debugger is only one. */
static void on_tick(int number, siginfo_t *about, void *context)
{
    (void)about;
    if (!pthread_equal(pthread_self(), watch.thread)) {
        pthread_kill(watch.thread, number);
        return;
    }
    if (watch.caught)
        give_up();
    const whereabouts *const turn = &watch.net->turn;
    const pulse now = turn->callback
                          ? (pulse){turn->node->id, turn->node->time, watch.net->scope->reports}
                          : (pulse){.node = HOP_NO_NODE};
    const bool is_still = turn->callback && memcmp(&now, &watch.last, sizeof now) == 0;
    watch.still_ticks = is_still ? watch.still_ticks + 1 : 0;
    watch.last = now;
    if (watch.still_ticks >= TICKS_IN_TIMEOUT)
        on_crash(number, NULL, context);
}

/* A callback's exit(0) would pass for a verified run. The C library lets a handler jump out. */
static void on_exit_call(void)
{
    watch.awaits_exit = false;
    if (!watch.net || !watch.net->turn.callback || watch.caught)
        return;
    watch.has_exited = true;
    on_crash(SIGABRT, NULL, NULL);
}

static int signal_at(size_t index)
{
    return index < HOP_COUNT_OF(crashes) ? crashes[index] : SIGRTMIN;
}

static void take_signals(void)
{
    for (size_t i = 0; i < HOP_COUNT_OF(watch.before); i++) {
        const struct sigaction action = {
            .sa_sigaction = signal_at(i) == SIGRTMIN ? on_tick : on_crash,
            .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};
        sigaction(signal_at(i), &action, &watch.before[i]);
    }
    watch.awaits_exit = watch.awaits_exit || atexit(on_exit_call) == 0;
}

static void return_signals(void)
{
    timer_delete(watch.timer);
    for (size_t i = 0; i < HOP_COUNT_OF(watch.before); i++)
        sigaction(signal_at(i), &watch.before[i], NULL);
}

static const char *what_happened(const char *fence)
{
    const uintptr_t address = (uintptr_t)watch.address, page = (uintptr_t)getpagesize();
    if (watch.has_exited)
        return "called exit(); a phase ends when nothing more is sent, or with hop_node_fail";
    if (watch.caught == SIGABRT)
        return "aborted, as a failed assertion does";
    if (watch.caught == SIGFPE)
        return "crashed in its arithmetic, as at a division by zero";
    if (watch.caught != SIGSEGV && watch.caught != SIGBUS)
        return "crashed at an illegal instruction";
    if (fence && address - (uintptr_t)fence < page)
        return "reads past the end of its packet";
    return address < page ? "crashed at a null pointer"
                          : "crashed at a bad address, or by a recursion without end";
}

static hop_status land_from_stage(hop_run *run, void *data, const watched_stage *stage)
{
    sigjmp_buf landing;
    if (sigsetjmp(landing, false) == 0) {
        watch.landing = &landing;
        set_ticks(stage->timeout / TICKS_IN_TIMEOUT);
        return stage->call(run, data);
    }
    hop_fail(hop_run_scope(run), HOP_FAILED, "the `%s` stage of %s %s%s", stage->name,
             run->algorithm->name, what_happened(NULL),
             run->stage == IN_RUN && !run->network.reference_only
                 ? "; if that was in a callback, --engine reference names the node"
                 : "");
    return comm_agree(run->network.ranks);
}

hop_status watch_stage(hop_run *run, void *data, watched_stage stage)
{
    static char stack[STACK_BYTES]; /* for the handler, should the ordinary one be full */
    struct sigevent tick = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGRTMIN};
    if (timer_create(CLOCK_MONOTONIC, &tick, &watch.timer) != 0)
        return hop_fail(hop_run_scope(run), HOP_NO_RESOURCE,
                        "the system has no timer left for --callback-timeout");
    stack_t stack_before;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, &stack_before);
    watch.net = &run->network;
    watch.thread = pthread_self();
    watch.timeout = stage.timeout;
    watch.caught = 0;
    watch.has_exited = false;
    watch.still_ticks = 0;
    take_signals();
    const hop_status status = land_from_stage(run, data, &stage);
    return_signals();
    sigaltstack(&stack_before, NULL);
    watch.net = NULL;
    return status;
}

static void fail_turn(network *net)
{
    whereabouts *const turn = &net->turn;
    const char *const callback = turn->callback ? turn->callback : "last";
    turn->callback = NULL;
    if (watch.caught == SIGRTMIN)
        clock_fail(net, turn->node->id,
                   "its `%s` callback has not returned after %g s; if that is no endless loop, "
                   "raise --callback-timeout",
                   callback, watch.timeout);
    else
        clock_fail(net, turn->node->id, "its `%s` callback %s", callback,
                   what_happened(turn->fence));
    for (int peer = 0; peer < net->exchange.peer_count; peer++)
        net->exchange.outbox[peer].count = 0; /* its last packet may be half written */
}

bool watch_turns(network *net, void (*take_turns)(void *executor), void *executor)
{
    sigjmp_buf landing, *const outer = watch.landing;
    if (sigsetjmp(landing, false) != 0) {
        watch.landing = outer;
        fail_turn(net);
        return false;
    }
    watch.landing = &landing;
    take_turns(executor);
    watch.landing = outer;
    return true;
}
