/* Delivers one batch of packets, which all start in step 0. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <hopstep/bits.h>
#include <hopstep/output.h>
#include <hopstep/table.h>

#include "algorithms/routing/batch.h"
#include "algorithms/routing/latency.h"

typedef struct route_run {
    chosen_router chosen; /* first, as the program's user */
    hop_scope *scope;
    demand wanted;
    const char *input; /* in place of that, or NULL */
    uint64_t rounds;

    hop_vector batch;
    size_t taken; /* of that */
    hop_vector arrivals;
    delivery_check check;
    latencies waited;
    link_times links;
} route_run;

static hop_status plan_pattern(hop_run *run, route_run *self)
{
    hop_scope *const scope = hop_run_scope(run);
    const chosen_router *const chosen = &self->chosen;
    HOP_TRY(demand_from_options(run, chosen->ends, &self->wanted));
    self->rounds = hop_option_count(hop_run_options(run), "packets-per-node");
    if (self->rounds > UINT64_MAX / hop_topology_nodes(hop_run_topology(run)))
        return hop_fail(scope, HOP_NO_RESOURCE, "--packets-per-node: that is over 2^64 packets");
    const hop_batch rule = chosen->program.router->takes;
    const char *const name = chosen->program.router->name;
    if (rule != HOP_ANY_BATCH && !self->wanted.pattern->permutes)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "--router %s needs a permutation, and --pattern %s is none", name,
                        self->wanted.pattern->name);
    if (rule != HOP_ANY_BATCH && self->rounds > 1)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "--router %s needs a permutation, so --packets-per-node must be 1", name);
    if (rule == HOP_FULL_PERMUTATION && self->wanted.senders < chosen->ends.count)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "--router %s needs a full permutation, so --fraction must be 1", name);
    return HOP_OK;
}

static void expect_memory(hop_run *run, const route_run *self)
{
    const double packets = self->input ? hop_table_likely_rows(self->input)
                                       : demand_live_pairs(&self->wanted) * (double)self->rounds;
    hop_run_expect_memory(run, packets * (sizeof(hop_parcel) + sizeof(arrival)), 0);
    delivery_check_plan(run);
    if (self->chosen.program.router->deliver)
        return;
    hop_routed_expect_packets(run, &self->chosen.program, packets);
    router_expect_routes(&self->chosen, packets,
                         self->input ? packets : demand_targets(&self->wanted));
}

static hop_status route_plan(hop_run *run, void *data)
{
    route_run *const self = data;
    self->scope = hop_run_scope(run);
    self->input = hop_option_text(hop_run_options(run), "input");
    HOP_TRY(router_plan(run, false, &self->chosen));
    HOP_TRY(self->input ? hop_run_refuse_option(run, PATTERN_OPTION_NAMES " packets-per-node",
                                                "with --input")
                        : plan_pattern(run, self));
    expect_memory(run, self);
    return HOP_OK;
}

static hop_time due_from(const route_run *self, hop_id node)
{
    const hop_parcel *const parcels = self->batch.items;
    return self->taken < self->batch.count && parcels[self->taken].from == node ? 0 : HOP_UNKNOWN;
}

static hop_time first_due(void *user, size_t index)
{
    const route_run *const self = user;
    return due_from(self, hop_run_local_node(self->chosen.run, index));
}

static hop_time take(void *user, size_t index, hop_id *to, hop_word *word)
{
    (void)index;
    route_run *const self = user;
    const hop_parcel *const parcel = (const hop_parcel *)self->batch.items + self->taken++;
    *to = parcel->to;
    *word = parcel->word;
    return due_from(self, parcel->from);
}

static void end(void *user, const hop_outcome *outcomes, size_t count)
{
    route_run *const self = user;
    if (!hop_vector_reserve(self->scope, &self->arrivals, count, sizeof(arrival)))
        return;
    arrival *const arrivals = self->arrivals.items, *added = arrivals + self->arrivals.count;
    for (const hop_outcome *each = outcomes; each < outcomes + count; each++) {
        if (each->at == each->to)
            *added++ = (arrival){each->at, each->step, each->words[0]};
        else
            delivery_check_ended(self->chosen.run, &self->check, each);
    }
    self->arrivals.count = (size_t)(added - arrivals);
    hop_run_progress(self->chosen.run, (double)self->arrivals.count, (double)self->batch.count);
}

static hop_status route_setup(hop_run *run, void *data)
{
    route_run *const self = data;
    hop_routed *const program = &self->chosen.program;
    HOP_TRY(delivery_check_setup(run, &self->check));
    HOP_TRY(self->input
                ? batch_read(run, &self->chosen.ends, self->input, &self->check, &self->batch)
                : batch_draw(run, &self->wanted, self->rounds, &self->check, &self->batch));
    HOP_TRY(batch_require(run, &self->batch, &self->chosen));
    HOP_TRY(router_setup(&self->chosen, self->batch.items, self->batch.count));
    program->first_due = first_due;
    program->take = take;
    program->end = end;
    program->transit = &self->waited.transit;
    HOP_TRY(latencies_open(run, 0, UINT64_MAX, &self->waited));
    HOP_TRY(link_times_survey(run, program->bytes, &self->links));
    if (!program->router->deliver)
        HOP_TRY(hop_routed_prepare(run, program, self->batch.count));
    hop_run_progress(run, 0, (double)self->batch.count);
    /* Like the batch, the room for the answer is in memory before the clock starts. */
    if (!hop_vector_reserve(self->scope, &self->arrivals, self->batch.count + 1, sizeof(arrival)))
        return HOP_NO_RESOURCE;
    memset(self->arrivals.items, UINT8_MAX, self->batch.count * sizeof(arrival));
    return HOP_OK;
}

static hop_status route_go(hop_run *run, void *data)
{
    chosen_router *const chosen = &((route_run *)data)->chosen;
    const hop_router *const router = chosen->program.router;
    return router->deliver ? router->deliver(run, chosen->data, &chosen->program)
                           : hop_run_routed(run, &chosen->program);
}

static hop_status route_check(hop_run *run, void *data)
{
    route_run *const self = data;
    const hop_router *const router = self->chosen.program.router;
    const arrival *const arrivals = self->arrivals.items;
    for (const arrival *each = arrivals; each < arrivals + self->arrivals.count; each++) {
        delivery_check_ended(run, &self->check,
                             &(hop_outcome){each->at, each->at, .words = &each->word});
        latencies_add(&self->waited, each->step);
    }
    HOP_TRY(delivery_check_close(run, &self->check));
    HOP_TRY(latencies_report(run, &self->waited, !router->deliver));

    hop_time lower;
    HOP_TRY(
        batch_lower_bound(run, &self->links, &self->batch, &self->check, &self->arrivals, &lower));
    const bool known = router->expected_steps && self->check.deliverable.count > 0;
    hop_run_bounds(run, known ? router->expected_steps(self->chosen.data) : HOP_UNKNOWN, lower);
    return HOP_OK;
}

static int compare_arrivals(const void *left, const void *right)
{
    const arrival *const a = left, *const b = right;
    return a->at != b->at       ? hop_compare_words(&a->at, &b->at)
           : a->step != b->step ? hop_compare_words(&a->step, &b->step)
                                : hop_compare_words(&a->word, &b->word);
}

static uint64_t arrival_node(const void *user, size_t item)
{
    return ((const arrival *)((const route_run *)user)->arrivals.items)[item].at;
}

static void print_arrival(const void *user, size_t item, FILE *out)
{
    const route_run *const self = user;
    const hop_topology *const topology = hop_run_topology(self->chosen.run);
    const arrival *const packet = (const arrival *)self->arrivals.items + item;
    hop_print_node(out, topology, batch_source_of(topology, packet->word), ',');
    fputc(',', out);
    hop_print_node(out, topology, packet->at, ',');
    fprintf(out, ",%" PRIu64 "\n", packet->step);
}

static hop_status route_write(hop_run *run, void *data, const char *path)
{
    route_run *const self = data;
    if (self->chosen.program.router->write)
        return self->chosen.program.router->write(run, self->chosen.data, path);
    qsort(self->arrivals.items, self->arrivals.count, sizeof(arrival), compare_arrivals);
    const hop_indexed_text text = {"from,to,step\n", self->arrivals.count, self, arrival_node,
                                   print_arrival};
    return hop_run_write_text(run, path, &text);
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
            "is one word, or --bytes; with --router sorting it is two, since the destination is "
            "the key. "
            "Greedy routing on hypercube:D takes about D steps for a random permutation, but "
            "2^(D/2-1) + D/2 for bit reversal; Valiant's takes about 2D for any. --output lists "
            "the arrivals as from,to,step, or with --router benes the switch settings.",
    .examples =
        (const char *const[]){
            "hypercube:6 --pattern bit-reversal", "torus:3x4 --router valiant --packets-per-node 3",
            "ccc:3 --router multipath --pattern tornado --packets-per-node 4",
            "benes:3 --router benes --fraction 0.75", "debruijn:3 --router sorting",
            "mesh:3x3 --pattern hotspot --queue farthest-first",
            "dragonfly:1 --router ugal --buffer 2 --bytes 32 --inter-bandwidth 0.5", NULL},
    .options = options,
    .data_size = sizeof(route_run),
    .plan = route_plan,
    .setup = route_setup,
    .run = route_go,
    .check = route_check,
    .write = route_write,
    .judges_crashes = true,
};
