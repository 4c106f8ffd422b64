/* Finds state that nodes share, wherever it is kept, by what it does. One copy of the process logs
 * the first callbacks of a phase. Another replays them all, and notes what each does. Further
 * copies replay only the nodes that have one bit of their index set, or clear, and so part any two
 * nodes at some point; the others' states are spoilt. A node that then acts differently has learnt
 * something without a packet. Scratch space and counters change no node's acts, and pass. */
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "engine/nodes/inspect.h"
#include "engine/rehearsal.h"

enum { LOG_WORDS = 1 << 20, LOG_TICKS = CLOCKS_PER_SEC / 20 };
enum { USUAL_FRAME_WORDS = 1 << 8, MOST_BUFFER_WORDS = 1 << 13 };

typedef struct entry {
    size_t index;
    hop_time time;
    callback call;
    uint64_t acts;    /* a hash of the call's messages and timers */
    hop_word words[]; /* the state after the call, the packet's header, and its payload */
} entry;

typedef struct phase_log {
    size_t end;       /* of the entries, in words */
    size_t at;        /* the entry that is being replayed, or at which a replay has differed */
    bool is_complete; /* the phase has ended */
    hop_word words[LOG_WORDS];
} phase_log;

typedef struct trial {
    inspector between;
    executor *nodes;
    size_t starting;
    phase_log *log;
    size_t mask, match; /* the indices to replay; without a mask, all are noted */
    uint64_t acts;
} trial;

static size_t state_words(const executor *self)
{
    return hop_ceil_div(self->program.state_size, sizeof(hop_word));
}

static size_t entry_words(const executor *self, const callback *call)
{
    return sizeof(entry) / sizeof(hop_word) + state_words(self) + self->program.header_words +
           call->packet.count;
}

static void log_call(executor *self, const callback *call)
{
    phase_log *const log = ((trial *)self->inspector)->log;
    if (log->end + entry_words(self, call) > LOG_WORDS || clock() > LOG_TICKS)
        _exit(0);
    entry *const noted = (entry *)&log->words[log->end];
    *noted = (entry){self->node.index, self->node.time, *call, 0};
    if (call->kind == CALLS_RECEIVE) {
        hop_word *const header = noted->words + state_words(self);
        const size_t header_words = self->program.header_words;
        copy_words(header, call->packet.header, header_words);
        copy_words(header + header_words, call->packet.words, call->packet.count);
        noted->call.packet.header = header;
        noted->call.packet.words = header + header_words;
    }
    inspector_call(self, &self->inspector->program, call);
    log->end += entry_words(self, call);
}

static void log_phase(void *user)
{
    trial *const self = user;
    self->between.inspect = log_call;
    inspector_attach(self->nodes, &self->between);
    self->log->is_complete = executor_run(self->nodes, 0, self->starting) == HOP_OK;
}

static void mix(uint64_t *hash, const hop_word *words, size_t count)
{
    for (size_t i = 0; words && i < count; i++)
        *hash = hop_random(hop_stream_for(*hash, "acts"), words[i], 0);
}

static bool is_address(hop_word word)
{
    const uintptr_t page = (uintptr_t)word & -(uintptr_t)getpagesize();
    return msync((void *)page, 1, MS_ASYNC) == 0; /* NOLINT(performance-no-int-to-ptr) */
}

void isolation_note(executor *self, uint64_t where, const hop_message *message)
{
    trial *const replaying = (trial *)self->inspector;
    /* A logged tag that points to the node's own memory would dangle once others are left out. */
    if (!replaying->mask && message->sent_tag && is_address(message->sent_tag))
        _exit(0);
    const hop_word fields[] = {where,          message->count,    message->type,
                               message->bytes, message->priority, message->sent_tag};
    mix(&replaying->acts, fields, HOP_COUNT_OF(fields));
    mix(&replaying->acts, message->header, self->program.header_words);
    mix(&replaying->acts, message->words, hop_min(message->count, self->program.max_words));
}

/* What the program leaves uninitialised, such as padding, then comes out alike in all replays. */
static HOP_NEVER_INLINE void clean_stack(const hop_program *program)
{
    hop_word stack[USUAL_FRAME_WORDS + hop_min(2 * (size_t)program->max_words, MOST_BUFFER_WORDS)];
    explicit_bzero(stack, sizeof stack);
}

/* A node's own allocations lie elsewhere once those of the others are left out. */
static bool is_same_state(const char *state, const hop_word *noted, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(hop_word)) {
        hop_word word = 0;
        memcpy(&word, state + at, hop_min(size - at, sizeof word));
        if (word != noted[at / sizeof word] && !is_address(word))
            return false;
    }
    return true;
}

/* Returns the node's state. */
static void *replay_call(trial *self, const entry *noted)
{
    executor *const nodes = self->nodes;
    nodes->node.index = noted->index;
    nodes->node.id = placement_node(&nodes->net->placement, noted->index);
    nodes->node.time = nodes->net->now = noted->time;
    self->acts = 0;
    clean_stack(&nodes->program);
    inspector_call(nodes, &nodes->program, &noted->call);
    return state_of(nodes, noted->index);
}

static void note_acts(trial *self, entry *noted)
{
    memcpy(noted->words, replay_call(self, noted), self->nodes->program.state_size);
    noted->acts = self->acts;
}

static bool acts_alike(trial *self, const entry *noted)
{
    return is_same_state(replay_call(self, noted), noted->words, self->nodes->program.state_size) &&
           self->acts == noted->acts;
}

static bool is_replayed(const trial *self, size_t index)
{
    return (index & self->mask) == self->match;
}

/* Leaving callbacks out does not hide what the other nodes had from the start, their input. */
static void spoil_other_states(const trial *self)
{
    const size_t size = self->nodes->program.state_size;
    for (size_t index = 0; size > 0 && index < self->nodes->net->placement.local_count; index++)
        if (!is_replayed(self, index))
            memset(state_of(self->nodes, index), POISON, size);
}

static void replay(void *user)
{
    trial *const self = user;
    phase_log *const log = self->log;
    executor *const nodes = self->nodes;
    nodes->inspector = &self->between;
    nodes->is_replaying = true;
    nodes->word_ports = nodes->shortcut.word_ports = nodes->shortcut.ports = 0;
    spoil_other_states(self);
    for (log->at = 0; log->at < log->end;) {
        entry *const noted = (entry *)&log->words[log->at];
        nodes->is_left_out = !is_replayed(self, noted->index);
        if (!self->mask)
            note_acts(self, noted);
        else if (!nodes->is_left_out && !acts_alike(self, noted))
            return;
        else if (nodes->is_left_out && nodes->relays && noted->call.kind != CALLS_RECEIVE)
            replay_call(self, noted); /* a routed program's `take` may keep one cursor for all */
        log->at += entry_words(nodes, &noted->call);
    }
}

/* Ends the log at the earliest entry at which some half of the nodes differs or crashes. False
 * if there is none. */
static bool find_difference(trial *self)
{
    phase_log *const log = self->log;
    in_a_copy(replay, self);
    const size_t replayed = log->end = log->at;
    for (unsigned half = 0; (self->nodes->net->placement.local_count - 1) >> half / 2; half++) {
        self->mask = hop_power_of_2(half / 2);
        self->match = half % 2 * self->mask;
        if (in_a_copy(replay, self) != COPY_INTERRUPTED && log->at < log->end)
            log->end = log->at;
    }
    return log->end < replayed;
}

void isolation_check(executor *self, size_t starting)
{
    rehearsal *const outcome = self->net->rehearsal;
    trial phase = {
        .nodes = self, .starting = starting, .log = shared_with_copies(sizeof(phase_log))};
    if (!phase.log)
        _exit(0);
    outcome->met_trouble = in_a_copy(log_phase, &phase) != COPY_RETURNED;
    if (!outcome->met_trouble && find_difference(&phase)) {
        const entry *const differing = (const entry *)&phase.log->words[phase.log->end];
        outcome->callback = callback_name(differing->call.kind);
        outcome->node = placement_node(&self->net->placement, differing->index);
        outcome->step = differing->time;
    }
    if (outcome->callback || !phase.log->is_complete || --outcome->phases_left == 0)
        _exit(0);
    munmap(phase.log, sizeof(phase_log));
}
