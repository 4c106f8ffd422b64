/* Queues by priority. When a packet will cross is not known when it joins one, so in each turn all
 * that share a link bid for it again, in their order, and the first of the best wins. That takes
 * no branches, but time for every packet that waits. So a queue that grows long moves into a heap,
 * of which only the top bids, and stays there until it is empty. */
#include "engine/routed/transfer.h"

enum { LONG_QUEUE = 16 };
enum { HEAPED_WORDS = ENVELOPE_WORDS + sizeof(bid) / sizeof(hop_word) };

/* Bids are numbered from 1, so that 0 in `best_bids` is none. */
void routed_open_bidding(routed_executor *self, uint32_t region)
{
    const hop_vector *const outbid = &self->regions[region].outbid;
    self->bids.count = 0;
    bid *const bids =
        hop_vector_extend(self->net->scope, &self->bids, 1 + outbid->count, sizeof *bids);
    if (!bids)
        return;
    bids[0] = (bid){0};
    if (outbid->count > 0)
        memcpy(bids + 1, outbid->items, outbid->count * sizeof *bids);
}

static queue *heap_of(const routed_executor *self, uint32_t region, uint32_t link)
{
    const size_t index = routed_index(self, region, link);
    return &self->heaps[network_link(self->net, index, link >> self->region_bits)];
}

static hop_status move_into_heaps(routed_executor *self, uint32_t region)
{
    hop_scope *const scope = self->net->scope;
    if (!self->heaps && !(self->heaps = hop_alloc(scope, self->net->local_links, sizeof(queue))))
        return HOP_NO_RESOURCE;
    bid *const bids = self->bids.items;
    size_t kept = 1;
    for (size_t i = 1; i < self->bids.count; i++) {
        queue *const heap = heap_of(self, region, bids[i].link);
        if (!heap->first && backlog_length(&self->backlog, bids[i].link) <= LONG_QUEUE) {
            bids[kept++] = bids[i];
            continue;
        }
        if (!heap->first)
            HOP_TRY(hop_vector_append(scope, &self->regions[region].long_queues, &bids[i].link,
                                      sizeof bids[i].link));
        const packet_id added = pool_take(&self->heap_pool, HEAPED_WORDS);
        if (!added)
            return HOP_NO_RESOURCE;
        memcpy(pool_packet(&self->heap_pool, added)->body, &bids[i], sizeof(bid));
        queue_push(&self->heap_pool, heap, added, bids[i].priority);
    }
    self->bids.count = kept;
    return HOP_OK;
}

static hop_status bid_from_heaps(routed_executor *self, uint32_t region)
{
    hop_vector *const long_queues = &self->regions[region].long_queues;
    uint32_t *const links = long_queues->items;
    size_t kept = 0;
    for (size_t i = 0; i < long_queues->count; i++) {
        queue *const heap = heap_of(self, region, links[i]);
        const packet_id top = queue_pop(&self->heap_pool, heap);
        HOP_TRY(hop_vector_append(self->net->scope, &self->bids,
                                  pool_packet(&self->heap_pool, top)->body, sizeof(bid)));
        pool_release(&self->heap_pool, top, HEAPED_WORDS);
        links[kept] = links[i];
        kept += heap->first != 0;
    }
    long_queues->count = kept;
    return HOP_OK;
}

static void find_best(const bid *bids, uint32_t count, uint32_t *best_bids)
{
    for (uint32_t i = 1; i < count; i++) {
        uint32_t *const best = &best_bids[bids[i].link];
        const uint32_t better = (*best == 0) | (bids[i].priority < bids[*best].priority);
        *best ^= (*best ^ i) & -better;
    }
}

/* Moves the winners to the front, and the others to `outbid`. Returns how many have won. */
static size_t part_bids(bid *bids, uint32_t count, uint32_t *best_bids, hop_vector *outbid)
{
    bid *winner = bids, *loser = outbid->items;
    for (uint32_t i = 1; i < count; i++) {
        uint32_t *const best = &best_bids[bids[i].link];
        const uint32_t won = *best == i;
        *best &= won - 1;
        *loser = bids[i];
        *winner = bids[i];
        winner += won;
        loser += 1 - won;
    }
    outbid->count = (size_t)(loser - (bid *)outbid->items);
    return (size_t)(winner - bids);
}

void routed_close_bidding(routed_executor *self, uint32_t region)
{
    network *const net = self->net;
    region_queues *const queues = &self->regions[region];
    const bool has_heaps = queues->long_queues.count > 0 || queues->most_asked > LONG_QUEUE;
    if (has_heaps && move_into_heaps(self, region) == HOP_OK)
        bid_from_heaps(self, region);
    if (self->bids.count > UINT32_MAX)
        hop_fail(net->scope, HOP_NO_RESOURCE, "2^32 packets are on one rank; use more ranks");
    queues->outbid.count = 0;
    if (net->scope->status != HOP_OK ||
        !hop_vector_reserve(net->scope, &queues->outbid, self->bids.count, sizeof(bid)))
        return;

    bid *const bids = self->bids.items;
    find_best(bids, (uint32_t)self->bids.count, self->best_bids);
    const size_t winners =
        part_bids(bids, (uint32_t)self->bids.count, self->best_bids, &queues->outbid);
    const destinations here = routed_destinations(self, &self->arriving);
    for (size_t i = 0; i < winners; i++)
        routed_land(self, &here, bids[i].packet, bids[i].return_port);
    for (size_t i = 0; net->topology->two_level && i < winners; i++)
        net->tally.step[CLASS_ENTERED + bids[i].link_class] = 1;
    self->crossings += winners;
    if (queues->outbid.count + queues->long_queues.count > 0)
        inbound_list(&self->arriving, region);
}
