#include "engine/rehearsal.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COPY_SECONDS = 2, USUAL_FILES = 1024 };

/* Before the handlers of MPI and the other libraries, which would clean up for the process. */
static void end_at_once(void)
{
    _exit(EXIT_FAILURE);
}

static void cut_off(void)
{
    atexit(end_at_once);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    for (int descriptor = 0; descriptor < USUAL_FILES; descriptor++)
        close(descriptor);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
}

/* By its alarm, or by a signal to the whole job: that says nothing of the work. */
static bool was_interrupted(int status)
{
    const int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return number == SIGALRM || number == SIGTERM || number == SIGUSR1 || number == SIGKILL;
}

copy_end in_a_copy(void (*work)(void *user), void *user)
{
    const unsigned own_seconds = alarm(0); /* a copy's time stops while it waits for another */
    const pid_t copy = fork();
    if (copy == 0) {
        cut_off();
        alarm(COPY_SECONDS);
        work(user);
        _exit(0);
    }
    int status = 0;
    while (copy > 0 && waitpid(copy, &status, 0) < 0 && errno == EINTR)
        continue;
    if (own_seconds > 0)
        alarm(own_seconds);
    if (copy < 0 || was_interrupted(status))
        return COPY_INTERRUPTED;
    return status == 0 ? COPY_RETURNED : COPY_CRASHED;
}

void *shared_with_copies(size_t bytes)
{
    void *const memory =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}
