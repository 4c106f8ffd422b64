#include "measure/direct.h"

#include <stdlib.h>

#include <hopstep/bits.h>

#include "engine/trace.h"

typedef struct traced_hop {
    hop_time step; /* first, for hop_compare_words */
    hop_word name; /* the first word */
    uint64_t bytes;
    int from, to; /* ranks */
} traced_hop;

/* Those that begin and those that end at this rank, by step. */
typedef struct rank_hops {
    traced_hop *sent, *arrived;
    size_t sent_count, arrived_count;
} rank_hops;

/* In their order within a step. */
typedef enum action_kind { COMBINE, SEND, RECEIVE, MOVE } action_kind;

typedef struct action {
    hop_time step;
    action_kind kind;
    int peer;
    size_t serial;
    hop_word *to, *from, *with;
} action;

/* A value that this rank has at some time. */
typedef struct named_value {
    hop_word name;
    hop_word *place;
    hop_time ready;
    bool needed, received;
} named_value;

typedef struct combination {
    hop_word result, left, right;
} combination;

typedef struct rehearsal {
    hop_scope *scope;
    network *net;
    const value_arrays *values;
    direct_schedule *result;
    hop_vector combinations;
    rank_hops hops;
    named_value *known; /* by name */
    size_t known_count;
} rehearsal;

/* A rank names its inputs first, and then what it combines. */
static hop_word own_name(const rehearsal *self, size_t number)
{
    return (hop_word)self->net->ranks->rank << 32 | number;
}

static hop_word name_combination(void *user, hop_word left, hop_word right)
{
    rehearsal *const self = user;
    const hop_word name = own_name(self, self->values->input_count + self->combinations.count);
    const combination made = {name, left, right};
    hop_vector_append(self->scope, &self->combinations, &made, sizeof made);
    return name;
}

static hop_status run_with_names(rehearsal *self, driver *run, value_namer *namer, trace *hops)
{
    const value_arrays *const values = self->values;
    const size_t words = self->result->words;
    hop_word *const displaced = hop_alloc(self->scope, values->input_count, sizeof *displaced);
    if (!displaced)
        return HOP_NO_RESOURCE;
    for (size_t i = 0; i < values->input_count; i++) {
        displaced[i] = values->inputs[i * words];
        values->inputs[i * words] = own_name(self, i);
    }
    value_namer unused;
    namer = namer ? namer : &unused;
    *namer = (value_namer){self, name_combination};
    self->net->trace = hops;
    const hop_status status = driver_execute(run);
    self->net->trace = NULL;
    *namer = (value_namer){0};
    for (size_t i = 0; i < values->input_count; i++)
        values->inputs[i * words] = displaced[i];
    return status;
}

/* Collective. `traced` has this rank's own events. */
static hop_status share_hops(const network *net, const trace *traced, rank_hops *hops)
{
    const trace_event *const events = traced->events.items;
    int *const receivers = hop_alloc(net->scope, traced->events.count, sizeof *receivers);
    *hops = (rank_hops){.sent = hop_alloc(net->scope, traced->events.count, sizeof *hops->sent)};
    if (!receivers || !hops->sent)
        return HOP_NO_RESOURCE;
    for (const trace_event *event = events; event < events + traced->events.count; event++) {
        if (!is_hop(event))
            continue;
        const int to = placement_locate(&net->placement, event->to).rank;
        receivers[hops->sent_count] = to;
        hops->sent[hops->sent_count++] =
            (traced_hop){event->time, event->words[0], event->bytes, net->ranks->rank, to};
    }
    void *arrived = NULL;
    HOP_TRY(comm_deal(net->ranks, hops->sent, receivers, hops->sent_count, sizeof(traced_hop),
                      &arrived, &hops->arrived_count));
    hops->arrived = arrived;
    qsort(hops->sent, hops->sent_count, sizeof(traced_hop), hop_compare_words);
    qsort(hops->arrived, hops->arrived_count, sizeof(traced_hop), hop_compare_words);
    return HOP_OK;
}

/* By step, and in a step the sends come first: see native_start. */
static void add_steps(message_list *list, const rank_hops *hops)
{
    const traced_hop *in = hops->arrived, *const in_end = in + hops->arrived_count;
    const traced_hop *out = hops->sent, *const out_end = out + hops->sent_count;
    while (in < in_end || out < out_end) {
        const hop_time step =
            hop_min(in < in_end ? in->step : HOP_UNKNOWN, out < out_end ? out->step : HOP_UNKNOWN);
        for (; out < out_end && out->step == step; out++)
            messages_add(list, out->to, false, out->bytes);
        for (; in < in_end && in->step == step; in++)
            messages_add(list, in->from, true, in->bytes);
        messages_add_wait(list);
    }
}

hop_status direct_trace_messages(driver *run, message_list *list)
{
    network *const net = &run->run.network;
    trace events = {0};
    rank_hops hops;
    net->trace = &events;
    const hop_status status = driver_execute(run);
    net->trace = NULL;
    HOP_TRY(status);
    HOP_TRY(share_hops(net, &events, &hops));
    *list = (message_list){net->ranks, .stream = hop_run_stream(&run->run, "messages")};
    add_steps(list, &hops);
    return messages_allocate(list);
}

static named_value *find(const rehearsal *self, hop_word name)
{
    return bsearch(&name, self->known, self->known_count, sizeof *self->known, hop_compare_words);
}

/* Lists each value once, with the step from which the rank has it. */
static hop_status list_values(rehearsal *self)
{
    const size_t inputs = self->values->input_count, own = inputs + self->combinations.count;
    const size_t total = own + self->hops.arrived_count;
    named_value *const known = self->known = hop_alloc(self->scope, total, sizeof *known);
    if (!known)
        return HOP_NO_RESOURCE;
    for (size_t i = 0; i < own; i++)
        known[i] = (named_value){
            .name = own_name(self, i),
            .place = i < inputs ? self->values->inputs + i * self->result->words : NULL};
    for (size_t i = 0; i < self->hops.arrived_count; i++)
        known[own + i] = (named_value){.name = self->hops.arrived[i].name,
                                       .ready = self->hops.arrived[i].step + 1};
    qsort(known, total, sizeof *known, hop_compare_words);
    for (size_t i = 0; i < total; i++) {
        if (i == 0 || known[i].name != known[self->known_count - 1].name)
            known[self->known_count++] = known[i];
        else if (known[i].ready < known[self->known_count - 1].ready)
            known[self->known_count - 1] = known[i];
    }
    const combination *const steps = self->combinations.items;
    for (size_t i = 0; i < self->combinations.count; i++)
        find(self, steps[i].result)->ready =
            hop_max(find(self, steps[i].left)->ready, find(self, steps[i].right)->ready);
    return HOP_OK;
}

static hop_status add_action(const rehearsal *self, hop_vector *list, action next)
{
    next.serial = list->count;
    return hop_vector_append(self->scope, list, &next, sizeof next);
}

/* An output is received or computed where it belongs. One that the run left spoiled has no name. */
static hop_status place_outputs(const rehearsal *self)
{
    for (size_t i = 0; i < self->values->output_count; i++) {
        hop_word *const output = self->values->outputs + i * self->result->words;
        named_value *const value = find(self, *output);
        if (!value)
            continue;
        value->needed = true;
        if (!value->place)
            value->place = output;
        else
            HOP_TRY(add_action(self, &self->result->kept,
                               (action){.to = output, .from = value->place}));
    }
    return HOP_OK;
}

static hop_word *new_place(const rehearsal *self)
{
    return hop_alloc(self->scope, self->result->words, sizeof(hop_word));
}

/* Where a value that an action uses is kept. After a failure that is NULL. */
static hop_word *place_of(const rehearsal *self, hop_word name)
{
    named_value *const value = find(self, name);
    value->needed = true;
    if (!value->place)
        value->place = new_place(self);
    return value->place;
}

static hop_status add_hops(const rehearsal *self)
{
    hop_vector *const actions = &self->result->actions;
    const int *const peer_of = self->net->exchange.peer_of;
    for (const traced_hop *out = self->hops.sent; out < self->hops.sent + self->hops.sent_count;
         out++)
        HOP_TRY(add_action(
            self, actions,
            (action){out->step, SEND, peer_of[out->to], .from = place_of(self, out->name)}));
    for (const traced_hop *in = self->hops.arrived;
         in < self->hops.arrived + self->hops.arrived_count; in++) {
        /* A second copy must not land on a value that is being sent. */
        named_value *const value = find(self, in->name);
        const bool is_news = value->ready == in->step + 1 && !value->received;
        value->received |= is_news;
        hop_word *const place = is_news ? place_of(self, in->name) : new_place(self);
        HOP_TRY(
            add_action(self, actions, (action){in->step, RECEIVE, peer_of[in->from], .to = place}));
    }
    for (hop_time step = 0; step < self->net->cost.steps; step++)
        HOP_TRY(add_action(self, actions, (action){.step = step, .kind = MOVE}));
    return HOP_OK;
}

/* From the last to the first, so that those whose results nothing needs are left out. */
static hop_status add_combinations(const rehearsal *self)
{
    for (size_t i = self->combinations.count; i-- > 0;) {
        const combination *const next = (const combination *)self->combinations.items + i;
        const named_value *const result = find(self, next->result);
        if (result->needed)
            HOP_TRY(add_action(self, &self->result->actions,
                               (action){result->ready, COMBINE, .to = place_of(self, next->result),
                                        .from = place_of(self, next->left),
                                        .with = place_of(self, next->right)}));
    }
    return HOP_OK;
}

/* The serial numbers run backwards, as the combinations were added. */
static int compare_actions(const void *left, const void *right)
{
    const action *const a = left, *const b = right;
    if (a->step != b->step)
        return hop_compare_words(&a->step, &b->step);
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : a->serial < b->serial ? 1 : -1;
}

hop_status direct_rehearse(driver *run, const value_arrays *values, value_namer *namer,
                           direct_schedule *self)
{
    network *const net = &run->run.network;
    rehearsal notes = {.scope = net->scope, .net = net, .values = values, .result = self};
    trace hops = {0};
    self->transport = &net->exchange;
    HOP_TRY(run_with_names(&notes, run, namer, &hops));
    HOP_TRY(share_hops(net, &hops, &notes.hops));
    HOP_TRY(list_values(&notes));
    HOP_TRY(place_outputs(&notes));
    HOP_TRY(add_hops(&notes));
    HOP_TRY(add_combinations(&notes));
    if (self->actions.count > 0)
        qsort(self->actions.items, self->actions.count, sizeof(action), compare_actions);
    return comm_agree(net->ranks);
}

void direct_keep_own(const direct_schedule *self)
{
    const action *const copies = self->kept.items;
    for (size_t i = 0; i < self->kept.count; i++)
        memcpy(copies[i].to, copies[i].from, self->words * sizeof(hop_word));
}

void direct_run(const direct_schedule *self)
{
    exchange *const x = self->transport;
    const action *const actions = self->actions.items;
    for (size_t i = 0; i < self->actions.count; i++) {
        const action *const next = &actions[i];
        if (next->kind == COMBINE)
            combine_words(self->op, next->to, next->from, next->with, self->words);
        else if (next->kind == SEND)
            x->out[next->peer] = (span){next->from, self->words};
        else if (next->kind == RECEIVE)
            x->in[next->peer] = (span){next->to, self->words};
        else
            exchange_spans(x, self->words);
    }
}
