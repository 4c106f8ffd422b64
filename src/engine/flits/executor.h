/* The state of the executor under flow control.
 *
 * Ports are numbered through the rank. A node with a router has the topology's ports, one to a
 * terminal of its own, and that terminal's; a marked terminal has only its one. So every port has
 * a peer, and sources and sinks use links and credits as routers do. A lane is a port's number
 * followed by the bits of a VC.
 *
 * Only heads are stored, as numbers of packets; other flits are counts. The nodes are cut into
 * regions, which take turns in a step so that the work of a turn stays in the cache. What is on a
 * link lies in its region's bin for the step of its arrival. The bins of a region form a wheel. */
#ifndef ENGINE_FLITS_EXECUTOR_H
#define ENGINE_FLITS_EXECUTOR_H

#include "engine/calendar.h"
#include "engine/network.h"
#include "engine/routed/store.h"

enum { NO_PACKET = 0 };
#define NO_LANE UINT32_MAX
#define NO_BID UINT32_MAX

/* An entry of the store. */
typedef struct stored_packet {
    uint32_t to, from;
    uint32_t next;   /* in its queue */
    hop_word body[]; /* the tag, if the router has any, and then the program's words */
} stored_packet;

typedef struct packet_queue {
    uint32_t front, last;
} packet_queue;

/* `grant`, `accept` and `turn` are the allocators' pointers, and `best` is their least bid. */
typedef struct input_lane {
    packet_queue heads; /* in the buffer; at a sink, that of the packet that is coming in */
    uint32_t flits;     /* in the buffer, or of that packet */
    uint32_t left;      /* of the packet that holds an output lane; 0 if none does */
    uint32_t out;       /* that lane, or the first that a routed head asks for */
    uint32_t accept;
    uint16_t wanted; /* how many it asks for */
    bool is_sink;
} input_lane;

typedef struct output_lane {
    uint32_t credits;
    uint32_t grant, best;
    bool held;
} output_lane;

typedef struct flit_port {
    uint32_t peer;   /* lane 0 at the link's other end; NO_LANE for an empty port */
    uint32_t region; /* of that */
    uint32_t grant, best_input;
    uint32_t accept, best_output;
    uint16_t turn;
    uint16_t flight;  /* the link's delay; 0 for a far link */
    uint8_t crossing; /* a bit for the link's class; 0 if it is not the topology's */
    bool to_terminal;
    uint32_t node, number; /* whose port it is, and which */
} flit_port;

/* A link that leaves the rank, or is longer than the wheel. Its `peer` is its number among those,
 * and its region the one after the last, which is emptied after each step. */
typedef struct far_link {
    hop_time delay;
    uint32_t node, port; /* at its other end */
    hop_vector *outbox;  /* NULL on this rank */
} far_link;

/* Where bandwidths differ: a link is free from so many F-ths into a step. */
typedef struct link_pace {
    hop_time free_at;
    uint32_t parts;
    uint32_t packet_steps; /* 0 for the link to a node's own terminal, which keeps up with any */
} link_pace;

typedef struct flit {
    uint32_t lane;
    uint32_t head; /* its packet, or NO_PACKET for the other flits */
} flit;

typedef struct flit_bin {
    hop_vector flits;
    hop_vector credits; /* output lanes */
    hop_vector fronts;  /* input lanes whose heads are routed in this step */
} flit_bin;

typedef struct flit_region {
    hop_vector senders;         /* indices of the nodes whose sources have a packet */
    hop_vector routed, holders; /* input lanes that ask for an output lane, and that hold one */
} flit_region;

/* Its queue is unbounded, but packets are taken from the program only as they reach its front. */
typedef struct source {
    hop_time due; /* of the next that has not been taken */
    packet_queue taken;
    uint32_t left; /* flits of the packet that is being sent */
    uint32_t vc;   /* that one's, or the last one's */
} source;

/* The kinds of the calendar's events, and of what crosses between ranks. */
typedef enum flit_event { BIRTH, CREDIT, BODY_FLIT, HEAD_FLIT } flit_event;

typedef struct flit_executor {
    network *net;
    const hop_routed *program;
    flow_control flow;
    hop_time first_step, now; /* the second is the network's, closer at hand */
    uint32_t tag_words;
    uint32_t routing_steps;       /* from a head's reaching the front to its route */
    uint32_t short_lag, long_lag; /* beyond a link's delay; the second for a router's flits */
    unsigned vc_bits, wheel_bits; /* a region has 2^wheel_bits bins */
    uint32_t region_count, *first_ports; /* for each node, and then the number of all */

    flit_port *ports;
    input_lane *inputs;
    output_lane *outputs;
    link_pace *paces; /* for each port, or NULL */
    source *sources;  /* for each node */
    flit_region *regions;
    flit_bin *bins;
    hop_vector far_links;
    calendar later; /* births, and what arrives beyond the wheel */
    packet_store store;

    hop_vector requests;    /* of the switch allocator */
    uint32_t *traced_fills; /* for each lane, under --trace */
    bool notes_crossings;
    hop_time last_move;
    uint64_t crossings;       /* of heads, in this step */
    unsigned classes_entered; /* by those; a bit for each */
    hop_time busy_at; /* the next step in which something may move, although nothing arrives */
} flit_executor;

/* A region is the nodes whose first ports have the same lanes but for these bits. */
enum { REGION_BITS = 11 };

/* Of one of this rank's nodes. */
static inline uint32_t first_lane(const flit_executor *self, size_t index)
{
    return self->first_ports[index] << self->vc_bits;
}

static inline uint32_t lane_count(const flit_executor *self)
{
    return first_lane(self, self->net->placement.local_count);
}

static inline uint32_t region_of(const flit_executor *self, size_t index)
{
    return first_lane(self, index) >> REGION_BITS;
}

static inline uint32_t vc_of(const flit_executor *self, uint32_t lane)
{
    return lane & ((UINT32_C(1) << self->vc_bits) - 1);
}

static inline flit_port *port_of(const flit_executor *self, uint32_t lane)
{
    return &self->ports[lane >> self->vc_bits];
}

static inline size_t index_of(const flit_executor *self, hop_id node)
{
    return placement_locate(&self->net->placement, node).index;
}

static inline stored_packet *packet_numbered(const flit_executor *self, uint32_t number)
{
    return (stored_packet *)store_entry(&self->store, number);
}

/* The bin of a region for so many steps from now. */
static inline flit_bin *bin_after(const flit_executor *self, uint32_t region, hop_time steps)
{
    const size_t slot = (self->now + steps) & (hop_power_of_2(self->wheel_bits) - 1);
    return &self->bins[((size_t)region << self->wheel_bits) + slot];
}

static inline bool flit_bin_is_empty(const flit_bin *due)
{
    return (due->flits.count | due->credits.count | due->fronts.count) == 0;
}

/* A lack of memory fails the scope, here and below. */
static inline void list_number(const flit_executor *self, hop_vector *list, uint32_t number)
{
    hop_vector_append(self->net->scope, list, &number, sizeof number);
}

static inline void push_packet(const flit_executor *self, packet_queue *queue, uint32_t packet)
{
    if (queue->front == NO_PACKET)
        queue->front = packet;
    else
        packet_numbered(self, queue->last)->next = packet;
    queue->last = packet;
}

static inline uint32_t pop_packet(const flit_executor *self, packet_queue *queue)
{
    const uint32_t packet = queue->front;
    queue->front = packet == queue->last ? NO_PACKET : packet_numbered(self, packet)->next;
    return packet;
}

static inline hop_time port_delay(const flit_executor *self, const flit_port *port)
{
    const far_link *const far = self->far_links.items;
    return port->flight > 0 ? port->flight : far[port->peer >> self->vc_bits].delay;
}

/* The credits that a head needs to consider a lane. */
static inline uint32_t credits_for_head(const flit_executor *self)
{
    return self->flow.cut_through ? self->flow.flits : 0;
}

static inline void stay_busy(flit_executor *self)
{
    self->busy_at = self->now + 1;
}

/* slow_links.c: only with `paces`. */
hop_time flits_pace_link(flit_executor *self, const flit_port *port); /* returns the added delay */
bool flits_link_is_free(flit_executor *self, uint32_t out); /* if not, `busy_at` notes when */
void flits_occupy_link(flit_executor *self, uint32_t out);

/* executor.c: a head enters a link of the topology, under --link-loads or --trace. */
void flits_note_crossing(flit_executor *self, uint32_t out, uint32_t head, hop_time lag);

/* Sends a flit on an output lane, which has a credit. */
static HOP_ALWAYS_INLINE void send_flit(flit_executor *self, uint32_t out, uint32_t head,
                                        hop_time lag)
{
    const flit_port *const port = port_of(self, out);
    const flit sent = {port->peer + vc_of(self, out), head};
    self->outputs[out].credits--;
    hop_vector_append(self->net->scope, &bin_after(self, port->region, port->flight + lag)->flits,
                      &sent, sizeof sent);
    const unsigned crossing = head != NO_PACKET ? port->crossing : 0;
    self->crossings += crossing > 0;
    self->classes_entered |= crossing;
    if (self->notes_crossings && crossing)
        flits_note_crossing(self, out, head, lag);
    if (self->paces)
        flits_occupy_link(self, out);
}

static HOP_ALWAYS_INLINE void return_credit(const flit_executor *self, uint32_t in)
{
    const flit_port *const port = port_of(self, in);
    list_number(self, &bin_after(self, port->region, port->flight + self->short_lag)->credits,
                port->peer + vc_of(self, in));
}

/* wiring.c: builds and frees the state. Not collective. The first is its size on all ranks. */
double flits_bytes(const network *net, const hop_routed *program, double packets);
hop_status flits_open(network *net, const hop_routed *program, flit_executor *self);
void flits_close(flit_executor *self);

/* Every node has a router but a marked terminal whose only link leads to a switch. */
bool flits_has_router(const hop_topology *topology, hop_id node);

/* terminals.c */
void flits_start_sources(flit_executor *self);
void flits_inject(flit_executor *self, flit_region *region);
void flits_consume(flit_executor *self, flit arrived);

/* heads.c: gives the heads of these input lanes their ports and classes. */
void flits_route(flit_executor *self, const uint32_t *lanes, size_t count);

/* Shows a packet to its router at a source that has none, and so no choice. */
void flits_pass_source(flit_executor *self, stored_packet *packet);

/* allocators.c: allocates a region's lanes and switches, and moves the flits. */
void flits_allocate_and_move(flit_executor *self, uint32_t region);

/* far_links.c: passes on what has entered far links in this step, takes in what came from other
 * ranks as the clock's stepper does, and brings in what the calendar has for this step. */
void flits_send_far(flit_executor *self);
hop_time flits_receive(flit_executor *self);
void flits_bring_due(flit_executor *self);
uint64_t flits_transfer_words(const flit_executor *self); /* the most, for a link and a step */

/* deadlock.c: collective, once nothing moves any more. Fails if flits are left. */
hop_status flits_check_deadlock(const flit_executor *self);

/* longest_route.c: collective. `spans_diameter` says that none is longer than the diameter. */
hop_status flits_longest_route(const network *net, bool spans_diameter, uint64_t *longest);

/* plan.c: counts a program's flits, classes and VCs. Each phase does so anew, since its packets may
 * be of another length, and its router has had its `setup`. */
hop_status flits_settle(network *net, const hop_routed *program);

/* classes.c: the first, collective, finds what the second needs to know of the topology. */
hop_status flits_survey_routes(network *net);
hop_status flits_count_classes(network *net, const hop_routed *program);

/* The VCs of class k are those from this for k to this for k + 1. */
static inline uint32_t first_vc(const flow_control *flow, uint32_t vc_class)
{
    return vc_class * flow->vcs / flow->classes;
}

/* The class of the link from `out`, for a head that came in by this lane. `target` is the last node
 * to which its router asked the way. */
uint32_t flits_class(const flit_executor *self, uint32_t lane, const flit_port *out,
                     const stored_packet *packet, hop_id target);

#endif
