/* A trace for programs: a JSON object for each hop, with the states of its two nodes, and for
 * each change of a buffer's fill. */
#include <stdlib.h>

#include <hopstep/bits.h>

#include "output/records.h"
#include "output/trace/writers.h"
#include "topology/names.h"

/* The changes of state, by node and then in the order in which they happened. */
typedef struct history {
    const trace_event **changes;
    size_t count;
} history;

static int compare_changes(const void *left, const void *right)
{
    const trace_event *const a = *(const trace_event *const *)left;
    const trace_event *const b = *(const trace_event *const *)right;
    return a->node != b->node ? hop_compare_words(&a->node, &b->node) : (a > b) - (a < b);
}

/* The node's state at the end of a step of a phase; "" if it has none. */
static const char *state_of(history past, hop_id node, hop_time time, uint64_t phase)
{
    size_t low = 0;
    for (size_t high = past.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const trace_event *const change = past.changes[middle];
        if (change->node == node ? change->time <= time && change->phase <= phase
                                 : change->node < node)
            low = middle + 1;
        else
            high = middle;
    }
    const trace_event *const last = low ? past.changes[low - 1] : NULL;
    return last && last->node == node ? last->text : "";
}

static void record_unless_empty(const record *line, const char *name, const char *text)
{
    if (*text)
        record_text(line, name, text);
}

static hop_status write_hop(FILE *out, const traced_run *run, history past, const trace_event *hop)
{
    const record line = {run->scope, json_object()};
    record_count(&line, "step", hop->time);
    record_count(&line, "arrival", hop->arrival);
    record_count(&line, "phase", hop->phase);
    record_set(&line, "from", topology_name_json(run->topology, hop->node));
    record_set(&line, "to", topology_name_json(run->topology, hop->to));
    record_count(&line, "port", hop->port);
    record_unless_empty(&line, "type", hop->text);
    record_unless_empty(&line, "fate", fate_of(hop));
    record_count(&line, "words", hop->count);
    json_t *const payload = json_array();
    for (uint32_t i = 0; i < hop_min(hop->count, TRACE_WORDS); i++)
        json_push(run->scope, payload, json_integer((json_int_t)hop->words[i]));
    record_set(&line, "payload", payload);
    record_unless_empty(&line, "from_state", state_of(past, hop->node, hop->time, hop->phase));
    record_unless_empty(&line, "to_state", state_of(past, hop->to, hop->arrival, hop->phase));
    record_print_json(run->scope, out, line.root);
    json_decref(line.root);
    return run->scope->status;
}

static hop_status write_fill(FILE *out, const traced_run *run, const trace_event *fill)
{
    const record line = {run->scope, json_object()};
    record_count(&line, "step", fill->time);
    record_set(&line, "node", topology_name_json(run->topology, fill->node));
    record_count(&line, "port", fill->port);
    record_count(&line, "vc", fill->vc);
    record_count(&line, "flits", fill->count);
    record_print_json(run->scope, out, line.root);
    json_decref(line.root);
    return run->scope->status;
}

hop_status trace_write_lines(FILE *out, const traced_run *run)
{
    const trace_event *const end = run->events + run->count;
    history past = {hop_alloc(run->scope, run->count, sizeof *past.changes), 0};
    if (!past.changes)
        return HOP_NO_RESOURCE;
    for (const trace_event *event = run->events; event < end; event++)
        if (event->kind == TRACE_STATE)
            past.changes[past.count++] = event;
    qsort(past.changes, past.count, sizeof *past.changes, compare_changes);
    for (const trace_event *event = run->events; event < end; event++)
        if (is_hop(event))
            HOP_TRY(write_hop(out, run, past, event));
        else if (event->kind == TRACE_FILL)
            HOP_TRY(write_fill(out, run, event));
    return HOP_OK;
}
