/* Suzuki and Kasami's protocol. A node numbers its requests and tells them to all. The token has a
 * word for each node, the last of its requests that it knows of, and then a queue of those that it
 * has yet to serve. A requester's note on a node is the last number that it has heard from it. */
#include <hopstep/bits.h>
#include <hopstep/protocol.h>
#include <hopstep/vector.h>

enum { REQUEST, TOKEN };
enum { NODE_BITS = 20 };

/* A node's state is the token, as a hop_vector of words; it is empty while the token is away. */

static void queue_if_new(hop_peer *peer, hop_id asker, hop_word number)
{
    hop_vector *const token = peer->state;
    hop_word *const known = (hop_word *)token->items + asker;
    if (number <= *known)
        return;
    *known = number;
    hop_vector_append(peer->scope, token, &asker, sizeof asker);
}

static void pass_token(hop_peer *peer)
{
    const hop_id nodes = *(const hop_id *)peer->data;
    hop_vector *const token = peer->state;
    if (token->count <= nodes)
        return;
    hop_word *const queue = (hop_word *)token->items + nodes;
    const hop_id next = queue[0];
    memmove(queue, queue + 1, (--token->count - nodes) * sizeof *queue);
    peer->send(
        peer, next,
        &(hop_message){.words = token->items, .count = (uint32_t)token->count, .type = TOKEN});
    hop_vector_free(peer->scope, token);
}

/* NULL words are zeros. */
static void take_token(hop_peer *peer, const hop_word *words, size_t count)
{
    hop_word *const copy = hop_vector_extend(peer->scope, peer->state, count, sizeof *copy);
    for (size_t i = 0; copy && i < count; i++)
        copy[i] = words ? words[i] : 0;
}

static bool has_token(const hop_peer *peer)
{
    return ((const hop_vector *)peer->state)->count > 0;
}

static void start(hop_peer *peer)
{
    if (peer->node == 0)
        take_token(peer, NULL, *(const hop_id *)peer->data);
}

static void request(hop_peer *peer)
{
    if (has_token(peer)) {
        peer->enter(peer);
        return;
    }
    const hop_word number = ++((hop_word *)peer->notes)[peer->node];
    peer->send_all(peer, &(hop_message){.words = &number, .count = 1, .type = REQUEST});
}

static void release(hop_peer *peer)
{
    const hop_id nodes = *(const hop_id *)peer->data;
    for (hop_id ahead = 1; ahead < nodes && has_token(peer); ahead++) {
        const hop_id other = (peer->node + ahead) % nodes;
        queue_if_new(peer, other, ((const hop_word *)peer->notes)[other]);
    }
    pass_token(peer);
}

static bool receive(hop_peer *peer, const hop_packet *packet)
{
    if (packet->type == TOKEN) {
        if (peer->phase != HOP_PEER_WAITING)
            return false;
        take_token(peer, packet->words, packet->count);
        peer->enter(peer);
        return true;
    }
    hop_word *const heard = peer->notes;
    if (heard)
        heard[packet->source] = hop_max(heard[packet->source], packet->words[0]);
    if (has_token(peer) && peer->phase == HOP_PEER_IDLE) {
        queue_if_new(peer, packet->source, packet->words[0]);
        pass_token(peer);
    }
    return true;
}

static hop_status plan(hop_run *run, void *data, hop_protocol_shape *shape)
{
    const hop_id nodes = *(hop_id *)data = shape->peers;
    if (nodes > hop_power_of_2(NODE_BITS))
        return hop_fail(hop_run_scope(run), HOP_NO_RESOURCE,
                        "the token of suzuki-kasami lists every node, and at most 2^%d; that of "
                        "raymond lists none",
                        NODE_BITS);
    shape->state_size = sizeof(hop_vector);
    shape->notes_size = nodes * sizeof(hop_word);
    shape->quorums = (hop_quorums){.slots = nodes, .holds_its_routes = true};
    shape->max_words = 2 * (uint32_t)nodes;
    return HOP_OK;
}

HOP_BUILTIN const hop_protocol suzuki_kasami_protocol = {
    .size = sizeof(hop_protocol),
    .name = "suzuki-kasami",
    .summary = "ask every node for the one token: N messages an access, and none for its holder",
    .type_names = (const char *const[]){"REQUEST", "TOKEN", NULL},
    .answer_types = 1 << TOKEN,
    .data_size = sizeof(hop_id),
    .plan = plan,
    .start = start,
    .request = request,
    .release = release,
    .receive = receive,
};
