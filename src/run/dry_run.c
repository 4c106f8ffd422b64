#include "run/dry_run.h"

#include <math.h>

#include <hopstep/bits.h>

#include "comm/memory.h"
#include "engine/program.h"
#include "run/networks.h"
#include "run/placing.h"

enum { MOST_RANKS = 1 << 20, MOST_COUNTED_SLOTS = 1 << 25, SAMPLES = 1 << 21 };

/* What a rank with peers holds more than a process alone: the MPI library's shared segments, over
 * 3 MB with Open MPI, and the exchange's own buffers. */
enum { BYTES_FOR_PEERS = 4 << 20 };

const hop_option dry_run_options[] = {
    {.name = "dry-run",
     .kind = HOP_FLAG,
     .help = "show the memory per rank and the cut, and run nothing",
     .unrecorded = true},
    {.name = "ranks",
     .kind = HOP_COUNT,
     .value = "N",
     .help = "with --dry-run: for a job of N ranks",
     .least = 1,
     .most = MOST_RANKS,
     .unrecorded = true},
    {.name = "ranks-per-host",
     .kind = HOP_COUNT,
     .value = "K",
     .help = "with --dry-run: on hosts that take K ranks each",
     .least = 1,
     .most = MOST_RANKS,
     .unrecorded = true},
    {0},
};

hop_status dry_run_refuse_options(const hop_options *options)
{
    HOP_TRY(options_refuse(options, "ranks", "without --dry-run; mpirun -np N starts N ranks"));
    return options_refuse(options, "ranks-per-host", "without --dry-run");
}

/* Counts the link, if the port has one that leaves its rank. */
static void count_link(const network *net, hop_id node, hop_port port, uint64_t *links)
{
    const hop_id neighbor = hop_topology_neighbor(net->topology, node, port);
    if (neighbor == HOP_NO_NODE)
        return;
    const int here = placement_locate(&net->placement, node).rank;
    const int there = placement_locate(&net->placement, neighbor).rank;
    if (here != there)
        links[machine_separation(net->ranks->machine, here, there)]++;
}

static void count_between_blocks(const network *net, int per_host, uint64_t *cut)
{
    const hop_topology *const topology = net->topology;
    const hop_id *const bounds = net->placement.bounds;
    const int ranks = net->placement.ranks;
    for (int rank = 0; rank < ranks; rank++) {
        const int next_host = (rank / per_host + 1) * per_host;
        const hop_id_range own = {bounds[rank], bounds[rank + 1]};
        const hop_id_range near = {own.end, bounds[next_host < ranks ? next_host : ranks]};
        const hop_id_range far = {near.end, topology->nodes};
        if (own.first < own.end && near.first < near.end)
            cut[APART_BY_CORE] += topology->extras->edges_between(topology->data, own, near);
        if (own.first < own.end && far.first < far.end)
            cut[APART_BY_HOST] += topology->extras->edges_between(topology->data, own, far);
    }
}

/* Returns whether the counts are exact; a large topology without a formula is sampled. */
static bool find_cut(const network *net, int per_host, uint64_t *cut)
{
    const hop_topology *const topology = net->topology;
    if (net->placement.ranks == 1)
        return true;
    if (net->placement.period == topology->nodes && topology->extras->edges_between) {
        count_between_blocks(net, per_host, cut);
        return true;
    }
    const bool exact = network_link_slots(topology) <= MOST_COUNTED_SLOTS;
    for (hop_id node = 0; exact && node < topology->nodes; node++)
        for (hop_port port = 0; port < topology_ports(topology, node); port++)
            count_link(net, node, port, cut);
    const hop_stream stream = hop_stream_for(1, "dry run");
    for (uint64_t i = 0; !exact && i < SAMPLES; i++)
        count_link(net, hop_random_below(stream, i, 0, topology->nodes),
                   (hop_port)hop_random_below(stream, i, 1, topology->ports), cut);
    double links = 0; /* of which a sample must not claim more than there are */
    for (separation level = 0; level < SEPARATIONS; level++)
        links += (double)cut[level];
    const double scale = exact ? 1
                               : fmin((double)topology->nodes * topology->ports / SAMPLES,
                                      2 * (double)topology->edges / fmax(links, 1));
    for (separation level = 0; level < SEPARATIONS; level++)
        cut[level] = (uint64_t)((double)cut[level] * scale / 2);
    return exact;
}

/* The sizes that one asks about may pass 2^63. */
static void record_bytes(const record *out, const char *path, double bytes)
{
    if (bytes < 0x1p63)
        record_count(out, path, (uint64_t)bytes);
    else
        record_real(out, path, bytes);
}

typedef struct process_size {
    double resident;        /* before the run */
    double while_preparing; /* the most that rank 0 held, to read a graph file and partition it */
} process_size;

/* An algorithm that says nothing of its phases is taken to keep every link busy with one word. No
 * run is refused for that guess. */
static double undeclared_bytes(const network *net)
{
    return net->has_declared_phase ? 0 : program_bytes(net, 2 * (double)net->topology->edges, 1);
}

static void record_job(hop_run *run, int per_host, process_size process)
{
    static const char *const unfilled[] = {"verified", "digest", "cost",
                                           "bounds",   "result", "time"};
    const network *const net = physical_network(run);
    const record *const out = &run->record;
    const int ranks = net->placement.ranks;
    for (size_t i = 0; i < HOP_COUNT_OF(unfilled); i++)
        json_object_del(out->root, unfilled[i]);
    record_flag(out, "dry_run", true);
    record_count(out, "machine.ranks", (uint64_t)ranks);
    record_count(out, "machine.hosts", hop_ceil_div((uint64_t)ranks, (uint64_t)per_host));
    uint64_t cut[SEPARATIONS] = {0};
    const bool exact = find_cut(net, per_host, cut);
    const double share =
        (double)placing_record_cut(&net->placement, cut, out) / (double)net->topology->nodes;
    record_flag(out, "machine.cut_is_sampled", !exact);
    const double divided = run->divided_bytes + undeclared_bytes(&run->network);
    record_flag(out, "machine.queues_may_add",
                run->network.may_queue || !run->network.has_declared_phase);
    const double on_each = run->replicated_bytes + process.resident;
    const double running = divided * share + on_each;
    const double extra_of_rank_0 = fmax(run->one_ranks_bytes, process.while_preparing - running);
    const double on_all = divided + on_each * ranks + extra_of_rank_0;
    record_bytes(out, "machine.bytes_per_rank", running + extra_of_rank_0);
    record_bytes(out, "machine.bytes_per_host", fmin(running * per_host + extra_of_rank_0, on_all));
    record_bytes(out, "machine.peak_bytes", on_all);
}

hop_status dry_run(driver *self, const run_request *request)
{
    const hop_options *const options = request->options;
    hop_scope *const scope = request->ranks->scope;
    const int ranks = (int)option_count_or(options, "ranks", (uint64_t)request->ranks->size);
    const int per_host = (int)option_count_or(options, "ranks-per-host", (uint64_t)ranks);
    /* The real ranks, which plan for the imagined ones. */
    comm *const planners = hop_alloc(scope, 1, sizeof *planners);
    if (!planners)
        return HOP_NO_RESOURCE;
    *planners = *request->ranks;
    if (!(planners->machine = machine_imagine(scope, ranks, per_host)))
        return HOP_NO_RESOURCE;
    run_request imagined = *request;
    imagined.ranks = planners;
    HOP_TRY(driver_estimate(self, &imagined));
    process_size process = {.resident = memory_resident()}; /* with what the plan has read */
    network *const net = physical_network(&self->run);
    net->placement.rank = 0;
    HOP_TRY(placing_divide(net));
    uint64_t peaks = 0;
    HOP_TRY(memory_peak(request->ranks, &peaks));
    process.while_preparing = (double)peaks - process.resident * (request->ranks->size - 1);
    if (ranks > 1 && request->ranks->size == 1)
        process.resident += BYTES_FOR_PEERS;
    if (planners->rank == 0)
        record_job(&self->run, per_host, process);
    return scope->status;
}
