#include "algorithms/routing/rates.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include <hopstep/bits.h>

#define MOST_RATE 1e100 /* so that sums are finite */

typedef struct flow {
    hop_id from, to;
    double rate; /* once sorted, with those of the source's earlier flows */
} flow;

static hop_status read_flow(void *user, const hop_table *in, void *item)
{
    flow *const read = item;
    HOP_TRY(hop_table_real(in, 2, &read->rate));
    if (read->rate < 0 || read->rate > MOST_RATE)
        return hop_table_fail(in, "a rate must be from 0 to %g, not %g", MOST_RATE, read->rate);
    if (read->rate > 0)
        return endpoints_read_pair(user, in, &read->from, &read->to);
    read->from = HOP_NO_NODE;
    return HOP_OK;
}

static int compare_flows(const void *left, const void *right)
{
    const flow *const a = left, *const b = right;
    return a->from != b->from ? hop_compare_words(&a->from, &b->from)
           : a->to != b->to   ? hop_compare_words(&a->to, &b->to)
                              : (a->rate > b->rate) - (a->rate < b->rate);
}

static void index_flows(const hop_run *run, rates *self, size_t count)
{
    if (count > 0)
        qsort(self->flows, count, sizeof(flow), compare_flows);
    for (size_t index = 0, next = 0; index < hop_run_local_nodes(run); index++) {
        const hop_id node = hop_run_local_node(run, index);
        for (double sum = 0; next < count && self->flows[next].from == node; next++)
            self->flows[next].rate = sum += self->flows[next].rate;
        self->first[index + 1] = next;
    }
}

/* The sum is in fixed point, where it does not depend on the ranks. */
static hop_status summarize(hop_run *run, rates *self)
{
    const size_t nodes = hop_run_local_nodes(run);
    union {
        double real;
        uint64_t bits; /* in the same order */
    } most = {0};
    for (size_t index = 0; index < nodes; index++)
        most.real = fmax(most.real, rates_of_source(self, index));
    HOP_TRY(hop_run_reduce(run, HOP_MAX, &most.bits, 1));
    const double unit = 0x1p32;
    enum { SENDERS, SUM };
    uint64_t totals[2] = {0};
    for (size_t index = 0; index < nodes; index++)
        if (rates_of_source(self, index) > 0) {
            totals[SENDERS]++;
            totals[SUM] += (uint64_t)llround(rates_of_source(self, index) / most.real * unit);
        }
    HOP_TRY(hop_run_reduce(run, HOP_SUM, totals, HOP_COUNT_OF(totals)));
    self->most = most.real;
    self->mean = (double)totals[SUM] / unit / (double)hop_max(totals[SENDERS], 1) * most.real;
    return HOP_OK;
}

hop_status rates_read(hop_run *run, const endpoints *ends, const char *path, rates *self)
{
    hop_scope *const scope = hop_run_scope(run);
    pair_reader reader = {.ends = ends};
    const hop_input input = {
        .size = sizeof input,
        .path = path,
        .fields =
            (const char *const[]){PAIR_HEADINGS,
                                  "rate load share weight demand traffic value volume *", NULL},
        .matrix_side = ends->count,
        .recipient = HOP_TO_NODE,
        .item_size = sizeof(flow),
        .user = &reader,
        .read_item = read_flow};
    hop_items read;
    HOP_TRY(hop_run_read(run, &input, &read));
    *self = (rates){read.items,
                    .first = hop_alloc(scope, hop_run_local_nodes(run) + 1, sizeof(size_t))};
    if (!self->first)
        return HOP_NO_RESOURCE;
    index_flows(run, self, read.count);
    HOP_TRY(summarize(run, self));
    if (self->most == 0)
        return hop_fail(scope, HOP_BAD_INPUT, "%s has no rate above 0 for a node that can send",
                        path);
    if (reader.from_failed_nodes > 0)
        hop_warn(scope, "%s: left out %" PRIu64 " pairs whose sources have failed", path,
                 reader.from_failed_nodes);
    return HOP_OK;
}

double rates_of_source(const rates *self, size_t index)
{
    const size_t end = self->first[index + 1];
    return end > self->first[index] ? self->flows[end - 1].rate : 0;
}

hop_id rates_destination(const rates *self, size_t index, double fraction)
{
    const double drawn = fraction * rates_of_source(self, index);
    size_t low = self->first[index];
    for (size_t count = self->first[index + 1] - low; count > 1; count -= count / 2)
        low += self->flows[low + count / 2 - 1].rate <= drawn ? count / 2 : 0;
    return self->flows[low].to;
}
