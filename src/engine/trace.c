#include "engine/trace.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hopstep/bits.h>

#include "base/text.h"

typedef struct traced_node {
    uint64_t state_hash; /* of its last description */
    uint64_t packets;    /* that it has made */
} traced_node;

static size_t most_events(const network *net)
{
    return net->trace->lower_limit ? net->trace->lower_limit : TRACE_MOST_EVENTS;
}

static hop_status require_room(const network *net, uint64_t events, uint64_t waits)
{
    if (events - waits <= most_events(net) && events <= TRACE_MOST_EVENTS)
        return HOP_OK;
    return hop_fail(net->scope, HOP_BAD_INPUT,
                    "--trace holds at most %zu hops and changes of state, and this run has more; "
                    "trace a smaller one%s",
                    most_events(net), net->trace->lower_limit ? ", or write .txt or .jsonl" : "");
}

static trace_event *add_event(const network *net, trace_kind kind, hop_id node, hop_time time)
{
    trace *const self = net->trace;
    const size_t waits = self->waits + (kind == TRACE_WAIT);
    trace_event *const added = require_room(net, self->events.count + 1, waits) == HOP_OK
                                   ? hop_vector_extend(net->scope, &self->events, 1, sizeof *added)
                                   : NULL;
    if (!added)
        return NULL;
    self->waits = waits;
    *added = (trace_event){kind, kind, .time = time, .phase = net->cost.phases, node, HOP_NO_NODE};
    return added;
}

/* NULL after recording a failure. */
static traced_node *traced(const network *net, hop_id node)
{
    traced_node **const nodes = &net->trace->nodes;
    if (!*nodes && !(*nodes = hop_alloc(net->scope, net->placement.local_count, sizeof **nodes)))
        return NULL;
    return &(*nodes)[placement_locate(&net->placement, node).index];
}

uint64_t trace_number(const network *net, hop_id node)
{
    traced_node *const maker = traced(net, node);
    return 1 + node + (maker ? maker->packets++ : 0) * net->topology->nodes;
}

void trace_packet(const network *net, trace_kind kind, hop_id node, hop_port port, hop_time arrival,
                  const traced_packet *packet)
{
    const hop_vector *const events = &net->trace->events;
    if (kind >= TRACE_LOSS && port != HOP_NO_PORT) {
        if (net->scope->status == HOP_OK) /* or the hop may be missing */
            ((trace_event *)events->items)[events->count - 1].fate = kind;
        return;
    }
    trace_event *const event =
        kind != TRACE_WAIT || net->trace->wants_waits ? add_event(net, kind, node, net->now) : NULL;
    if (!event)
        return;
    const hop_message *const message = &packet->message;
    event->to = hop_topology_neighbor(net->topology, node, port);
    event->arrival = arrival;
    event->port = port;
    event->number = packet->number;
    event->source = packet->source;
    event->destination = packet->destination;
    event->count = message->count;
    event->bytes = message->bytes ? message->bytes : message->count * sizeof(hop_word);
    memcpy(event->words, message->words, hop_min(message->count, TRACE_WORDS) * sizeof(hop_word));
    snprintf(event->text, sizeof event->text, "%s", packet->type ? packet->type : "");
    snprintf(event->payload, sizeof event->payload, "%s", packet->payload ? packet->payload : "");
}

void trace_state(const network *net, state_describer *describe, const void *user, hop_id node,
                 hop_time time, const void *state)
{
    traced_node *const last = traced(net, node);
    char text[TRACE_TEXT] = "";
    if (state)
        describe(user, state, text, sizeof text);
    trace_event *const change = last && text_hash(text) != last->state_hash
                                    ? add_event(net, TRACE_STATE, node, time)
                                    : NULL;
    if (!change)
        return;
    last->state_hash = text_hash(text);
    change->arrival = net->trace->events.count; /* orders a node's changes within a step */
    memcpy(change->text, text, sizeof text);
}

void trace_fill(const network *net, hop_id node, hop_port port, uint32_t vc, uint32_t flits)
{
    trace_event *const fill = add_event(net, TRACE_FILL, node, net->now);
    if (!fill)
        return;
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
        {a->time, b->time}, {a->phase, b->phase}, {a->kind, b->kind},       {a->node, b->node},
        {a->port, b->port}, {a->vc, b->vc},       {a->arrival, b->arrival}, {a->number, b->number},
    };
    for (size_t i = 0; i < HOP_COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return hop_compare_words(&keys[i][0], &keys[i][1]);
    return 0;
}

hop_status trace_collect(const network *net)
{
    hop_vector *const events = &net->trace->events;
    uint64_t totals[] = {events->count, net->trace->waits};
    HOP_TRY(comm_reduce(net->ranks, HOP_SUM, totals, HOP_COUNT_OF(totals)));
    HOP_TRY(require_room(net, totals[0], totals[1]));
    hop_vector all = {0};
    HOP_TRY(comm_collect(net->ranks, 0, events->items, events->count, sizeof(trace_event),
                         &all.items, &all.count));
    hop_vector_free(net->scope, events);
    *events = (hop_vector){all.items, all.count, all.count};
    qsort(all.items, all.count, sizeof(trace_event), compare_events);
    for (trace_event *at = all.items; at < (trace_event *)all.items + all.count; at++)
        if (at->kind == TRACE_STATE)
            at->arrival = at->time;
    return HOP_OK;
}
