#include "algorithms/mutex/requests.h"

#include <inttypes.h>
#include <stdlib.h>

#include <hopstep/bits.h>
#include <hopstep/names.h>
#include <hopstep/table.h>

static hop_access access_from(hop_id node, hop_time step)
{
    return (hop_access){node, step, HOP_UNKNOWN, HOP_UNKNOWN};
}

static hop_status read_request(void *run, const hop_table *in, void *item)
{
    hop_time step = 0;
    hop_id node = 0;
    HOP_TRY(hop_table_terminal(in, 1, hop_run_topology(run), &node));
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

static hop_status read_file(hop_run *run, const char *path, request_list *demand)
{
    const hop_input input = {
        .size = sizeof input,
        .path = path,
        .fields = (const char *const[]){"time step cycle tick start arrival timestamp requested t",
                                        "node processor process pid rank requester", NULL},
        .recipient = HOP_TO_NODE,
        .item_size = sizeof(hop_access),
        .most_items = HOP_MUTEX_MOST_ACCESSES,
        .user = run,
        .read_item = read_request};
    hop_items requests;
    HOP_TRY(hop_run_read(run, &input, &requests));
    if (requests.rows == 0)
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT, "%s: the file has no entries", path);
    *demand =
        (request_list){.total = requests.rows, .accesses = requests.items, .count = requests.count};
    if (demand->count > 0)
        qsort(demand->accesses, demand->count, sizeof(hop_access), compare_requests);
    for (size_t i = 0; i < demand->count; i++)
        demand->requesters += i == 0 || demand->accesses[i].node != demand->accesses[i - 1].node;
    return hop_run_reduce(run, HOP_SUM, &demand->requesters, 1);
}

hop_status requests_plan(hop_run *run, request_list *demand)
{
    const hop_options *const options = hop_run_options(run);
    const char *const path = hop_option_text(options, "input");
    if (path) {
        HOP_TRY(hop_run_refuse_option(run, "requesters accesses think",
                                      "with --input, which lists the requests"));
        *demand = (request_list){.requesters = 1, .total = (uint64_t)hop_table_likely_rows(path)};
        return HOP_OK;
    }
    HOP_TRY(hop_run_count_nodes(run, "requesters", &demand->requesters));
    const uint64_t each = hop_option_count(options, "accesses");
    if (demand->requesters > HOP_MUTEX_MOST_ACCESSES / each)
        return hop_fail(hop_run_scope(run), HOP_NO_RESOURCE,
                        "%" PRIu64 " requesters with --accesses %" PRIu64
                        " are too many: the check takes at most %" PRIu64 " accesses",
                        demand->requesters, each, HOP_MUTEX_MOST_ACCESSES);
    demand->total = demand->requesters * each;
    return HOP_OK;
}

hop_status requests_setup(hop_run *run, request_list *demand)
{
    const hop_options *const options = hop_run_options(run);
    if (hop_option_given(options, "input"))
        return read_file(run, hop_option_text(options, "input"), demand);
    hop_node_set requesters = {0};
    HOP_TRY(hop_run_read_nodes(run, "requesters", "requesters", &requesters));
    const uint64_t each = hop_option_count(options, "accesses");
    for (size_t i = 0; i < hop_run_local_nodes(run); i++)
        demand->count += hop_node_set_has(&requesters, hop_run_local_node(run, i)) ? each : 0;
    hop_access *next = demand->accesses =
        hop_alloc(hop_run_scope(run), demand->count, sizeof *next);
    if (!next)
        return HOP_NO_RESOURCE;
    for (size_t i = 0; i < hop_run_local_nodes(run); i++) {
        const hop_id node = hop_run_local_node(run, i);
        for (uint64_t left = hop_node_set_has(&requesters, node) ? each : 0; left > 0; left--)
            *next++ = access_from(node, 0);
    }
    return HOP_OK;
}
