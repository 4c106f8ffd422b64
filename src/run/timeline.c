#include "run/timeline.h"

hop_status timeline_begin(network *net)
{
    exchange_log *const log = net->exchange.log = hop_alloc(net->scope, 1, sizeof *log);
    if (!log)
        return HOP_NO_RESOURCE;
    log->capacity = 2 * (TIMELINE_MOST_EXCHANGES / (size_t)net->ranks->size) + 2;
    if (!(log->times = hop_alloc(net->scope, log->capacity, sizeof *log->times)))
        return HOP_NO_RESOURCE;
    log->times[log->count++] = seconds_now();
    return HOP_OK;
}

hop_status timeline_end(network *net, timeline_span **spans, size_t *count)
{
    exchange_log *const log = net->exchange.log;
    net->exchange.log = NULL;
    if (log->count >= log->capacity)
        return hop_fail(net->scope, HOP_BAD_INPUT,
                        "--timeline holds at most %d exchanges of all ranks together, and this "
                        "run has more; take a shorter one",
                        TIMELINE_MOST_EXCHANGES);
    log->times[log->count] = seconds_now();
    timeline_span *const mine = hop_alloc(net->scope, log->count, sizeof *mine);
    if (!mine)
        return HOP_NO_RESOURCE;
    for (size_t i = 0; i < log->count; i++)
        mine[i] = (timeline_span){net->ranks->rank, i % 2 == 1, log->times[i] - log->times[0],
                                  log->times[i + 1] - log->times[0]};
    void *all = NULL;
    HOP_TRY(comm_collect(net->ranks, 0, mine, log->count, sizeof *mine, &all, count));
    *spans = all;
    return HOP_OK;
}
