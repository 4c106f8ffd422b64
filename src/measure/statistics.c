#include "measure/statistics.h"

#include <math.h>
#include <stdlib.h>

#include <hopstep/bits.h>

static int compare_reals(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double median_of(double *samples, size_t count)
{
    qsort(samples, count, sizeof *samples, compare_reals);
    return (samples[(count - 1) / 2] + samples[count / 2]) / 2;
}

/* How many samples to leave out at each end. The number below the true median is binomial, and
 * may be that small with a chance of at most 2.5%. */
static size_t samples_outside(size_t count)
{
    double log_chance = -(double)count * log(2), tail = exp(log_chance);
    for (size_t below = 1;; below++) {
        log_chance += log((double)(count - below + 1) / (double)below);
        tail += exp(log_chance);
        if (tail > 0.025)
            return below - 1;
    }
}

summary summarize(double *samples, size_t count)
{
    const double median = median_of(samples, count);
    const size_t outside = samples_outside(count);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += samples[i];
    return (summary){
        .median = median,
        .min = samples[0],
        .mean = sum / (double)count,
        .p99 = samples[hop_ceil_div(99 * count, 100) - 1],
        .ci_low = samples[outside],
        .ci_high = samples[count - 1 - outside],
    };
}
