/* Least squares on relative errors, since the times span many orders of magnitude. Dynamic
 * programming finds the best breaks for each number of pieces, and a further piece must pay for
 * its parameters by the Bayesian information criterion. */
#include "measure/fit.h"

#include <math.h>
#include <string.h>

#include "measure/statistics.h"

/* Sizes are put in bins, between which a piece may begin. */
enum { BINS_PER_OCTAVE = 4, MOST_BINS = 32 * BINS_PER_OCTAVE, PARAMETERS_PER_PIECE = 3 };

#define NOISE 0.02 /* a smaller relative error is no better */

bool timing_from_row(const result_row *row, timing *out)
{
    const double steps = row_number(row, "cost.steps");
    const double words = row_number(row, "cost.critical_words");
    if (!(steps >= 1 && steps < 0x1p63 && words >= 1 && words < 0x1p63))
        return false;
    *out = (timing){
        .function = row_text(row, "algorithm"),
        .links = link_kind_named(row_text(row, "machine.link.kind")),
        .steps = (uint64_t)steps,
        .critical_words = (uint64_t)words,
        .seconds = row_number(row, "time.median"),
        .is_stream = row_has(row, "time.messages_per_second"),
    };
    return row_is_of_bench(row) && row_flag(row, "verified") && out->function &&
           out->links != LINK_KINDS && out->seconds > 1e-12 && out->seconds < 1e12;
}

/* The normal equations of a*s + b*w = 1, where s and w are steps and words for each second. */
typedef struct sums {
    double n, s, w, ss, sw, ww;
} sums;

typedef struct bin {
    sums sums;
    double least_words, most_words;
} bin;

static void add_sums(sums *total, const sums *more)
{
    *total = (sums){total->n + more->n,   total->s + more->s,   total->w + more->w,
                    total->ss + more->ss, total->sw + more->sw, total->ww + more->ww};
}

/* Returns how many bins are not empty, and moves those to the front. */
static size_t fill_bins(row_list rows, link_kind links, bin *bins)
{
    for (size_t i = 0; i < rows.count; i++) {
        timing next;
        if (!timing_from_row(rows.items[i], &next) || next.links != links || next.is_stream)
            continue;
        const double words = (double)next.critical_words / (double)next.steps;
        const double s = (double)next.steps / next.seconds, w = words * s;
        bin *const into = &bins[(int)fmin(fmax(log2(words), 0) * BINS_PER_OCTAVE, MOST_BINS - 1)];
        into->least_words = into->sums.n > 0 ? fmin(into->least_words, words) : words;
        into->most_words = fmax(into->most_words, words);
        add_sums(&into->sums, &(sums){1, s, w, s * s, s * w, w * w});
    }
    size_t count = 0;
    for (size_t i = 0; i < MOST_BINS; i++)
        if (bins[i].sums.n > 0)
            bins[count++] = bins[i];
    return count;
}

/* The best line with no negative constant; returns its sum of squared errors. */
static double fit_line(const sums *x, model_piece *line)
{
    const double determinant = x->ss * x->ww - x->sw * x->sw;
    double a = (x->s * x->ww - x->w * x->sw) / determinant;
    double b = (x->w * x->ss - x->s * x->sw) / determinant;
    if (!(determinant > 0 && a >= 0 && b >= 0)) {
        const bool flat = x->s * x->s / x->ss >= x->w * x->w / x->ww;
        a = flat ? x->s / x->ss : 0;
        b = flat ? 0 : x->w / x->ww;
    }
    *line = (model_piece){.step_seconds = a, .word_seconds = b};
    return fmax(x->n - a * x->s - b * x->w, 0);
}

/* The best way to cover the first bins with some number of pieces. */
typedef struct cover {
    double error;
    size_t last_start; /* the bin at which its last piece begins */
    model_piece last;
} cover;

/* A piece takes at least two bins. */
static cover best_cover(const bin *bins, size_t end, const cover *with_one_fewer)
{
    cover best = {.error = INFINITY};
    sums total = bins[end - 1].sums;
    for (size_t start = end - 1; start-- > 0;) {
        model_piece line;
        add_sums(&total, &bins[start].sums);
        const double error = with_one_fewer[start].error + fit_line(&total, &line);
        if (error < best.error)
            best = (cover){error, start, line};
    }
    return best;
}

bool fit_model(row_list rows, link_kind links, cost_model *out)
{
    bin bins[MOST_BINS] = {0};
    const size_t count = fill_bins(rows, links, bins);
    if (count < 2)
        return false;
    double n = 0, best_score = INFINITY;
    cover covers[MODEL_MOST_PIECES + 1][MOST_BINS + 1] = {0}; /* by pieces and bins */
    for (size_t end = 1; end <= count; end++) {
        covers[0][end].error = INFINITY;
        n += bins[end - 1].sums.n;
    }
    *out = (cost_model){links, (uint64_t)bins[0].least_words,
                        .most_words = (uint64_t)ceil(bins[count - 1].most_words)};
    for (size_t pieces = 1; pieces <= MODEL_MOST_PIECES; pieces++) {
        covers[pieces][0].error = INFINITY;
        for (size_t end = 1; end <= count; end++)
            covers[pieces][end] = best_cover(bins, end, covers[pieces - 1]);
        const double score = n * log(covers[pieces][count].error / n + NOISE * NOISE) +
                             (double)pieces * PARAMETERS_PER_PIECE * log(n);
        if (score < best_score) {
            best_score = score;
            out->piece_count = pieces;
        }
    }
    for (size_t pieces = out->piece_count, end = count; pieces > 0; pieces--) {
        const cover *const chosen = &covers[pieces][end];
        end = chosen->last_start;
        out->pieces[pieces - 1] = chosen->last;
        out->pieces[pieces - 1].from_words = end > 0 ? (uint64_t)ceil(bins[end].least_words) : 0;
    }
    return true;
}

residuals residuals_of(double *errors, size_t count)
{
    if (count == 0)
        return (residuals){0};
    const double median = median_of(errors, count);
    return (residuals){count, median, errors[count - 1]};
}

hop_status fit_residuals(hop_scope *scope, const cost_model *model, row_list rows, residuals *out)
{
    double *const errors = hop_alloc(scope, rows.count, sizeof *errors);
    if (!errors)
        return HOP_NO_RESOURCE;
    *out = (residuals){0};
    for (size_t i = 0; i < rows.count; i++) {
        timing next;
        if (timing_from_row(rows.items[i], &next) && next.links == model->links && !next.is_stream)
            errors[out->count++] =
                fabs(cost_model_seconds(model, next.steps, next.critical_words) / next.seconds - 1);
    }
    *out = residuals_of(errors, out->count);
    hop_free(scope, errors);
    return HOP_OK;
}
