/* A ping-pong between every two hosts, in the rounds of a tournament, and the verdict on them. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include <hopstep/bits.h>

#include "base/text.h"
#include "measure/ping_pong.h"
#include "measure/statistics.h"

typedef struct tournament {
    session *bench;
    int *players;     /* the lowest rank of each host; on a single host, all ranks */
    size_t count, me; /* `me` is `count` on a rank that only looks on */
    bool of_hosts;
    /* Each pair's median and its interval, by pair_index, in one block. */
    double *seconds, *lows, *highs;
    double usual; /* the time of a good pair */
    double limit; /* only pairs above it are played, and are slow in the end */
    size_t round;
    uint64_t digest;
} tournament;

static size_t pair_index(size_t one, size_t other)
{
    const size_t high = hop_max(one, other);
    return high * (high - 1) / 2 + hop_min(one, other);
}

static size_t pair_count(const tournament *self)
{
    return pair_index(self->count, 0);
}

/* By the whole interval, since a disturbance only ever adds time. */
static bool is_slow(const tournament *self, size_t one, size_t other)
{
    return one != other && self->lows[pair_index(one, other)] > self->limit;
}

static hop_status choose_players(tournament *self)
{
    const comm *const ranks = self->bench->ranks;
    const site *const sites = ranks->machine->sites;
    self->players = hop_alloc(ranks->scope, (size_t)ranks->size, sizeof *self->players);
    HOP_TRY(ranks->scope->status);
    for (int rank = 0; rank < ranks->size; rank++)
        self->of_hosts |= sites[rank].host > 0;
    for (int rank = 0; rank < ranks->size; rank++)
        if (!self->of_hosts || (size_t)sites[rank].host == self->count)
            self->players[self->count++] = rank;
    while (self->me < self->count && self->players[self->me] != ranks->rank)
        self->me++;
    self->seconds = hop_alloc(ranks->scope, 3 * pair_count(self), sizeof *self->seconds);
    HOP_TRY(ranks->scope->status);
    self->lows = self->seconds + pair_count(self);
    self->highs = self->lows + pair_count(self);
    for (size_t i = 0; i < 3 * pair_count(self); i++)
        self->seconds[i] = INFINITY;
    return HOP_OK;
}

/* In round r those meet whose numbers add up to r, modulo an odd number of rounds. The one who
 * would meet himself meets the last player, if their number is even, and otherwise rests. */
static size_t round_count(const tournament *self)
{
    return (self->count - 1) | 1;
}

static size_t opponent_of(const tournament *self, size_t player)
{
    const size_t rounds = round_count(self);
    if (player == rounds)
        return self->round * (rounds + 1) / 2 % rounds;
    const size_t other = (self->round + rounds - player) % rounds;
    return other == player && rounds < self->count ? rounds : other;
}

static hop_status play_round(const comm *ranks, void *user)
{
    tournament *const self = user;
    const trial *const size = &self->bench->size;
    const size_t me = self->me, other = me < self->count ? opponent_of(self, me) : me;
    const bool plays = is_slow(self, me, other);
    const rank_pair pair =
        plays ? (rank_pair){{self->players[hop_min(me, other)], self->players[hop_max(me, other)]}}
              : (rank_pair){{-1, -1}};
    message_list list = {ranks, .stream = hop_run_stream(&self->bench->run.run, "values")};
    const timed_operation operation = ping_pong_between(&list, pair, size->bytes);
    double *const samples = hop_alloc(ranks->scope, size->iterations, sizeof *samples);
    HOP_TRY(messages_allocate(&list));
    HOP_TRY(take_samples(ranks, size, &operation, samples));
    if (plays && me > other) {
        const summary times = summarize(samples, size->iterations);
        const size_t at = pair_index(me, other);
        self->seconds[at] = fmin(self->seconds[at], times.median);
        self->lows[at] = fmin(self->lows[at], times.ci_low);
        self->highs[at] = fmin(self->highs[at], times.ci_high);
    }
    uint64_t of_second_games = 0;
    return messages_check(&list, self->limit > 0 ? &of_second_games : &self->digest);
}

/* A good pair is one that a tenth of the pairs beat, so that most hosts may be slow. */
static hop_status find_limit(tournament *self)
{
    hop_scope *const scope = self->bench->ranks->scope;
    double *const sorted = hop_alloc(scope, pair_count(self), sizeof *sorted);
    if (!sorted)
        return HOP_NO_RESOURCE;
    median_of(memcpy(sorted, self->seconds, pair_count(self) * sizeof *sorted), pair_count(self));
    self->usual = sorted[pair_count(self) / 10];
    self->limit = self->usual * hop_option_real(&self->bench->options, "slow-factor");
    hop_free(scope, sorted);
    return HOP_OK;
}

static hop_status play_slow_pairs(tournament *self)
{
    const comm *const ranks = self->bench->ranks;
    for (self->round = 0; self->round < round_count(self); self->round++) {
        bool has_game = false;
        for (size_t player = 0; player < self->count; player++)
            has_game |= is_slow(self, player, opponent_of(self, player));
        if (has_game)
            HOP_TRY(in_own_scope(ranks, play_round, self));
    }
    HOP_TRY(comm_reduce_reals(ranks, HOP_MIN, self->seconds, 3 * pair_count(self)));
    return find_limit(self);
}

/* A new value. */
static json_t *name_of(const tournament *self, size_t player)
{
    const site_label *const label = &self->bench->ranks->machine->labels[self->players[player]];
    char name[sizeof label->host + 16];
    snprintf(name, sizeof name, self->of_hosts ? "%s" : "%s:%d", label->host, label->launched_as);
    return json_user_text(name);
}

/* A host is slow if all its links are. */
static void record_player(const tournament *self, size_t player, const record *out)
{
    hop_scope *const scope = out->scope;
    json_t *const row = json_array();
    size_t slow_links = 0;
    for (size_t other = 0; other < self->count; other++) {
        const double seconds = other == player ? 0 : self->seconds[pair_index(player, other)];
        json_push(scope, row, other == player ? json_null() : json_real(seconds));
        slow_links += is_slow(self, player, other);
        if (other > player && is_slow(self, player, other))
            json_push(scope, json_at(out->root, "result.slow_links"),
                      json_pack("{so so sf sf}", "from", name_of(self, player), "to",
                                name_of(self, other), "seconds", seconds, "ratio",
                                seconds / self->usual));
    }
    json_push(scope, json_at(out->root, "time.pairs"), row);
    json_push(scope, json_at(out->root, "machine.link.hosts"), name_of(self, player));
    if (slow_links == self->count - 1)
        json_push(scope, json_at(out->root, "result.slow_hosts"), name_of(self, player));
}

/* A job's log should be enough to drain a host. */
static void warn_of_slow_links(const tournament *self, const record *out, double slowest)
{
    enum { MOST_NAMED = 8 };
    const size_t links = json_array_size(json_at(out->root, "result.slow_links"));
    const json_t *const hosts = json_at(out->root, "result.slow_hosts");
    const char *names = "";
    for (size_t i = 0; names && i < hop_min(json_array_size(hosts), MOST_NAMED + 1); i++)
        names = hop_format(out->scope, "%s%s %s", names, i ? "," : "; slow hosts:",
                           i < MOST_NAMED ? json_string_value(json_array_get(hosts, i)) : "...");
    if (links > 0 && names)
        hop_warn(out->scope, "%zu slow link%s at %" PRIu64 " bytes, by a factor of up to %.1f%s",
                 links, plural(links), self->bench->size.bytes, slowest / self->usual, names);
}

static void record_verdict(const tournament *self, const record *out)
{
    static const char *const lists[] = {"result.slow_hosts", "result.slow_links", "time.pairs",
                                        "machine.link.hosts"};
    size_t slowest = 0;
    for (size_t i = 0; i < pair_count(self); i++)
        slowest = self->seconds[i] > self->seconds[slowest] ? i : slowest;
    record_set(out, "digest", json_sprintf("%016" PRIx64, self->digest));
    record_timed(out, self->of_hosts ? OTHER_HOST : SAME_HOST, PING_PONG_CALLS);
    record_count(out, "machine.link.rounds", round_count(self));
    record_real(out, "time.good_pair", self->usual);
    record_real(out, "time.slowest_pair.median", self->seconds[slowest]);
    record_real(out, "time.slowest_pair.ci_low", self->lows[slowest]);
    record_real(out, "time.slowest_pair.ci_high", self->highs[slowest]);
    for (size_t i = 0; i < HOP_COUNT_OF(lists); i++)
        record_set(out, lists[i], json_array());
    for (size_t player = 0; player < self->count; player++)
        record_player(self, player, out);
    warn_of_slow_links(self, out, self->seconds[slowest]);
}

/* The figures of `time` are those of the pairs' medians. */
static hop_status emit_verdict(const tournament *self)
{
    session *const bench = self->bench;
    const trial pairs = {bench->size.bytes, .iterations = pair_count(self)};
    double *const medians = hop_alloc(bench->ranks->scope, pair_count(self), sizeof *medians);
    json_t *figures = NULL;
    record out;
    if (!medians)
        return HOP_NO_RESOURCE;
    memcpy(medians, self->seconds, pair_count(self) * sizeof *medians);
    HOP_TRY(figures_of(bench->ranks, &pairs, medians, &figures));
    HOP_TRY(trial_record(bench, &bench->run.run.record, figures, &out));
    if (bench->ranks->rank == 0)
        record_verdict(self, &out);
    HOP_TRY(comm_agree(bench->ranks));
    return bench->emit(bench->user, &out);
}

hop_status session_time_all_pairs(const comm *ranks, void *user)
{
    tournament self = {.bench = user};
    HOP_TRY(session_set_up(ranks, self.bench));
    HOP_TRY(driver_execute(&self.bench->run));
    HOP_TRY(driver_finish(&self.bench->run));
    HOP_TRY(choose_players(&self));
    HOP_TRY(play_slow_pairs(&self));
    HOP_TRY(play_slow_pairs(&self)); /* a second chance, with few others on the network */
    return emit_verdict(&self);
}
