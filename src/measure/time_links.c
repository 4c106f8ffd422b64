/* A ping-pong or a stream between the ranks at the two ends of an edge, while the other ranks wait,
 * or streams over all edges at once. */
#include <inttypes.h>
#include <string.h>

#include <hopstep/bits.h>

#include "measure/functions.h"
#include "measure/ping_pong.h"

enum { LOCAL_ROUND_TRIPS = 8 }; /* in one sample, since a small copy is quicker than the clock */

/* What one record is about. */
typedef struct link_test {
    session *bench;
    const rank_pair *pairs;
    size_t pair_count;
    message_list list;
    exchange transport; /* of this pair alone, so that no other link can hold it up */
    uint64_t digest;
    json_t *figures, *native_figures;
    const char *timed;
} link_test;

timed_operation ping_pong_between(message_list *list, rank_pair pair, uint64_t bytes)
{
    const int rank = list->ranks->rank;
    const bool serves = rank == pair.ends[0], plays = serves || rank == pair.ends[1];
    for (int way = 0; plays && way < 2; way++) {
        messages_add(list, pair.ends[serves], way == serves, bytes);
        messages_add_wait(list);
    }
    /* The rank that answers reads the clock while its answer is on the way. */
    return (timed_operation){list,
                             messages_spoil,
                             plays ? messages_exchange : NULL,
                             .paces_itself = true,
                             .is_unclocked = serves,
                             .repeats = 2};
}

static hop_status time_and_check(link_test *self, timed_operation operation, json_t **figures)
{
    self->digest = 0;
    HOP_TRY(sample_operation(self->list.ranks, &self->bench->size, &operation, figures));
    return messages_check(&self->list, &self->digest);
}

static void spoil(void *user)
{
    messages_spoil(&((link_test *)user)->list);
}

static hop_status copy_locally(void *user)
{
    const native_message *const there = ((const link_test *)user)->list.messages.items;
    for (int way = 0; way < 2 * LOCAL_ROUND_TRIPS; way++)
        memcpy(there[1].data, there[0].data, (size_t)there->bytes);
    return HOP_OK;
}

/* A collective call needs all ranks, also those that have no part in it. */
static hop_status play_on_transport(void *user)
{
    link_test *const self = user;
    const native_message *const messages = self->list.messages.items;
    const size_t words = self->bench->size.bytes / sizeof(hop_word);
    for (size_t way = 0; way < 2; way++) {
        if (messages)
            *(messages[way].receives ? self->transport.in : self->transport.out) =
                (span){messages[way].data, words};
        exchange_spans(&self->transport, words);
    }
    return HOP_OK;
}

static hop_status time_transport(link_test *self, timed_operation operation)
{
    const comm *const ranks = self->list.ranks;
    const bool p2p = option_is(&self->bench->options, "transport", "p2p");
    uint64_t *const links_to = hop_alloc(ranks->scope, (size_t)ranks->size, sizeof *links_to);
    if (!links_to)
        return HOP_NO_RESOURCE;
    links_to[self->pairs->ends[ranks->rank == self->pairs->ends[0]]] = operation.run != NULL;
    HOP_TRY(
        exchange_open(ranks, p2p ? TRANSPORT_P2P : TRANSPORT_NEIGHBOR, links_to, &self->transport));
    self->timed = transport_calls(&self->bench->options);
    operation.is_unclocked |= !operation.run;
    operation.user = self;
    operation.reset = spoil;
    operation.run = play_on_transport;
    return time_and_check(self, operation, &self->figures);
}

static hop_status time_ping_pong(link_test *self)
{
    const hop_options *const options = &self->bench->options;
    const timed_operation bare =
        ping_pong_between(&self->list, *self->pairs, self->bench->size.bytes);
    HOP_TRY(messages_allocate(&self->list));
    if (self->pairs->ends[0] == self->pairs->ends[1]) {
        self->timed = "memcpy";
        return time_and_check(self,
                              (timed_operation){self, spoil, bare.run ? copy_locally : NULL,
                                                .paces_itself = true,
                                                .repeats = 2 * LOCAL_ROUND_TRIPS},
                              &self->figures);
    }
    self->timed = PING_PONG_CALLS;
    if (!link_uses_transport(options))
        return time_and_check(self, bare, &self->figures);
    if (hop_option_given(options, "native"))
        HOP_TRY(time_and_check(self, bare, &self->native_figures));
    return time_transport(self, bare);
}

/* Adds `count` messages for each stream that this rank receives, or sends. The lower rank of a pair
 * sends the stream, or with `backwards` the higher one. */
static void add_streams(link_test *self, bool receives, bool backwards, uint64_t count,
                        uint64_t bytes)
{
    const bool end = receives != backwards;
    for (const rank_pair *pair = self->pairs; pair < self->pairs + self->pair_count; pair++)
        for (uint64_t i = 0; pair->ends[end] == self->list.ranks->rank && i < count; i++)
            messages_add(&self->list, pair->ends[!end], receives, bytes);
}

/* As osu_bw and osu_bibw: a window of messages at once, the receives first, and one byte back if
 * nothing else goes. */
static hop_status time_streams(link_test *self)
{
    const hop_options *const options = &self->bench->options;
    const uint64_t window = hop_option_count(options, "window"), bytes = self->bench->size.bytes;
    const int ways = 1 + hop_option_given(options, "bidirectional");
    for (int receives = 1; receives >= 0; receives--)
        for (int backwards = 0; backwards < ways; backwards++)
            add_streams(self, receives, backwards, window, bytes);
    messages_add_wait(&self->list);
    for (int receives = 1; ways == 1 && receives >= 0; receives--)
        add_streams(self, receives, true, 1, 1);
    messages_add_wait(&self->list);
    HOP_TRY(messages_allocate(&self->list));
    /* Several pairs need a barrier, or the quick ones would finish and leave the network free. */
    const bool is_alone = self->pair_count == 1;
    const timed_operation operation = {
        &self->list,
        messages_spoil,
        is_alone && self->list.messages.count == 0 ? NULL : messages_exchange,
        .paces_itself = is_alone,
        .is_unclocked = is_alone && self->list.ranks->rank == self->pairs->ends[0],
        .repeats = (unsigned)window};
    self->timed = NONBLOCKING_CALLS;
    HOP_TRY(time_and_check(self, operation, &self->figures));
    const record rates = {self->list.ranks->scope, self->figures};
    const double messages =
        (double)self->pair_count * ways / json_number_value(json_at(rates.root, "median"));
    record_real(&rates, "bytes_per_second", messages * (double)bytes);
    record_real(&rates, "messages_per_second", messages);
    return HOP_OK;
}

static void record_links(const link_test *self, const record *out)
{
    const machine *const layout = self->list.ranks->machine;
    link_kind farthest = SAME_RANK;
    for (const rank_pair *pair = self->pairs; pair < self->pairs + self->pair_count; pair++)
        farthest =
            (link_kind)hop_max(farthest, link_kind_between(layout, pair->ends[0], pair->ends[1]));
    record_set(out, "digest", json_sprintf("%016" PRIx64, self->digest));
    record_timed(out, farthest, self->timed);
    if (self->native_figures) {
        record_set(out, "time.native", json_incref(self->native_figures));
        record_text(out, "machine.native_call", "MPI_Send");
    }
    if (hop_option_given(&self->bench->options, "all-links")) {
        record_count(out, "machine.link.pairs", self->pair_count);
        return;
    }
    const site_label *const one = &layout->labels[self->pairs->ends[0]];
    const site_label *const other = &layout->labels[self->pairs->ends[1]];
    record_set(out, "machine.link.ranks", json_pack("[ii]", one->launched_as, other->launched_as));
    record_set(out, "machine.link.hosts",
               json_pack("[oo]", json_user_text(one->host), json_user_text(other->host)));
}

static hop_status test_links(const comm *ranks, void *user)
{
    link_test *const self = user;
    session *const bench = self->bench;
    self->list = (message_list){ranks, .stream = hop_run_stream(&bench->run.run, "values")};
    HOP_TRY(bench->request->algorithm == bench_functions[LINK_FUNCTION] ? time_ping_pong(self)
                                                                        : time_streams(self));
    record out;
    HOP_TRY(trial_record(bench, &(record){ranks->scope, bench->run.run.record.root}, self->figures,
                         &out));
    if (ranks->rank == 0)
        record_links(self, &out);
    HOP_TRY(comm_agree(ranks));
    return bench->emit(bench->user, &out);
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
    if (bench->request->algorithm == bench_functions[LINK_FUNCTION] && has_inner_edge(net))
        mine[found++] = (rank_pair){{rank, rank}};
    for (int peer = 0; peer < net->exchange.peer_count; peer++)
        if (net->exchange.peers[peer] > rank)
            mine[found++] = (rank_pair){{rank, net->exchange.peers[peer]}};
    return comm_gather(bench->ranks, mine, found, sizeof *mine, pairs, count);
}

hop_status session_time_links(const comm *ranks, void *user)
{
    session *const bench = user;
    void *listed = NULL;
    size_t count = 0;
    HOP_TRY(session_set_up(ranks, bench));
    HOP_TRY(list_pairs(bench, &listed, &count));
    if (count == 0)
        return hop_fail(ranks->scope, HOP_BAD_INPUT, "no edge of %s joins two ranks",
                        bench->request->topology->spec);
    HOP_TRY(driver_execute(&bench->run));
    HOP_TRY(driver_finish(&bench->run));
    const rank_pair *const pairs = listed;
    if (hop_option_given(&bench->options, "all-links"))
        return in_own_scope(ranks, test_links, &(link_test){bench, pairs, .pair_count = count});
    bool timed[LINK_KINDS] = {false};
    for (const rank_pair *pair = pairs; pair < pairs + count; pair++) {
        const link_kind kind = link_kind_between(ranks->machine, pair->ends[0], pair->ends[1]);
        if (timed[kind] && (kind == SAME_RANK || !hop_option_given(&bench->options, "per-link")))
            continue;
        timed[kind] = true;
        HOP_TRY(in_own_scope(ranks, test_links, &(link_test){bench, pair, .pair_count = 1}));
    }
    return HOP_OK;
}
