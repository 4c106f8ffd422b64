/* A traffic pattern: every source sends to the next one, and the last to the first. */
#include <hopstep/pattern.h>
#include <hopstep/plugin.h>

static hop_id sink(const hop_endpoints *ends, hop_id source, uint64_t round)
{
    (void)round;
    return (source + 1) % ends->count;
}

static const hop_pattern neighbor = {
    .size = sizeof neighbor,
    .name = "neighbor",
    .summary = "to the next id",
    .permutes = true,
    .sink = sink,
};

static const hop_pattern *const patterns[] = {&neighbor, NULL};
HOP_PLUGIN(.patterns = patterns);
