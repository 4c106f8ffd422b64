/* The graph of the ranks, and spans of known length on it. */
#include <string.h>

#include "base/bits.h"
#include "comm/channel.h"

/* Longer spans cross in chunks, so the staging buffers stay small and in cache. */
enum { STAGING_WORDS = 1 << 18, LEAST_CHUNK = 1 << 12 };

static hop_status list_peers(exchange *x, const uint64_t *links_to)
{
    hop_scope *const scope = x->ranks->scope;
    const size_t size = (size_t)x->ranks->size;
    x->peers = hop_alloc(scope, size, sizeof *x->peers);
    x->peer_of = hop_alloc(scope, size, sizeof *x->peer_of);
    x->links = hop_alloc(scope, size, sizeof *x->links);
    HOP_TRY(scope->status);
    for (int rank = 0; rank < x->ranks->size; rank++) {
        x->peer_of[rank] = links_to[rank] > 0 ? x->peer_count : -1;
        if (links_to[rank] == 0)
            continue;
        x->links[x->peer_count] = links_to[rank];
        x->peers[x->peer_count++] = rank;
        x->most_links = max_u64(x->most_links, links_to[rank]);
    }
    return HOP_OK;
}

static side allocate_side(hop_scope *scope, size_t peers, size_t chunk)
{
    return (side){hop_alloc(scope, peers * chunk, sizeof(hop_word)),
                  hop_alloc(scope, peers, sizeof(int)), hop_alloc(scope, peers, sizeof(int))};
}

static hop_status allocate_buffers(exchange *x)
{
    hop_scope *const scope = x->ranks->scope;
    struct channel *const channel = x->channel;
    const size_t peers = (size_t)x->peer_count;
    x->out = hop_alloc(scope, peers, sizeof *x->out);
    x->in = hop_alloc(scope, peers, sizeof *x->in);
    x->outbox = hop_alloc(scope, peers, sizeof *x->outbox);
    x->inbox = hop_alloc(scope, peers, sizeof *x->inbox);
    channel->sent = allocate_side(scope, peers, channel->chunk);
    channel->received = allocate_side(scope, peers, channel->chunk);
    channel->zeros = hop_alloc(scope, peers, sizeof *channel->zeros);
    channel->requests = hop_alloc(scope, 2 * peers, sizeof(MPI_Request));
    return scope->status;
}

static void create_graph(const exchange *x)
{
    /* Real weights, since MPI_UNWEIGHTED is a pointer that compilers warn of. No reordering:
     * the placement has already chosen, and Open MPI's reordering is unreliable. */
    int *const weights = x->channel->sent.counts;
    for (int peer = 0; peer < x->peer_count; peer++)
        weights[peer] = 1;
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
    uint64_t most[] = {x->most_links, (uint64_t)x->peer_count, x->peer_count < ranks->size - 1};
    HOP_TRY(comm_reduce(ranks, HOP_MAX, most, COUNT_OF(most)));
    x->most_links = most[0];
    *x->channel = (struct channel){
        .how = how,
        .complete = !most[2],
        .chunk = max_u64(STAGING_WORDS / max_u64(most[1], 1), LEAST_CHUNK),
    };
    HOP_TRY(allocate_buffers(x));
    HOP_TRY(comm_free_with_scope(ranks->scope, &x->channel->graph));
    HOP_TRY(comm_agree(ranks));
    if (x->most_links > 0)
        create_graph(x);
    return HOP_OK;
}

void channel_move_point_to_point(const exchange *x, const hop_word *from, hop_word *to)
{
    const struct channel *const channel = x->channel;
    const side *const sent = &channel->sent, *const received = &channel->received;
    int posted = 0;
    for (int peer = 0; peer < x->peer_count; peer++)
        if (received->counts[peer] > 0)
            MPI_Irecv(to + received->offsets[peer], received->counts[peer], MPI_UINT64_T,
                      x->peers[peer], 0, channel->graph, &channel->requests[posted++]);
    for (int peer = 0; peer < x->peer_count; peer++)
        if (sent->counts[peer] > 0)
            MPI_Isend(from + sent->offsets[peer], sent->counts[peer], MPI_UINT64_T, x->peers[peer],
                      0, channel->graph, &channel->requests[posted++]);
    for (int i = 0; i < posted; i++)
        MPI_Wait(&channel->requests[i], MPI_STATUS_IGNORE);
}

/* Sets the counts and offsets of the chunk that begins `done` words into each span. Returns the
 * buffer for MPI: the span itself where only one has words left, else the staging buffer. */
static hop_word *lay_out_chunk(const exchange *x, const span *spans, size_t done, const side *half)
{
    hop_word *only = NULL;
    int total = 0;
    for (int peer = 0; peer < x->peer_count; peer++) {
        const size_t left = spans[peer].count - min_u64(spans[peer].count, done);
        half->counts[peer] = (int)min_u64(left, x->channel->chunk);
        half->offsets[peer] = left > 0 ? total : 0;
        if (left > 0)
            only = total == 0 && spans[peer].words ? spans[peer].words + done : NULL;
        total += half->counts[peer];
    }
    return only ? only : half->staging;
}

static void move_chunk(const exchange *x, size_t done)
{
    const struct channel *const channel = x->channel;
    const side *const sent = &channel->sent, *const received = &channel->received;
    hop_word *const from = lay_out_chunk(x, x->out, done, sent);
    hop_word *const to = lay_out_chunk(x, x->in, done, received);
    for (int peer = 0; from == sent->staging && peer < x->peer_count; peer++)
        if (sent->counts[peer] > 0)
            memcpy(from + sent->offsets[peer], x->out[peer].words + done,
                   (size_t)sent->counts[peer] * sizeof(hop_word));

    if (channel->how == TRANSPORT_P2P)
        channel_move_point_to_point(x, from, to);
    else
        MPI_Neighbor_alltoallv(from, sent->counts, sent->offsets, MPI_UINT64_T, to,
                               received->counts, received->offsets, MPI_UINT64_T, channel->graph);

    /* A span without memory belongs to an inbox that could not grow; its words are dropped. */
    for (int peer = 0; to == received->staging && peer < x->peer_count; peer++)
        if (received->counts[peer] > 0 && x->in[peer].words)
            memcpy(x->in[peer].words + done, to + received->offsets[peer],
                   (size_t)received->counts[peer] * sizeof(hop_word));
}

void channel_move_spans(const exchange *x, size_t longest)
{
    for (size_t done = 0; done < longest; done += x->channel->chunk)
        move_chunk(x, done);
    for (int peer = 0; peer < x->peer_count; peer++)
        x->out[peer] = x->in[peer] = (span){0};
}

unsigned channel_timing_weight(exchange *x, bool small)
{
    enum { ALWAYS_TIMED = 1024, SAMPLE = 17 };
    if (x->untimed > 0 && small) {
        x->untimed--;
        return 0;
    }
    if (!small || x->log || ++x->small_exchanges <= ALWAYS_TIMED)
        return 1;
    x->untimed = SAMPLE - 1;
    return SAMPLE;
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

void exchange_spans(exchange *x, size_t longest)
{
    if (x->most_links == 0)
        return;
    const unsigned weight = channel_timing_weight(x, longest <= SHORT_MESSAGE);
    const double start = weight ? seconds_now() : 0;
    channel_move_spans(x, longest);
    if (weight)
        channel_note_time(x, start, weight);
}
