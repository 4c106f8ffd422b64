/* Shows the process a control group of CONFINE_BYTES bytes, which nothing enforces. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

FILE *fopen(const char *filename, const char *modes)
{
    static char groups[] = "0::/confined\n";
    char *const limit = getenv("CONFINE_BYTES");
    if (strcmp(filename, "/proc/self/cgroup") == 0)
        return fmemopen(groups, strlen(groups), "r");
    if (limit && strcmp(filename, "/sys/fs/cgroup/confined/memory.max") == 0)
        return fmemopen(limit, strlen(limit), "r");
    FILE *(*const next)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");
    return next(filename, modes);
}
