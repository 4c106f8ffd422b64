#include "algorithms/mutex/workload.h"

#include <inttypes.h>
#include <stdlib.h>

#include <hopstep/bits.h>
#include <hopstep/names.h>
#include <hopstep/table.h>
#include <hopstep/vector.h>

static hop_access access_from(hop_id node, hop_time step)
{
    return (hop_access){node, step, HOP_UNKNOWN, HOP_UNKNOWN};
}

static hop_status read_request(void *run, const hop_table *in, void *item)
{
    hop_time step = 0;
    hop_id node = 0;
    HOP_TRY(hop_table_node(in, 1, hop_run_topology(run), &node));
    HOP_TRY(hop_table_count(in, 0, &step));
    if (step > LATEST_STEP)
        return hop_table_fail(in, "a request's time may be at most %" PRIu64, LATEST_STEP);
    *(hop_access *)item = access_from(node, step);
    return HOP_OK;
}

static int compare_requests(const void *left, const void *right)
{
    const hop_access *const a = left, *const b = right;
    return a->node != b->node ? hop_compare_words(&a->node, &b->node)
                              : hop_compare_words(&a->requested, &b->requested);
}

static hop_status read_file(hop_run *run, const char *path, workload *demand)
{
    static const char *const replaced[] = {"requesters", "accesses", "think"};
    for (size_t i = 0; i < HOP_COUNT_OF(replaced); i++)
        HOP_TRY(hop_run_refuse_option(run, replaced[i], "with --input, which lists the requests"));
    const hop_input input = {
        .size = sizeof input,
        .path = path,
        .fields = (const char *const[]){"time step cycle tick start arrival timestamp requested t",
                                        "node processor process pid rank requester", NULL},
        .item_size = sizeof(hop_access),
        .most_items = HOP_MUTEX_MOST_ACCESSES,
        .user = run,
        .read_item = read_request};
    hop_items requests;
    HOP_TRY(hop_run_read(run, &input, &requests));
    const size_t count = requests.count;
    qsort(requests.items, count, sizeof(hop_access), compare_requests);
    *demand = (workload){.total = count, .listed = requests.items};
    for (size_t i = 0; i < count; i++)
        demand->requesters += i == 0 || demand->listed[i].node != demand->listed[i - 1].node;
    return HOP_OK;
}

hop_status workload_read(hop_run *run, workload *demand)
{
    const hop_options *const options = hop_run_options(run);
    if (hop_option_given(options, "input"))
        return read_file(run, hop_option_text(options, "input"), demand);
    HOP_TRY(hop_run_count_nodes(run, "requesters", &demand->requesters));
    demand->each = hop_option_count(options, "accesses");
    if (demand->requesters > HOP_MUTEX_MOST_ACCESSES / demand->each)
        return hop_fail(hop_run_scope(run), HOP_NO_RESOURCE,
                        "%" PRIu64 " requesters with --accesses %" PRIu64
                        " are too many: the check holds at most %" PRIu64 " accesses",
                        demand->requesters, demand->each, HOP_MUTEX_MOST_ACCESSES);
    demand->total = demand->requesters * demand->each;
    return HOP_OK;
}

hop_status workload_list(hop_run *run, const workload *demand, hop_access **mine, size_t *count)
{
    hop_scope *const scope = hop_run_scope(run);
    hop_node_set requesters = {0};
    if (!demand->listed)
        HOP_TRY(hop_run_read_nodes(run, "requesters", "requesters", &requesters));
    hop_vector list = {0};
    if (!hop_vector_reserve(scope, &list, 1, sizeof **mine))
        return HOP_NO_RESOURCE;
    for (uint64_t i = 0; i < demand->total; i++) {
        const uint64_t nth = demand->listed ? 0 : i / demand->each;
        const hop_id *const members = requesters.members;
        const hop_access next =
            demand->listed ? demand->listed[i] : access_from(members ? members[nth] : nth, 0);
        if (hop_run_local_index(run, next.node) == HOP_NOT_LOCAL)
            continue;
        HOP_TRY(hop_vector_append(scope, &list, &next, sizeof next));
    }
    *mine = list.items;
    *count = list.count;
    return HOP_OK;
}
