/* A trace for reading, step by step. */
#include <inttypes.h>
#include <string.h>

#include <hopstep/bits.h>

#include "base/text.h"
#include "output/trace/writers.h"
#include "topology/names.h"

payload_text payload_of(const trace_event *hop)
{
    payload_text shown = {""};
    if (*hop->payload) {
        memcpy(shown.text, hop->payload, sizeof hop->payload);
        return shown;
    }
    for (uint32_t i = 0; i < hop_min(hop->count, TRACE_WORDS); i++)
        text_append(shown.text, sizeof shown.text, "%s%" PRId64, i ? " " : "",
                    (int64_t)hop->words[i]);
    if (hop->count > TRACE_WORDS)
        text_append(shown.text, sizeof shown.text, " ... (%" PRIu32 " words)", hop->count);
    return shown;
}

static void write_event(FILE *out, const traced_run *run, const trace_event *event, int width)
{
    fprintf(out, "  %*s", width, hop_topology_name(run->topology, event->node).text);
    if (event->kind == TRACE_STATE || event->kind == TRACE_FILL) {
        fprintf(out, ": %s\n", *event->text ? event->text : "-");
        return;
    }
    if (is_hop(event))
        fprintf(out, " -> %-*s",
                event->count || *event->text || event->fate != TRACE_HOP ? width : 0,
                hop_topology_name(run->topology, event->to).text);
    if (*event->text)
        fprintf(out, "  %s", event->text);
    if (event->count)
        fprintf(out, "  [%s]", payload_of(event).text);
    if (*fate_of(event))
        fprintf(out, "  is %s", fate_of(event));
    if (event->fate != TRACE_LOSS && event->arrival != event->time + 1)
        fprintf(out, "  arrives in step %" PRIu64, event->arrival);
    fputc('\n', out);
}

hop_status trace_write_text(FILE *out, const traced_run *run)
{
    size_t width = 0;
    for (hop_id node = 0; node < run->topology->nodes; node++)
        width = hop_max(width, strlen(hop_topology_name(run->topology, node).text));
    const bool phased = run->count && run->events[run->count - 1].phase > 0;
    fprintf(out, "%s\n", run->title);
    for (const trace_event *event = run->events; event < run->events + run->count; event++) {
        if (event == run->events || event->time != event[-1].time ||
            event->phase != event[-1].phase)
            fprintf(out,
                    phased ? "\nstep %" PRIu64 ", phase %" PRIu64 "\n" : "\nstep %" PRIu64 "\n",
                    event->time, event->phase);
        write_event(out, run, event, (int)width);
    }
    if (run->failure)
        fprintf(out, "\nThe run failed: %s\n", run->failure);
    return HOP_OK;
}
