/* The state of the fast executor of routed programs.
 *
 * A rank's nodes are cut into regions, which take turns in a step, so that all the work of a turn
 * stays in the cache. A packet on a link lies in a bin of the region that it is going to. A turn
 * passes them on in batches, in the order of the ports at which they come in, which is the model's
 * order at each node. In a step with many packets a region has a bin for each port. With few,
 * each bin would cost a miss of the cache, so it has only one, which the turn sorts.
 *
 * A packet of one word and no tag is its routed_packet. Any other has an entry in the store, with
 * the tag first. Its `word` is then the entry's number, and in the high half the node that it is
 * heading for: the last to which its router asked the way. Routes without a rule depend on the
 * source, so there every packet has an entry, and the high half is its source instead. */
#ifndef ENGINE_ROUTED_EXECUTOR_H
#define ENGINE_ROUTED_EXECUTOR_H

#include "engine/calendar.h"
#include "engine/nodes/queues.h"
#include "engine/routed/backlog.h"
#include "engine/routed/junction.h"
#include "engine/routed/store.h"
#include "engine/routed/timetable.h"

enum { MOST_PORTS = 1024 }; /* a region's turn takes time for each */
enum { BATCH = 256 };       /* packets that go through each loop together */
enum { NEAR_STEPS = 256 };

/* Two bins come before the regions': one for what a batch sets aside, and one for all packets that
 * have reached their destinations and have no tags. */
enum { ASIDE_BIN, DELIVERY_BIN, REGION_BINS };

/* The packets that come in in one step. In these bins, a packet is "at" a slot_of its region. */
typedef struct inbound {
    bin *bins;
    uint32_t region_bins; /* of each: 1, or one for each port and one for new packets */
    uint32_t *regions;    /* those that will take a turn, in no order */
    size_t region_count;
    bool *listed; /* for each region, whether it is among those */
} inbound;

static inline uint32_t inbound_bin(uint32_t region_bins, uint32_t region, hop_port port)
{
    return REGION_BINS + region * region_bins + (region_bins > 1 ? port : 0);
}

static inline uint32_t inbound_region(const inbound *step, uint32_t bin_index)
{
    return (bin_index - REGION_BINS) / step->region_bins;
}

static inline void inbound_list(inbound *step, uint32_t region)
{
    if (!step->listed[region])
        step->regions[step->region_count++] = region;
    step->listed[region] = true;
}

/* What a region keeps between its turns. */
typedef struct region_queues {
    hop_vector busy_links;
    hop_vector outbid, long_queues; /* under priorities; see bids.c */
    uint32_t most_asked;            /* for one link, in its last turn */
} region_queues;

/* A packet that asks for a link under priorities. */
typedef struct bid {
    routed_packet packet; /* at the link's far end */
    uint64_t priority;
    uint32_t link; /* as a slot */
    uint16_t return_port, link_class;
} bid;

struct hop_routed_executor {
    network *net;
    const hop_routed *program;
    size_t tag_words; /* 0 without tags */
    bool prioritized;
    hop_time first_step;

    unsigned region_bits; /* a region is 2^region_bits nodes, by index */
    chunk_pool pool;
    packet_store store;
    inbound arrived, arriving;
    uint64_t crossings;  /* of this step */
    hop_vector sorted;   /* the packets of a turn, where a region has one bin */
    size_t *port_starts; /* for sorting them; new packets come in at the port after the last */

    backlog backlog;
    region_queues *regions;
    timetable timetable; /* without priorities */
    uint64_t waiting;    /* packets in that */
    hop_vector decided;  /* with priorities: the batches of a turn, until all have joined queues */
    hop_vector bids;     /* for the links that several of them ask for */
    uint32_t *best_bids; /* for each slot, 0 outside a turn */
    queue *heaps;        /* by network_link, once a queue has been long */
    packet_pool heap_pool;

    /* The nodes that have more packets to hand over, by the step of the next. */
    bin near_senders[NEAR_STEPS]; /* of uint32_t */
    calendar later_senders;

    /* Packets that have left the network, of which the program has not been told. */
    hop_outcome outcomes[BATCH];
    hop_word outcome_words[BATCH];
    size_t outcome_count;

    /* Nodes of the rank that got the last short transfer, and probably gets the next. */
    hop_id_range last_range;
    hop_vector *last_outbox;
};

/* The index of the node that has this slot. */
static inline size_t routed_index(const routed_executor *self, size_t region, uint32_t slot)
{
    return (region << self->region_bits) + slot_of(self->region_bits, slot, 0);
}

static inline size_t routed_regions(const routed_executor *self)
{
    return hop_ceil_div(self->net->placement.local_count, hop_power_of_2(self->region_bits));
}

/* Hands the outcomes to the program. */
void routed_report(routed_executor *self);

/* Takes a packet out of the network, where it is. */
static inline void routed_end(routed_executor *self, routed_packet packet, bool dropped)
{
    const size_t i = self->outcome_count++;
    self->outcome_words[i] = packet.word;
    self->outcomes[i] = (hop_outcome){packet_at(packet), packet_to(packet), self->net->now,
                                      &self->outcome_words[i], dropped};
    if (self->outcome_count == BATCH)
        routed_report(self);
}

/* Makes room in a full or empty bin; false after recording a failure. */
bool routed_grow_bin(routed_executor *self, inbound *step, uint32_t bin_index);

/* What decides a packet's bin. A loop keeps a copy, which its stores cannot change. */
typedef struct destinations {
    inbound *step;
    bin *bins;
    uint32_t region_bins;
    unsigned region_bits;
    bool untagged;
    hop_id first, width; /* of the placement */
} destinations;

static inline destinations routed_destinations(const routed_executor *self, inbound *step)
{
    const placement *const where = &self->net->placement;
    return (destinations){step,
                          step->bins,
                          step->region_bins,
                          self->region_bits,
                          .untagged = self->tag_words == 0,
                          .first = where->first,
                          .width = where->width};
}

/* The bin of a packet that comes in at a port of this rank's node `index`. */
static HOP_ALWAYS_INLINE uint32_t routed_bin(const destinations *here, uint32_t index,
                                             hop_port port, bool at_destination)
{
    const uint32_t onward = inbound_bin(here->region_bins, index >> here->region_bits, port);
    return (at_destination & here->untagged) ? DELIVERY_BIN : onward;
}

/* Lets a packet come in there, where it is. */
static HOP_ALWAYS_INLINE void routed_put(routed_executor *self, const destinations *here,
                                         size_t index, hop_port port, routed_packet packet)
{
    const uint32_t bin_index =
        routed_bin(here, (uint32_t)index, port, packet_at(packet) == packet_to(packet));
    bin *const list = &here->bins[bin_index];
    if (__builtin_expect(list->cursor == list->end, 0) &&
        !routed_grow_bin(self, here->step, bin_index))
        return;
    routed_packet *const added = (routed_packet *)list->cursor;
    list->cursor += sizeof packet;
    *added = packet_of(slot_of(here->region_bits, (uint32_t)index, port), packet_to(packet),
                       packet.word);
}

/* regions.c: gives each region that is listed its turn. */
void routed_take_turns(routed_executor *self);

/* hops.c: lets the packets cross whose wait in the timetable is over. */
void routed_serve_timetable(routed_executor *self);

/* Passes on packets of the region whose turn it is, in their order. Meanwhile as many from
 * `upcoming` on are fetched into the cache. */
void routed_pass_on(routed_executor *self, uint32_t region, const routed_packet *packets,
                    size_t count, const routed_packet *upcoming);

/* Under priorities that only decides. After the turn's last, this sends those that are alone on
 * their links, and lets the others bid. */
void routed_send_decided(routed_executor *self);

/* bids.c: under priorities, these enclose the turn. The second lets each link's best bid cross. */
void routed_open_bidding(routed_executor *self, uint32_t region);
void routed_close_bidding(routed_executor *self, uint32_t region);

/* lowest_busy.c: as the clock's stepper has it. */
uint64_t routed_lowest_busy(const void *executor);

#endif
