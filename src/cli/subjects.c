#include "cli/subjects.h"

#include <string.h>

#include "cli/command.h"
#include "run/driver.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

const subject subjects[] = {
    {"nodes", "Which nodes take part, and on what",
     NAMES("terminals", "among", "io-nodes", "on", "map", "topology-seed", "labels")},
    {"links", "Links' delay, bandwidth and load",
     NAMES("ports", "delay", "inter-delay", "terminal-delay", "wire-delay", "bandwidth",
           "inter-bandwidth", "terminal-bandwidth", "overhead", "step", "switching", "jitter",
           "link-loads", "link-loads-file")},
    {"buffers", "Flow control", NAMES("buffer", "vcs", "vc-classes", "router-delay")},
    {"faults", "Faults",
     NAMES("fail-nodes", "fail-links", "loss", "duplicate", "reorder", "reliable")},
    {"debugging", "Finding mistakes",
     NAMES("max-steps", "explore", "check-callbacks", "callback-timeout", "engine")},
    {"files", "How files are read",
     NAMES("graph-format", "column-order", "link-class", "link-delay", "link-bandwidth", "columns",
           "separator", "header", "skip-rows", "encoding")},
    {"ranks", "The MPI job",
     NAMES("dry-run", "ranks", "ranks-per-host", "placement", "bind", "transport", "timeline",
           "predict")},
    {0},
};

static const hop_option *option_in(const hop_option *list, const char *name)
{
    for (; list->name; list++)
        if (strcmp(list->name, name) == 0)
            return list;
    return NULL;
}

const hop_option *shared_option(const char *name)
{
    const command *const run = catalog_find(NULL, COMMAND_KIND, &(suggestion){.typed = "run"});
    const hop_option *const lists[] = {run->options, run_options, topology_options};
    const hop_option *found = NULL;
    for (size_t i = 0; i < HOP_COUNT_OF(lists) && !found; i++)
        found = option_in(lists[i], name);
    for (const hop_option *const *list = run->more_options; *list && !found; list++)
        found = option_in(*list, name);
    return found;
}

const subject *subject_of(const hop_option *option)
{
    if (shared_option(option->name) != option)
        return NULL;
    for (const subject *each = subjects; each->name; each++)
        for (const char *const *name = each->options; *name; name++)
            if (strcmp(*name, option->name) == 0)
                return each;
    return NULL;
}
