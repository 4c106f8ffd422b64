#include "measure/messages.h"

#include <limits.h>
#include <string.h>

#include <hopstep/bits.h>

#include "comm/machine.h"

enum { PAGE_BYTES = 4096 };

typedef struct inbox {
    hop_word *words;
    size_t bytes; /* of the longest message */
} inbox;

void messages_add(message_list *self, int peer, bool receives, uint64_t bytes)
{
    if (bytes > INT_MAX)
        hop_fail(self->ranks->scope, HOP_BAD_INPUT, "bench sends messages of under 2 GiB");
    const native_message next = {.bytes = (int)bytes, .peer = peer, .receives = receives};
    hop_vector_append(self->ranks->scope, &self->messages, &next, sizeof next);
}

void messages_add_wait(message_list *self)
{
    hop_vector_append(self->ranks->scope, &self->waits, &self->messages.count, sizeof(size_t));
}

static size_t words_in(size_t bytes)
{
    return hop_ceil_div(bytes, sizeof(hop_word));
}

/* It begins a page, as OSU's buffers do: copies are then as fast in every run. */
static hop_word *allocate_buffer(hop_scope *scope, size_t bytes)
{
    char *const room = hop_alloc(scope, words_in(bytes + PAGE_BYTES), sizeof(hop_word));
    return room ? (hop_word *)(room + -(uintptr_t)room % PAGE_BYTES) : NULL;
}

hop_status messages_allocate(message_list *self)
{
    hop_scope *const scope = self->ranks->scope;
    native_message *const all = self->messages.items;
    size_t longest_sent = 0;
    self->inboxes = hop_alloc(scope, (size_t)self->ranks->size, sizeof *self->inboxes);
    HOP_TRY(scope->status);
    for (size_t i = 0; i < self->messages.count; i++) {
        size_t *const longest = all[i].receives ? &self->inboxes[all[i].peer].bytes : &longest_sent;
        *longest = hop_max(*longest, (size_t)all[i].bytes);
    }
    self->sent = allocate_buffer(scope, longest_sent);
    for (size_t i = 0; i < self->messages.count; i++) {
        inbox *const box = &self->inboxes[all[i].peer];
        if (all[i].receives && !box->words)
            box->words = allocate_buffer(scope, box->bytes);
        all[i].data = all[i].receives ? box->words : self->sent;
    }
    HOP_TRY(scope->status);
    hop_random_fill(self->stream, (hop_id)self->ranks->rank, 0, self->sent, words_in(longest_sent));
    return HOP_OK;
}

/* Every bit is then wrong, so that even one byte that does not arrive is noticed. */
void messages_spoil(void *list)
{
    const message_list *const self = list;
    for (int peer = 0; peer < self->ranks->size; peer++) {
        const inbox box = self->inboxes[peer];
        hop_random_fill(self->stream, (hop_id)peer, 0, box.words, words_in(box.bytes));
        for (size_t i = 0; i < words_in(box.bytes); i++)
            box.words[i] = ~box.words[i];
    }
}

static void exchange_noting_arrival(message_list *self, native_message *batch, size_t count)
{
    size_t sends = 0;
    while (sends < count && !batch[sends].receives)
        sends++;
    native_start(self->ranks, batch, count);
    native_wait(batch + sends, count - sends);
    if (sends < count)
        self->arrival = seconds_now();
    native_wait(batch, sends);
}

hop_status messages_exchange(void *list)
{
    message_list *const self = list;
    native_message *const all = self->messages.items;
    const size_t *const ends = self->waits.items;
    for (size_t i = 0, first = 0; i < self->waits.count; first = ends[i++]) {
        if (self->notes_arrival)
            exchange_noting_arrival(self, all + first, ends[i] - first);
        else
            native_exchange(self->ranks, all + first, ends[i] - first);
    }
    return HOP_OK;
}

hop_status messages_check(const message_list *self, uint64_t *digest)
{
    const comm *const ranks = self->ranks;
    uint64_t wrong_pair = HOP_UNKNOWN, sum = 0;
    for (int peer = 0; peer < ranks->size; peer++) {
        const inbox box = self->inboxes[peer];
        const size_t words = words_in(box.bytes);
        hop_word *const expected = words ? hop_alloc(ranks->scope, words, sizeof *expected) : NULL;
        if (!expected)
            continue;
        hop_random_fill(self->stream, (hop_id)peer, 0, expected, words);
        if (memcmp(box.words, expected, box.bytes) != 0)
            wrong_pair = (uint64_t)peer << 32 | (uint64_t)ranks->rank;
        for (size_t i = 0; i < words; i++)
            sum += hop_hash(i, box.words[i]);
        hop_free(ranks->scope, expected);
    }
    HOP_TRY(comm_reduce(ranks, HOP_SUM, &sum, 1));
    HOP_TRY(comm_reduce(ranks, HOP_MIN, &wrong_pair, 1));
    *digest += sum;
    if (wrong_pair != HOP_UNKNOWN && ranks->rank == 0) {
        const site_label *const from = &ranks->machine->labels[wrong_pair >> 32];
        const site_label *const to = &ranks->machine->labels[wrong_pair & UINT32_MAX];
        hop_fail(ranks->scope, HOP_FAILED, "data went wrong from rank %d on %s to rank %d on %s",
                 from->launched_as, from->host, to->launched_as, to->host);
    }
    return comm_agree(ranks);
}
