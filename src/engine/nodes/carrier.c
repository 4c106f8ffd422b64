#include "engine/nodes/carrier.h"

#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "engine/nodes/executor.h"

/* A guest's envelope crosses the host whole. All before its payload is the host packet's header,
 * which is not counted. */
enum { ENVELOPE_WORDS = sizeof(envelope) / sizeof(hop_word) };

static envelope *packet_in(const carrier *self, size_t slot)
{
    return (envelope *)((char *)self->packets.items + slot * self->guest->packet_size);
}

static void embark(hop_node *node, void *state, uint64_t tag)
{
    (void)state;
    const carrier *const self = hop_node_user(node);
    const manifest_entry *const entry = (const manifest_entry *)self->manifest.items + tag;
    const envelope *const packet = packet_in(self, entry->slot);
    hop_send_to(node, self->map[entry->neighbor],
                &(hop_message){.words = packet->body + self->guest->payload_at,
                               .count = packet->count,
                               .header = (const hop_word *)packet});
}

static void disembark(hop_node *node, void *state, const hop_packet *ferried)
{
    (void)state;
    executor *const guest = ((const carrier *)hop_node_user(node))->guest;
    /* In the ferry's own buffer the payload follows the header, so the envelope is whole. */
    const envelope *const packet = (const envelope *)ferried->header;
    envelope *const arriving = inbox_add(guest, packet->link, packet->port);
    if (arriving)
        envelope_copy(guest, arriving, packet);
}

hop_status carrier_begin(executor *guest)
{
    carrier *const self = guest->net->carrier;
    const hop_program ferry = {
        .size = sizeof ferry,
        .user = self,
        .max_words = guest->program.max_words,
        .header_words = (uint32_t)(ENVELOPE_WORDS + guest->payload_at),
        .routed = true,
        .receive = disembark,
        .timer = embark,
    };
    self->guest = guest;
    return executor_open(&self->host, NULL, &ferry, &self->ferry);
}

void carrier_end(executor *guest)
{
    carrier *const self = guest->net->carrier;
    executor_close(self->ferry);
    vector_free(self->host.scope, &self->packets);
    vector_free(self->host.scope, &self->manifest);
}

envelope *carrier_load(executor *guest, hop_id node, hop_port port, hop_id neighbor)
{
    const network *const net = guest->net;
    carrier *const self = net->carrier;
    envelope *const packet = vector_extend(net->scope, &self->packets, 1, guest->packet_size);
    manifest_entry *const entry =
        packet ? vector_extend(net->scope, &self->manifest, 1, sizeof *entry) : NULL;
    if (!entry)
        return NULL;
    *entry = (manifest_entry){node, neighbor, self->packets.count - 1};
    packet->link = (uint32_t)placement_locate(&net->placement, neighbor).index;
    packet->port = topology_return_port(net->topology, node, port);
    return packet;
}

static int compare_entries(const void *left, const void *right)
{
    const manifest_entry *const one = left, *const other = right;
    const int by_node = compare_u64(&one->node, &other->node);
    return by_node ? by_node : compare_u64(&one->neighbor, &other->neighbor);
}

/* A guest step takes at least one step of the host, also when nothing crosses a link in it. */
static void advance_host_clock(carrier *self, hop_time guest_time)
{
    network *const host = &self->host;
    host->now = max_u64(host->now, self->host_time + (guest_time - self->guest_time));
    self->guest_time = guest_time;
    self->host_time = host->now;
}

hop_status carrier_deliver(executor *guest)
{
    carrier *const self = guest->net->carrier;
    manifest_entry *const entries = self->manifest.items;
    uint64_t most_packets = self->manifest.count;
    HOP_TRY(comm_reduce(self->host.ranks, HOP_MAX, &most_packets, 1));
    if (most_packets == 0)
        return HOP_OK;

    advance_host_clock(self, guest->now);
    /* The order in which packets were loaded depends on the ranks; that of the host's queues
     * must not. */
    if (self->manifest.count > 1)
        qsort(entries, self->manifest.count, sizeof *entries, compare_entries);
    for (size_t i = 0; i < self->manifest.count; i++)
        turns_wake(self->ferry,
                   placement_locate(&self->host.placement, self->map[entries[i].node]).index, i);
    HOP_TRY(executor_run(self->ferry, 0, 0));
    self->packets.count = self->manifest.count = 0;
    return HOP_OK;
}
