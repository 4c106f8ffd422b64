#include "algorithms/workload/mailboxes.h"

/* The key's slot, or the empty one that it would take. */
static mailbox *find(const mailboxes *self, const mailbox *key)
{
    size_t at = hop_hash((uint64_t)key->rank << 32 ^ key->peer, key->tag) & (self->size - 1);
    for (const mailbox *box; (box = &self->slots[at])->rank != 0; at = (at + 1) & (self->size - 1))
        if (box->rank == key->rank && box->kind == key->kind && box->peer == key->peer &&
            box->tag == key->tag)
            break;
    return &self->slots[at];
}

static mailbox key_of(const operation *op)
{
    return (mailbox){op->rank + 1, op->kind, op->peer, .tag = op->tag};
}

static hop_status grow(mailboxes *self)
{
    const mailboxes old = *self;
    self->size = old.size ? 2 * old.size : 16;
    if (!(self->slots = hop_alloc(self->scope, self->size, sizeof *self->slots)))
        return HOP_NO_RESOURCE;
    for (size_t i = 0; i < old.size; i++)
        if (old.slots[i].rank != 0)
            *find(self, &old.slots[i]) = old.slots[i];
    hop_free(self->scope, old.slots);
    return HOP_OK;
}

hop_status mailboxes_open(hop_scope *scope, const schedule *work, mailboxes *self)
{
    *self = (mailboxes){.scope = scope};
    HOP_TRY(grow(self));
    for (size_t i = 0; i < work->operations.count; i++) {
        const operation *const op = operation_at(work, i);
        if (op->kind == SEND || mailbox_of(self, op)->rank != 0)
            continue;
        if (3 * ++self->count > 2 * self->size)
            HOP_TRY(grow(self));
        *mailbox_of(self, op) = key_of(op);
        self->has_wildcards |= op->peer == ANY || op->tag == ANY;
    }
    return HOP_OK;
}

mailbox *mailbox_of(const mailboxes *self, const operation *op)
{
    const mailbox key = key_of(op);
    return find(self, &key);
}

size_t mailboxes_for(const mailboxes *self, uint32_t from, uint32_t to, uint64_t tag,
                     mailbox *found[MOST_MAILBOXES_OF_MESSAGE])
{
    size_t count = 0;
    for (unsigned wild = 0; wild < (self->has_wildcards ? MOST_MAILBOXES_OF_MESSAGE : 1); wild++) {
        found[count] = mailbox_of(
            self, &(operation){to, RECEIVE, wild & 1 ? ANY : from, .tag = wild & 2 ? ANY : tag});
        count += found[count]->rank != 0;
    }
    return count;
}

static mailbox_entry *entry_at(const mailboxes *self, uint32_t number)
{
    return (mailbox_entry *)self->entries.items + (number - 1);
}

void mailbox_push(mailboxes *self, mailbox *box, uint32_t item)
{
    if (self->entries.count == UINT32_MAX)
        hop_fail(self->scope, HOP_NO_RESOURCE, "too many messages wait for their receives");
    else if (hop_vector_append(self->scope, &self->entries, &(mailbox_entry){item, 0},
                               sizeof(mailbox_entry)) == HOP_OK) {
        const uint32_t added = (uint32_t)self->entries.count;
        *(box->first ? &entry_at(self, box->last)->next : &box->first) = added;
        box->last = added;
    }
}

uint32_t mailbox_pop(const mailboxes *self, mailbox *box)
{
    const mailbox_entry *const entry = entry_at(self, box->first);
    box->first = entry->next;
    return entry->item;
}
