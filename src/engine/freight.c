#include "engine/freight.h"

#include <math.h>
#include <stdlib.h>

#include "base/bits.h"
#include "engine/program.h"
#include "engine/routed.h"
#include "engine/routes.h"
#include "engine/run.h"

typedef struct shipment {
    hop_scope *scope;
    const freight *batch;
    const placement *where;
    cargo hold;           /* by sender */
    size_t *nexts, *ends; /* for each node, its crates that have not left */
    vector delivered;     /* of uint64_t: the numbers of crates, on the fast executor */
} shipment;

static const hop_router topology_routes = {.name = "of the topology", .oblivious = true};

static int compare_headers(const void *left, const void *right)
{
    return compare_u64(&((const crate *)left)->header, &((const crate *)right)->header);
}

static void sort_by_header(crate *crates, size_t count)
{
    enum { SHORT = 32 };
    if (count > SHORT) {
        qsort(crates, count, sizeof *crates, compare_headers);
        return;
    }
    for (size_t i = 1; i < count; i++)
        for (size_t at = i; at > 0 && crates[at - 1].header > crates[at].header; at--) {
            const crate moved = crates[at];
            crates[at] = crates[at - 1];
            crates[at - 1] = moved;
        }
}

/* A counting sort by sender. */
static hop_status stow(shipment *self)
{
    hop_scope *const scope = self->scope;
    vector *const given = self->batch->crates;
    const crate *const crates = given->items;
    const size_t nodes = self->where->local_count;
    self->nexts = hop_alloc(scope, nodes, 2 * sizeof *self->nexts);
    if (!self->nexts || !vector_reserve(scope, &self->hold.crates, given->count + 1, sizeof(crate)))
        return HOP_NO_RESOURCE;
    self->ends = self->nexts + nodes;
    for (size_t i = 0; i < given->count; i++)
        self->ends[placement_locate(self->where, crates[i].from).index]++;
    for (size_t index = 0, first = 0; index < nodes; index++) {
        self->nexts[index] = first;
        first += self->ends[index];
        self->ends[index] = self->nexts[index];
    }
    crate *const stowed = self->hold.crates.items;
    for (size_t i = 0; i < given->count; i++)
        stowed[self->ends[placement_locate(self->where, crates[i].from).index]++] = crates[i];
    for (size_t index = 0; index < nodes; index++)
        sort_by_header(stowed + self->nexts[index], self->ends[index] - self->nexts[index]);
    self->hold.crates.count = given->count;
    given->count = 0;
    return HOP_OK;
}

static const crate *crate_at(const shipment *self, size_t number)
{
    return (const crate *)self->hold.crates.items + number;
}

static void send_crates(hop_node *node, void *state)
{
    (void)state;
    const shipment *const self = hop_node_user(node);
    for (size_t i = self->nexts[hop_node_index(node)]; i < self->ends[hop_node_index(node)]; i++) {
        const crate *const load = crate_at(self, i);
        const hop_message message = {load->words, self->batch->count, self->batch->type,
                                     .header = &load->header};
        hop_send_to(node, load->to, &message);
    }
}

static void receive_crate(hop_node *node, void *state, const hop_packet *packet)
{
    const freight *const batch = ((const shipment *)hop_node_user(node))->batch;
    crate load = {(uint32_t)packet->source, (uint32_t)hop_node_id(node), packet->header[0], {0}};
    for (uint32_t i = 0; i < packet->count; i++)
        load.words[i] = packet->words[i];
    batch->arrive(batch->user, state, &load);
}

static void describe(const void *user, const void *state, char *text, size_t size)
{
    const hop_program *const nodes = ((const shipment *)user)->batch->nodes;
    nodes->describe(nodes->user, state, text, size);
}

static hop_status run_reference(hop_run *run, const shipment *self)
{
    const hop_program *const nodes = self->batch->nodes;
    const hop_program program = {
        .size = sizeof program,
        .user = self,
        .states = nodes->states,
        .state_size = nodes->state_size,
        .max_words = self->batch->count,
        .header_words = 1,
        .routed = true,
        .start = send_crates,
        .receive = receive_crate,
        .type_names = nodes->type_names,
        .describe = nodes->describe ? describe : NULL,
    };
    return hop_run_program(run, &program);
}

static hop_time next_due(void *user, size_t index)
{
    const shipment *const self = user;
    return self->nexts[index] < self->ends[index] ? 0 : HOP_UNKNOWN;
}

static hop_time take(void *user, size_t index, hop_parcel *parcel)
{
    const shipment *const self = user;
    const size_t number = self->nexts[index]++;
    *parcel = (hop_parcel){crate_at(self, number)->from, crate_at(self, number)->to, number};
    return next_due(user, index);
}

static void *state_of(const shipment *self, const crate *load)
{
    const hop_program *const nodes = self->batch->nodes;
    return (char *)nodes->states +
           placement_locate(self->where, load->to).index * nodes->state_size;
}

static void end(void *user, const journey_end *journey)
{
    shipment *const self = user;
    uint64_t *const number = vector_extend(self->scope, &self->delivered, 1, sizeof *number);
    if (number)
        *number = journey->word;
    if (journey->at != journey->to)
        hop_fail(self->scope, HOP_FAILED, "no route leads from one node to another");
}

/* A crate, its destination's state and what that refers to are each a miss of the cache, so
 * each is fetched a few crates ahead of the next. */
static void hand_over(const shipment *self)
{
    enum { AHEAD = 12 };
    const freight *const batch = self->batch;
    const uint64_t *const numbers = self->delivered.items;
    for (size_t i = 0, count = self->delivered.count; i < count; i++) {
        if (i + 3 * (size_t)AHEAD < count) {
            const crate *const soon = crate_at(self, numbers[i + AHEAD]);
            __builtin_prefetch(crate_at(self, numbers[i + 3 * (size_t)AHEAD]));
            __builtin_prefetch(state_of(self, crate_at(self, numbers[i + 2 * (size_t)AHEAD])));
            if (batch->announce)
                batch->announce(batch->user, state_of(self, soon), soon);
        }
        const crate *const load = crate_at(self, numbers[i]);
        batch->arrive(batch->user, state_of(self, load), load);
    }
}

static hop_status run_fast(hop_run *run, shipment *self)
{
    const routed_program program = {.router = &topology_routes,
                                    .user = self,
                                    .first_due = next_due,
                                    .take = take,
                                    .end = end,
                                    .cargo = &self->hold};
    HOP_TRY(routes_prepare(&run->network));
    HOP_TRY(routed_fast_run(&run->network, &program));
    hand_over(self);
    vector_free(self->scope, &self->delivered);
    return self->scope->status;
}

static bool runs_fast(const hop_run *run)
{
    return routed_fast_fits(hop_run_topology(run)) && network_allows_fast(&run->network);
}

hop_status freight_run(hop_run *run, const freight *batch)
{
    hop_scope *const scope = hop_run_scope(run);
    shipment self = {.scope = scope,
                     .batch = batch,
                     .where = run_placement(run),
                     .hold = {.count = batch->count}};
    HOP_TRY(stow(&self));
    HOP_TRY(runs_fast(run) ? run_fast(run, &self) : run_reference(run, &self));
    hop_free(scope, self.nexts);
    vector_free(scope, &self.hold.crates);
    return HOP_OK;
}

void freight_expect_memory(hop_run *run, double crates)
{
    enum { PACKET_WORDS = CRATE_WORDS - 1 }; /* the address stands for a crate's first word */
    const hop_topology *const topology = hop_run_topology(run);
    const double moving = fmin(crates, 2 * (double)topology->edges);
    const phase_size size = {
        .moving = moving, .queued = crates - moving, .words = PACKET_WORDS, .routed = true};
    hop_run_expect_memory(
        run, 2 * (crates * sizeof(crate) + (double)topology->nodes * sizeof(size_t)), 0);
    routes_expect_any(&run->network);
    if (runs_fast(run))
        run_expect_passing(run, crates * sizeof(uint64_t) + routed_fast_bytes(run, size), 0);
    else
        expect_phase(run, size);
}
