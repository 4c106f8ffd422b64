/* A guest's packet crosses the host whole. All before its payload is the host packet's header,
 * which is not counted. */
#include "engine/nodes/host.h"

#include <stdlib.h>

#include "engine/nodes/executor.h"

static void send_guest_packet(hop_node *node, void *state, uint64_t tag)
{
    (void)state;
    const host *const self = hop_node_user(node);
    const guest_packet *const entry = (const guest_packet *)self->packets.items + tag;
    const hop_word *const whole = (const hop_word *)self->words.items + entry->at;
    const envelope *const packet = (const envelope *)whole;
    hop_send_to(node, self->map[entry->neighbor],
                &(hop_message){.words = packet->body + self->guest->payload_at,
                               .count = packet->count,
                               .header = whole,
                               .bytes = bytes_of(self->guest, packet)});
}

/* In the host's own buffer, payload and length follow the header as they do in the guest's. */
static void receive_guest_packet(hop_node *node, void *state, const hop_packet *carried)
{
    (void)state;
    executor *const guest = ((const host *)hop_node_user(node))->guest;
    sending_accept(guest, (const envelope *)carried->header, guest->net->now);
}

hop_status host_begin(executor *guest)
{
    host *const self = guest->net->host;
    const hop_program routing = {
        .size = sizeof routing,
        .user = self,
        .max_words = guest->program.max_words,
        .header_words = (uint32_t)(ENVELOPE_WORDS + guest->payload_at),
        .routed = true,
        .receive = receive_guest_packet,
        .timer = send_guest_packet,
    };
    self->guest = guest;
    return executor_open(&self->network, NULL, &routing, NULL, &self->routing);
}

void host_end(executor *guest)
{
    host *const self = guest->net->host;
    executor_close(self->routing);
    hop_vector_free(self->network.scope, &self->packets);
    hop_vector_free(self->network.scope, &self->words);
}

envelope *host_load(executor *guest, hop_id node, hop_id neighbor, hop_port port, size_t words)
{
    const network *const net = guest->net;
    host *const self = net->host;
    const guest_packet entry = {node, neighbor, self->words.count};
    envelope *const packet = hop_vector_extend(net->scope, &self->words, words, sizeof(hop_word));
    if (!packet || hop_vector_append(net->scope, &self->packets, &entry, sizeof entry) != HOP_OK)
        return NULL;
    packet->next = (uint32_t)placement_locate(&net->placement, neighbor).index;
    packet->port = port;
    return packet;
}

static int compare_packets(const void *left, const void *right)
{
    const guest_packet *const one = left, *const other = right;
    const int by_node = hop_compare_words(&one->node, &other->node);
    return by_node ? by_node : hop_compare_words(&one->neighbor, &other->neighbor);
}

/* A guest step takes at least one step of the host, also when nothing crosses a link in it. */
static void advance_host_clock(host *self, hop_time guest_time)
{
    network *const net = &self->network;
    net->now = hop_max(net->now, self->host_time + (guest_time - self->guest_time));
    self->guest_time = guest_time;
    self->host_time = net->now;
}

hop_status host_carry(void *guest)
{
    const network *const guest_net = ((executor *)guest)->net;
    host *const self = guest_net->host;
    guest_packet *const packets = self->packets.items;
    uint64_t most_packets = self->packets.count;
    HOP_TRY(comm_reduce(self->network.ranks, HOP_MAX, &most_packets, 1));
    if (most_packets == 0)
        return HOP_OK;

    advance_host_clock(self, guest_net->now - 1);
    /* The order in which packets were loaded depends on the ranks; that of the host's queues
     * must not. */
    if (self->packets.count > 1)
        qsort(packets, self->packets.count, sizeof *packets, compare_packets);
    for (size_t i = 0; i < self->packets.count; i++) {
        const location at = placement_locate(&self->network.placement, self->map[packets[i].node]);
        inbox_add_timer(self->routing, &self->routing->current, at.index, TIMER_PORT, i);
    }
    HOP_TRY(executor_run(self->routing, 0, 0));
    /* Packets between guests on one host node cross no link, and still arrive a step later. */
    self->network.cost.steps = hop_max(self->network.cost.steps, self->host_time + 1);
    self->packets.count = self->words.count = 0;
    return HOP_OK;
}
