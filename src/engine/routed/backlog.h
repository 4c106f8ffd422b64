/* How many packets wait for each link.
 *
 * A queue that is served in order needs only its length. One small table has the lengths for the
 * region of nodes whose turn it is, and so stays in the cache. Between turns, a region remembers
 * just those of its links that have a queue. */
#ifndef ENGINE_ROUTED_BACKLOG_H
#define ENGINE_ROUTED_BACKLOG_H

#include <hopstep/bits.h>
#include <hopstep/vector.h>

/* Numbers a node's port within its region of 2^region_bits nodes. */
static inline uint32_t slot_of(unsigned region_bits, uint32_t index, hop_port port)
{
    return port << region_bits | (index & ((UINT32_C(1) << region_bits) - 1));
}

typedef struct busy_link {
    hop_time free_from;
    uint32_t link; /* as a slot */
} busy_link;

typedef struct backlog {
    /* For each link, `zero` plus the packets that have asked for it and not crossed before this
     * step. Anything less means none, so raising `zero` clears the table. */
    uint32_t *marks;
    uint32_t zero;
    unsigned region_bits;
    size_t links;
    uint32_t limit; /* of a queue's length; the packets beyond it are dropped */
    uint32_t longest;
} backlog;

enum { MOST_WAITING = 1 << 30 }; /* for one link */

/* `limit` is 0 for queues of any length. */
hop_status backlog_open(hop_scope *scope, unsigned region_bits, hop_port ports, uint32_t limit,
                        backlog *self);

/* `busy` is the region's vector of busy_link. In between, the caller adds to it each link for
 * which a packet finds exactly one ahead of it. The second returns the most that asked for one. */
void backlog_begin_turn(backlog *self, hop_vector *busy, hop_time now);
uint32_t backlog_end_turn(hop_scope *scope, backlog *self, hop_vector *busy, hop_time now);

/* The packets that wait for a link, or enter it in this step. */
static inline uint32_t backlog_length(const backlog *self, uint32_t link)
{
    const uint32_t mark = self->marks[link]; /* a branch on it would be mispredicted */
    const uint32_t asked = (mark - self->zero) & -(uint32_t)(mark > self->zero);
    return asked > self->limit ? self->limit + 1 : asked;
}

/* Joins a link's queue, and returns how many are ahead: over the limit, the packet is dropped. */
static inline uint32_t backlog_join(const backlog *self, uint32_t link)
{
    const uint32_t zero = self->zero, before = self->marks[link] > zero ? self->marks[link] : zero;
    self->marks[link] = before + 1;
    return before - zero;
}

/* The same for several packets, in order. */
void backlog_join_all(const backlog *self, const uint32_t *links, uint32_t *waits, size_t count);

#endif
