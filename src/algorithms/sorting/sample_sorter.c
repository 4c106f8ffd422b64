/* Sorted samples give splitters, which cut the keys into a bucket for each column. A key then
 * crosses the network once, to its bucket, and goes a short way on to make the blocks equal. */
#include "algorithms/sorting/sample_sorter.h"

#include <math.h>
#include <stdlib.h>

#include <hopstep/bits.h>
#include <hopstep/node.h>
#include <hopstep/ranks.h>
#include <hopstep/routed.h>
#include <hopstep/routes.h>
#include <hopstep/vector.h>

#include "algorithms/sorting/kernels.h"
#include "algorithms/sorting/schedule.h"

#define NO_KEY ((hop_word)INT64_MAX)
#define SIGN_BIT (UINT64_C(1) << 63)

/* With first-come queues: priorities make the long queues of large blocks slow to emulate. */
extern const hop_router valiant_router;
#define VALIANT (valiant_router.steady)

enum { TOTAL, BEFORE, COUNT_WORDS }; /* a column's state in the scan of the buckets' sizes */

typedef struct column {
    hop_id id;
    hop_word *block;
    hop_word *splitters; /* of all columns, with the sign flipped so that they compare unsigned */
    hop_vector bucket;   /* of keys, each followed by its value if it has one */
    uint64_t first;      /* the place of the bucket's first key in the answer */
    size_t sent, due;    /* packets of this phase */
    hop_id passed;       /* the splitters below the last key sent */
} column;

/* A phase in which columns send each other packets. The first word of one is its header. */
typedef struct transfer {
    const char *name;
    const hop_router *router;
    hop_id (*make)(const sample_sorter *self, column *from, hop_word *packet);
    void (*arrive)(const sample_sorter *self, column *at, const hop_word *packet);
} transfer;

struct sample_sorter {
    block_space sample_space; /* first, since the kernel's `user` is this whole structure */
    hop_run *run;
    const hop_keys *keys; /* for traces; NULL where the keys are not a user's */
    hop_id all_columns;
    size_t block_keys;
    hop_normal sort_samples;
    hop_columns *blocks, *samples, *counts;
    column *columns; /* this rank's */
    size_t count;
    column **by_node; /* by the index of a node; NULL where it is no column's home */
    void *valiant;    /* the router's data */
    hop_stream sampling, ties;
    uint64_t largest_bucket;
    hop_vector scratch; /* empty, with room for a bucket's keys */

    uint64_t turn; /* another in each sort */
    size_t item_words;
    const transfer *current;
    hop_id stride; /* between the columns that now trade splitters */
};

static size_t samples_for(const hop_run *run, size_t block_keys, size_t wanted)
{
    const unsigned dimension = hop_columns_dimension(hop_run_topology(run));
    return hop_min(block_keys, wanted ? wanted : hop_max(dimension, 1));
}

void sample_sorter_expect_memory(hop_run *run, size_t block_keys, size_t samples, bool with_values)
{
    const double columns = ldexp(1, (int)hop_columns_dimension(hop_run_topology(run)));
    const double keys = columns * (double)block_keys;
    const uint32_t item_words = 1 + with_values;
    hop_columns_expect_memory(run, samples_for(run, block_keys, samples));
    hop_columns_expect_memory(run, COUNT_WORDS);
    /* A bucket grows by doubling. */
    const double words = columns * columns + 2 * keys * item_words +
                         (double)hop_topology_nodes(hop_run_topology(run));
    hop_run_expect_memory(run, columns * sizeof(column) + words * sizeof(hop_word), 0);
    hop_run_expect_routes(run, INFINITY, INFINITY);
    hop_routed_expect_packets(
        run, &(hop_routed){.header_words = 1, .words = (uint32_t)fmin(columns / 2, 0x1p30)},
        columns);
    hop_routed_expect_packets(
        run, &(hop_routed){.header_words = 1, .words = item_words, .router = VALIANT}, keys);
}

hop_status sample_sorter_create(hop_run *run, hop_columns *blocks, size_t block_keys,
                                size_t samples, sample_sorter **created)
{
    hop_scope *const scope = hop_run_scope(run);
    const unsigned dimension = hop_columns_dimension(hop_run_topology(run));
    sample_sorter *const self = *created = hop_alloc(scope, 1, sizeof *self);
    if (!self)
        return HOP_NO_RESOURCE;
    *self = (sample_sorter){.run = run,
                            .all_columns = hop_power_of_2(dimension),
                            .block_keys = block_keys,
                            .sample_space = {.keys = samples_for(run, block_keys, samples)},
                            .sort_samples = {sizeof(hop_normal), self, .combine = combine_blocks},
                            .blocks = blocks,
                            .count = hop_columns_local(blocks),
                            .sampling = hop_run_stream(run, "samples"),
                            .ties = hop_run_stream(run, "ties")};
    self->samples = hop_columns_create(run, self->sample_space.keys);
    self->counts = hop_columns_create(run, COUNT_WORDS);
    self->columns = hop_alloc(scope, self->count, sizeof(column));
    self->by_node = hop_alloc(scope, hop_run_local_nodes(run), sizeof(column *));
    self->valiant = hop_alloc(scope, 1, VALIANT->data_size);
    hop_word *const splitters = hop_alloc(scope, self->count, self->all_columns * sizeof(hop_word));
    HOP_TRY(hop_scope_status(scope));
    for (size_t i = 0; i < self->count; i++) {
        const hop_id id = hop_columns_id(blocks, i);
        self->columns[i] = (column){id, .splitters = splitters + i * self->all_columns};
        self->by_node[hop_run_local_index(run, hop_columns_node(blocks, id))] = &self->columns[i];
    }
    HOP_TRY(VALIANT->plan(run, self->valiant));
    return sort_schedule(scope, SORT_BITONIC, dimension, &self->sort_samples);
}

static hop_time first_due(void *user, size_t index)
{
    column *const own = ((sample_sorter *)user)->by_node[index];
    if (!own || own->due == 0)
        return HOP_UNKNOWN;
    own->sent = 0;
    return 0;
}

static hop_time take(void *user, size_t index, hop_id *to, hop_word *packet)
{
    const sample_sorter *const self = user;
    column *const own = self->by_node[index];
    *to = hop_columns_node(self->blocks, self->current->make(self, own, packet));
    return ++own->sent < own->due ? 0 : HOP_UNKNOWN;
}

static void end(void *user, const hop_outcome *outcomes, size_t count)
{
    const sample_sorter *const self = user;
    for (const hop_outcome *each = outcomes; each < outcomes + count; each++)
        if (each->at == each->to)
            self->current->arrive(self, self->by_node[hop_run_local_index(self->run, each->at)],
                                  each->words);
}

static void describe_samples(const void *user, const hop_word *samples, char *text, size_t size)
{
    const sample_sorter *const self = user;
    hop_keys_describe(self->keys, samples, self->sample_space.keys, text, size);
}

static void describe_packet(const void *user, const hop_message *message, char *text, size_t size)
{
    hop_keys_describe(((const sample_sorter *)user)->keys, message->words, message->count, text,
                      size);
}

static hop_status send_all(sample_sorter *self, const transfer *kind, size_t words)
{
    self->current = kind;
    hop_routed program = {.size = sizeof program,
                          .user = self,
                          .header_words = 1,
                          .words = (uint32_t)words,
                          .first_due = first_due,
                          .take = take,
                          .end = end,
                          .router = kind->router,
                          .router_data = self->valiant,
                          .type_name = kind->name,
                          .describe_payload = self->keys ? describe_packet : NULL};
    HOP_TRY(hop_run_routed(self->run, &program));
    return hop_scope_status(hop_run_scope(self->run));
}

/* Evenly spaced from a random start, samples tell more than independent ones would. */
static hop_status sort_samples(sample_sorter *self)
{
    const size_t samples = self->sample_space.keys, keys = self->block_keys;
    for (size_t i = 0; i < self->count; i++) {
        const column *const own = &self->columns[i];
        const uint64_t start = hop_random_below(self->sampling, own->id, self->turn, keys);
        for (size_t j = 0; j < samples; j++)
            hop_columns_states(self->samples)[i * samples + j] =
                own->block[(start + j * keys) / samples];
    }
    return hop_run_normal(self->run, self->samples, &self->sort_samples);
}

/* A column knows the splitters of those that differ from it only above the stride's bit. */
static hop_id list_splitters(const sample_sorter *self, column *from, hop_word *packet)
{
    const hop_id gap = 2 * self->stride;
    packet[0] = from->id;
    for (hop_id i = 0; i < self->all_columns / gap; i++)
        packet[1 + i] = from->splitters[from->id % gap + i * gap] ^ SIGN_BIT;
    return from->id ^ self->stride;
}

static void learn_splitters(const sample_sorter *self, column *at, const hop_word *packet)
{
    const hop_id gap = 2 * self->stride;
    for (hop_id i = 0; i < self->all_columns / gap; i++)
        at->splitters[packet[0] % gap + i * gap] = packet[1 + i] ^ SIGN_BIT;
}

/* The lists double. The longest cross the lowest bits, whose columns are mostly the nearest. */
static hop_status share_splitters(sample_sorter *self)
{
    static const transfer lists = {"SPLITTERS", NULL, list_splitters, learn_splitters};
    for (size_t i = 0; i < self->count; i++) {
        column *const own = &self->columns[i];
        const size_t last_sample = (i + 1) * self->sample_space.keys - 1;
        own->splitters[own->id] = hop_columns_states(self->samples)[last_sample] ^ SIGN_BIT;
        own->due = 1;
    }
    for (self->stride = self->all_columns / 2; self->stride > 0; self->stride /= 2)
        HOP_TRY(send_all(self, &lists, self->all_columns / (2 * self->stride)));
    return HOP_OK;
}

/* A key that equals splitters fits several buckets. Drawing one spreads a key that is frequent. */
static hop_id find_bucket(const sample_sorter *self, column *from, hop_word *packet)
{
    packet[0] = (self->turn * self->all_columns + from->id) * self->block_keys + from->sent;
    for (size_t word = 0; word < self->item_words; word++)
        packet[1 + word] = from->block[word * self->block_keys + from->sent];
    const hop_word key = packet[1] ^ SIGN_BIT;
    hop_id first = from->sent > 0 ? from->passed : 0;
    while (first < self->all_columns - 1 && from->splitters[first] < key)
        first++;
    from->passed = first;
    if (from->splitters[first] != key)
        return first;
    const hop_id equal =
        hop_count_below(from->splitters + first, self->all_columns - 1 - first, key + 1);
    return first + hop_random_below(self->ties, packet[0], 0, equal + 1);
}

static void join_bucket(const sample_sorter *self, column *at, const hop_word *packet)
{
    (void)hop_vector_append(hop_run_scope(self->run), &at->bucket, packet + 1,
                            self->item_words * sizeof *packet);
}

static int compare_keys(const void *left, const void *right)
{
    const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static hop_status sort_bucket(sample_sorter *self, const hop_vector *bucket)
{
    if (bucket->count < 2)
        return HOP_OK;
    if (self->item_words > 1 || bucket->count > UINT32_MAX) {
        qsort(bucket->items, bucket->count, self->item_words * sizeof(hop_word), compare_keys);
        return HOP_OK;
    }
    if (!hop_vector_reserve(hop_run_scope(self->run), &self->scratch, bucket->count,
                            sizeof(int64_t)))
        return HOP_NO_RESOURCE;
    sort_block(&(block_space){bucket->count, self->scratch.items}, bucket->items);
    return HOP_OK;
}

static hop_status fill_buckets(sample_sorter *self)
{
    const transfer keys = {"TO_BUCKET", VALIANT, find_bucket, join_bucket};
    for (column *own = self->columns; own < self->columns + self->count; own++)
        for (own->due = self->block_keys; own->due > 0 && own->block[own->due - 1] == NO_KEY;)
            own->due--;
    HOP_TRY(send_all(self, &keys, self->item_words));
    for (column *own = self->columns; own < self->columns + self->count; own++) {
        self->largest_bucket = hop_max(self->largest_bucket, own->bucket.count);
        HOP_TRY(sort_bucket(self, &own->bucket));
    }
    return HOP_OK;
}

static void add_counts(void *user, const hop_operation *operation, hop_id id, hop_word *counts,
                       const hop_word *received)
{
    (void)user;
    counts[TOTAL] += received[TOTAL];
    counts[BEFORE] += id >> operation->bit & 1 ? received[TOTAL] : 0;
}

static hop_status place_buckets(sample_sorter *self)
{
    hop_operation bits[64];
    const unsigned dimension = hop_floor_log2(self->all_columns);
    for (unsigned bit = 0; bit < dimension; bit++)
        bits[bit] = (hop_operation){.bit = bit};
    for (size_t i = 0; i < self->count; i++)
        memcpy(hop_columns_states(self->counts) + i * COUNT_WORDS,
               (hop_word[COUNT_WORDS]){[TOTAL] = self->columns[i].bucket.count},
               sizeof(hop_word[COUNT_WORDS]));
    const hop_normal scan = {sizeof scan, NULL, bits, dimension, .sent_words = 1, add_counts};
    HOP_TRY(hop_run_normal(self->run, self->counts, &scan));
    for (size_t i = 0; i < self->count; i++)
        self->columns[i].first = hop_columns_states(self->counts)[i * COUNT_WORDS + BEFORE];
    return HOP_OK;
}

static hop_id find_place(const sample_sorter *self, column *from, hop_word *packet)
{
    packet[0] = from->first + from->sent;
    memcpy(packet + 1, (const hop_word *)from->bucket.items + from->sent * self->item_words,
           self->item_words * sizeof *packet);
    /* Only links that duplicate packets can make a place too large. */
    return hop_min(packet[0] / self->block_keys, self->all_columns - 1);
}

static void take_place(const sample_sorter *self, column *at, const hop_word *packet)
{
    for (size_t word = 0; word < self->item_words; word++)
        at->block[word * self->block_keys + packet[0] % self->block_keys] = packet[1 + word];
}

/* The keys keep their order and stay near their buckets, so they need no random detour. */
static hop_status refill_blocks(sample_sorter *self)
{
    static const transfer keys = {"TO_PLACE", NULL, find_place, take_place};
    for (column *own = self->columns; own < self->columns + self->count; own++) {
        own->due = own->bucket.count;
        for (size_t i = 0; i < self->block_keys; i++)
            own->block[i] = NO_KEY;
    }
    HOP_TRY(send_all(self, &keys, self->item_words));
    for (column *own = self->columns; own < self->columns + self->count; own++)
        hop_vector_free(hop_run_scope(self->run), &own->bucket);
    return HOP_OK;
}

hop_status sample_sorter_run(sample_sorter *self, size_t state_words, bool with_values)
{
    self->turn = hop_run_cost(self->run).phases;
    self->item_words = 1 + with_values;
    for (size_t i = 0; i < self->count; i++)
        self->columns[i].block = hop_columns_states(self->blocks) + i * state_words;
    HOP_TRY(sort_samples(self));
    HOP_TRY(share_splitters(self));
    HOP_TRY(fill_buckets(self));
    HOP_TRY(place_buckets(self));
    return refill_blocks(self);
}

void sample_sorter_trace_as(sample_sorter *self, const hop_keys *keys)
{
    self->keys = keys;
    self->sort_samples.describe = describe_samples;
}

hop_status sample_sorter_report(sample_sorter *self)
{
    HOP_TRY(hop_run_reduce(self->run, HOP_MAX, &self->largest_bucket, 1));
    hop_result_count(self->run, "samples", self->sample_space.keys);
    hop_result_count(self->run, "largest_bucket", self->largest_bucket);
    return HOP_OK;
}
