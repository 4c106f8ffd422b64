/* The meaning of a routed program, as a node program. */
#include <string.h>

#include "engine/nodes/losses.h"
#include "engine/nodes/reliable.h"
#include "engine/routed/junction.h"
#include "engine/routes.h"
#include "engine/run.h"

/* The node program's header is the source, the destination, the tag if the router has any, and then
 * the routed program's header. */
enum { SOURCE = ADDRESS_SOURCE, DESTINATION = ADDRESS_TO, TAG };

typedef struct adapter {
    const hop_routed *program;
    network *net;
    uint32_t address_words; /* those before the routed header */
    hop_word *packet;       /* the one that is being passed on: header, and then payload */
    char *states;           /* a byte for each node, by which `describe` tells them apart */
} adapter;

uint32_t routed_address_words(const hop_routed *program)
{
    return TAG + routed_tag_words(program);
}

/* False if the queue is full, but --reliable drops nothing. Its length includes the packet that
 * leaves in this step, but at a node with one port none is sure to. */
static bool joins_queue(const adapter *self, const hop_node *node, hop_port port)
{
    const hop_routed *const program = self->program;
    const bool one_port = self->net->model.one_port;
    const uint64_t length = hop_queue_length(node, port);
    if (program->contention && (length > 0 || one_port)) {
        uint64_t *const packets = routed_contention(self->net, program->contention);
        const size_t index = hop_node_index(node);
        if (packets)
            packets[one_port ? index : network_link(self->net, index, port)]++;
    }
    return !program->queue_limit || self->net->model.faults.reliable ||
           length + one_port <= program->queue_limit;
}

static hop_message message_in_hand(const adapter *self, uint64_t priority)
{
    const hop_routed *const program = self->program;
    return (hop_message){.words = self->packet + self->address_words + program->header_words,
                         .count = program->words,
                         .header = self->packet,
                         .priority = priority,
                         .bytes = program->bytes};
}

/* Where the packet's steps on links are summed, if they are. */
static hop_transit *transit_of_packet(const adapter *self)
{
    hop_transit *const transit = self->program->transit;
    return transit && routed_is_measured(transit, self->packet[self->address_words]) ? transit
                                                                                     : NULL;
}

static void trace_loss(const adapter *self, const hop_node *node)
{
    const uint64_t number = executor_of(node)->relayed_number; /* none before its first link */
    trace_packet(self->net, TRACE_LOSS, node->id, HOP_NO_PORT, node->time,
                 &(traced_packet){number ? number : trace_number(self->net, node->id),
                                  self->packet[SOURCE], self->packet[DESTINATION],
                                  self->program->type_name, .message = message_in_hand(self, 0)});
}

/* Whether the program is to hear of a packet that leaves the network: not if an outage has cut it
 * off, nor if --reliable has brought it twice. */
static HOP_NEVER_INLINE bool ends_under_faults(const adapter *self, hop_node *node, bool dropped)
{
    const hop_id source = self->packet[SOURCE], to = self->packet[DESTINATION];
    if (node->id == to || dropped || !routes_have_outages(self->net))
        return !reliable_end_to_end(&self->net->model.faults) ||
               reliable_land(executor_of(node), source, to);
    faults_note(self->net, LOST_TO_OUTAGE, node->id, HOP_NO_PORT, self->program->type_name);
    if (self->net->trace)
        trace_loss(self, node);
    return false;
}

/* A packet that stays has arrived once its tail has. The clock need not wait for that, unless to
 * see it pass --max-steps. */
static void leave_network(const adapter *self, hop_node *node, bool dropped)
{
    if (RARELY(self->net->has_faults) && !ends_under_faults(self, node, dropped))
        return;
    const hop_time now = hop_node_time(node), whole = hop_max(now, executor_of(node)->relayed_tail);
    const hop_outcome outcome = {hop_node_id(node), self->packet[DESTINATION], whole,
                                 self->packet + self->address_words, dropped};
    hop_transit *const transit = transit_of_packet(self);
    if (transit)
        transit->transmission += whole - now;
    if (self->net->trace && outcome.at != outcome.to)
        trace_loss(self, node);
    if (whole > self->net->max_steps)
        hop_set_timer(node, whole - now, 0);
    self->program->end(self->program->user, &outcome, 1);
}

static HOP_ALWAYS_INLINE void count_transit(const adapter *self, hop_id at, hop_port port)
{
    hop_transit *const transit = transit_of_packet(self);
    if (!transit || port == HOP_NO_PORT)
        return;
    const hop_message message = message_in_hand(self, 0);
    transit->propagation += link_delay(self->net, at, port);
    if (!self->net->model.cut_through)
        transit->transmission += link_occupancy(self->net, at, port, length_of(&message)) - 1;
}

/* The port for the packet in hand, or HOP_NO_PORT once that has left the network. */
static HOP_ALWAYS_INLINE hop_port choose_port(const adapter *self, hop_node *node, uint16_t *type,
                                              uint64_t *priority)
{
    const hop_routed *const program = self->program;
    const hop_id at = hop_node_id(node), to = self->packet[DESTINATION];
    const bool tagged = self->address_words > TAG;
    const hop_junction junction = {self->net,
                                   at,
                                   self->packet[SOURCE],
                                   .node = tagged ? node : NULL,
                                   .known_port = HOP_NO_PORT,
                                   .known_target = at};
    hop_tag tag = {0};
    if (tagged)
        memcpy(&tag, self->packet + TAG, sizeof tag);
    const bool chooses = *type != DETOURED && program->router && program->router->choose;
    hop_port port = at == to && !tagged ? HOP_NO_PORT
                    : chooses ? program->router->choose(program->router_data, &junction, to, &tag)
                              : hop_junction_route(&junction, to);
    if (RARELY(self->net->has_faults) && port != HOP_NO_PORT &&
        faults_is_down(self->net, at, hop_topology_neighbor(self->net->topology, at, port))) {
        *type = DETOURED;
        port = hop_junction_route(&junction, to);
    }
    const bool minds_queues = program->contention || program->queue_limit;
    if (port == HOP_NO_PORT || (minds_queues && !joins_queue(self, node, port))) {
        leave_network(self, node, port != HOP_NO_PORT);
        return HOP_NO_PORT;
    }
    if (tagged)
        memcpy(self->packet + TAG, &tag, sizeof tag);
    *priority = program->priority ? program->priority(program->user, at, to) : tag.priority;
    return port;
}

static void pass_on(const adapter *self, hop_node *node, uint16_t type)
{
    hop_message message = message_in_hand(self, 0);
    message.type = type;
    const hop_port port = choose_port(self, node, &message.type, &message.priority);
    if (port != HOP_NO_PORT)
        hop_send(node, port, &message);
}

static hop_port relay(hop_node *node, hop_word *header, hop_port port, uint64_t *priority)
{
    adapter self = *(const adapter *)hop_node_user(node);
    self.packet = header;
    count_transit(&self, hop_node_id(node), port);
    return choose_port(&self, node, &(uint16_t){BY_ROUTER}, priority);
}

static void launch(const adapter *self, hop_node *node, hop_tag tag)
{
    executor_of(node)->relayed_tail = executor_of(node)->relayed_number = 0;
    if (routed_has_tags(self->program))
        memcpy(self->packet + TAG, &tag, sizeof tag);
    const hop_message message = message_in_hand(self, 0);
    if (reliable_end_to_end(&self->net->model.faults))
        reliable_launch(executor_of(node), &message);
    if (self->net->model.overhead > 0 && self->packet[DESTINATION] != hop_node_id(node))
        timed_prepare(executor_of(node), &message);
    else
        pass_on(self, node, BY_ROUTER);
}

static void hand_over(hop_node *node, hop_time due)
{
    const adapter *const self = hop_node_user(node);
    const hop_routed *const program = self->program;
    const hop_time now = hop_node_time(node);
    hop_word *const to = &self->packet[DESTINATION], *const words =
                                                         self->packet + self->address_words;
    for (uint64_t number = 1; due <= now; number++) {
        if (!routed_may_take(self->net, hop_node_id(node), number))
            return;
        *to = HOP_NO_NODE;
        self->packet[SOURCE] = hop_node_id(node);
        due = program->take(program->user, hop_node_index(node), to, words);
        if (routed_check_destination(self->net, hop_node_id(node), *to) &&
            !executor_of(node)->is_left_out)
            launch(self, node, routed_launch(program, hop_node_id(node), *to, words[0]));
    }
    if (due != HOP_UNKNOWN)
        hop_set_timer(node, due - now, 0);
}

static void on_start(hop_node *node, void *state)
{
    (void)state;
    const hop_routed *const program = ((const adapter *)hop_node_user(node))->program;
    hand_over(node, program->first_due(program->user, hop_node_index(node)));
}

static void on_timer(hop_node *node, void *state, uint64_t tag)
{
    (void)state, (void)tag;
    hand_over(node, hop_node_time(node));
}

static void on_receive(hop_node *node, void *state, const hop_packet *packet)
{
    (void)state;
    const adapter *const self = hop_node_user(node);
    const uint32_t header_words = self->address_words + self->program->header_words;
    copy_words(self->packet, packet->header, header_words);
    copy_words(self->packet + header_words, packet->words, packet->count);
    count_transit(self, hop_node_id(node), packet->port);
    pass_on(self, node, packet->type);
}

static void describe(const void *user, const void *state, char *text, size_t size)
{
    const adapter *const self = user;
    self->program->describe(self->program->user, (size_t)((const char *)state - self->states), text,
                            size);
}

static void describe_payload(const void *user, const hop_message *message, char *text, size_t size)
{
    const hop_routed *const program = ((const adapter *)user)->program;
    program->describe_payload(program->user, message, text, size);
}

hop_status routed_run_as_nodes(hop_run *run, const hop_routed *program)
{
    hop_scope *const scope = hop_run_scope(run);
    const uint32_t header_words = routed_address_words(program) + program->header_words;
    const adapter self = {program, &run->network, routed_address_words(program),
                          hop_alloc(scope, (size_t)header_words + program->words, sizeof(hop_word)),
                          hop_alloc(scope, hop_run_local_nodes(run), 1)};
    HOP_TRY(scope->status);
    const hop_program nodes = {
        .size = sizeof nodes,
        .user = &self,
        .states = self.states,
        .state_size = 1,
        .max_words = program->words,
        .header_words = header_words,
        .prioritized = routed_has_priorities(program),
        .start = on_start,
        .receive = on_receive,
        .timer = on_timer,
        .type_names = (const char *const[]){program->type_name, program->type_name, NULL},
        .describe = program->describe ? describe : NULL,
        .describe_payload = program->describe_payload ? describe_payload : NULL,
    };
    HOP_TRY(executor_run_phase(run, &nodes, relay));
    HOP_FREE_ALL(scope, self.packet, self.states);
    return HOP_OK;
}
