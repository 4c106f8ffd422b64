#include "algorithms/routing/latency.h"

#include <hopstep/bits.h>

enum { SHORT_LATENCIES = 1 << 16, RANGES = 1 << 10 };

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

/* Counts the latencies from `low` on, in ranges of `width`. */
static void count_in_ranges(const latencies *self, hop_time low, hop_time width,
                            uint64_t counts[RANGES])
{
    for (hop_time latency = low; latency < hop_min(low + RANGES * width, SHORT_LATENCIES);
         latency++)
        counts[(latency - low) / width] += self->short_counts[latency];
    const hop_time *const long_ones = self->long_ones.items;
    for (size_t i = 0; i < self->long_ones.count; i++)
        if (long_ones[i] >= low && (long_ones[i] - low) / width < RANGES)
            counts[(long_ones[i] - low) / width]++;
}

/* Reports the least latency that `rank` packets of all ranks do not exceed. Each reduction gives
 * one more of its digits, in base RANGES. */
static hop_status report_quantile(hop_run *run, const latencies *self, const char *field,
                                  uint64_t rank)
{
    hop_time low = 0, width = 1;
    while (self->max / width >= RANGES)
        width *= RANGES;
    for (; width > 0; width /= RANGES) {
        uint64_t counts[RANGES] = {0};
        count_in_ranges(self, low, width, counts);
        HOP_TRY(hop_run_reduce(run, HOP_SUM, counts, RANGES));
        for (size_t range = 0; range + 1 < RANGES && counts[range] < rank; range++, low += width)
            rank -= counts[range];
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
