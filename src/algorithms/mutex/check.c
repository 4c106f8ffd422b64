/* The check of mutual exclusion, and the figures that follow from the times. */
#include <inttypes.h>
#include <stdlib.h>

#include <hopstep/bits.h>
#include <hopstep/mutex.h>
#include <hopstep/names.h>

#include "algorithms/mutex/workload.h"

int compare_accesses(const void *left, const void *right)
{
    const hop_access *const a = left, *const b = right;
    if (a->entered != b->entered)
        return hop_compare_words(&a->entered, &b->entered);
    if (a->node != b->node)
        return hop_compare_words(&a->node, &b->node);
    return a->left != b->left ? hop_compare_words(&a->left, &b->left)
                              : hop_compare_words(&a->requested, &b->requested);
}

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
static bool are_exclusive(hop_run *run, const hop_access *all, size_t count)
{
    const hop_topology *const topology = hop_run_topology(run);
    for (size_t i = 0; i < count; i++) {
        if (!was_served(run, &all[i]))
            return false;
        if (i == 0)
            continue;
        const hop_access *const before = &all[i - 1];
        if (all[i].entered < before->left ||
            (all[i].entered == before->entered && all[i].node != before->node)) {
            hop_run_reject(run, "nodes %s and %s are both in the critical section in step %" PRIu64,
                           hop_topology_name(topology, before->node).text,
                           hop_topology_name(topology, all[i].node).text, all[i].entered);
            return false;
        }
    }
    return true;
}

/* A Fenwick tree counts the entries so far by the times of their requests. */
static hop_status report_bypass(hop_run *run, const hop_access *all, size_t count)
{
    hop_scope *const scope = hop_run_scope(run);
    hop_time *const times = hop_alloc(scope, count, sizeof *times);
    uint32_t *const tree = hop_alloc(scope, count + 1, sizeof *tree);
    if (!times || !tree)
        return HOP_NO_RESOURCE;
    for (size_t i = 0; i < count; i++)
        times[i] = all[i].requested;
    qsort(times, count, sizeof *times, hop_compare_words);
    uint64_t most = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t place = hop_count_below(times, count, all[i].requested + 1);
        size_t not_later = 0;
        for (size_t at = place; at > 0; at &= at - 1)
            not_later += tree[at];
        for (size_t at = place; at <= count; at += at & -at)
            tree[at]++;
        most = hop_max(most, i - not_later);
    }
    hop_result_count(run, "max_bypass", most);
    hop_free(scope, times);
    hop_free(scope, tree);
    return HOP_OK;
}

static void report_times(hop_run *run, const hop_access *all, size_t count)
{
    hop_time least = HOP_UNKNOWN, most = 0;
    double waited = 0, vacant = 0;
    for (size_t i = 0; i < count; i++) {
        const hop_time wait = all[i].entered - all[i].requested;
        least = hop_min(least, wait);
        most = hop_max(most, wait);
        waited += (double)wait;
        vacant += i ? (double)(all[i].entered - all[i - 1].left) : 0;
    }
    hop_result_count(run, "wait.min", least);
    hop_result_real(run, "wait.mean", waited / (double)count);
    hop_result_count(run, "wait.max", most);
    hop_result_real(run, "handover", vacant / (double)(count - 1)); /* null for one access */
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
    void *all = NULL;
    HOP_TRY(hop_run_gather(run, accesses, count, sizeof *accesses, &all, &count));
    qsort(all, count, sizeof *accesses, compare_accesses);
    if (are_exclusive(run, all, count)) {
        report_times(run, all, count);
        HOP_TRY(report_bypass(run, all, count));
    }
    hop_free(hop_run_scope(run), all);
    return HOP_OK;
}
