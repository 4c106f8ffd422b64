#include "engine/trace.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hopstep/bits.h>

static size_t most_events(const network *net)
{
    return net->trace->lower_limit ? net->trace->lower_limit : TRACE_MOST_EVENTS;
}

static hop_status fail_too_long(const network *net)
{
    return hop_fail(net->scope, HOP_BAD_INPUT,
                    "--trace holds at most %zu hops and changes of state, and this run has more; "
                    "trace a smaller one%s",
                    most_events(net), net->trace->lower_limit ? ", or write .txt or .jsonl" : "");
}

static trace_event *add_event(const network *net, hop_id node, hop_time time)
{
    hop_vector *const events = &net->trace->events;
    if (events->count == most_events(net)) {
        fail_too_long(net);
        return NULL;
    }
    trace_event *const added = hop_vector_extend(net->scope, events, 1, sizeof *added);
    if (added)
        *added = (trace_event){time, net->cost.phases, node, .to = HOP_NO_NODE};
    return added;
}

static const char *type_name(const char *const *names, uint16_t type)
{
    for (uint16_t i = 0; names && names[i]; i++)
        if (i == type)
            return names[i];
    return "";
}

void trace_hop(const network *net, const hop_program *program, hop_id node, hop_port port,
               hop_time time, hop_time arrival, const hop_message *message)
{
    trace_event *const hop = add_event(net, node, time);
    if (!hop)
        return;
    hop->to = topology_neighbor(net->topology, node, port);
    hop->arrival = arrival;
    hop->port = port;
    hop->count = message->count;
    hop->bytes = message->bytes ? message->bytes : message->count * sizeof(hop_word);
    memcpy(hop->words, message->words, hop_min(message->count, TRACE_WORDS) * sizeof(hop_word));
    snprintf(hop->text, sizeof hop->text, "%s", type_name(program->type_names, message->type));
}

static uint64_t hash_of(const char *text)
{
    uint64_t hash = 0;
    for (; *text; text++)
        hash = hop_hash(hash, (hop_word)*text);
    return hash;
}

void trace_state(const network *net, state_describer *describe, const void *user, hop_id node,
                 hop_time time, const void *state)
{
    uint64_t **const hashes = &net->trace->state_hashes;
    if (!*hashes && !(*hashes = hop_alloc(net->scope, net->placement.local_count, sizeof **hashes)))
        return;
    char text[TRACE_TEXT] = "";
    if (state)
        describe(user, state, text, sizeof text);
    uint64_t *const last = &(*hashes)[placement_locate(&net->placement, node).index];
    trace_event *const change = hash_of(text) != *last ? add_event(net, node, time) : NULL;
    if (!change)
        return;
    *last = hash_of(text);
    change->arrival = net->trace->events.count; /* orders a node's changes within a step */
    memcpy(change->text, text, sizeof text);
}

void trace_fill(const network *net, hop_id node, hop_port port, uint32_t vc, uint32_t flits)
{
    trace_event *const fill = add_event(net, node, net->now);
    if (!fill)
        return;
    fill->is_fill = true;
    fill->port = port;
    fill->vc = vc;
    fill->count = flits;
    snprintf(fill->text, sizeof fill->text, "port %" PRIu32 ", VC %" PRIu32 " holds %" PRIu32, port,
             vc, flits);
}

static int compare_events(const void *left, const void *right)
{
    const trace_event *const a = left, *const b = right;
    const uint64_t keys[][2] = {
        {a->time, b->time}, {a->phase, b->phase}, {is_hop(a), is_hop(b)},   {a->node, b->node},
        {a->port, b->port}, {a->vc, b->vc},       {a->arrival, b->arrival},
    };
    for (size_t i = 0; i < HOP_COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return hop_compare_words(&keys[i][0], &keys[i][1]);
    return 0;
}

hop_status trace_collect(const network *net)
{
    hop_vector *const events = &net->trace->events;
    uint64_t total = events->count;
    HOP_TRY(comm_reduce(net->ranks, HOP_SUM, &total, 1));
    if (total > most_events(net))
        return fail_too_long(net);
    hop_vector all = {0};
    HOP_TRY(comm_collect(net->ranks, 0, events->items, events->count, sizeof(trace_event),
                         &all.items, &all.count));
    hop_vector_free(net->scope, events);
    *events = (hop_vector){all.items, all.count, all.count};
    qsort(all.items, all.count, sizeof(trace_event), compare_events);
    for (trace_event *at = all.items; at < (trace_event *)all.items + all.count; at++)
        if (!is_hop(at))
            at->arrival = at->time;
    return HOP_OK;
}
