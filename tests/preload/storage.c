/* With NO_LOCKS, a file system that has no locks. With SYNC_LOG, each fsync appends the path of its
 * file to that log. With SIGNAL_AT_SYNC, it raises the signal of that number. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int fcntl(int fd, int cmd, ...)
{
    va_list arguments;
    va_start(arguments, cmd);
    void *const argument = va_arg(arguments, void *);
    va_end(arguments);
    if ((cmd == F_SETLK || cmd == F_SETLKW) && getenv("NO_LOCKS")) {
        errno = ENOLCK;
        return -1;
    }
    return ((int (*)(int, int, ...))dlsym(RTLD_NEXT, "fcntl"))(fd, cmd, argument);
}

int fsync(int fd)
{
    char link[64], path[PATH_MAX];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    const char *const log_path = getenv("SYNC_LOG");
    FILE *const log = log_path ? fopen(log_path, "a") : NULL;
    if (log) {
        fprintf(log, "%.*s\n", (int)readlink(link, path, sizeof path), path);
        fclose(log);
    }
    const char *const number = getenv("SIGNAL_AT_SYNC");
    if (number)
        raise((int)strtol(number, NULL, 10));
    return ((int (*)(int))dlsym(RTLD_NEXT, "fsync"))(fd);
}
