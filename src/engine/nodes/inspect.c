#include "engine/nodes/inspect.h"

static void inspect(hop_node *node, const callback *call)
{
    executor *const self = executor_of(node);
    self->inspector->inspect(self, call);
}

static void inspect_start(hop_node *node, void *state)
{
    (void)state;
    inspect(node, &(callback){.kind = CALLS_START});
}

static void inspect_receive(hop_node *node, void *state, const hop_packet *packet)
{
    (void)state;
    inspect(node, &(callback){.kind = CALLS_RECEIVE, .packet = *packet});
}

static void inspect_timer(hop_node *node, void *state, uint64_t tag)
{
    (void)state;
    inspect(node, &(callback){.kind = CALLS_TIMER, .tag = tag});
}

static void inspect_sent(hop_node *node, void *state, uint64_t tag)
{
    (void)state;
    inspect(node, &(callback){.kind = CALLS_SENT, .tag = tag});
}

void inspector_attach(executor *self, inspector *between)
{
    between->program = self->program;
    self->inspector = between;
    self->program.start = inspect_start;
    self->program.receive = inspect_receive;
    self->program.timer = inspect_timer;
    self->program.sent = self->program.sent ? inspect_sent : NULL;
}

void inspector_call(executor *self, const hop_program *program, const callback *call)
{
    void *const state = state_of(self, self->node.index);
    if (call->kind == CALLS_START)
        program->start(&self->node, state);
    else if (call->kind == CALLS_RECEIVE)
        program->receive(&self->node, state, &call->packet);
    else
        (call->kind == CALLS_TIMER ? program->timer : program->sent)(&self->node, state, call->tag);
}

const char *callback_name(callback_kind kind)
{
    static const char *const names[] = {"start", "receive", "timer", "sent"};
    return names[kind];
}
