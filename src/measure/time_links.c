/* Ping-pong between the ranks at the two ends of an edge, while the other ranks wait. */
#include <inttypes.h>

#include <hopstep/bits.h>

#include "algorithms/collectives/values.h"
#include "comm/native.h"
#include "measure/session.h"

enum { LOCAL_ROUND_TRIPS = 8 }; /* in one sample, since a small copy is quicker than the clock */

typedef struct rank_pair {
    int ends[2]; /* the first serves */
} rank_pair;

/* Each end has an input and an output. */
typedef struct rally {
    session *bench;
    rank_pair pair;
    size_t words;
    value_arrays values;
    exchange transport; /* of this pair alone, so that no other link can hold it up */
    uint64_t wrong, digest;
} rally;

static hop_word *value_of(const rally *self, hop_word *values, int end)
{
    return values + (size_t)end * self->words;
}

static int my_end(const rally *self)
{
    return self->bench->ranks->rank == self->pair.ends[1];
}

static void spoil(void *user)
{
    const rally *const self = user;
    values_spoil_outputs(&self->values, self->words);
}

static hop_status play_locally(void *user)
{
    const rally *const self = user;
    for (int way = 0; way < 2 * LOCAL_ROUND_TRIPS; way++)
        memcpy(value_of(self, self->values.outputs, !(way % 2)),
               value_of(self, self->values.inputs, way % 2), self->words * sizeof(hop_word));
    return HOP_OK;
}

static hop_status play(void *user)
{
    rally *const self = user;
    const int me = my_end(self);
    for (int sender = 0; sender < 2; sender++) {
        if (sender == me)
            self->transport.out[0] = (span){value_of(self, self->values.inputs, me), self->words};
        else
            self->transport.in[0] = (span){value_of(self, self->values.outputs, me), self->words};
        exchange_spans(&self->transport, self->words);
    }
    return HOP_OK;
}

/* A collective call needs all ranks, also those that have no part in it. */
static hop_status look_on(void *user)
{
    rally *const self = user;
    for (int sender = 0; sender < 2; sender++)
        exchange_spans(&self->transport, self->words);
    return HOP_OK;
}

static hop_status play_natively(void *user)
{
    const rally *const self = user;
    const int me = my_end(self);
    native_ping_pong(self->bench->ranks, self->pair.ends[!me], me == 0,
                     value_of(self, self->values.inputs, me),
                     value_of(self, self->values.outputs, me), (int)self->words);
    return HOP_OK;
}

/* Collective. Every rank has drawn both inputs, and an end must have got the other's. */
static hop_status time_and_check(rally *self, const comm *ranks, timed_operation operation,
                                 json_t **figures)
{
    operation.user = self;
    operation.reset = spoil;
    operation.paces_itself = true;
    HOP_TRY(sample_operation(ranks, &self->bench->size, &operation, figures));
    uint64_t verdict[2] = {0}; /* wrong words, and the digest */
    for (int end = 0; end < 2; end++) {
        const hop_word *const got = value_of(self, self->values.outputs, end);
        const hop_word *const sent = value_of(self, self->values.inputs, !end);
        for (size_t i = 0; i < self->words && self->pair.ends[end] == ranks->rank; i++) {
            verdict[0] += got[i] != sent[i];
            verdict[1] += hop_hash((size_t)end * self->words + i, got[i]);
        }
    }
    HOP_TRY(comm_reduce(ranks, HOP_SUM, verdict, HOP_COUNT_OF(verdict)));
    self->wrong += verdict[0];
    self->digest = verdict[1];
    return HOP_OK;
}

static hop_status time_between_ranks(rally *self, const comm *ranks, json_t **figures,
                                     json_t **native_figures)
{
    const int *const ends = self->pair.ends;
    const bool plays = ranks->rank == ends[0] || ranks->rank == ends[1];
    uint64_t *const links_to = hop_alloc(ranks->scope, (size_t)ranks->size, sizeof *links_to);
    if (!links_to)
        return HOP_NO_RESOURCE;
    links_to[ends[!my_end(self)]] = plays;
    const hop_options *const options = &self->bench->options;
    const bool p2p = option_is(options, "transport", "p2p");
    HOP_TRY(
        exchange_open(ranks, p2p ? TRANSPORT_P2P : TRANSPORT_NEIGHBOR, links_to, &self->transport));
    if (hop_option_given(options, "native"))
        HOP_TRY(time_and_check(self, ranks,
                               (timed_operation){.run = plays ? play_natively : NULL, .repeats = 2},
                               native_figures));
    return time_and_check(self, ranks,
                          (timed_operation){.run = plays ? play : look_on, .repeats = 2}, figures);
}

static void record_rally(const rally *self, const record *out)
{
    const machine *const layout = self->bench->ranks->machine;
    const int *const ends = self->pair.ends;
    const site_label *const one = &layout->labels[ends[0]], *const other = &layout->labels[ends[1]];
    record_flag(out, "verified", self->wrong == 0);
    record_set(out, "digest", json_sprintf("%016" PRIx64, self->digest));
    record_text(out, "machine.engine", "direct");
    record_text(out, "machine.link.kind",
                link_kind_name(link_kind_between(layout, ends[0], ends[1])));
    record_set(out, "machine.link.ranks", json_pack("[ii]", one->launched_as, other->launched_as));
    record_set(out, "machine.link.hosts",
               json_pack("[oo]", json_user_text(one->host), json_user_text(other->host)));
}

static hop_status time_pair(const comm *ranks, void *user)
{
    rally *const self = user;
    session *const bench = self->bench;
    const int *const ends = self->pair.ends;
    json_t *figures = NULL, *native_figures = NULL;
    if (ends[0] != ends[1])
        HOP_TRY(time_between_ranks(self, ranks, &figures, &native_figures));
    else
        HOP_TRY(
            time_and_check(self, ranks,
                           (timed_operation){.run = ranks->rank == ends[0] ? play_locally : NULL,
                                             .repeats = 2 * LOCAL_ROUND_TRIPS},
                           &figures));
    record out;
    HOP_TRY(trial_record(&(record){ranks->scope, bench->run.run.record.root}, &bench->size, figures,
                         &out));
    if (ranks->rank == 0)
        record_rally(self, &out);
    if (native_figures) {
        record_set(&out, "time.native", json_incref(native_figures));
        record_text(&out, "machine.native_call", "MPI_Send");
    }
    HOP_TRY(comm_agree(ranks));
    HOP_TRY(bench->emit(bench->user, &out));
    if (self->wrong > 0 && ranks->rank == 0)
        return hop_fail(ranks->scope, HOP_FAILED,
                        "%" PRIu64 " words went wrong between the ranks %d and %d", self->wrong,
                        ranks->machine->labels[ends[0]].launched_as,
                        ranks->machine->labels[ends[1]].launched_as);
    return HOP_OK;
}

static bool has_inner_edge(const network *net)
{
    for (size_t index = 0; index < net->placement.local_count; index++) {
        const hop_id node = placement_node(&net->placement, index);
        for (hop_port port = 0; port < topology_ports(net->topology, node); port++) {
            const hop_id other = topology_neighbor(net->topology, node, port);
            if (other != HOP_NO_NODE &&
                placement_locate(&net->placement, other).rank == net->placement.rank)
                return true;
        }
    }
    return false;
}

/* Collective. All pairs of ranks that an edge joins, in ascending order. */
static hop_status list_pairs(session *bench, void **pairs, size_t *count)
{
    const network *const net = &bench->run.run.network;
    const int rank = bench->ranks->rank;
    rank_pair *const mine =
        hop_alloc(bench->ranks->scope, (size_t)net->exchange.peer_count + 1, sizeof *mine);
    if (!mine)
        return HOP_NO_RESOURCE;
    size_t found = 0;
    if (has_inner_edge(net))
        mine[found++] = (rank_pair){{rank, rank}};
    for (int peer = 0; peer < net->exchange.peer_count; peer++)
        if (net->exchange.peers[peer] > rank)
            mine[found++] = (rank_pair){{rank, net->exchange.peers[peer]}};
    return comm_gather(bench->ranks, mine, found, sizeof *mine, pairs, count);
}

hop_status session_time_links(session *bench)
{
    rally game = {.bench = bench, .words = bench->size.words};
    void *listed = NULL;
    size_t count = 0;
    HOP_TRY(list_pairs(bench, &listed, &count));
    HOP_TRY(driver_execute(&bench->run));
    HOP_TRY(driver_finish(&bench->run));
    HOP_TRY(values_allocate(bench->ranks->scope, 2, 2, game.words, &game.values));
    hop_random_fill(hop_run_stream(&bench->run.run, "values"), 0, 0, game.values.inputs,
                    2 * game.words);
    bool timed[LINK_KINDS] = {false};
    for (size_t i = 0; i < count; i++) {
        game.pair = ((const rank_pair *)listed)[i];
        const link_kind kind =
            link_kind_between(bench->ranks->machine, game.pair.ends[0], game.pair.ends[1]);
        if (timed[kind] && (kind == SAME_RANK || !hop_option_given(&bench->options, "per-link")))
            continue;
        timed[kind] = true;
        HOP_TRY(in_own_scope(bench->ranks, time_pair, &game));
    }
    return HOP_OK;
}
