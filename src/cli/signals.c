#include "cli/signals.h"

#include <signal.h>
#include <unistd.h>

#include <hopstep/bits.h>

#include "io/file.h"

enum { GRACE_SECONDS = 5 };

static volatile sig_atomic_t are_ours, is_speaker, is_stopping, is_over;

static void die(int number)
{
    file_remove_temporaries();
    signal(number, SIG_DFL);
    raise(number);
}

static void handle(int number, void (*handler)(int))
{
    struct sigaction before;
    if (sigaction(number, NULL, &before) == 0 &&
        (before.sa_handler == SIG_DFL || before.sa_handler == die))
        sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
}

void signals_guard_files(void)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU};
    signal(SIGXFSZ, SIG_IGN); /* a write beyond `ulimit -f` then fails like any other */
    are_ours = true;
    file_track_temporaries();
    for (size_t i = 0; i < HOP_COUNT_OF(endings); i++)
        handle(endings[i], die);
}

bool signals_are_ours(void)
{
    return are_ours;
}

static void give_up(int number)
{
    (void)number;
    static const char message[] = "hopstep: error: stopped by a signal, in the middle of work that "
                                  "does not count its progress\n";
    file_remove_temporaries();
    if (is_speaker)
        (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(HOP_STOPPED);
}

/* A launcher may kill within a second, so the files go now. It also kills the rest when one rank
 * exits, so the speaker gives up first. */
static void stop(int number)
{
    if (is_stopping || is_over)
        return;
    is_stopping = true;
    scopes_stop(number == SIGTERM ? "SIGTERM" : "SIGUSR1");
    file_remove_temporaries();
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = give_up}, NULL);
    alarm(is_speaker ? GRACE_SECONDS : GRACE_SECONDS + 1);
}

void signals_stop_cleanly(bool speaks)
{
    is_speaker = speaks;
    handle(SIGTERM, stop);
    handle(SIGUSR1, stop);
}

void signals_command_over(void)
{
    is_over = true;
    if (is_stopping)
        alarm(0);
}
