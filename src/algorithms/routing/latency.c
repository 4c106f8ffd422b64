#include "algorithms/routing/latency.h"

#include <hopstep/bits.h>

enum { SHORT_LATENCIES = 1 << 16 };

hop_status latencies_open(hop_scope *scope, latencies *self)
{
    *self = (latencies){scope, .short_counts = hop_alloc(scope, SHORT_LATENCIES, sizeof(uint64_t))};
    return self->short_counts ? HOP_OK : HOP_NO_RESOURCE;
}

void latencies_add(latencies *self, hop_time latency)
{
    self->count++;
    self->sum += latency;
    self->max = hop_max(self->max, latency);
    if (latency < SHORT_LATENCIES)
        self->short_counts[latency]++;
    else
        hop_vector_append(self->scope, &self->long_ones, &latency, sizeof latency);
}

static uint64_t count_up_to(const latencies *self, hop_time most)
{
    uint64_t count = 0;
    for (hop_time latency = 0; latency <= most && latency < SHORT_LATENCIES; latency++)
        count += self->short_counts[latency];
    for (size_t i = 0; i < self->long_ones.count; i++)
        count += ((const hop_time *)self->long_ones.items)[i] <= most;
    return count;
}

/* Reports the least latency that `rank` packets of all ranks do not exceed. */
static hop_status report_quantile(hop_run *run, const latencies *self, const char *field,
                                  uint64_t rank)
{
    hop_time low = 0, high = self->max;
    while (low < high) {
        const hop_time middle = low + (high - low) / 2;
        uint64_t count = count_up_to(self, middle);
        HOP_TRY(hop_run_reduce(run, HOP_SUM, &count, 1));
        if (count >= rank)
            high = middle;
        else
            low = middle + 1;
    }
    hop_result_count(run, field, low);
    return HOP_OK;
}

hop_status latencies_report(hop_run *run, latencies *self)
{
    uint64_t totals[] = {self->count, self->sum};
    HOP_TRY(hop_run_reduce(run, HOP_SUM, totals, HOP_COUNT_OF(totals)));
    HOP_TRY(hop_run_reduce(run, HOP_MAX, &self->max, 1));
    const uint64_t count = totals[0];
    if (count == 0) {
        static const char *const fields[] = {"latency.mean", "latency.median", "latency.p99",
                                             "latency.max"};
        for (size_t i = 0; i < HOP_COUNT_OF(fields); i++)
            hop_result_null(run, fields[i]);
        return HOP_OK;
    }
    hop_result_real(run, "latency.mean", (double)totals[1] / (double)count);
    HOP_TRY(report_quantile(run, self, "latency.median", count - count / 2));
    HOP_TRY(report_quantile(run, self, "latency.p99", count - count / 100));
    hop_result_count(run, "latency.max", self->max);
    return HOP_OK;
}
