/* A clock that does not depend on the machine's load: each of hopstep's readings moves it on by
 * TICK_MILLISECONDS, which may be 0. No alarm rings, and no processor time passes. With
 * SIGTERM_AT_SECONDS, that signal comes at that time. The MPI library keeps the real clock. */
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static long setting(const char *name)
{
    const char *const text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

int clock_gettime(clockid_t id, struct timespec *tp)
{
    static long milliseconds;
    Dl_info caller;
    if (!dladdr(__builtin_return_address(0), &caller) ||
        !strstr(basename(caller.dli_fname), "hopstep"))
        return ((int (*)(clockid_t, struct timespec *))dlsym(RTLD_NEXT, "clock_gettime"))(id, tp);
    milliseconds += setting("TICK_MILLISECONDS");
    if (milliseconds > 0 && milliseconds == 1000 * setting("SIGTERM_AT_SECONDS"))
        raise(SIGTERM);
    *tp = (struct timespec){1 + milliseconds / 1000, milliseconds % 1000 * 1000000};
    return 0;
}

clock_t clock(void)
{
    return 0;
}

unsigned alarm(unsigned seconds)
{
    (void)seconds;
    return 0;
}
