/* Delivers one batch of packets, which all start in step 0. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "algorithms/routing/batch.h"
#include "algorithms/routing/latency.h"
#include "base/bits.h"
#include "engine/input.h"
#include "engine/output.h"
#include "engine/run.h"
#include "io/csv.h"
#include "topology/names.h"

#define NO_PARCEL SIZE_MAX

typedef struct route_run {
    hop_run *run;
    hop_scope *scope;
    dispatcher dispatcher;
    demand wanted;
    const char *input; /* in place of that, or NULL */
    uint64_t rounds;

    vector batch;
    size_t *next_parcel; /* for each node, its place in the batch */
    vector arrivals;
    ledger ledger;
} route_run;

static hop_status plan_pattern(hop_run *run, route_run *self)
{
    hop_scope *const scope = hop_run_scope(run);
    const dispatcher *const chosen = &self->dispatcher;
    HOP_TRY(demand_from_options(run, chosen->ends, &self->wanted));
    self->rounds = hop_option_count(hop_run_options(run), "packets-per-node");
    if (self->rounds > UINT64_MAX / hop_run_topology(run)->nodes)
        return hop_fail(scope, HOP_NO_RESOURCE, "--packets-per-node: that is over 2^64 packets");
    const batch_rule rule = chosen->extras->takes;
    const char *const name = chosen->program.router->name;
    if (rule != ANY_BATCH && !self->wanted.pattern->permutes)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "--router %s needs a permutation, and --pattern %s is none", name,
                        self->wanted.pattern->name);
    if (rule != ANY_BATCH && self->rounds > 1)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "--router %s needs a permutation, so --packets-per-node must be 1", name);
    if (rule == FULL_PERMUTATIONS && self->wanted.senders < chosen->ends.count)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "--router %s needs a full permutation, so --fraction must be 1", name);
    return HOP_OK;
}

static hop_status plan_input(hop_run *run)
{
    static const char *const unused[] = {"pattern", "target", "fraction", "packets-per-node"};
    for (size_t i = 0; i < COUNT_OF(unused); i++) {
        HOP_TRY(options_refuse(hop_run_options(run), unused[i], "with --input"));
        json_object_del(json_at(run_record(run)->root, "options"), unused[i]);
    }
    return HOP_OK;
}

static void expect_memory(hop_run *run, const route_run *self)
{
    const hop_topology *const topology = hop_run_topology(run);
    const hop_router_extras *const extras = self->dispatcher.extras;
    const double packets = self->input ? hop_table_likely_rows(self->input)
                                       : demand_live_pairs(&self->wanted) * (double)self->rounds;
    const size_t each = sizeof(hop_parcel) + sizeof(arrival) + extras->bytes_per_packet;
    hop_run_expect_memory(
        run, packets * (double)each + (double)topology->nodes * sizeof *self->next_parcel, 0);
    ledger_plan(run);
    batch_plan_lower_bound(run);
    if (extras->deliver)
        return;
    const double moving = fmin(packets, 2 * (double)topology->edges);
    const bool one_step = extras->single_hop || topology_is_complete(topology);
    routed_expect_memory(run, &self->dispatcher.program,
                         (phase_size){.moving = moving,
                                      .queued = packets - moving,
                                      .never_waiting = extras->never_waits,
                                      .one_step = one_step});
    dispatcher_expect_routes(run, &self->dispatcher, packets,
                             !self->input && self->wanted.pattern->has_target);
}

static hop_status route_plan(hop_run *run, void *data)
{
    route_run *const self = data;
    self->run = run;
    self->scope = hop_run_scope(run);
    self->input = hop_option_text(hop_run_options(run), "input");
    HOP_TRY(dispatcher_plan(run, &self->dispatcher));
    HOP_TRY(self->input ? plan_input(run) : plan_pattern(run, self));
    expect_memory(run, self);
    return HOP_OK;
}

static hop_status prepare_nodes(hop_run *run, route_run *self)
{
    hop_scope *const scope = hop_run_scope(run);
    const size_t nodes = hop_run_local_nodes(run), count = self->batch.count;
    const hop_parcel *const parcels = self->batch.items;
    self->next_parcel = hop_alloc(scope, nodes, sizeof *self->next_parcel);
    if (!self->next_parcel || !vector_reserve(scope, &self->arrivals, count + 1, sizeof(arrival)))
        return HOP_NO_RESOURCE;
    /* Like the batch, the room for the answer is in memory before the clock starts. */
    memset(self->arrivals.items, UINT8_MAX, count * sizeof(arrival));
    for (size_t index = 0, next = 0; index < nodes; index++) {
        const hop_id node = hop_run_local_node(run, index);
        self->next_parcel[index] = next < count && parcels[next].from == node ? next : NO_PARCEL;
        while (next < count && parcels[next].from == node)
            next++;
    }
    return HOP_OK;
}

static hop_status route_setup(hop_run *run, void *data)
{
    route_run *const self = data;
    HOP_TRY(ledger_setup(run, &self->ledger));
    if (self->input) {
        HOP_TRY(batch_read(run, &self->dispatcher.ends, self->input, &self->ledger, &self->batch));
        HOP_TRY(batch_require(run, &self->batch, &self->dispatcher));
    } else {
        HOP_TRY(batch_draw(run, &self->wanted, self->rounds, &self->ledger, &self->batch));
    }
    HOP_TRY(dispatcher_setup(run, &self->dispatcher, self->batch.items, self->batch.count));
    if (!self->dispatcher.extras->deliver)
        HOP_TRY(routed_prepare(run, &self->dispatcher.program, self->batch.count));
    return prepare_nodes(run, self);
}

static hop_time first_due(void *user, size_t index)
{
    const route_run *const self = user;
    return self->next_parcel[index] == NO_PARCEL ? HOP_UNKNOWN : 0;
}

static hop_time take(void *user, size_t index, hop_parcel *parcel)
{
    route_run *const self = user;
    const hop_parcel *const parcels = self->batch.items;
    *parcel = parcels[self->next_parcel[index]];
    const size_t next = ++self->next_parcel[index];
    return next < self->batch.count && parcels[next].from == parcel->from ? 0 : HOP_UNKNOWN;
}

static void end(void *user, const journey_end *journey)
{
    route_run *const self = user;
    if (journey->at != journey->to) {
        ledger_ended(self->run, &self->ledger, journey);
        return;
    }
    arrival *const added = vector_extend(self->scope, &self->arrivals, 1, sizeof *added);
    if (added)
        *added = (arrival){journey->at, journey->step, journey->word};
}

static hop_status route_go(hop_run *run, void *data)
{
    route_run *const self = data;
    dispatcher *const chosen = &self->dispatcher;
    chosen->program.user = self;
    chosen->program.first_due = first_due;
    chosen->program.take = take;
    chosen->program.end = end;
    return chosen->extras->deliver
               ? chosen->extras->deliver(run, chosen->router_data, &chosen->program)
               : routed_run(run, &chosen->program);
}

static hop_status route_check(hop_run *run, void *data)
{
    route_run *const self = data;
    hop_free(self->scope, self->next_parcel);
    latencies waited;
    HOP_TRY(latencies_open(self->scope, &waited));
    const arrival *const arrivals = self->arrivals.items;
    for (const arrival *each = arrivals; each < arrivals + self->arrivals.count; each++) {
        ledger_ended(run, &self->ledger,
                     &(journey_end){each->at, each->at, each->word, .step = each->step});
        latencies_add(&waited, each->step);
    }
    HOP_TRY(ledger_close(run, &self->ledger, false));
    HOP_TRY(latencies_report(run, &waited));

    hop_time lower;
    HOP_TRY(batch_lower_bound(run, &self->batch, &self->ledger, &self->arrivals, &lower));
    const hop_router_extras *const extras = self->dispatcher.extras;
    const bool known = extras->expected_steps && self->ledger.deliverable.count > 0;
    hop_run_bounds(run, known ? extras->expected_steps(hop_run_topology(run)) : HOP_UNKNOWN, lower);
    return HOP_OK;
}

static int compare_arrivals(const void *left, const void *right)
{
    const arrival *const a = left, *const b = right;
    return a->at != b->at       ? compare_u64(&a->at, &b->at)
           : a->step != b->step ? compare_u64(&a->step, &b->step)
                                : compare_u64(&a->word, &b->word);
}

static uint64_t arrival_node(const void *user, size_t item)
{
    return ((const arrival *)((const route_run *)user)->arrivals.items)[item].at;
}

static void print_arrival(const void *user, size_t item, FILE *out)
{
    const route_run *const self = user;
    const hop_topology *const topology = hop_run_topology(self->run);
    const arrival *const packet = (const arrival *)self->arrivals.items + item;
    csv_write_field(out, topology_name(topology, batch_source_of(topology, packet->word)).text);
    fputc(',', out);
    csv_write_field(out, topology_name(topology, packet->at).text);
    fprintf(out, ",%" PRIu64 "\n", packet->step);
}

static hop_status route_write(hop_run *run, void *data, const char *path)
{
    route_run *const self = data;
    if (self->dispatcher.extras->write)
        return self->dispatcher.extras->write(run, self->dispatcher.router_data, path);
    qsort(self->arrivals.items, self->arrivals.count, sizeof(arrival), compare_arrivals);
    const indexed_text text = {"from,to,step\n", self->arrivals.count, self, arrival_node,
                               print_arrival};
    return run_write_text(run, path, &text);
}

static const hop_option options[] = {
    ROUTER_OPTIONS,
    PATTERN_OPTIONS("random"),
    {"packets-per-node", HOP_COUNT, "H", "1", .help = "how many packets each node sends",
     .least = 1},
    {"input", HOP_INPUT_FILE, "FILE", .help = "in place of a pattern: FROM TO for each packet"},
    {0},
};

HOP_BUILTIN const hop_algorithm route_algorithm = {
    .size = sizeof(hop_algorithm),
    .name = "route",
    .summary = "deliver one batch of packets, such as a permutation",
    .help = "All packets start in step 0, and each must arrive once, intact, at its node. A packet "
            "is one word; with --router sorting it is two, since the destination is the key. "
            "Greedy routing on hypercube:D takes about D steps for a random permutation, but "
            "2^(D/2-1) + D/2 for bit reversal; Valiant's takes about 2D for any. --output lists "
            "the arrivals as from,to,step, or with --router benes the switch settings.",
    .examples =
        (const char *const[]){
            "hypercube:6 --pattern bit-reversal", "torus:3x4 --router valiant --packets-per-node 3",
            "ccc:3 --router multipath --pattern tornado --packets-per-node 4",
            "benes:3 --router benes --fraction 0.75", "debruijn:3 --router sorting",
            "mesh:3x3 --pattern hotspot --queue farthest-first", NULL},
    .options = options,
    .data_size = sizeof(route_run),
    .plan = route_plan,
    .setup = route_setup,
    .run = route_go,
    .check = route_check,
    .write = route_write,
};
