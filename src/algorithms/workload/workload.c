/* An application's communication, from a table, a GOAL schedule or a stencil. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include <hopstep/bits.h>
#include <hopstep/node.h>
#include <hopstep/output.h>
#include <hopstep/ranks.h>
#include <hopstep/routes.h>
#include <hopstep/table.h>

#include "algorithms/routing/latency.h"
#include "algorithms/workload/check.h"

typedef struct workload {
    const char *path; /* NULL for the stencil */
    stencil shape;
    schedule work;
    event_log log;
    player *player;
    delivery *deliveries;
} workload;

static hop_status workload_plan(hop_run *run, void *data)
{
    workload *const self = data;
    double operations = 0;
    HOP_TRY(hop_run_refuse_option(run, "on", "to workload, whose ranks --map places"));
    if ((self->path = hop_option_text(hop_run_options(run), "input"))) {
        HOP_TRY(hop_run_refuse_option(run, "pattern iterations compute grid", "with --input"));
        operations = hop_table_likely_rows(self->path);
    } else {
        HOP_TRY(stencil_plan(run, &self->shape, &operations));
    }
    const hop_facts network = hop_topology_facts(hop_run_topology(run));
    const double ranks =
        self->path ? fmin(operations, (double)network.terminals) : (double)self->shape.ranks;
    hop_run_expect_memory(run,
                          operations * BYTES_PER_OPERATION + (double)network.nodes * BYTES_PER_NODE,
                          ranks * BYTES_PER_RANK);
    hop_run_expect_packets(run, ranks * fmax(2 * self->shape.side_count, 1), ENVELOPE_WORDS, true);
    hop_run_expect_routes(run, self->path ? INFINITY : operations / 2,
                          self->path ? INFINITY : ranks);
    return HOP_OK;
}

static hop_status workload_setup(hop_run *run, void *data)
{
    workload *const self = data;
    schedule *const work = &self->work;
    HOP_TRY(self->path ? schedule_read(run, self->path,
                                       hop_option_count(hop_run_options(run), "bytes"), work)
                       : schedule_stencil(run, &self->shape, work));
    const size_t nodes = hop_run_local_nodes(run);
    if (!(work->first = hop_alloc(hop_run_scope(run), nodes + 1, sizeof *work->first)))
        return HOP_NO_RESOURCE;
    for (size_t i = 0, index = 0; i < nodes; work->first[++i] = (uint32_t)index)
        for (const hop_id node = hop_run_local_node(run, i);
             index < work->operations.count &&
             work->node_of[operation_at(work, index)->rank] == node;)
            index++;
    return player_open(run, work, &self->log, &self->player);
}

static hop_status workload_go(hop_run *run, void *data)
{
    return player_play(run, ((workload *)data)->player);
}

/* Sums that may pass 2^64 go over the processes in halves, which cannot. */
typedef struct wide_sum {
    uint64_t high, low;
} wide_sum;

static void add_wide(wide_sum *sum, uint64_t value)
{
    sum->high += value >> 32;
    sum->low += value & UINT32_MAX;
}

static hop_status total_of(hop_run *run, wide_sum sum, double *real, uint64_t *whole)
{
    uint64_t halves[] = {sum.high, sum.low};
    HOP_TRY(hop_run_reduce(run, HOP_SUM, halves, HOP_COUNT_OF(halves)));
    *real = (double)halves[0] * 0x1p32 + (double)halves[1];
    *whole = *real < 0x1p63 ? (halves[0] << 32) + halves[1] : HOP_UNKNOWN;
    return HOP_OK;
}

static hop_status report_finish(hop_run *run, const workload *self, hop_time *finish)
{
    *finish = hop_run_cost(run).steps;
    for (size_t i = 0; i < self->work.operations.count; i++)
        *finish = hop_max(*finish, self->log.intervals[i].end);
    HOP_TRY(hop_run_reduce(run, HOP_MAX, finish, 1));
    hop_result_count(run, "finish", *finish);
    const double picoseconds = round(hop_run_model(run).step_seconds * 1e12); /* as cost.seconds */
    if (picoseconds > 0)
        hop_result_real(run, "finish_seconds", (double)*finish * picoseconds / 1e12);
    hop_result_count(run, "ranks", self->work.ranks);
    return HOP_OK;
}

static hop_status report_messages(hop_run *run, const workload *self)
{
    latencies times;
    wide_sum bytes = {0};
    uint64_t counts[2] = {0}, first_unreceived = HOP_UNKNOWN; /* all, and those that nobody took */
    HOP_TRY(latencies_open(run, 1, 0, &times));
    for (size_t i = 0; i < self->work.operations.count; i++) {
        const operation *const op = operation_at(&self->work, i);
        const interval own = self->log.intervals[i];
        const delivery end = self->deliveries[i];
        hop_run_digest(run, op->line * MOST_RANKS + op->rank,
                       hop_hash(own.start, own.end) + end.arrived);
        if (op->kind != SEND)
            continue;
        latencies_add(&times, end.arrived - hop_min(own.start, end.arrived));
        add_wide(&bytes, op->amount);
        counts[0]++;
        counts[1] += end.received == HOP_UNKNOWN;
        first_unreceived =
            end.received == HOP_UNKNOWN ? hop_min(first_unreceived, op->line) : first_unreceived;
    }
    double real = 0;
    uint64_t whole = 0;
    HOP_TRY(hop_run_reduce(run, HOP_SUM, counts, HOP_COUNT_OF(counts)));
    HOP_TRY(hop_run_reduce(run, HOP_MIN, &first_unreceived, 1));
    HOP_TRY(total_of(run, bytes, &real, &whole));
    if (counts[1] > 0)
        hop_warn(hop_run_scope(run),
                 "%s:%" PRIu64 ": no receive takes this message (%" PRIu64 " in all)",
                 self->work.source, first_unreceived, counts[1]);
    if (!hop_run_model(run).has_bandwidth && real > (double)counts[0] * sizeof(hop_word))
        hop_warn(hop_run_scope(run), "the messages' lengths cost no time without --bandwidth");
    hop_result_count(run, "messages", counts[0]);
    if (whole != HOP_UNKNOWN)
        hop_result_count(run, "bytes", whole);
    else
        hop_result_real(run, "bytes", real);
    return latencies_report(run, &times, false);
}

static hop_status report_waiting(hop_run *run, const workload *self, hop_time finish)
{
    wide_sum waited = {0};
    hop_time longest = 0;
    for (hop_id rank = 0; rank < self->work.ranks; rank++) {
        add_wide(&waited, self->log.waited[rank]);
        longest = hop_max(longest, self->log.waited[rank]);
    }
    double total = 0;
    HOP_TRY(total_of(run, waited, &total, &(uint64_t){0}));
    HOP_TRY(hop_run_reduce(run, HOP_MAX, &longest, 1));
    hop_result_real(run, "waiting.mean",
                    total / (double)self->work.ranks / (double)hop_max(finish, 1));
    hop_result_real(run, "waiting.max", (double)longest / (double)hop_max(finish, 1));
    return HOP_OK;
}

static hop_status workload_check(hop_run *run, void *data)
{
    workload *const self = data;
    hop_time finish = 0;
    HOP_TRY(log_check(run, &self->work, &self->log, &self->deliveries));
    HOP_TRY(report_finish(run, self, &finish));
    HOP_TRY(report_messages(run, self));
    return report_waiting(run, self, finish);
}

typedef struct message_list {
    const workload *of;
    const uint64_t *sends; /* ascending: a rank, and an operation's index in the lower half */
    char separator;
} message_list;

static uint64_t rank_of_message(const void *user, size_t item)
{
    return ((const message_list *)user)->sends[item] >> 32;
}

static void print_message(const void *user, size_t item, FILE *out)
{
    const message_list *const list = user;
    const uint32_t index = (uint32_t)list->sends[item];
    const operation *const op = operation_at(&list->of->work, index);
    const interval own = list->of->log.intervals[index];
    const delivery end = list->of->deliveries[index];
    const uint64_t fields[] = {op->rank, op->peer,  op->amount, op->tag,
                               op->line, own.start, own.end,    end.arrived};
    for (size_t i = 0; i < HOP_COUNT_OF(fields); i++)
        fprintf(out, "%" PRIu64 "%c", fields[i], list->separator);
    if (end.received == HOP_UNKNOWN)
        fputs("NA\n", out);
    else
        fprintf(out, "%" PRIu64 "\n", end.received);
}

static hop_status workload_write(hop_run *run, void *data, const char *path)
{
    const workload *const self = data;
    uint64_t *const sends =
        hop_alloc(hop_run_scope(run), self->work.operations.count, sizeof *sends);
    if (!sends)
        return HOP_NO_RESOURCE;
    size_t count = 0;
    for (size_t i = 0; i < self->work.operations.count; i++)
        if (operation_at(&self->work, i)->kind == SEND)
            sends[count++] = (uint64_t)operation_at(&self->work, i)->rank << 32 | i;
    qsort(sends, count, sizeof *sends, hop_compare_words);
    const message_list list = {self, sends, hop_separator_for(path, '\t')};
    char heading[] = "from,to,bytes,tag,line,start,sent,arrived,received\n";
    for (char *comma = heading; (comma = strchr(comma, ','));)
        *comma++ = list.separator;
    return hop_run_write_text(
        run, path, &(hop_indexed_text){heading, count, &list, rank_of_message, print_message});
}

HOP_BUILTIN const hop_algorithm workload_algorithm = {
    .size = sizeof(hop_algorithm),
    .name = "workload",
    .summary = "run an application's communication: a table, a GOAL schedule or a stencil",
    .help =
        "--input is a table with the columns from, to, and optionally time, bytes and count; or "
        "a GOAL schedule of sends, receives, computations and their dependencies. Without it, "
        "the ranks of a grid compute and then exchange a message with each neighbour. Rank i "
        "is on terminal i, or where --map puts it. A packet is one message, which is routed and "
        "has a length but no data. A send ends when its last byte has entered the first link. "
        "result.finish is when all is over, and result.waiting the share of that time in which "
        "a rank communicates and does not compute. --output has each message's times.",
    .examples =
        (const char *const[]){
            "torus:4x4 --pattern stencil --iterations 3 --compute 2us --bytes 4KiB "
            "--bandwidth 100Gb/s --delay 100ns",
            "fattree:4 --grid 3x2x3 --map random --iterations 2",
            "mesh:2x3 --grid 4 --map optimized --compute 5", NULL},
    .options =
        (const hop_option[]){
            {"input", HOP_INPUT_FILE, "FILE", .help = "a table of messages, or a GOAL schedule"},
            {"pattern", HOP_CHOICE, "stencil", "stencil", .help = "the workload without --input"},
            {"grid", HOP_TEXT, "AxB...", .help = "the stencil's ranks; by default all terminals"},
            {"iterations", HOP_COUNT, "N", "1", .help = "of the stencil", .least = 1},
            {"compute", HOP_TIME, "T", "0",
             .help = "before each exchange: steps, or a time such as 50us"},
            {"bytes", HOP_SIZE, "SIZE", "8", .help = "of a message, unless the file says",
             .most = MOST_MESSAGE_BYTES},
            {0}},
    .needs_connected = true,
    .data_size = sizeof(workload),
    .plan = workload_plan,
    .setup = workload_setup,
    .run = workload_go,
    .check = workload_check,
    .write = workload_write,
    .maps_guests = true,
};
