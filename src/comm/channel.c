#include "comm/channel.h"

#include <limits.h>

#include <hopstep/bits.h>

static hop_status list_peers(exchange *x, const uint64_t *links_to)
{
    hop_scope *const scope = x->ranks->scope;
    const size_t size = (size_t)x->ranks->size;
    size_t peers = 0;
    for (size_t rank = 0; rank < size; rank++)
        peers += links_to[rank] > 0;
    x->peers = hop_alloc(scope, peers, sizeof *x->peers);
    x->peer_of = hop_alloc(scope, size, sizeof *x->peer_of);
    x->links = hop_alloc(scope, peers, sizeof *x->links);
    HOP_TRY(scope->status);
    for (int rank = 0; rank < x->ranks->size; rank++) {
        x->peer_of[rank] = links_to[rank] > 0 ? x->peer_count : -1;
        if (links_to[rank] == 0)
            continue;
        x->links[x->peer_count] = links_to[rank];
        x->peers[x->peer_count++] = rank;
        x->most_links = hop_max(x->most_links, links_to[rank]);
    }
    return HOP_OK;
}

static side allocate_side(hop_scope *scope, size_t peers)
{
    return (side){hop_alloc(scope, peers * LONGEST_SLOT, sizeof(hop_word)),
                  hop_alloc(scope, peers, sizeof(int)), hop_alloc(scope, peers, sizeof(MPI_Aint))};
}

static hop_status allocate_buffers(exchange *x)
{
    hop_scope *const scope = x->ranks->scope;
    struct channel *const channel = x->channel;
    const size_t peers = (size_t)x->peer_count;
    x->out = hop_alloc(scope, peers, sizeof *x->out);
    x->in = hop_alloc(scope, peers, sizeof *x->in);
    x->outbox = hop_alloc(scope, peers, sizeof *x->outbox);
    x->received = hop_alloc(scope, peers, sizeof *x->received);
    channel->sent = allocate_side(scope, peers);
    channel->received = allocate_side(scope, peers);
    channel->types = hop_alloc(scope, peers, sizeof(MPI_Datatype));
    channel->requests = hop_alloc(scope, 2 * peers + 1, sizeof(MPI_Request));
    return scope->status;
}

static void create_graph(const exchange *x)
{
    /* Real weights, since MPI_UNWEIGHTED is a pointer that compilers warn of. No reordering:
     * the placement has already chosen, and Open MPI's reordering is unreliable. */
    int *const weights = x->channel->sent.counts;
    for (int peer = 0; peer < x->peer_count; peer++) {
        weights[peer] = 1;
        x->channel->types[peer] = MPI_UINT64_T;
    }
    MPI_Dist_graph_create_adjacent(x->ranks->handle, x->peer_count, x->peers, weights,
                                   x->peer_count, x->peers, weights, MPI_INFO_NULL, 0,
                                   &x->channel->graph);
}

hop_status exchange_open(const comm *ranks, transport how, const uint64_t *links_to, exchange *x)
{
    *x = (exchange){.ranks = ranks, .channel = hop_alloc(ranks->scope, 1, sizeof *x->channel)};
    if (!x->channel)
        return HOP_NO_RESOURCE;
    HOP_TRY(list_peers(x, links_to));
    uint64_t most[] = {x->most_links, x->peer_count < ranks->size - 1};
    HOP_TRY(comm_reduce(ranks, HOP_MAX, most, HOP_COUNT_OF(most)));
    x->most_links = most[0];
    *x->channel = (struct channel){.how = how, .complete = !most[1]};
    HOP_TRY(allocate_buffers(x));
    HOP_TRY(comm_free_with_scope(ranks->scope, &x->channel->graph));
    HOP_TRY(comm_agree(ranks));
    if (x->most_links > 0)
        create_graph(x);
    return HOP_OK;
}

void channel_wait(const exchange *x)
{
    struct channel *const channel = x->channel;
    for (int i = 0; i < channel->request_count; i++)
        MPI_Wait(&channel->requests[i], MPI_STATUS_IGNORE);
    channel->request_count = 0;
}

static hop_word *words_for(const side *half, int peer)
{
    return (hop_word *)((char *)half->slots + half->offsets[peer]);
}

/* Sends and receives what the two sides describe, as the collective would. For why the sends come
 * first, see native_start. */
static void start_point_to_point(const exchange *x)
{
    struct channel *const channel = x->channel;
    const side *const sent = &channel->sent, *const received = &channel->received;
    for (int peer = 0; peer < x->peer_count; peer++)
        if (sent->counts[peer] > 0)
            MPI_Isend(words_for(sent, peer), sent->counts[peer], MPI_UINT64_T, x->peers[peer], 0,
                      channel->graph, &channel->requests[channel->request_count++]);
    for (int peer = 0; peer < x->peer_count; peer++)
        if (received->counts[peer] > 0)
            MPI_Irecv(words_for(received, peer), received->counts[peer], MPI_UINT64_T,
                      x->peers[peer], 0, channel->graph,
                      &channel->requests[channel->request_count++]);
}

static HOP_NEVER_INLINE void move_slots_point_to_point(const exchange *x, int words)
{
    const side *const sent = &x->channel->sent, *const received = &x->channel->received;
    for (int peer = 0; peer < x->peer_count; peer++) {
        sent->counts[peer] = received->counts[peer] = words;
        sent->offsets[peer] = received->offsets[peer] =
            (MPI_Aint)peer * words * (MPI_Aint)sizeof(hop_word);
    }
    start_point_to_point(x);
    channel_wait(x);
}

void channel_move_slots(const exchange *x, int words)
{
    const struct channel *const channel = x->channel;
    if (channel->how == TRANSPORT_P2P)
        move_slots_point_to_point(x, words);
    else
        MPI_Neighbor_alltoall(channel->sent.slots, words, MPI_UINT64_T, channel->received.slots,
                              words, MPI_UINT64_T, channel->graph);
}

/* Describes the spans where they lie, so that nothing is copied into a common buffer. */
static void take_spans(const exchange *x, span *spans, const side *half)
{
    for (int peer = 0; peer < x->peer_count; peer++) {
        span *const rest = &spans[peer];
        const size_t count = hop_min(rest->count, INT_MAX);
        half->counts[peer] = (int)count;
        half->offsets[peer] =
            count > 0 ? (MPI_Aint)((uintptr_t)rest->words - (uintptr_t)half->slots) : 0;
        *rest = count < rest->count ? (span){rest->words + count, rest->count - count} : (span){0};
    }
}

void channel_move_spans(const exchange *x, bool waits)
{
    struct channel *const channel = x->channel;
    const side *const sent = &channel->sent, *const received = &channel->received;
    take_spans(x, x->out, sent);
    take_spans(x, x->in, received);
    if (channel->how == TRANSPORT_P2P)
        start_point_to_point(x);
    else if (waits)
        MPI_Neighbor_alltoallw(sent->slots, sent->counts, sent->offsets, channel->types,
                               received->slots, received->counts, received->offsets, channel->types,
                               channel->graph);
    else
        MPI_Ineighbor_alltoallw(sent->slots, sent->counts, sent->offsets, channel->types,
                                received->slots, received->counts, received->offsets,
                                channel->types, channel->graph,
                                &channel->requests[channel->request_count++]);
    if (waits)
        channel_wait(x);
}

void channel_note_time(exchange *x, double start, unsigned weight)
{
    const double end = seconds_now();
    x->seconds += weight * (end - start);
    if (!x->log)
        return;
    if (x->log->count + 2 <= x->log->capacity) {
        x->log->times[x->log->count] = start;
        x->log->times[x->log->count + 1] = end;
    }
    x->log->count += 2;
}
