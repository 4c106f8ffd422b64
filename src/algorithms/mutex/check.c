/* The check of mutual exclusion, and the figures that follow from the times. */
#include <inttypes.h>

#include <hopstep/bits.h>
#include <hopstep/mutex.h>
#include <hopstep/names.h>

#include "algorithms/mutex/sorted_accesses.h"

static bool was_served(hop_run *run, const hop_access *one)
{
    const hop_topology *const topology = hop_run_topology(run);
    if (one->node >= hop_topology_nodes(topology))
        hop_run_reject(run, "an access is by node %" PRIu64 ", which does not exist", one->node);
    else if (one->entered == HOP_UNKNOWN || one->left == HOP_UNKNOWN)
        hop_run_reject(run, "node %s never %s the critical section",
                       hop_topology_name(topology, one->node).text,
                       one->entered == HOP_UNKNOWN ? "enters" : "leaves");
    else if (one->requested > one->entered || one->entered > one->left)
        hop_run_reject(run, "node %s does not request, enter and leave in that order",
                       hop_topology_name(topology, one->node).text);
    else
        return true;
    return false;
}

/* In the order of entry, any overlap shows between neighbours. */
static bool are_exclusive(hop_run *run, const sorted_accesses *own)
{
    const hop_topology *const topology = hop_run_topology(run);
    const hop_access *before = own->first > 0 ? &own->before : NULL;
    for (const hop_access *one = own->items; one < own->items + own->count; before = one++) {
        if (!was_served(run, one))
            return false;
        /* One of a node that does not exist has been rejected where it is. */
        if (before && before->node < hop_topology_nodes(topology) &&
            (one->entered < before->left ||
             (one->entered == before->entered && one->node != before->node))) {
            hop_run_reject(run, "nodes %s and %s are both in the critical section in step %" PRIu64,
                           hop_topology_name(topology, before->node).text,
                           hop_topology_name(topology, one->node).text, one->entered);
            return false;
        }
    }
    return true;
}

static int compare_requests(const void *left, const void *right)
{
    const hop_access *const a = left, *const b = right;
    return a->requested != b->requested ? hop_compare_words(&a->requested, &b->requested)
                                        : hop_compare_words(&a->entered, &b->entered);
}

/* An access falls behind by as many places as pass it, less those that it passes. And among the
 * most bypassed, the last to enter has passed none: one that it passed would be bypassed no less.
 * The times of entry give way to the places. */
static hop_status report_bypass(hop_run *run, const sorted_accesses *by_entry, uint64_t total)
{
    for (size_t i = 0; i < by_entry->count; i++)
        by_entry->items[i].entered = by_entry->first + i;
    sorted_accesses by_request;
    HOP_TRY(
        sort_accesses(run, by_entry->items, by_entry->count, total, compare_requests, &by_request));
    uint64_t most = 0;
    for (size_t i = 0; i < by_request.count; i++) {
        const uint64_t place = by_request.items[i].entered;
        most = hop_max(most, place - hop_min(place, by_request.first + i));
    }
    hop_free(hop_run_scope(run), by_request.items);
    HOP_TRY(hop_run_reduce(run, HOP_MAX, &most, 1));
    hop_result_count(run, "max_bypass", most);
    return HOP_OK;
}

/* The sums are whole numbers, so that they do not depend on the ranks. */
static hop_status report_times(hop_run *run, const sorted_accesses *own, uint64_t total)
{
    enum { WAITED_LOW, WAITED_HIGH, VACANT, SUMS };
    uint64_t least = HOP_UNKNOWN, most = 0, sums[SUMS] = {0};
    unsigned __int128 waited = 0;
    for (size_t i = 0; i < own->count; i++) {
        const hop_access *const one = &own->items[i];
        const hop_time wait = one->entered - one->requested;
        least = hop_min(least, wait);
        most = hop_max(most, wait);
        waited += wait;
        if (own->first + i > 0)
            sums[VACANT] += one->entered - (i > 0 ? one[-1].left : own->before.left);
    }
    sums[WAITED_LOW] = (uint64_t)waited % hop_power_of_2(40);
    sums[WAITED_HIGH] = (uint64_t)(waited >> 40);
    HOP_TRY(hop_run_reduce(run, HOP_MIN, &least, 1));
    HOP_TRY(hop_run_reduce(run, HOP_MAX, &most, 1));
    HOP_TRY(hop_run_reduce(run, HOP_SUM, sums, SUMS));
    waited = ((unsigned __int128)sums[WAITED_HIGH] << 40) + sums[WAITED_LOW];
    hop_result_count(run, "wait.min", least);
    hop_result_real(run, "wait.mean", (double)waited / (double)total);
    hop_result_count(run, "wait.max", most);
    hop_result_real(run, "handover", (double)sums[VACANT] / (double)(total - 1)); /* null for one */
    return HOP_OK;
}

hop_status hop_check_mutex(hop_run *run, const hop_access *accesses, size_t count)
{
    uint64_t total = count;
    HOP_TRY(hop_run_reduce(run, HOP_SUM, &total, 1));
    if (total > HOP_MUTEX_MOST_ACCESSES)
        return hop_fail(hop_run_scope(run), HOP_NO_RESOURCE,
                        "%" PRIu64 " accesses are too many to check; the limit is %" PRIu64, total,
                        HOP_MUTEX_MOST_ACCESSES);
    for (size_t i = 0; i < count; i++)
        hop_run_digest(run, accesses[i].entered, accesses[i].node);
    hop_result_count(run, "accesses", total);
    if (total == 0) {
        hop_run_reject(run, "there is no access to check");
        return HOP_OK;
    }
    sorted_accesses own;
    HOP_TRY(sort_accesses(run, accesses, count, total, compare_accesses, &own));
    uint64_t exclusive = are_exclusive(run, &own);
    HOP_TRY(hop_run_reduce(run, HOP_MIN, &exclusive, 1));
    if (exclusive) {
        HOP_TRY(report_times(run, &own, total));
        HOP_TRY(report_bypass(run, &own, total));
    }
    hop_free(hop_run_scope(run), own.items);
    return HOP_OK;
}
