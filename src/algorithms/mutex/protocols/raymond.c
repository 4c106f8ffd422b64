/* Raymond's protocol. The nodes form a tree in which each points towards the token. A node asks
 * that neighbour once for all who wait behind it, and passes the token on in the order asked.
 *
 * The tree is that of the routes to node 0, or among the terminals of switches a binary one. */
#include <hopstep/protocol.h>
#include <hopstep/vector.h>

enum { REQUEST, TOKEN };

typedef struct tree_node {
    hop_id holder;    /* the neighbour towards the token, or the node itself */
    bool asked;       /* the holder */
    hop_vector queue; /* of hop_id: the neighbours that have asked, and maybe the node itself */
    size_t served;    /* of those */
} tree_node;

static hop_id dequeue(tree_node *self)
{
    hop_id *const waiting = self->queue.items;
    const hop_id first = waiting[self->served++];
    if (2 * self->served >= self->queue.count) {
        self->queue.count -= self->served;
        memmove(waiting, waiting + self->served, self->queue.count * sizeof *waiting);
        self->served = 0;
    }
    return first;
}

/* After every event: passes on a free token, and asks for one that is needed. */
static void proceed(hop_peer *peer)
{
    tree_node *const self = peer->state;
    if (self->holder == peer->node && peer->phase != HOP_PEER_INSIDE && self->queue.count > 0) {
        self->holder = dequeue(self);
        self->asked = false;
        if (self->holder == peer->node)
            peer->enter(peer);
        else
            peer->send(peer, self->holder, &(hop_message){.type = TOKEN});
    }
    if (self->holder != peer->node && self->queue.count > 0 && !self->asked) {
        self->asked = true;
        peer->send(peer, self->holder, &(hop_message){.type = REQUEST});
    }
}

static void enqueue(hop_peer *peer, hop_id asker)
{
    hop_vector_append(peer->scope, &((tree_node *)peer->state)->queue, &asker, sizeof asker);
    proceed(peer);
}

static void start(hop_peer *peer)
{
    if (peer->node == 0)
        return;
    const hop_id next = peer->next_hop(peer, 0);
    ((tree_node *)peer->state)->holder = next != HOP_NO_NODE ? next : (peer->node - 1) / 2;
}

static void request(hop_peer *peer)
{
    enqueue(peer, peer->node);
}

static bool receive(hop_peer *peer, const hop_packet *packet)
{
    tree_node *const self = peer->state;
    if (packet->type == REQUEST) {
        enqueue(peer, packet->source);
        return true;
    }
    if (self->holder != packet->source || !self->asked)
        return false;
    self->holder = peer->node;
    proceed(peer);
    return true;
}

static hop_status plan(hop_run *run, void *data, hop_protocol_shape *shape)
{
    (void)run, (void)data;
    shape->state_size = sizeof(tree_node);
    return HOP_OK;
}

HOP_BUILTIN const hop_protocol raymond_protocol = {
    .size = sizeof(hop_protocol),
    .name = "raymond",
    .summary = "a token moves along a tree: at most twice its diameter in messages an access",
    .type_names = (const char *const[]){"REQUEST", "TOKEN", NULL},
    .answer_types = 1 << TOKEN,
    .answering = HOP_ANSWERS_RELAYED,
    .plan = plan,
    .start = start,
    .request = request,
    .release = proceed,
    .receive = receive,
};
