/* The state of the fast executor of routed programs.
 *
 * A rank's nodes are cut into regions, which take turns in a step, so that all the work of a turn
 * stays in the cache. A packet on a link lies in a bin of the region that it is going to. A turn
 * passes them on in batches, in the order of the ports at which they come in, which is the model's
 * order at each node. In a step with many packets a region has a bin for each port. With few,
 * each bin would cost a miss of the cache, so it has only one, which the turn sorts. */
#ifndef ENGINE_ROUTED_COURIER_H
#define ENGINE_ROUTED_COURIER_H

#include "engine/calendar.h"
#include "engine/routed.h"
#include "engine/routed/backlog.h"
#include "engine/routed/timetable.h"

enum { MOST_PORTS = 1024 }; /* a region's turn takes time for each */

/* Two bins come before the regions': one for what a batch sets aside, and one for all packets that
 * have reached their destinations. */
enum { ASIDE_BIN, DELIVERY_BIN, REGION_BINS };

enum { NEAR_STEPS = 256 };

/* The packets that come in in one step. In these bins, a packet is at a courier_slot. */
typedef struct inbound {
    bin *bins;
    uint32_t lanes;    /* the bins of a region: 1, or one for each port and one for new packets */
    uint32_t *regions; /* those that have any, in no order */
    size_t region_count;
    bool *listed; /* for each region, whether it is among those */
} inbound;

static inline uint32_t inbound_bin(uint32_t lanes, uint32_t region, hop_port port)
{
    return REGION_BINS + region * lanes + (lanes > 1 ? port : 0);
}

static inline uint32_t inbound_region(const inbound *step, uint32_t bin_index)
{
    return (bin_index - REGION_BINS) / step->lanes;
}

typedef struct courier {
    network *net;
    const routed_program *program;
    uint32_t counted_words; /* of each packet */
    hop_time start, now;

    unsigned region_bits; /* a region is 2^region_bits nodes, by index */
    chunk_pool pool;
    inbound arrived, arriving;
    vector sorted;       /* the packets of a turn, where a region has one bin */
    size_t *port_starts; /* for sorting them; new packets come in at the port after the last */
    backlog backlog;
    vector *busy_links; /* for each region */
    timetable timetable;
    uint64_t waiting; /* packets in that */

    /* The nodes that have more packets to hand over, by the step of the next. */
    bin near_senders[NEAR_STEPS]; /* of uint32_t */
    calendar later_senders;

    /* Nodes of the rank that got the last short parcel, and probably gets the next. */
    id_range last_range;
    vector *last_outbox;
} courier;

static inline void courier_end_journey(const courier *self, hop_id at, hop_id to, hop_word word)
{
    self->program->end(self->program->user, &(journey_end){at, to, word, .step = self->now});
}

/* Numbers a node's port within its region. */
static inline uint32_t courier_slot(unsigned region_bits, uint32_t index, hop_port port)
{
    return port << region_bits | (index & ((UINT32_C(1) << region_bits) - 1));
}

/* The index of the node that has this slot. */
static inline size_t courier_index(const courier *self, size_t region, uint32_t slot)
{
    return (region << self->region_bits) + courier_slot(self->region_bits, slot, 0);
}

static inline size_t courier_regions(const courier *self)
{
    return ceil_div(self->net->placement.local_count, power_of_2(self->region_bits));
}

/* Makes room in a full or empty bin; false after recording a failure. */
bool courier_grow_bin(courier *self, inbound *step, uint32_t bin_index);

/* Lets a packet come in at a port of this rank's node `index`, where it is. */
static inline void courier_put(courier *self, inbound *step, size_t index, hop_port port,
                               routed_packet packet)
{
    const uint32_t onward = inbound_bin(step->lanes, (uint32_t)(index >> self->region_bits), port);
    const uint32_t bin_index = packet_at(packet) == packet_to(packet) ? DELIVERY_BIN : onward;
    bin *const list = &step->bins[bin_index];
    if (__builtin_expect(list->cursor == list->end, 0) && !courier_grow_bin(self, step, bin_index))
        return;
    routed_packet *const added = (routed_packet *)list->cursor;
    list->cursor += sizeof packet;
    *added = packet_of(courier_slot(self->region_bits, (uint32_t)index, port), packet_to(packet),
                       packet.word);
}

/* Lets the packets cross whose wait is over. */
void courier_serve_queues(courier *self);

/* Gives each region that has arrivals its turn. */
void courier_take_turns(courier *self);

/* Passes on packets of the region whose turn it is, in their order; none is at its destination.
 * Meanwhile as many from `upcoming` on are fetched into the cache. */
void courier_pass_on(courier *self, size_t region, const routed_packet *packets, size_t count,
                     const routed_packet *upcoming);

/* For a router that chose a port without a link. */
void courier_fail_port(const courier *self, hop_id at, hop_port port);

/* For the clock, between two steps. */
uint64_t courier_lowest_busy(const void *executor);

#endif
