/* In the model a message takes overhead + delay + bytes / bandwidth, and a stream delivers one each
 * max(overhead, bytes / bandwidth). So each figure is read where it alone decides the time. */
#include "measure/link_figures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <hopstep/bits.h>

enum { SMALL_BYTES = 64 }; /* up to here a stream's pace is set by its messages, not its bytes */

typedef struct curve_point {
    double bytes, seconds;
} curve_point;

/* The time of one message, by ascending size. */
typedef struct size_curve {
    curve_point *points;
    size_t count;
} size_curve;

static int compare_points(const void *left, const void *right)
{
    const curve_point *const a = left, *const b = right;
    return a->bytes != b->bytes ? (a->bytes > b->bytes) - (a->bytes < b->bytes)
                                : (a->seconds > b->seconds) - (a->seconds < b->seconds);
}

static void keep_medians(size_curve *curve)
{
    curve_point *const points = curve->points;
    const size_t count = curve->count;
    qsort(points, count, sizeof *points, compare_points);
    curve->count = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && points[end].bytes == points[first].bytes)
            end++;
        points[curve->count++] = points[(first + end - 1) / 2];
    }
}

/* The lower, the more purely a timing shows one link: a ping-pong, or a stream that goes one way.
 */
static int impurity_of(const result_row *row, const timing *each)
{
    if (each->is_stream)
        return row_flag(row, "options.bidirectional");
    return strcmp(each->function, "link") == 0       ? 0
           : strcmp(each->function, "exchange") == 0 ? 1
                                                     : 2;
}

/* Of the purest timings that there are. After a failure it is empty. */
static size_curve curve_of(hop_scope *scope, row_list rows, link_kind links, bool of_streams)
{
    size_curve curve = {.points = hop_alloc(scope, rows.count, sizeof(curve_point))};
    int purest = 2;
    for (size_t i = 0; curve.points && i < rows.count; i++) {
        timing next;
        if (!timing_from_row(rows.items[i], &next) || next.links != links ||
            next.is_stream != of_streams || row_flag(rows.items[i], "options.all-links"))
            continue;
        const int impurity = impurity_of(rows.items[i], &next);
        if (impurity < purest) {
            purest = impurity;
            curve.count = 0;
        }
        const double steps = (double)next.steps;
        if (impurity == purest)
            curve.points[curve.count++] = (curve_point){
                (double)next.critical_words * sizeof(hop_word) / steps, next.seconds / steps};
    }
    if (curve.points)
        keep_medians(&curve);
    return curve;
}

static double slope_between(curve_point small, curve_point large)
{
    return (large.seconds - small.seconds) / (large.bytes - small.bytes);
}

/* Then the sizes hardly add to the time, and show no bandwidth. */
static bool is_flat(size_curve curve)
{
    return curve.count < 2 || curve.points[curve.count - 1].seconds < 1.5 * curve.points->seconds;
}

/* Between the two largest sizes, which a rate limiter's burst does not flatter; but no better than
 * over all sizes, which noise cannot flatter. */
static double bandwidth_of_steps(size_curve steps)
{
    if (is_flat(steps))
        return 0;
    const curve_point *const largest = &steps.points[steps.count - 1];
    return 1 / fmax(slope_between(largest[-1], *largest), slope_between(*steps.points, *largest));
}

static double bandwidth_of(size_curve steps, size_curve streams)
{
    const double by_steps = bandwidth_of_steps(steps);
    if (streams.count == 0)
        return by_steps;
    const curve_point largest = streams.points[streams.count - 1];
    if (largest.bytes <= SMALL_BYTES || (streams.count > 1 && is_flat(streams)) ||
        (by_steps > 0 && 4 * largest.bytes < steps.points[steps.count - 1].bytes))
        return by_steps;
    return largest.bytes / largest.seconds;
}

/* At the largest size of the streams that went one way. */
static double two_way_slowdown_of(row_list rows, link_kind links, size_curve streams)
{
    for (size_t i = rows.count; streams.count > 0 && i-- > 0;) {
        const curve_point one_way = streams.points[streams.count - 1];
        const result_row *const row = rows.items[i];
        timing next;
        if (timing_from_row(row, &next) && next.links == links &&
            row_flag(row, "options.bidirectional") && !row_flag(row, "options.all-links") &&
            (double)next.critical_words * sizeof(hop_word) == one_way.bytes)
            return next.seconds / one_way.seconds;
    }
    return 0;
}

static double transmission(const link_figures *link, double bytes)
{
    return link->bytes_per_second > 0 ? bytes / link->bytes_per_second : 0;
}

hop_status fit_link_figures(hop_scope *scope, row_list rows, link_kind links, link_figures *out)
{
    const size_curve steps = curve_of(scope, rows, links, false);
    const size_curve streams = curve_of(scope, rows, links, true);
    double *const errors = hop_alloc(scope, steps.count, sizeof *errors);
    HOP_TRY(scope->status);
    *out = (link_figures){.bytes_per_second = bandwidth_of(steps, streams),
                          .two_way_slowdown = two_way_slowdown_of(rows, links, streams)};
    if (streams.count > 0 && streams.points->bytes <= SMALL_BYTES)
        out->overhead = streams.points->seconds;
    if (steps.count > 0) {
        const double latency =
            fmax(steps.points->seconds - transmission(out, steps.points->bytes), 0);
        out->overhead = fmin(out->overhead, latency);
        out->delay = fmax(latency - out->overhead, 1e-9);
    }
    for (size_t i = 0; i < steps.count; i++) {
        const double seconds =
            out->overhead + out->delay + transmission(out, steps.points[i].bytes);
        errors[i] = fabs(seconds / steps.points[i].seconds - 1);
    }
    out->errors = residuals_of(errors, steps.count);
    HOP_FREE_ALL(scope, steps.points, streams.points, errors);
    return HOP_OK;
}
