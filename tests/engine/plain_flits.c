#include "engine/plain_flits.h"

#include <hopstep/bits.h>

#include "unit.h"

enum { MOST_PORTS = 9, PLAIN_VCS = 12, MOST_LANES = MOST_PORTS * PLAIN_VCS, MOST_FLITS = 12 };
enum { NONE = -1 };

typedef struct plain_flit {
    plain_packet *packet; /* NULL for a credit */
    unsigned number;
} plain_flit;

typedef struct lane {
    /* As an input. */
    plain_flit fifo[MOST_FLITS];
    unsigned count;
    hop_time at_front, allocated;
    bool routed;
    int port, first_vc, end_vc, holds, accept;
    /* As an output. */
    unsigned credits, under_way; /* the second counts its flits and credits on the link */
    bool held;
    int grant;
} lane;

typedef struct port {
    struct station *peer;
    int peer_port;
    hop_time delay, packet_steps, free_at; /* the last in F-ths of a step */
    int grant, accept, pick;
} port;

/* A router, or a terminal with one port. */
typedef struct station {
    hop_id node;
    bool exists, is_terminal;
    int port_count;
    port ports[MOST_PORTS];
    lane *lanes;
    plain_flit sending; /* a source's next flit */
    int vc;
    size_t scanned; /* of the packets */
} station;

typedef struct traveller {
    hop_time arrival;
    station *to;
    int lane;
    plain_flit flit;
} traveller;

typedef struct machine {
    plain_settings is;
    int vcs;
    station *routers, *terminals; /* for each node; one array */
    hop_vector travellers;
    plain_packet *packets;
    size_t count, arrived;
    hop_time now;
    bool stirred;
    plain_result result;
} machine;

/* The first candidate at or cyclically after the pointer. */
static int pick(const bool *candidates, int count, int pointer)
{
    for (int i = 0; i < count; i++)
        if (candidates[(pointer + i) % count])
            return (pointer + i) % count;
    return NONE;
}

static void join(const machine *self, station *one, int one_port, station *other, int other_port,
                 hop_time delay, hop_time packet_steps)
{
    delay += (packet_steps - 1) / self->is.flits;
    one->ports[one_port] = (port){other, other_port, delay, packet_steps};
    other->ports[other_port] = (port){one, one_port, delay, packet_steps};
}

static bool is_free(machine *self, const port *link)
{
    const bool within_step = link->free_at < (self->now + 1) * self->is.flits;
    self->stirred |= !within_step;
    return within_step;
}

static station *station_of(const machine *self, hop_id node)
{
    const bool marked = topology_switch_count(self->is.topology) > 0;
    return marked && !hop_topology_is_switch(self->is.topology, node) ? &self->terminals[node]
                                                                      : &self->routers[node];
}

static void open_station(const machine *self, station *made, hop_id node, int ports)
{
    ck_assert_int_le(ports, MOST_PORTS);
    *made = (station){node, true, made >= self->terminals, ports,
                      .lanes = hop_alloc(test_scope, ports * self->vcs, sizeof(lane))};
    for (int i = 0; i < ports * self->vcs; i++)
        made->lanes[i] = (lane){.holds = NONE, .credits = self->is.buffer};
}

static void build(machine *self)
{
    const hop_topology *const topology = self->is.topology;
    const bool marked = topology_switch_count(topology) > 0;
    self->routers = hop_alloc(test_scope, 2 * topology->nodes, sizeof(station));
    self->terminals = self->routers + topology->nodes;
    for (hop_id node = 0; node < topology->nodes; node++) {
        const int ports = (int)topology_ports(topology, node);
        open_station(self, station_of(self, node), node, ports + !marked);
        if (!marked) {
            open_station(self, &self->terminals[node], node, 1);
            join(self, &self->routers[node], ports, &self->terminals[node], 0, 1, self->is.flits);
        }
    }
    for (edge_walk edge = {.topology = topology}; edge_walk_next(&edge);)
        join(self, station_of(self, edge.from), (int)edge.port, station_of(self, edge.to),
             (int)topology_return_port(topology, edge.from, edge.port),
             timing_delay(self->is.timing, edge.from, edge.port),
             timing_occupancy(self->is.timing,
                              timing_speed(self->is.timing, edge.from, edge.port).bandwidth,
                              self->is.flits * sizeof(hop_word)));
}

static void send(machine *self, station *from, int number, plain_flit flit)
{
    port *const link = &from->ports[number / self->vcs];
    const int far_lane = link->peer_port * self->vcs + number % self->vcs;
    const unsigned most_lag = flit.packet && !from->is_terminal ? 2 : 1;
    const traveller sent = {self->now + link->delay + hop_min(self->is.router_delay, most_lag),
                            link->peer, far_lane, flit};
    hop_vector_append(test_scope, &self->travellers, &sent, sizeof sent);
    if (!flit.packet) {
        link->peer->lanes[far_lane].under_way++;
        return;
    }
    link->free_at = hop_max(link->free_at, self->now * self->is.flits) + link->packet_steps;
    from->lanes[number].credits--;
    from->lanes[number].under_way++;
    self->result.crossings += flit.number == 0 && link->peer->node != from->node;
    self->result.last_move = self->now;
}

static void arrive(machine *self, traveller came)
{
    lane *const here = &came.to->lanes[came.lane];
    if (!came.flit.packet) {
        here->credits++;
        here->under_way--;
        return;
    }
    const port *const link = &came.to->ports[came.lane / self->vcs];
    link->peer->lanes[link->peer_port * self->vcs + came.lane % self->vcs].under_way--;
    if (!came.to->is_terminal) {
        if (here->count == self->is.buffer)
            ck_abort_msg("a buffer overflows");
        if (here->count == 0)
            here->at_front = self->now;
        here->fifo[here->count++] = came.flit;
        self->result.fullest = hop_max(self->result.fullest, here->count);
        return;
    }
    send(self, came.to, came.lane, (plain_flit){0});
    if (came.flit.number + 1 == self->is.flits && came.to->node == came.flit.packet->to) {
        came.flit.packet->arrival = self->now;
        self->arrived++;
    }
}

static void inject(machine *self, station *source)
{
    if (!is_free(self, source->ports))
        return;
    if (!source->sending.packet) {
        while (source->scanned < self->count && self->packets[source->scanned].from != source->node)
            source->scanned++;
        if (source->scanned == self->count)
            return;
        if (self->packets[source->scanned].birth > self->now) {
            self->stirred = true;
            return;
        }
        bool open[PLAIN_VCS];
        for (int vc = 0; vc < self->vcs; vc++)
            open[vc] = source->lanes[vc].credits >= (self->is.cut_through ? self->is.flits : 1);
        const int vc = pick(open, self->vcs, source->ports[0].pick);
        if (vc == NONE)
            return;
        source->ports[0].pick = (source->vc = vc) + 1;
        source->sending = (plain_flit){&self->packets[source->scanned++], 0};
    }
    if (source->lanes[source->vc].credits == 0)
        return;
    send(self, source, source->vc, source->sending);
    if (++source->sending.number == self->is.flits)
        source->sending.packet = NULL;
}

static hop_port route_port(const hop_topology *topology, hop_id at, hop_id to)
{
    return at == to ? topology_ports(topology, at)
                    : topology->family->route(topology->data, at, to);
}

/* Walks on along a ring. Its wrap-around link is the one on which the ids go the wrong way. */
static bool will_wrap(const hop_topology *topology, hop_id at, hop_port port, hop_id to)
{
    for (hop_id next; route_port(topology, at, to) == port; at = next) {
        next = topology_neighbor(topology, at, port);
        if ((next < at) != port % 2)
            return true;
    }
    return false;
}

static unsigned class_in_leg(const machine *self, hop_id at, hop_port port, plain_packet *packet)
{
    const hop_topology *const topology = self->is.topology;
    const hop_id target = packet->second_leg || !self->is.valiant ? packet->to : packet->stop;
    if (self->is.rule == PLAIN_TORUS && (packet->hops == 0 || packet->last_port / 2 != port / 2))
        packet->wraps = will_wrap(topology, at, port, target);
    packet->globals += topology_link_class(topology, at, port) == HOP_INTER;
    packet->last_port = port;
    const unsigned classes[] = {0, packet->wraps, packet->globals, packet->hops++};
    return classes[self->is.rule];
}

static void route(machine *self, station *router, lane *head)
{
    plain_packet *const packet = head->fifo[0].packet;
    if (packet->stop == router->node && !packet->second_leg) {
        packet->second_leg = true;
        packet->hops = packet->globals = 0;
    }
    const bool to_stop = self->is.valiant && !packet->second_leg;
    head->port =
        (int)route_port(self->is.topology, router->node, to_stop ? packet->stop : packet->to);
    head->routed = true;
    head->first_vc = 0;
    head->end_vc = self->vcs;
    if (router->ports[head->port].peer->is_terminal)
        return;
    for (int vc = 0; vc < self->vcs; vc++)
        packet->missing_credits +=
            self->is.buffer - router->lanes[head->port * self->vcs + vc].credits;
    if (self->is.classless)
        return;
    const unsigned number = packet->second_leg * self->is.classes +
                            class_in_leg(self, router->node, head->port, packet);
    const unsigned classes = self->is.classes * (self->is.valiant ? 2 : 1);
    head->first_vc = (int)(number * self->vcs / classes);
    head->end_vc = (int)((number + 1) * self->vcs / classes);
}

/* One round of iSLIP. Gives each input its output, or NONE. */
static void match(bool asks[][MOST_LANES], int count, int **grants, int **accepts, int *matched)
{
    int granted[MOST_LANES];
    for (int out = 0; out < count; out++)
        granted[out] = pick(asks[out], count, *grants[out]);
    for (int in = 0; in < count; in++) {
        bool offers[MOST_LANES];
        for (int out = 0; out < count; out++)
            offers[out] = granted[out] == in;
        if ((matched[in] = pick(offers, count, *accepts[in])) != NONE) {
            *grants[matched[in]] = in + 1;
            *accepts[in] = matched[in] + 1;
        }
    }
}

static void allocate_lanes(machine *self, station *router)
{
    const int count = router->port_count * self->vcs;
    bool asks[count][MOST_LANES], any = false;
    int *grants[count], *accepts[count], matched[count];
    memset(asks, 0, sizeof asks);
    for (int in = 0; in < count; in++) {
        lane *const head = &router->lanes[in];
        grants[in] = &head->grant;
        accepts[in] = &head->accept;
        if (head->count > 0 && !head->routed) {
            self->stirred = true;
            if (self->now == head->at_front + hop_max(self->is.router_delay, 3) - 3)
                route(self, router, head);
        }
        for (int vc = head->first_vc; head->routed && head->holds == NONE && vc < head->end_vc;
             vc++) {
            const lane *const out = &router->lanes[head->port * self->vcs + vc];
            any |= asks[out - router->lanes][in] =
                !out->held && (!self->is.cut_through || out->credits >= self->is.flits);
        }
    }
    if (!any)
        return;
    match(asks, count, grants, accepts, matched);
    for (int in = 0; in < count; in++)
        if (matched[in] != NONE) {
            router->lanes[in].holds = matched[in];
            router->lanes[in].allocated = self->now;
            router->lanes[matched[in]].held = self->stirred = true;
        }
}

static void move(machine *self, station *router, int number)
{
    lane *const from = &router->lanes[number];
    const plain_flit flit = from->fifo[0];
    memmove(from->fifo, from->fifo + 1, --from->count * sizeof flit);
    send(self, router, from->holds, flit);
    send(self, router, number, (plain_flit){0});
    if (flit.number + 1 < self->is.flits)
        return;
    router->lanes[from->holds].held = from->routed = false;
    from->holds = NONE;
    from->at_front = self->now + 1;
}

static void allocate_switch(machine *self, station *router)
{
    const int count = router->port_count;
    bool asks[count][MOST_LANES], ready[MOST_LANES];
    int *grants[count], *accepts[count], matched[count];
    memset(asks, 0, sizeof asks);
    for (int i = 0; i < count * self->vcs; i++) {
        const lane *const each = &router->lanes[i];
        ready[i] = each->count > 0 && each->holds != NONE && router->lanes[each->holds].credits &&
                   (self->is.router_delay < 3 || each->allocated < self->now) &&
                   is_free(self, &router->ports[each->port]);
        asks[each->port][i / self->vcs] |= ready[i];
        grants[i / self->vcs] = &router->ports[i / self->vcs].grant;
        accepts[i / self->vcs] = &router->ports[i / self->vcs].accept;
    }
    match(asks, count, grants, accepts, matched);
    for (int in = 0; in < count; in++) {
        bool asked[PLAIN_VCS];
        for (int vc = 0, i = in * self->vcs; vc < self->vcs; vc++, i++)
            asked[vc] = ready[i] && router->lanes[i].port == matched[in];
        const int vc = pick(asked, self->vcs, router->ports[in].pick);
        if (vc == NONE)
            continue;
        router->ports[in].pick = vc + 1;
        move(self, router, in * self->vcs + vc);
    }
}

static void assert_credits(const machine *self, const station *each)
{
    for (int i = 0; i < each->port_count * self->vcs; i++) {
        const port *const link = &each->ports[i / self->vcs];
        const unsigned buffered =
            link->peer ? link->peer->lanes[link->peer_port * self->vcs + i % self->vcs].count : 0;
        if (each->lanes[i].credits + each->lanes[i].under_way + buffered != self->is.buffer)
            ck_abort_msg("a credit is lost or doubled");
    }
}

static void step(machine *self)
{
    const hop_vector came = self->travellers;
    self->travellers = (hop_vector){0};
    for (const traveller *each = came.items; each != (traveller *)came.items + came.count; each++)
        if (each->arrival == self->now)
            arrive(self, *each);
        else
            hop_vector_append(test_scope, &self->travellers, each, sizeof *each);
    hop_free(test_scope, came.items);
    const hop_id nodes = self->is.topology->nodes;
    for (hop_id node = 0; node < nodes; node++) {
        if (self->terminals[node].exists)
            inject(self, &self->terminals[node]);
        if (self->routers[node].exists) {
            allocate_lanes(self, &self->routers[node]);
            allocate_switch(self, &self->routers[node]);
        }
    }
    for (hop_id i = 0; i < 2 * nodes; i++)
        assert_credits(self, &self->routers[i]);
}

/* Lanes are numbered through all routers here. */
static size_t awaited_by(const machine *self, size_t number)
{
    const station *const router = &self->routers[number / MOST_LANES];
    const lane *const waiting = &router->lanes[number % MOST_LANES];
    const int out =
        waiting->holds != NONE ? waiting->holds : waiting->port * self->vcs + waiting->first_vc;
    for (int i = 0; waiting->holds == NONE && i < router->port_count * self->vcs; i++)
        if (router->lanes[i].holds == out)
            return router->node * MOST_LANES + i;
    const port *const link = &router->ports[out / self->vcs];
    return link->peer->node * MOST_LANES + link->peer_port * self->vcs + out % self->vcs;
}

static bool holds_flits(const machine *self, size_t number)
{
    const station *const router = &self->routers[number / MOST_LANES];
    const int in = (int)(number % MOST_LANES);
    return in < router->port_count * self->vcs && router->lanes[in].count > 0;
}

static const char *name_cycle(const machine *self)
{
    size_t at = 0;
    while (!holds_flits(self, at))
        at++;
    for (size_t i = 0; i < self->is.topology->nodes * MOST_LANES; i++)
        at = awaited_by(self, at);
    size_t least = at;
    for (size_t other = awaited_by(self, at); other != at; other = awaited_by(self, other))
        least = hop_min(least, other);
    const char *text = "";
    at = least;
    do
        text = hop_format(test_scope, "%s (%zu,%zu,%zu)", text, at / MOST_LANES,
                          at % MOST_LANES / self->vcs, at % MOST_LANES % self->vcs);
    while ((at = awaited_by(self, at)) != least);
    return text;
}

plain_result plain_flits(const plain_settings *settings, plain_packet *packets, size_t count)
{
    ck_assert(settings->vcs <= PLAIN_VCS && settings->buffer <= MOST_FLITS);
    machine self = {*settings, (int)settings->vcs, .packets = packets, .count = count};
    build(&self);
    for (; self.arrived < count && !self.result.deadlock; self.now++) {
        self.stirred = false;
        step(&self);
        if (!self.stirred && self.travellers.count == 0)
            self.result.deadlock = name_cycle(&self);
    }
    return self.result;
}
