#include "comm/memory.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/number.h"
#include "comm/hosts.h"

/* The number after `key` on the first line of a file that starts with it, or else `absent`. */
static double read_number(const char *path, const char *key, double absent)
{
    FILE *const file = fopen(path, "r");
    if (!file)
        return absent;
    double number = absent;
    char line[256], *end = NULL;
    while (!end && fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0) {
            const double value = strtod(line + strlen(key), &end);
            number = end > line + strlen(key) ? value : absent;
        }
    fclose(file);
    return number;
}

/* Unlike getrusage, this does not count what the launcher had resident when it forked. */
static double process_bytes(const char *key)
{
    return 1024 * read_number("/proc/self/status", key, 0);
}

double memory_resident(void)
{
    return process_bytes("VmRSS:");
}

hop_status memory_peak(const comm *ranks, uint64_t *bytes)
{
    *bytes = (uint64_t)process_bytes("VmHWM:");
    return comm_reduce(ranks, HOP_SUM, bytes, 1);
}

/* Shortens `group` level by level. In a container only the last levels of the path exist. */
static double lowest_limit_above(const char *root, const char *mount, char *group, const char *name)
{
    double lowest = INFINITY;
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        *end = '\0';
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s/sys/fs/cgroup%s%s/%s", root, mount, group, name);
        lowest = fmin(lowest, read_number(path, "", INFINITY));
    }
    return lowest;
}

double memory_group_limit(const char *root)
{
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *const file = fopen(line, "r");
    if (!file)
        return INFINITY;
    double lowest = INFINITY;
    while (fgets(line, sizeof line, file)) {
        char *const version_1 = strstr(line, ":memory:");
        if (strncmp(line, "0::", 3) == 0)
            lowest = fmin(lowest, lowest_limit_above(root, "", line + 3, "memory.max"));
        else if (version_1)
            lowest =
                fmin(lowest, lowest_limit_above(root, "/memory", strchr(version_1 + 1, ':') + 1,
                                                "memory.limit_in_bytes"));
    }
    fclose(file);
    return lowest;
}

static double installed_bytes(void)
{
    return (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

static void check_host(const comm *ranks, double needed, const char *what)
{
    const double installed = installed_bytes(), allowed = memory_group_limit("");
    if (needed > fmin(installed, allowed))
        hop_fail(ranks->scope, HOP_NO_RESOURCE,
                 "%s needs about %s of memory on one host, %s %s; use more hosts or a smaller size",
                 what, format_bytes(needed).text,
                 allowed < installed ? "where the control group allows" : "which has",
                 format_bytes(fmin(installed, allowed)).text);
}

static void check_address_space(const comm *ranks, double bytes, const char *what)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return;
    const double mapped = process_bytes("VmSize:");
    if (mapped + bytes > (double)limit.rlim_cur)
        hop_fail(ranks->scope, HOP_NO_RESOURCE,
                 "%s needs about %s of memory on one rank, beside the %s mapped already, but "
                 "ulimit -v allows %s; use more ranks or a smaller size",
                 what, format_bytes(bytes).text, format_bytes(mapped).text,
                 format_bytes((double)limit.rlim_cur).text);
}

/* A rank may take what it has asked for, and an equal share of what its host then has left. A
 * little stays for the page tables, the launcher and MPI's buffers. */
static memory_bound bound_for(double mine, double on_host, int sharers)
{
    static const double usable = 0.95;
    const double available = 1024 * read_number("/proc/meminfo", "MemAvailable:", INFINITY);
    const double limit =
        fmin(fmin(installed_bytes(), memory_group_limit("")), fmax(available, 2 * on_host));
    const double spare = fmax(usable * limit - on_host, (limit - on_host) / 2);
    return (memory_bound){.most = mine + spare / sharers, .resident = memory_resident};
}

memory_bound memory_bound_alone(void)
{
    const double resident = memory_resident();
    return bound_for(resident, resident, 1);
}

hop_status memory_require(const comm *ranks, double bytes, const char *what)
{
    host_ranks host;
    HOP_TRY(hosts_join(ranks, &host));
    const double mine = memory_resident() + bytes;
    double on_host = 0;
    MPI_Allreduce(&mine, &on_host, 1, MPI_DOUBLE, MPI_SUM, host.handle);
    hosts_leave(&host);
    check_host(ranks, on_host, what);
    check_address_space(ranks, bytes, what);
    ranks->scope->bound = bound_for(mine, on_host, host.count);
    return comm_agree(ranks);
}
