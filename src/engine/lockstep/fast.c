/* The fast lockstep executor. States lie in one array in the order of their nodes, and a packet
 * between two nodes of a rank is read where it lies. Runs of operations that stay on the rank
 * are applied to one block after another, so that a block is finished while it is in cache. */
#include <string.h>

#include <hopstep/bits.h>

#include "engine/lockstep/executors.h"

enum {
    TILE_WORDS = 1 << 11,  /* half of a small first-level cache */
    CHUNK_WORDS = 1 << 15, /* of states from another rank, combined while in the second level */
    PROGRESS_LEVEL = 20
};

/* A move, in terms of positions. */
typedef struct array_move {
    const hop_operation *operation; /* the program's, or NULL */
    hop_operation rotated;          /* as seen where it is done */
    unsigned rotation;              /* of the columns there */
    int turn;                       /* +1 to shuffle before it, -1 to unshuffle after it */
    bool relocates, crosses_ranks;
    uint64_t moved, crossed; /* packets that reached this rank: whole states, and partners' */
} array_move;

typedef struct pass {
    const lockstep *program;
    hop_columns *columns;
    hop_id_range mine;
    size_t chunk;       /* in states */
    hop_word *copy;     /* of one partner's words */
    hop_word *received; /* a chunk for each peer that may send in one move */
    hop_word *spare;    /* for rotations */
    double pairs_done, pairs_in_all;
} pass;

hop_id_range columns_range(const hop_columns *columns, int rank)
{
    const placement *const where = &columns->network->placement;
    if (where->ranks == 1)
        return (hop_id_range){0, hop_power_of_2(columns->dimension)};
    return (hop_id_range){where->bounds[rank], where->bounds[rank + 1]};
}

/* The bits in which some rank's range begins. */
static hop_id boundary_bits(const placement *where)
{
    hop_id bits = 0;
    for (int rank = 1; rank < where->ranks; rank++)
        bits |= placement_bound(where->period, where->ranks, rank);
    return bits;
}

bool lockstep_fits_fast(const network *net)
{
    const hop_topology *const topology = net->topology;
    const hop_normal_host *const host = topology->extras->normal;
    if (!host || net->placement.ranks == 1)
        return host != NULL;
    /* A shuffle that crosses on the way is done as a shuffle and an exchange of adjacent
     * positions. Those are not neighbours, so they must share a rank. */
    const bool pairs_adjacent =
        host->style == HOP_CROSS_ON_THE_WAY &&
        host->map(topology->data, 0).base == host->map(topology->data, 1).base;
    return net->placement.period == hop_power_of_2(hop_columns_dimension(topology)) &&
           !(pairs_adjacent && boundary_bits(&net->placement) % 2 == 1);
}

static hop_word *state_at(const pass *self, hop_id position)
{
    return self->columns->states + (position - self->mine.first) * self->columns->state_words;
}

static void combine_one(const pass *self, const array_move *move, hop_id position, hop_word *state,
                        const hop_word *partner)
{
    const hop_normal *const normal = self->program->normal;
    const hop_id column = hop_rotate_right(position, move->rotation, self->columns->dimension);
    normal->combine(normal->user, move->operation, column, state, partner);
}

/* Combines pairs as hop_pairs describes them, and returns how many took part. */
static size_t combine_pairs(const pass *self, const array_move *move, hop_id position,
                            hop_word *low, hop_word *high, size_t count)
{
    const hop_normal *const normal = self->program->normal;
    if (normal->combine_pairs)
        return normal->combine_pairs(normal->user,
                                     &(hop_pairs){move->rotated, position, low, high, count});
    const unsigned bit = move->rotated.bit;
    size_t combined = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t offset = i + (i >> bit << bit), at = offset * self->columns->state_words;
        if (!takes_part(&move->rotated, position + offset))
            continue;
        memcpy(self->copy, low + at, self->program->sent_words * sizeof *low);
        combine_one(self, move, position + offset, low + at, high + at);
        combine_one(self, move, position + offset + hop_power_of_2(bit), high + at, self->copy);
        combined++;
    }
    return combined;
}

/* The same for any run of consecutive low positions. */
static size_t combine_run(const pass *self, const array_move *move, hop_id position, hop_word *low,
                          hop_word *high, size_t count)
{
    size_t combined = 0;
    for (size_t done = 0, piece; done < count; done += piece) {
        piece = hop_power_of_2(
            hop_lowest_bit((position + done) | hop_power_of_2(hop_floor_log2(count - done))));
        const size_t at = done * self->columns->state_words;
        combined += combine_pairs(self, move, position + done, low + at, high + at, piece);
    }
    return combined;
}

static void combine_block(pass *self, array_move *move, hop_id position, unsigned level)
{
    const hop_id partner = position + hop_power_of_2(move->rotated.bit);
    move->crossed += 2 * combine_pairs(self, move, position, state_at(self, position),
                                       state_at(self, partner), hop_power_of_2(level - 1));
    self->pairs_done += (double)hop_power_of_2(level - 1);
}

static bool is_below(const array_move *move, unsigned level)
{
    return !move->operation || move->rotated.bit < level;
}

/* Applies moves that stay on the rank to its part of the 2^level positions from `position`. */
static void apply_to_block(pass *self, array_move *moves, size_t count, hop_id position,
                           unsigned level)
{
    const hop_id size = hop_power_of_2(level);
    const network *const net = self->columns->network;
    if (level == 0 || position >= self->mine.end || position + size <= self->mine.first ||
        net->scope->status != HOP_OK)
        return;
    const bool is_tile = position >= self->mine.first && position + size <= self->mine.end &&
                         size * self->columns->state_words <= TILE_WORDS;
    for (size_t i = 0, end; i < count; i = end) {
        end = i + 1;
        if (is_tile || !is_below(&moves[i], level - 1)) {
            if (moves[i].operation)
                combine_block(self, &moves[i], position, level);
            continue;
        }
        while (end < count && is_below(&moves[end], level - 1))
            end++;
        apply_to_block(self, moves + i, end - i, position, level - 1);
        apply_to_block(self, moves + i, end - i, position + size / 2, level - 1);
    }
    if (level == PROGRESS_LEVEL || size * self->columns->state_words >> PROGRESS_LEVEL)
        network_progress(net, net->now, self->pairs_done, self->pairs_in_all);
}

/* The positions of `low` whose partners across the bit are in `high`, a later range. They span
 * at most one half-block, so those with the bit clear are consecutive. */
static hop_id_range facing(hop_id_range low, hop_id_range high, hop_id bit)
{
    hop_id first = hop_max(low.first + bit, high.first) - bit;
    if (first & bit)
        first = (first | (bit - 1)) + 1;
    const hop_id end =
        hop_min(hop_min(low.end, hop_max(high.end, bit) - bit), (first | (bit - 1)) + 1);
    return (hop_id_range){first, hop_max(first, end)};
}

/* Of the pairs that this rank shares with another, the low positions in one chunk. */
static hop_id_range shared_chunk(const pass *self, const array_move *move, int rank, hop_id done)
{
    const hop_id_range theirs = columns_range(self->columns, rank);
    const hop_id bit = hop_power_of_2(move->rotated.bit);
    const hop_id_range all = rank > self->columns->network->placement.rank
                                 ? facing(self->mine, theirs, bit)
                                 : facing(theirs, self->mine, bit);
    return (hop_id_range){hop_min(all.first + done, all.end),
                          hop_min(all.first + done + self->chunk, all.end)};
}

static size_t combine_received(const pass *self, const array_move *move, hop_id_range pairs,
                               bool mine_are_high, hop_word *theirs)
{
    const size_t words = self->columns->state_words, count = pairs.end - pairs.first;
    const hop_id first = pairs.first + (mine_are_high ? hop_power_of_2(move->rotated.bit) : 0);
    hop_word *const ours = state_at(self, first);
    if (self->program->normal->combine_pairs &&
        words == 1) /* cheaper, though it does their half too */
        return combine_run(self, move, pairs.first, mine_are_high ? theirs : ours,
                           mine_are_high ? ours : theirs, count);
    size_t combined = 0;
    for (size_t i = 0; i < count; i++)
        if (takes_part(&move->rotated, first + i)) {
            combine_one(self, move, first + i, ours + i * words, theirs + i * words);
            combined++;
        }
    return combined;
}

static void cross_ranks_chunk(pass *self, array_move *move, hop_id done)
{
    exchange *const x = &self->columns->network->exchange;
    const size_t words = self->columns->state_words;
    hop_word *room = self->received;
    for (int peer = 0; peer < x->peer_count; peer++) {
        const hop_id_range pairs = shared_chunk(self, move, x->peers[peer], done);
        const size_t count = (pairs.end - pairs.first) * words;
        const hop_id to_high =
            x->peers[peer] < x->ranks->rank ? hop_power_of_2(move->rotated.bit) : 0;
        if (count == 0)
            continue;
        x->out[peer] = (span){state_at(self, pairs.first + to_high), count};
        x->in[peer] = (span){room, count};
        room += count;
    }
    exchange_spans(x, self->chunk * words);
    room = self->received;
    for (int peer = 0; peer < x->peer_count; peer++) {
        const hop_id_range pairs = shared_chunk(self, move, x->peers[peer], done);
        if (pairs.first == pairs.end)
            continue;
        move->crossed += combine_received(self, move, pairs, x->peers[peer] < x->ranks->rank, room);
        room += (pairs.end - pairs.first) * words;
    }
}

static hop_id widest_range(const hop_columns *columns)
{
    hop_id widest = 0;
    for (int rank = 0; rank < columns->network->placement.ranks; rank++) {
        const hop_id_range range = columns_range(columns, rank);
        widest = hop_max(widest, range.end - range.first);
    }
    return widest;
}

static void cross_ranks(pass *self, array_move *move)
{
    const hop_id bit = hop_power_of_2(move->rotated.bit);
    const hop_id_range mine = self->mine;
    for (hop_id block = mine.first & ~(2 * bit - 1); block + bit < mine.end; block += 2 * bit) {
        const hop_id first = hop_max(block, mine.first), end = hop_min(block + bit, mine.end - bit);
        if (first < end)
            move->crossed += 2 * combine_run(self, move, first, state_at(self, first),
                                             state_at(self, first + bit), end - first);
    }
    const hop_id most_shared = hop_min(bit, widest_range(self->columns));
    for (hop_id done = 0; done < most_shared; done += self->chunk)
        cross_ranks_chunk(self, move, done);
    self->pairs_done += (double)self->columns->count / 2;
}

static array_move plan_move(const hop_columns *columns, hop_column_map from, lockstep_move move)
{
    const unsigned dimension = columns->dimension;
    const hop_operation *const operation = move.operation;
    array_move planned = {.operation = operation, .relocates = !same_map(from, move.to)};
    if (from.rotation != move.to.rotation) {
        /* An operation on the way is across bit 0: after a shuffle, or before an unshuffle. */
        const bool left = operation ? (operation->bit + move.to.rotation) % dimension == 0
                                    : (from.rotation + 1) % dimension == move.to.rotation;
        planned.turn = left ? 1 : -1;
    }
    if (!operation)
        return planned;
    const unsigned rotation = planned.rotation =
        planned.turn > 0 ? move.to.rotation : from.rotation;
    planned.rotated = (hop_operation){
        .bit = (operation->bit + rotation) % dimension,
        .mask = hop_rotate_left(operation->mask, rotation, dimension),
        .match = hop_rotate_left(operation->match, rotation, dimension),
        .reverse =
            hop_rotate_left(operation->reverse % hop_power_of_2(dimension), rotation, dimension),
        .kind = operation->kind,
    };
    planned.crosses_ranks =
        boundary_bits(&columns->network->placement) % hop_power_of_2(planned.rotated.bit + 1) != 0;
    return planned;
}

static bool stays_in_place(const array_move *move)
{
    return move->turn == 0 && !move->crosses_ranks;
}

static void make_moves(pass *self, array_move *moves, size_t count)
{
    hop_columns *const columns = self->columns;
    for (size_t i = 0, end; i < count; i = end) {
        array_move *const move = &moves[i];
        for (end = i + 1; end < count && stays_in_place(move) && stays_in_place(&moves[end]);)
            end++;
        if (move->turn > 0)
            move->moved = columns_rotate(columns, true, &self->spare);
        if (move->crosses_ranks)
            cross_ranks(self, move);
        else if (move->operation || end > i + 1)
            apply_to_block(self, move, end - i, 0, columns->dimension);
        if (move->turn < 0)
            move->moved = columns_rotate(columns, false, &self->spare);
        /* Between the rows of a butterfly or a CCC a state changes its node but not its place. */
        for (size_t j = i; j < end; j++)
            if (moves[j].relocates && moves[j].turn == 0)
                moves[j].moved = columns->count;
    }
}

/* What the clock goes through once the moves are made. */
typedef struct account {
    const lockstep *program;
    const array_move *moves;
    hop_time start;
} account;

static hop_time count_step(void *user)
{
    const account *const self = user;
    const lockstep *const program = self->program;
    network *const net = program->columns->network;
    const size_t i = net->now - self->start;
    if (i == program->move_count)
        return HOP_UNKNOWN;
    const uint64_t charged = hop_ceil_div(program->normal->bytes, sizeof(hop_word));
    links_count(&net->tally, self->moves[i].moved,
                charged ? charged : program->columns->state_words);
    links_count(&net->tally, self->moves[i].crossed, charged ? charged : program->sent_words);
    return net->now + 1;
}

/* Every node that a move leads to has a packet or a timer coming. */
static uint64_t lowest_busy(const void *user)
{
    const account *const self = user;
    const network *const net = self->program->columns->network;
    const hop_id lowest = self->program->moves[net->now - self->start - 1].to.base;
    const location at = placement_locate(&net->placement, lowest);
    return at.rank == net->placement.rank ? at.index : HOP_UNKNOWN;
}

static hop_status prepare(pass *self, array_move *moves)
{
    const lockstep *const program = self->program;
    hop_columns *const columns = self->columns;
    const network *const net = columns->network;
    bool rotates = false;
    for (size_t i = 0; i < program->move_count; i++) {
        moves[i] = plan_move(columns, columns->map, program->moves[i]);
        columns_set_map(columns, program->moves[i].to);
        rotates |= moves[i].turn != 0;
        self->pairs_in_all += moves[i].operation ? (double)columns->count / 2 : 0;
    }
    const size_t state_size = columns->state_words * sizeof(hop_word);
    const size_t most_received =
        hop_min(self->chunk * (size_t)net->exchange.peer_count, columns->count);
    self->copy = hop_alloc(net->scope, 1, state_size);
    self->received = hop_alloc(net->scope, most_received, state_size);
    self->spare = hop_alloc(net->scope, rotates ? columns->count : 0, state_size);
    return comm_agree(net->ranks);
}

hop_status lockstep_execute(const lockstep *program)
{
    hop_columns *const columns = program->columns;
    network *const net = columns->network;
    pass self = {
        .program = program,
        .columns = columns,
        .mine = columns_range(columns, net->placement.rank),
        .chunk = hop_max(CHUNK_WORDS / columns->state_words, 1),
    };
    array_move *const moves = hop_alloc(net->scope, program->move_count, sizeof *moves);
    if (!moves)
        return HOP_NO_RESOURCE;
    HOP_TRY(prepare(&self, moves));
    if (net->now + program->move_count <= net->max_steps) /* else the clock will refuse it */
        make_moves(&self, moves, program->move_count);
    HOP_TRY(clock_run(net, &(stepper){.executor = &(account){program, moves, net->now},
                                      .play = count_step,
                                      .lowest_busy = lowest_busy}));
    net->ran_fast = true;
    HOP_FREE_ALL(net->scope, self.spare, self.received, self.copy, moves);
    return HOP_OK;
}
