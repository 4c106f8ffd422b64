#include "algorithms/routing/latency.h"

#include <math.h>

#include <hopstep/bits.h>
#include <hopstep/node.h>

enum { SHORT_LATENCIES = 1 << 16, RANGES = 1 << 10 };

hop_status latencies_open(hop_run *run, hop_word first, hop_word last, latencies *self)
{
    hop_scope *const scope = hop_run_scope(run);
    *self = (latencies){scope, .overhead = hop_run_model(run).overhead,
                        .transit = {.first = first, .last = last},
                        .short_counts = hop_alloc(scope, SHORT_LATENCIES, sizeof(uint64_t))};
    return self->short_counts ? HOP_OK : HOP_NO_RESOURCE;
}

void latencies_add(latencies *self, hop_time latency)
{
    self->count++;
    self->sum += latency;
    self->overhead_sum += hop_min(latency, self->overhead); /* a packet that stays has none */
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

enum { COUNT, SUM, OVERHEAD, TRANSMISSION, PROPAGATION, TOTALS };

/* Queueing is what the other three leave. */
static void report_parts(hop_run *run, const uint64_t totals[TOTALS], bool exact)
{
    const uint64_t moving = totals[OVERHEAD] + totals[TRANSMISSION] + totals[PROPAGATION];
    const double count = exact && moving <= totals[SUM] ? (double)totals[COUNT] : NAN;
    hop_result_real(run, "latency.overhead", (double)totals[OVERHEAD] / count);
    hop_result_real(run, "latency.queueing", (double)(totals[SUM] - moving) / count);
    hop_result_real(run, "latency.transmission", (double)totals[TRANSMISSION] / count);
    hop_result_real(run, "latency.propagation", (double)totals[PROPAGATION] / count);
}

hop_status latencies_report(hop_run *run, latencies *self, bool transit_is_exact)
{
    uint64_t totals[TOTALS] = {self->count, self->sum, self->overhead_sum,
                               self->transit.transmission, self->transit.propagation};
    HOP_TRY(hop_run_reduce(run, HOP_SUM, totals, HOP_COUNT_OF(totals)));
    HOP_TRY(hop_run_reduce(run, HOP_MAX, &self->max, 1));
    const uint64_t count = totals[COUNT];
    hop_result_real(run, "latency.mean", (double)totals[SUM] / (double)count);
    if (count == 0) {
        hop_result_null(run, "latency.median");
        hop_result_null(run, "latency.p99");
        hop_result_null(run, "latency.max");
    } else {
        HOP_TRY(report_quantile(run, self, "latency.median", count - count / 2));
        HOP_TRY(report_quantile(run, self, "latency.p99", count - count / 100));
        hop_result_count(run, "latency.max", self->max);
    }
    if (self->transit.first <= self->transit.last)
        report_parts(run, totals, transit_is_exact && !hop_run_model(run).has_faults);
    return HOP_OK;
}
