/* Numbers a rank's ports and lanes, and joins each port to its peer. */
#include <inttypes.h>

#include "engine/crossing.h"
#include "engine/flits/executor.h"
#include "engine/routed/junction.h"

enum { LONGEST_FLIGHT = 1000 };  /* a link that takes longer is far */
enum { OWN_TERMINAL_PORTS = 2 }; /* the router's to it, and its own */
enum { MOST_LANES = 1 << 30 };

bool flits_has_router(const hop_topology *topology, hop_id node)
{
    if (topology_terminal_count(topology) == topology->nodes ||
        hop_topology_is_switch(topology, node) || topology_ports(topology, node) != 1)
        return true;
    const hop_id neighbor = topology_neighbor(topology, node, 0);
    return neighbor == HOP_NO_NODE || !hop_topology_is_switch(topology, neighbor);
}

static size_t entry_words(const hop_routed *program)
{
    return sizeof(stored_packet) / sizeof(hop_word) + routed_tag_words(program) +
           program->header_words + program->words;
}

double flits_bytes(const network *net, const hop_routed *program, double packets)
{
    const double nodes = (double)net->topology->nodes;
    const double ports = network_link_slots(net->topology) + OWN_TERMINAL_PORTS * nodes;
    const double lanes = ports * (double)hop_power_of_2(hop_ceil_log2(net->flow.vcs));
    return nodes * (sizeof(source) + sizeof(uint32_t) + sizeof(event)) +
           ports * (sizeof(flit_port) + (net->flow.has_slow_links ? sizeof(link_pace) : 0.0)) +
           lanes * (sizeof(input_lane) + sizeof(output_lane)) +
           packets * (double)(entry_words(program) * sizeof(hop_word));
}

static hop_status number_ports(flit_executor *self)
{
    const network *const net = self->net;
    uint64_t ports = 0;
    for (size_t index = 0; index < net->placement.local_count; index++) {
        const hop_id node = placement_node(&net->placement, index);
        ports += topology_ports(net->topology, node) +
                 (flits_has_router(net->topology, node) ? OWN_TERMINAL_PORTS : 0);
        if (ports << self->vc_bits >= MOST_LANES)
            return hop_fail(net->scope, HOP_NO_RESOURCE,
                            "2^30 buffers are on one rank; use more ranks, or fewer --vcs");
        self->first_ports[index + 1] = (uint32_t)ports;
    }
    self->region_count = region_of(self, net->placement.local_count) + 1;
    return HOP_OK;
}

static void join_near(const flit_executor *self, flit_port *port, size_t index, hop_port far_end,
                      hop_time delay)
{
    port->peer = (self->first_ports[index] + far_end) << self->vc_bits;
    port->region = region_of(self, index);
    port->flight = (uint16_t)delay;
}

static void join_link(flit_executor *self, flit_port *port)
{
    const network *const net = self->net;
    const hop_topology *const topology = net->topology;
    const hop_id next = topology_neighbor(topology, port->node, port->number);
    if (next == HOP_NO_NODE)
        return;
    const hop_port back = topology_return_port(topology, port->node, port->number);
    const hop_time delay =
        link_delay(net, port->node, port->number) + (self->paces ? flits_pace_link(self, port) : 0);
    const location there = placement_locate(&net->placement, next);
    const bool is_cut = there.rank != net->placement.rank;
    port->crossing = (uint8_t)(1 << topology_link_class(topology, port->node, port->number));
    port->to_terminal = !flits_has_router(topology, next);
    if (!is_cut && delay <= LONGEST_FLIGHT) {
        join_near(self, port, there.index, back, delay);
        return;
    }
    port->peer = (uint32_t)self->far_links.count << self->vc_bits;
    port->region = self->region_count;
    const exchange *const x = &net->exchange;
    const far_link far = {delay, (uint32_t)next, back,
                          is_cut ? &x->outbox[x->peer_of[there.rank]] : NULL};
    hop_vector_append(net->scope, &self->far_links, &far, sizeof far);
}

static void wire_node(flit_executor *self, size_t index)
{
    const hop_id node = placement_node(&self->net->placement, index);
    const uint32_t first = self->first_ports[index], end = self->first_ports[index + 1];
    const hop_port links = topology_ports(self->net->topology, node);
    flit_port *const ports = &self->ports[first];
    for (hop_port number = 0; number < end - first; number++) {
        ports[number] = (flit_port){NO_LANE, .best_input = NO_BID, .best_output = NO_BID,
                                    .node = (uint32_t)node, .number = number};
        if (number < links)
            join_link(self, &ports[number]);
    }
    if (end - first > links) {
        join_near(self, &ports[links], index, links + 1, 1);
        join_near(self, &ports[links + 1], index, links, 1);
        ports[links].to_terminal = true;
    }
    for (uint32_t lane = first << self->vc_bits; lane < end << self->vc_bits; lane++) {
        self->outputs[lane] = (output_lane){self->flow.buffer, .best = NO_BID};
        self->inputs[lane].is_sink = lane >> self->vc_bits == end - 1;
    }
}

static size_t bin_count(const flit_executor *self)
{
    return ((size_t)self->region_count + 1) << self->wheel_bits;
}

static hop_status open_wheels(flit_executor *self)
{
    hop_time longest = 1 + self->routing_steps;
    for (uint32_t port = 0; port < self->first_ports[self->net->placement.local_count]; port++)
        longest = hop_max(longest, self->ports[port].flight + self->long_lag);
    self->wheel_bits = hop_ceil_log2(hop_max(longest, self->long_lag) + 1);
    self->bins = hop_alloc(self->net->scope, bin_count(self), sizeof *self->bins);
    return self->net->scope->status;
}

static hop_status allocate(flit_executor *self)
{
    const network *const net = self->net;
    hop_scope *const scope = net->scope;
    const size_t nodes = net->placement.local_count, ports = self->first_ports[nodes];
    const size_t lanes = ports << self->vc_bits;
    self->ports = hop_alloc(scope, ports, sizeof *self->ports);
    self->inputs = hop_alloc(scope, lanes, sizeof *self->inputs);
    self->outputs = hop_alloc(scope, lanes, sizeof *self->outputs);
    self->sources = hop_alloc(scope, nodes, sizeof *self->sources);
    self->regions = hop_alloc(scope, self->region_count, sizeof *self->regions);
    if (self->flow.has_slow_links)
        self->paces = hop_alloc(scope, ports, sizeof *self->paces);
    if (net->trace)
        self->traced_fills = hop_alloc(scope, lanes, sizeof *self->traced_fills);
    uint32_t no_packet;
    store_take(scope, &self->store, &no_packet);
    return scope->status;
}

hop_status flits_open(network *net, const hop_routed *program, flit_executor *self)
{
    const uint32_t delay = net->flow.router_delay;
    *self = (flit_executor){
        .net = net,
        .program = program,
        .flow = net->flow,
        .first_step = net->now,
        .tag_words = routed_tag_words(program),
        .routing_steps = delay > 3 ? delay - 3 : 0,
        .short_lag = (uint32_t)hop_min(delay, 1),
        .long_lag = (uint32_t)hop_min(delay, 2),
        .vc_bits = hop_ceil_log2(net->flow.vcs),
        .first_ports = hop_alloc(net->scope, net->placement.local_count + 1, sizeof(uint32_t)),
        .notes_crossings = net->link_loads || net->trace,
        .store = {.entry_words = entry_words(program)},
    };
    HOP_TRY(net->scope->status);
    HOP_TRY(number_ports(self));
    HOP_TRY(allocate(self));
    for (size_t index = 0; index < net->placement.local_count; index++)
        wire_node(self, index);
    return open_wheels(self);
}

void flits_close(flit_executor *self)
{
    hop_scope *const scope = self->net->scope;
    for (flit_bin *each = self->bins; each < self->bins + bin_count(self); each++)
        HOP_FREE_ALL(scope, each->flits.items, each->credits.items, each->fronts.items);
    for (flit_region *each = self->regions; each < self->regions + self->region_count; each++)
        HOP_FREE_ALL(scope, each->senders.items, each->routed.items, each->holders.items);
    calendar_free(scope, &self->later);
    HOP_FREE_ALL(scope, self->first_ports, self->ports, self->inputs, self->outputs, self->sources,
                 self->regions, self->bins, self->far_links.items, self->store.entries.items,
                 self->requests.items, self->paces, self->traced_fills);
}
