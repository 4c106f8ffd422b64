/* The algorithm `mutex`: takes a protocol and a workload through the stages of a run. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "algorithms/mutex/contender.h"
#include "algorithms/mutex/workload.h"
#include "base/bits.h"
#include "engine/footprint.h"
#include "engine/output.h"
#include "engine/program.h"
#include "engine/run.h"
#include "io/csv.h"

typedef struct mutex {
    contest rules;
    workload demand;
    contender *states;    /* of this rank's nodes */
    hop_access *accesses; /* of those */
    size_t access_count;
} mutex;

/* In the order of --protocol. */
static const struct {
    quorum_kind sets;
    const protocol *protocol;
} choices[] = {{QUORUM_BAE, &quorum_protocol},
               {QUORUM_GUPTA, &quorum_protocol},
               {QUORUM_GRID, &quorum_protocol},
               {QUORUM_EVERYONE, &lamport_protocol},
               {QUORUM_EVERYONE, &ricart_agrawala_protocol}};

enum { NODE_BITS = 32 }; /* in a claim and a header */

static hop_status choose_protocol(hop_run *run, contest *rules)
{
    const hop_options *const options = hop_run_options(run);
    const hop_topology *const topology = hop_run_topology(run);
    const unsigned choice = hop_option_choice(options, "protocol");
    const quorum_kind kind = choices[choice].sets;
    if ((kind == QUORUM_BAE || kind == QUORUM_GUPTA) && !topology_is(topology, "hypercube"))
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                        "--protocol %s needs a hypercube without faults; maekawa, lamport and "
                        "ricart-agrawala run on %s",
                        hop_option_text(options, "protocol"), topology->spec);
    if (topology->nodes > power_of_2(NODE_BITS))
        return hop_fail(hop_run_scope(run), HOP_NO_RESOURCE, "mutex runs on at most 2^%d nodes",
                        NODE_BITS);
    if (kind == QUORUM_EVERYONE)
        HOP_TRY(options_refuse(options, "variant", "to a protocol without quorums"));
    rules->topology = topology;
    rules->sets = quorums_plan(kind, topology->nodes);
    rules->protocol =
        hop_option_choice(options, "variant") ? &textbook_protocol : choices[choice].protocol;
    return HOP_OK;
}

/* At the worst, every requester's letters to its whole set are under way at once. Those of a lone
 * one wait for its own links, and the answers meet only in the quarter of the network around it. */
static phase_size busiest_moment(const mutex *self, double letters)
{
    const contest *const rules = &self->rules;
    phase_size size = {.moving = letters,
                       .words = 1 + (rules->multicasts ? 1 + rules->mask_words : 0),
                       .routed = true};
    if (self->demand.requesters > 1)
        return size;
    size.moving = rules->merges ? letters / 2 : rules->topology->ports;
    size.queued = rules->merges ? 0 : letters;
    size.never_waiting = rules->merges ? 1 : 0.75;
    return size;
}

/* A lone requester waits at no arbiter. */
static void expect_memory(hop_run *run, const mutex *self)
{
    const contest *const rules = &self->rules;
    const hop_topology *const topology = rules->topology;
    const bool lone = self->demand.requesters == 1;
    const double letters = (double)self->demand.requesters * (double)rules->sets.slots;
    const double accesses = (double)self->demand.total;
    const double claims = lone || rules->sets.kind == QUORUM_EVERYONE ? 0 : 1.5 * letters;
    hop_run_expect_memory(run,
                          (double)topology->nodes * sizeof(contender) +
                              letters * (double)rules->protocol->note_size +
                              claims * sizeof(claim) + accesses * sizeof(hop_access) +
                              (rules->merges ? merging_bytes(rules) : 0),
                          0);
    expect_phase(run, busiest_moment(self, letters));
    run_expect_passing(
        run, 0, 2 * accesses * sizeof(hop_access) + blocking_delay_bytes(topology, &rules->sets));
}

static hop_status plan(hop_run *run, void *data)
{
    mutex *const self = data;
    contest *const rules = &self->rules;
    const hop_options *const options = hop_run_options(run);
    HOP_TRY(choose_protocol(run, rules));
    HOP_TRY(workload_read(run, &self->demand));
    rules->hold = hop_option_count(options, "hold");
    rules->think = hop_option_count(options, "think");
    rules->multicasts = hop_option_choice(options, "delivery") == 1;
    rules->merges = rules->multicasts && self->demand.requesters == 1;
    if (rules->multicasts &&
        (rules->sets.kind == QUORUM_GRID || !topology_is(rules->topology, "hypercube")))
        rules->mask_words = (uint32_t)ceil_div(rules->sets.slots, 64);
    expect_memory(run, self);
    return HOP_OK;
}

static hop_status setup(hop_run *run, void *data)
{
    mutex *const self = data;
    contest *const rules = &self->rules;
    hop_scope *const scope = hop_run_scope(run);
    HOP_TRY(quorums_build(scope, &rules->sets));
    HOP_TRY(workload_list(run, &self->demand, &self->accesses, &self->access_count));
    rules->scratch = hop_alloc(scope, 2 * (1 + (size_t)rules->mask_words), sizeof(hop_word));
    self->states = hop_alloc(scope, hop_run_local_nodes(run), sizeof *self->states);
    if (!rules->scratch || !self->states)
        return HOP_NO_RESOURCE;
    for (hop_access *next = self->accesses; next < self->accesses + self->access_count; next++) {
        contender *const own =
            &self->states[placement_locate(run_placement(run), next->node).index];
        if (!own->access) {
            own->access = next;
            own->peer.notes = hop_alloc(scope, rules->sets.slots, rules->protocol->note_size);
            if (!own->peer.notes)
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

static hop_status report_messages(hop_run *run, const mutex *self)
{
    static const char *const fields[LETTER_TYPES] = {
        "messages.request", "messages.grant", "messages.release", "messages.fail",
        "messages.inquire", "messages.yield", "messages.reply"};
    uint64_t sent[LETTER_TYPES] = {0}, total = 0, largest_set = 0;
    for (size_t i = 0; i < hop_run_local_nodes(run); i++)
        for (letter_type type = 0; type < LETTER_TYPES; type++)
            sent[type] += self->states[i].sent[type];
    for (size_t i = 0; i < self->access_count; i++)
        largest_set = max_u64(largest_set, quorum_size(&self->rules.sets, self->accesses[i].node));
    HOP_TRY(hop_run_reduce(run, HOP_SUM, sent, LETTER_TYPES));
    HOP_TRY(hop_run_reduce(run, HOP_MAX, &largest_set, 1));
    hop_result_int(run, "quorum_size", (int64_t)largest_set);
    for (letter_type type = 0; type < LETTER_TYPES; type++) {
        total += sent[type];
        if (self->rules.protocol->letters >> type & 1)
            hop_result_int(run, fields[type], (int64_t)sent[type]);
    }
    hop_result_real(run, "messages_per_access", (double)total / (double)self->demand.total);
    return HOP_OK;
}

static hop_status check(hop_run *run, void *data)
{
    const mutex *const self = data;
    HOP_TRY(hop_check_mutex(run, self->accesses, self->access_count));
    HOP_TRY(report_messages(run, self));
    return report_blocking_delay(run, &self->rules.sets);
}

static uint64_t entry_step(const void *user, size_t item)
{
    return ((const mutex *)user)->accesses[item].entered;
}

static void print_access(const void *user, size_t item, FILE *out)
{
    const mutex *const self = user;
    const hop_access *const one = &self->accesses[item];
    csv_write_field(out, topology_name(self->rules.topology, one->node).text);
    fprintf(out, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n", one->requested, one->entered, one->left);
}

static hop_status write_output(hop_run *run, void *data, const char *path)
{
    const mutex *const self = data;
    qsort(self->accesses, self->access_count, sizeof *self->accesses, compare_accesses);
    const indexed_text text = {.heading = "node,requested,entered,left\n",
                               .count = self->access_count,
                               .user = self,
                               .index = entry_step,
                               .print = print_access};
    return run_write_text(run, path, &text);
}

static const hop_option options[] = {
    {.name = "protocol",
     .kind = HOP_CHOICE,
     .value = "bae|gupta|maekawa|lamport|ricart-agrawala",
     .fallback = "maekawa",
     .help = "bae and gupta need a hypercube"},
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
    .summary = "mutual exclusion by quorums or by asking everyone",
    .help = "Nodes compete for one critical section, with messages that are routed hop by hop. A "
            "packet holds one timestamp.\n\n"
            "bae, gupta and maekawa ask a set of K arbiters, at 3(K-1) messages an access and more "
            "under contention. K is about 2 sqrt(N) for bae and maekawa, and C(D+1, ceil(D/2)) for "
            "gupta. lamport takes 3(N-1) messages, and ricart-agrawala 2(N-1). The check sees only "
            "the times of entry and exit.",
    .examples =
        (const char *const[]){"hypercube:4 --protocol bae --accesses 2",
                              "hypercube:3 --protocol gupta --requesters 5 --delivery tree",
                              "mesh:2x5 --protocol maekawa --delivery tree --jitter 3",
                              "ring:5 --protocol lamport --hold 3 --think 2 --accesses 2",
                              "tree:3 --protocol ricart-agrawala --requesters random:4", NULL},
    .options = options,
    .needs_connected = true,
    .data_size = sizeof(mutex),
    .plan = plan,
    .setup = setup,
    .run = execute,
    .check = check,
    .write = write_output,
};
