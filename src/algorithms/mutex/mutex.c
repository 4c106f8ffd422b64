/* The algorithm `mutex`: takes a protocol and requests through the stages of a run. */
#include <inttypes.h>
#include <stdlib.h>

#include <hopstep/bits.h>
#include <hopstep/catalog.h>
#include <hopstep/output.h>

#include "algorithms/mutex/contender.h"
#include "algorithms/mutex/hops.h"
#include "algorithms/mutex/requests.h"
#include "algorithms/mutex/sorted_accesses.h"

typedef struct mutex {
    contest rules;
    request_list demand;
    access_count progress;
    void *states; /* of this rank's nodes */
} mutex;

enum { NODE_BITS = 32 }; /* in a header */

static hop_status plan_protocol(hop_run *run, contest *rules)
{
    hop_scope *const scope = hop_run_scope(run);
    const hop_protocol *const protocol = hop_run_choose(run, HOP_PROTOCOL_KIND, "protocol");
    if (!protocol)
        return HOP_BAD_INPUT;
    if (hop_topology_nodes(hop_run_topology(run)) > hop_power_of_2(NODE_BITS))
        return hop_fail(scope, HOP_NO_RESOURCE, "mutex runs on at most 2^%d nodes", NODE_BITS);
    if (!protocol->has_variants)
        HOP_TRY(hop_run_refuse_option(run, "variant", "to a protocol that has no variants"));
    const hop_facts facts = hop_topology_facts(hop_run_topology(run));
    if (!protocol->reads_quorums)
        HOP_TRY(hop_run_refuse_option(run, "quorums", "to this protocol; maekawa takes them"));
    *rules = (contest){.run = run,
                       .topology = hop_run_topology(run),
                       .protocol = protocol,
                       .data = hop_alloc(scope, 1, protocol->data_size),
                       .has_switches = facts.terminals < facts.nodes,
                       .shape = {.peers = facts.terminals, .max_words = 1, .user = protocol->user}};
    if (!rules->data)
        return HOP_NO_RESOURCE;
    while (protocol->type_names[rules->types])
        rules->types++;
    HOP_TRY(protocol->plan(run, rules->data, &rules->shape));
    if (!rules->shape.quorums.member != !rules->shape.quorums.slot)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "the quorums of the protocol %s need both .member and .slot, or neither",
                        protocol->name);
    return HOP_OK;
}

static hop_status plan_delivery(hop_run *run, contest *rules)
{
    const hop_quorums *const sets = &rules->shape.quorums;
    rules->multicasts = hop_option_choice(hop_run_options(run), "delivery") == 1;
    rules->counts_hops = hops_plan(run, rules);
    if (!rules->multicasts)
        return HOP_OK;
    if (sets->slots == 0)
        return hop_run_refuse_option(run, "delivery", "to a protocol without quorums");
    if (hop_run_model(run).has_outages)
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                        "--delivery tree needs routes that stay, or its messages lose their order; "
                        "with timed failures, use --delivery unicast");
    if (!sets->holds_its_routes || rules->has_switches ||
        !hop_topology_is(rules->topology, "hypercube"))
        rules->mask_words = (uint32_t)hop_ceil_div(sets->slots, 64);
    return HOP_OK;
}

/* Every requester may ask its whole quorum at once, with a word. The check holds the accesses
 * twice more. */
static void expect_memory(hop_run *run, const mutex *self)
{
    const contest *const rules = &self->rules;
    const double nodes = (double)hop_topology_nodes(rules->topology);
    const double requesters = (double)self->demand.requesters;
    const double access_bytes = (double)self->demand.total * sizeof(hop_access);
    hop_run_expect_memory(run,
                          nodes * (double)contender_size(rules) +
                              requesters * (double)rules->shape.notes_size + 3 * access_bytes,
                          0);
    hop_run_expect_packets(run, requesters * (double)hop_max(rules->shape.quorums.slots, 1),
                           1 + (rules->multicasts ? 1.0 + rules->mask_words : 0), true);
}

static hop_status plan(hop_run *run, void *data)
{
    mutex *const self = data;
    contest *const rules = &self->rules;
    HOP_TRY(plan_protocol(run, rules));
    HOP_TRY(requests_plan(run, &self->demand));
    HOP_TRY(plan_delivery(run, rules));
    rules->hold = hop_option_count(hop_run_options(run), "hold");
    rules->think = hop_option_count(hop_run_options(run), "think");
    expect_memory(run, self);
    return HOP_OK;
}

static hop_status setup(hop_run *run, void *data)
{
    mutex *const self = data;
    contest *const rules = &self->rules;
    hop_scope *const scope = hop_run_scope(run);
    if (rules->protocol->setup)
        HOP_TRY(rules->protocol->setup(run, rules->data));
    HOP_TRY(requests_setup(run, &self->demand));
    rules->merges = rules->multicasts && rules->shape.answers_merge && self->demand.requesters == 1;
    rules->progress = &self->progress;
    self->progress = (access_count){0, self->demand.count};
    rules->scratch = hop_alloc(scope, 2 * (1 + (size_t)rules->mask_words), sizeof(hop_word));
    self->states = hop_alloc(scope, hop_run_local_nodes(run), contender_size(rules));
    if (!rules->scratch || !self->states)
        return HOP_NO_RESOURCE;
    for (hop_access *next = self->demand.accesses;
         next < self->demand.accesses + self->demand.count; next++) {
        contender *const own =
            contender_at(rules, self->states, hop_run_local_index(run, next->node));
        if (!own->access) {
            own->access = next;
            if (!(own->notes = hop_alloc(scope, 1, rules->shape.notes_size)))
                return HOP_NO_RESOURCE;
        }
        own->end = next + 1;
    }
    return HOP_OK;
}

static hop_status execute(hop_run *run, void *data)
{
    mutex *const self = data;
    const hop_program program = contest_program(&self->rules, self->states);
    return hop_run_program(run, &program);
}

static hop_status report_quorum_size(hop_run *run, const mutex *self)
{
    uint64_t largest = 0;
    for (size_t i = 0; i < self->demand.count; i++)
        if (i == 0 || self->demand.accesses[i].node != self->demand.accesses[i - 1].node)
            largest = hop_max(
                largest,
                contest_quorum_size(&self->rules,
                                    contest_peer_at(&self->rules, self->demand.accesses[i].node)));
    HOP_TRY(hop_run_reduce(run, HOP_MAX, &largest, 1));
    if (largest > 0)
        hop_result_count(run, "quorum_size", largest);
    return HOP_OK;
}

static hop_status report_messages(hop_run *run, const mutex *self)
{
    const contest *const rules = &self->rules;
    uint64_t total = 0;
    for (size_t type = 0; type < rules->types; type++) {
        uint64_t sent = 0;
        for (size_t i = 0; i < hop_run_local_nodes(run); i++)
            sent += contender_at(rules, self->states, i)->sent[type];
        HOP_TRY(hop_run_reduce(run, HOP_SUM, &sent, 1));
        char *const field =
            hop_format(hop_run_scope(run), "messages.%s", rules->protocol->type_names[type]);
        if (!field)
            return HOP_NO_RESOURCE;
        for (char *letter = field; *letter; letter++)
            if (*letter >= 'A' && *letter <= 'Z') /* tolower would depend on the locale */
                *letter += 'a' - 'A';
        hop_result_count(run, field, sent);
        total += sent;
    }
    hop_result_real(run, "messages_per_access", (double)total / (double)self->demand.total);
    return HOP_OK;
}

static hop_status check(hop_run *run, void *data)
{
    const mutex *const self = data;
    const hop_protocol *const protocol = self->rules.protocol;
    HOP_TRY(hop_check_mutex(run, self->demand.accesses, self->demand.count));
    HOP_TRY(report_quorum_size(run, self));
    HOP_TRY(report_messages(run, self));
    HOP_TRY(hops_report(run, &self->rules, self->states));
    return protocol->report ? protocol->report(run, self->rules.data) : HOP_OK;
}

static uint64_t entry_step(const void *user, size_t item)
{
    return ((const mutex *)user)->demand.accesses[item].entered;
}

static void print_access(const void *user, size_t item, FILE *out)
{
    const mutex *const self = user;
    const hop_access *const one = &self->demand.accesses[item];
    hop_print_node(out, self->rules.topology, one->node, ',');
    fprintf(out, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n", one->requested, one->entered, one->left);
}

static hop_status write_output(hop_run *run, void *data, const char *path)
{
    const mutex *const self = data;
    if (self->demand.count > 0)
        qsort(self->demand.accesses, self->demand.count, sizeof *self->demand.accesses,
              compare_accesses);
    const hop_indexed_text text = {.heading = "node,requested,entered,left\n",
                                   .count = self->demand.count,
                                   .user = self,
                                   .index = entry_step,
                                   .print = print_access};
    return hop_run_write_text(run, path, &text);
}

static const hop_option options[] = {
    {.name = "protocol",
     .kind = HOP_TEXT,
     .value = "NAME",
     .fallback = "maekawa",
     .help = "maekawa, lamport, ricart-agrawala, suzuki-kasami, raymond, on a hypercube bae or "
             "gupta, or a plug-in's"},
    {.name = "quorums",
     .kind = HOP_INPUT_FILE,
     .value = "FILE",
     .help = "for maekawa, rows of a node and the arbiters that it asks, instead of the grid"},
    {.name = "requesters",
     .kind = HOP_TEXT,
     .value = "NODES",
     .fallback = "all",
     .help = "who wants the critical section: all, a list such as 0,1,11-13, or random:K"},
    {.name = "accesses",
     .kind = HOP_COUNT,
     .value = "A",
     .fallback = "1",
     .least = 1,
     .help = "how often each of them does"},
    {.name = "hold",
     .kind = HOP_COUNT,
     .value = "STEPS",
     .fallback = "1",
     .most = LATEST_STEP,
     .help = "how long a node stays in the critical section"},
    {.name = "think",
     .kind = HOP_COUNT,
     .value = "STEPS",
     .fallback = "0",
     .most = LATEST_STEP,
     .help = "from a node's exit to its next request"},
    {.name = "input",
     .kind = HOP_INPUT_FILE,
     .value = "FILE",
     .help = "rows of TIME NODE, instead of --requesters, --accesses and --think"},
    {.name = "delivery",
     .kind = HOP_CHOICE,
     .value = "unicast|tree",
     .fallback = "unicast",
     .help = "tree multicasts REQUEST and RELEASE, and merges a lone requester's answers"},
    {.name = "variant",
     .kind = HOP_CHOICE,
     .value = "corrected|textbook",
     .help = "textbook sends no FAIL to a displaced request, and can deadlock"},
    {0},
};

HOP_BUILTIN const hop_algorithm mutex_algorithm = {
    .size = sizeof(hop_algorithm),
    .name = "mutex",
    .summary = "mutual exclusion by quorums, by asking everyone, or by a token",
    .help = "Nodes compete for one critical section, with messages that are routed hop by hop. A "
            "packet holds one timestamp, or a token.\n\n"
            "bae, gupta and maekawa ask a set of K arbiters, at 3(K-1) messages an access and more "
            "under contention. K is about 2 sqrt(N) for bae and maekawa, and C(D+1, ceil(D/2)) for "
            "gupta. lamport takes 3(N-1) messages, ricart-agrawala 2(N-1), suzuki-kasami N, and "
            "raymond at most twice the diameter of its tree. The check sees only "
            "the times of entry and exit.",
    .examples =
        (const char *const[]){"hypercube:4 --protocol bae --accesses 2",
                              "hypercube:3 --protocol gupta --requesters 5 --delivery tree",
                              "mesh:2x5 --protocol maekawa --delivery tree --jitter 3",
                              "ring:5 --protocol lamport --hold 3 --think 2 --accesses 2",
                              "torus:3x3 --protocol raymond --accesses 2 --think 3",
                              "fattree:2 --protocol suzuki-kasami --accesses 3 --delivery tree",
                              "tree:3 --protocol ricart-agrawala --requesters random:4", NULL},
    .options = options,
    .needs_connected = true,
    .data_size = sizeof(mutex),
    .plan = plan,
    .setup = setup,
    .run = execute,
    .check = check,
    .write = write_output,
    .judges_crashes = true,
};
