#include "engine/routed/backlog.h"

#include <string.h>

static void clear(backlog *self)
{
    memset(self->marks, 0, self->links * sizeof *self->marks);
    self->zero = 0;
}

hop_status backlog_open(hop_scope *scope, unsigned region_bits, hop_port ports, uint32_t limit,
                        backlog *self)
{
    const size_t links = (size_t)ports << region_bits;
    *self = (backlog){.marks = hop_alloc(scope, links, sizeof *self->marks),
                      .region_bits = region_bits,
                      .links = links,
                      .limit = limit && limit < MOST_WAITING ? limit : MOST_WAITING};
    if (!self->marks)
        return HOP_NO_RESOURCE;
    clear(self); /* a page that is read before it is written would fault twice */
    return HOP_OK;
}

void backlog_begin_turn(backlog *self, hop_vector *busy, hop_time now)
{
    if (self->zero > MOST_WAITING)
        clear(self);
    busy_link *const links = busy->items;
    size_t kept = 0;
    for (size_t i = 0; i < busy->count; i++) {
        const busy_link each = links[i];
        const uint32_t ahead = (uint32_t)(hop_max(each.free_from, now) - now);
        self->marks[each.link] = self->zero + ahead;
        links[kept] = each;
        kept += ahead > 1;
    }
    busy->count = kept;
}

void backlog_join_all(const backlog *self, const uint32_t *links, uint32_t *waits, size_t count)
{
    const backlog copy = *self; /* which no store can change */
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        waits[i] = backlog_join(&copy, links[i]);
}

uint32_t backlog_end_turn(hop_scope *scope, backlog *self, hop_vector *busy, hop_time now)
{
    busy_link *const links = busy->items;
    uint64_t most_asked = 1;
    for (size_t i = 0; i < busy->count; i++) {
        const uint32_t asked = self->marks[links[i].link] - self->zero;
        links[i].free_from = now + hop_min(asked - 1, self->limit) + 1;
        most_asked = hop_max(most_asked, asked);
    }
    self->zero += (uint32_t)most_asked;
    self->longest = (uint32_t)hop_max(self->longest, hop_min(most_asked - 1, self->limit));
    if (most_asked > MOST_WAITING)
        hop_fail(scope, HOP_NO_RESOURCE, "over 2^30 packets wait for one link");
    return (uint32_t)most_asked;
}
