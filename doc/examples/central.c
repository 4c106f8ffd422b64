/* A protocol for mutual exclusion: node 0 keeps the lock, and grants it in the order of arrival. */
#include <hopstep/plugin.h>
#include <hopstep/protocol.h>
#include <hopstep/vector.h>

enum { REQUEST, GRANT, RELEASE };
enum { KEEPER = 0 };

/* A node's state; only the keeper uses it. */
typedef struct keeper {
    hop_vector requesters; /* of hop_id, in the order of their requests */
    size_t released;       /* how many of them have left again */
} keeper;

static hop_status plan(hop_run *run, void *data, hop_protocol_shape *shape)
{
    (void)run, (void)data;
    shape->state_size = sizeof(keeper);
    return HOP_OK;
}

static void request(hop_peer *peer)
{
    peer->send(peer, KEEPER, &(hop_message){.type = REQUEST});
}

static void release(hop_peer *peer)
{
    peer->send(peer, KEEPER, &(hop_message){.type = RELEASE});
}

static void grant_next(hop_peer *peer)
{
    const keeper *const self = peer->state;
    const hop_id *const requesters = self->requesters.items;
    if (self->released < self->requesters.count)
        peer->send(peer, requesters[self->released], &(hop_message){.type = GRANT});
}

static bool receive(hop_peer *peer, const hop_packet *packet)
{
    keeper *const self = peer->state;
    if (packet->type == GRANT) {
        peer->enter(peer);
    } else if (packet->type == RELEASE) {
        self->released++;
        grant_next(peer);
    } else {
        const bool is_free = self->released == self->requesters.count;
        hop_vector_append(peer->scope, &self->requesters, &packet->source, sizeof(hop_id));
        if (is_free)
            grant_next(peer);
    }
    return true;
}

static const hop_protocol central = {
    .size = sizeof central,
    .name = "central",
    .summary = "ask node 0: 3 messages an access",
    .type_names = (const char *const[]){"REQUEST", "GRANT", "RELEASE", NULL},
    .answer_types = 1 << GRANT,
    .plan = plan,
    .request = request,
    .release = release,
    .receive = receive,
};

static const hop_protocol *const protocols[] = {&central, NULL};
HOP_PLUGIN(.protocols = protocols);
