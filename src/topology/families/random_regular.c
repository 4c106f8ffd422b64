/* A random regular graph: a circulant, shuffled by trading the ends of pairs of edges. Unlike
 * pairing at random and starting again after a collision, that ends at any density. The graph is
 * close to uniform, but not exactly. Every rank builds the same table. */
#include <stdlib.h>

#include <hopstep/bits.h>

#include "topology/families/sizes.h"
#include "topology/spec.h"

enum { MOST_LINKS = 1 << 24, MOST_WORK = 1 << 28 }; /* a trade scans its nodes' ports */
enum { TRADES_PER_LINK = 2, LEAST_TRADES = 1 << 12, BATCH = 64 };

typedef struct regular {
    uint32_t nodes, degree;
    uint32_t *ends; /* of the links, node by node */
} regular;

static uint32_t *row_of(const regular *self, hop_id node)
{
    return self->ends + node * self->degree;
}

/* The degree if there is none. */
static hop_port port_to(const regular *self, hop_id node, hop_id other)
{
    const uint32_t *const row = row_of(self, node);
    hop_port port = 0;
    while (port < self->degree && row[port] != other)
        port++;
    return port;
}

static void join_circulant(const regular *self)
{
    for (uint32_t node = 0; node < self->nodes; node++)
        for (hop_port port = 0; port < self->degree; port++) {
            const uint32_t reach = port < self->degree / 2 * 2 ? port / 2 + 1 : self->nodes / 2;
            row_of(self, node)[port] =
                (node + (port % 2 ? self->nodes - reach : reach)) % self->nodes;
        }
}

/* a-b and c-d become a-d and c-b, unless that makes a loop or repeats an edge. */
static void trade(const regular *self, uint32_t link, uint32_t other)
{
    const uint32_t a = link / self->degree, b = self->ends[link];
    const uint32_t c = other / self->degree, d = self->ends[other];
    if (a == d || c == b || port_to(self, a, d) < self->degree ||
        port_to(self, c, b) < self->degree)
        return;
    self->ends[link] = d;
    self->ends[other] = b;
    row_of(self, b)[port_to(self, b, a)] = c;
    row_of(self, d)[port_to(self, d, c)] = a;
}

static void shuffle(hop_scope *scope, const regular *self, hop_stream stream)
{
    const uint32_t links = self->nodes * self->degree;
    const uint32_t trades = TRADES_PER_LINK * links + LEAST_TRADES;
    for (uint32_t done = 0; done < trades; done += BATCH) {
        uint64_t others[BATCH];
        hop_random_fill(stream, 0, done, others, BATCH);
        for (uint32_t i = 0; i < BATCH; i++) {
            others[i] = (others[i] >> 32) * links >> 32;
            __builtin_prefetch(&self->ends[others[i]]);
        }
        for (uint32_t i = 0; i < BATCH; i++)
            trade(self, (done + i) % links, (uint32_t)others[i]);
        if (done % (BATCH << 12) == 0)
            hop_progress(scope, "shuffling edges", done, trades);
    }
}

static int compare_ends(const void *left, const void *right)
{
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static hop_status create(const hop_spec *spec, hop_shape *shape)
{
    uint64_t sizes[2] = {0};
    const unsigned count = spec_read_sizes(spec, sizes, HOP_COUNT_OF(sizes));
    const uint64_t nodes = sizes[0], degree = sizes[1], links = count_product(nodes, degree);
    if (count != 2 || degree >= nodes || (nodes & degree & 1))
        return spec_refuse(spec, "the size must be NxD, with D from 1 to N-1, and N or D even");
    if (links > MOST_LINKS || links * degree > MOST_WORK)
        return spec_refuse(spec, "N*D may be at most 2^24, and N*D*D at most 2^28");
    hop_scope *const scope = hop_spec_scope(spec);
    regular *const self = hop_alloc(scope, 1, sizeof *self);
    uint32_t *const ends = hop_alloc(scope, links, sizeof *ends);
    if (!self || !ends)
        return HOP_NO_RESOURCE;
    *self = (regular){(uint32_t)nodes, (uint32_t)degree, ends};
    join_circulant(self);
    shuffle(scope, self, hop_stream_for(spec_seed(spec), "random-regular"));
    for (hop_id node = 0; node < nodes; node++)
        qsort(row_of(self, node), degree, sizeof *ends, compare_ends);
    *shape = (hop_shape){.data = self, .nodes = nodes, .edges = links / 2, .ports = self->degree};
    return HOP_OK;
}

static hop_id neighbor(const void *data, hop_id node, hop_port port)
{
    return row_of(data, node)[port];
}

static hop_port return_port(const void *data, hop_id node, hop_port port)
{
    return port_to(data, neighbor(data, node, port), node);
}

static void known_measures(const void *data, hop_formulas *known)
{
    known->min_degree = known->max_degree = ((const regular *)data)->degree;
}

static const hop_family_extras extras = {.formulas = known_measures};

HOP_BUILTIN const hop_family random_regular_family = {
    .size = sizeof(hop_family),
    .name = "random-regular",
    .parameters = "NxD",
    .summary = "N nodes with D random neighbours each, drawn from --topology-seed",
    .numbering = "The ports lead to the neighbours in ascending order.",
    .example = "random-regular:16x3",
    .create = create,
    .neighbor = neighbor,
    .return_port = return_port,
    .extras = &extras,
};
