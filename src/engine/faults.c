#include "engine/faults.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "engine/run.h"
#include "topology/names.h"

static hop_status read_chance(const network *net, const hop_options *options, const char *name,
                              double *chance)
{
    *chance = hop_option_real(options, name);
    if (*chance >= 0 && *chance <= 1)
        return HOP_OK;
    return hop_fail(net->scope, HOP_BAD_INPUT,
                    "--%s takes a chance from 0 to 1, such as 0.1 for 10%%, not '%s'", name,
                    hop_option_text(options, name));
}

hop_status faults_choose(const hop_options *options, network *guest, network *physical)
{
    fault_model *const links = &physical->model.faults, *const parts = &guest->model.faults;
    HOP_TRY(read_chance(physical, options, "loss", &links->loss));
    HOP_TRY(read_chance(physical, options, "duplicate", &links->duplicate));
    if (physical->model.jitter == 0)
        HOP_TRY(options_refuse(options, "reorder", "without --jitter, which delays the packets"));
    links->reorder = hop_option_given(options, "reorder");
    HOP_TRY(
        outages_read(guest->scope, options, guest->topology, &guest->model.timing, &parts->down));
    links->reliable = hop_option_given(options, "reliable");
    /* A guest's links deliver whatever the host's do, so they cannot count as plain. */
    parts->reorder |= guest != physical && faults_by_chance(links) && !links->reliable;
    parts->reliable |= links->reliable && parts->down.count > 0;
    return HOP_OK;
}

bool faults_is_down(const network *net, hop_id node, hop_id neighbor)
{
    return outages_is_down(&net->model.faults.down, node, neighbor, net->now);
}

bool hop_run_has_crashed(const hop_run *run, hop_id node)
{
    const network *const net = &run->network;
    return outages_next_up(&net->model.faults.down, node, HOP_NO_NODE, net->now) == HOP_UNKNOWN;
}

static double draw(const network *net, const char *purpose, hop_id node, hop_port port)
{
    return hop_random_fraction(hop_stream_for(net->seed, purpose), node,
                               net->now * net->topology->ports + port);
}

/* The outages are known beforehand, so a packet that one will catch on the link never leaves. */
void faults_befall(const network *net, hop_id node, hop_port port, passage *way)
{
    const fault_model *const faults = &net->model.faults;
    const hop_time cut = outages_next_down(&faults->down, node,
                                           topology_neighbor(net->topology, node, port), net->now);
    if (cut < way->tail) {
        way->fate = LOST_TO_OUTAGE;
        way->tail = cut;
        way->free_at = hop_min(way->free_at, cut);
    } else if (faults->loss > 0 && draw(net, "loss", node, port) < faults->loss) {
        way->fate = LOST_BY_CHANCE;
    } else if (faults->duplicate > 0 && draw(net, "duplicate", node, port) < faults->duplicate) {
        const double lags = faults->reorder ? (double)net->model.jitter + 1 : 0;
        way->fate = DUPLICATED;
        way->copy_lag = hop_min((hop_time)(draw(net, "copy", node, port) * lags), cut - way->tail);
    }
}

void faults_note(network *net, fault_kind kind, hop_id node, hop_port port, const char *type)
{
    static const char *const events[] = {"was lost to a failure", "was lost (--loss)",
                                         "was duplicated (--duplicate)",
                                         "overtook another (--reorder)"};
    const hop_topology *const topology = net->topology;
    fault_log *const log = &net->faults;
    log->lost += kind == LOST_TO_OUTAGE || kind == LOST_BY_CHANCE;
    log->duplicated += kind == DUPLICATED;
    const uint64_t place = node * (topology->ports + UINT64_C(1)) + (hop_port)(port + 1);
    if ((net->model.faults.reliable && kind != LOST_TO_OUTAGE) ||
        !failure_note(&log->first[kind], net->now, place))
        return;
    const bool on_link = port != HOP_NO_PORT;
    snprintf(log->first[kind].message, MESSAGE_SIZE,
             "in step %" PRIu64 " a packet%s%.32s %s node %.48s%s%.48s %s", net->now,
             type ? " of type " : "", type ? type : "", on_link ? "from" : "at",
             hop_topology_name(topology, node).text, on_link ? " to " : "",
             on_link ? hop_topology_name(topology, topology_neighbor(topology, node, port)).text
                     : "",
             events[kind]);
}

static void recount_outages(const network *net, hop_time end, char *text)
{
    const outages *const down = &net->model.faults.down;
    const outage *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < down->count; i++) {
        count += down->items[i].from <= end;
        first = !first || down->items[i].from < first->from ? &down->items[i] : first;
    }
    if (!first || count == 0)
        return;
    const bool is_link = first->other != HOP_NO_NODE;
    text_append(text, MESSAGE_SIZE, "; in step %" PRIu64 " %s %.48s%s%.48s failed", first->from,
                is_link ? "link" : "node", hop_topology_name(net->topology, first->one).text,
                is_link ? ":" : "",
                is_link ? hop_topology_name(net->topology, first->other).text : "");
    if (count > 1)
        text_append(text, MESSAGE_SIZE, ", the first of %zu failures", count);
}

/* Ranks may have played on past a node's failure, and what they met there does not count. */
hop_status faults_recount(network *net, char *text)
{
    hop_time end =
        net->clock.failure.found ? net->clock.failure.keys[0] : hop_min(net->now, net->max_steps);
    HOP_TRY(comm_reduce(net->ranks, HOP_MIN, &end, 1));
    recount_outages(net, end, text);
    for (size_t kind = 0; kind < FAULT_KINDS; kind++) {
        first_failure *const first = &net->faults.first[kind];
        HOP_TRY(failure_share(net->ranks, first));
        if (first->found && first->keys[0] <= end)
            text_append(text, MESSAGE_SIZE, "; %s", first->message);
    }
    return HOP_OK;
}

hop_status faults_record(const network *guest, const network *physical, const record *out)
{
    static const char *const names[] = {"cost.lost_packets", "cost.duplicated_packets",
                                        "cost.acknowledgements", "cost.resent_packets"};
    const fault_log *const own = &physical->faults, *const more = guest != physical
                                                                      ? &guest->faults
                                                                      : &(fault_log){0};
    uint64_t counts[] = {own->lost + more->lost, own->duplicated,
                         own->acknowledgements + more->acknowledgements,
                         own->resent + more->resent};
    HOP_TRY(comm_reduce(physical->ranks, HOP_SUM, counts, HOP_COUNT_OF(counts)));
    for (size_t i = 0; i < (physical->model.faults.reliable ? 4U : 2U); i++)
        record_count(out, names[i], counts[i]);
    return HOP_OK;
}
