/* All roots of a polynomial at once, by the Durand-Kerner iteration. Approximation g is on the
 * nodes (i,g,0), and its group multiplies its differences from the others. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include <hopstep/bits.h>
#include <hopstep/output.h>
#include <hopstep/ranks.h>

#include "algorithms/biswapped/phases.h"
#include "algorithms/biswapped/polynomial.h"

/* Both relative to the root. */
#define LEAST_CORRECTION 1e-12
#define NOTABLE_ERROR 1e-6

enum { MOST_SPIRAL_DEGREE = 16 };

/* The worst of these is what the nodes agree on. */
typedef enum verdict { SETTLED, MOVING, BROKEN } verdict;

typedef union number {
    double complex value;
    hop_word words[2];
} number;

typedef struct root_node {
    hop_word for_phases;
    number own, factor;
    hop_word verdict, votes; /* the first group has the votes */
} root_node;

typedef struct found_root {
    double complex value;
    double error; /* a true root is at most so far away */
} found_root;

typedef struct root_search {
    biswapped net;
    polynomial given;
    uint64_t sought; /* the roots that are not 0; the other groups are padding */
    uint64_t iterations;
    hop_cost after_iteration, after_test; /* the first of each */
    found_root *roots;                    /* on every rank, from the check on */
    char separator;                       /* of the output */
} root_search;

static hop_status roots_plan(hop_run *run, void *data)
{
    root_search *const self = data;
    HOP_TRY(biswapped_plan(run, "roots", &self->net));
    biswapped_plan_memory(&self->net, sizeof(root_node), 1, 2);
    if (!hop_option_given(hop_run_options(run), "input"))
        return hop_run_refuse_option(run, "column", "without --input");
    HOP_TRY(polynomial_read(run, &self->given));
    return biswapped_require_size(&self->net, "the degree", self->given.degree);
}

/* The usual spiral winds in on 0, which throws a high degree far out. That starts instead on the
 * circle of the roots' mean size, turned so that no two points are conjugate. */
static void place_start(const void *user, site at, void *state)
{
    const root_search *const self = user;
    if (at.processor != 0 || at.group >= self->sought)
        return;
    const double count = (double)self->sought;
    double complex start = 1;
    if (self->sought > MOST_SPIRAL_DEGREE)
        start = pow(fabs(self->given.coefficients[self->sought]), 1 / count) *
                cexp(2 * M_PI * I * ((double)at.group + 0.3) / count);
    else
        for (hop_id turn = 0; turn < at.group; turn++)
            start *= 0.4 + 0.9 * I;
    ((root_node *)state)->own.value = start;
}

static hop_status roots_setup(hop_run *run, void *data)
{
    root_search *const self = data;
    if (!self->given.coefficients)
        HOP_TRY(polynomial_draw(run, self->net.size, &self->given));
    self->sought = self->given.degree - self->given.zero_roots;
    HOP_TRY(biswapped_setup(&self->net));
    biswapped_compute(&self->net, self, place_start);
    return biswapped_plan_tree(&self->net, 0);
}

/* Each factor, and each step of Horner's rule, is divided by this against overflow. */
static double scale_of(double complex z)
{
    return fmax(cabs(z), 1);
}

static void take_difference(const void *user, site at, void *state)
{
    const root_search *const self = user;
    root_node *const me = state;
    const bool counts = at.processor != at.group && at.processor < self->sought;
    me->factor.value = counts ? (me->own.value - me->factor.value) / scale_of(me->own.value) : 1;
}

static void multiply(const void *user, void *into, const hop_word *received)
{
    (void)user;
    ((number *)into)->value *= (number){.words = {received[0], received[1]}}.value;
}

/* Once P(z) is no more than its own rounding error, a correction would be noise: that is how far
 * a multiple root can get. */
static void correct(const void *user, site at, void *state)
{
    const root_search *const self = user;
    root_node *const me = state;
    me->verdict = SETTLED;
    if (at.processor != 0 || at.group >= self->sought)
        return;
    const double scale = scale_of(me->own.value), size = cabs(me->own.value) / scale;
    const double complex z = me->own.value / scale;
    double complex value = 0;
    double terms = 0, power = 1;
    for (uint64_t i = 0; i <= self->sought; i++) {
        value = value * z + self->given.coefficients[i] * power;
        terms = terms * size + fabs(self->given.coefficients[i]) * power;
        power /= scale;
    }
    const double complex correction = scale * value / me->factor.value;
    const bool is_noise = cabs(value) <= DBL_EPSILON * terms;
    const bool is_small = cabs(correction) <= LEAST_CORRECTION * cabs(me->own.value);
    if (is_small || !is_noise)
        me->own.value -= correction;
    me->verdict = !isfinite(cabs(me->own.value)) ? BROKEN : is_small || is_noise ? SETTLED : MOVING;
}

static hop_status iterate(const root_search *self)
{
    const biswapped *const net = &self->net;
    const size_t own = offsetof(root_node, own), factor = offsetof(root_node, factor);
    HOP_TRY(biswapped_spread(net, &(phase){.from = own, .words = 2, .sends = is_first_processor}));
    HOP_TRY(biswapped_swap(net, &(phase){.from = own, .to = factor, .words = 2}));
    biswapped_compute(net, self, take_difference);
    HOP_TRY(biswapped_fold(net, &(phase){.from = factor, .words = 2, .combine = multiply}));
    biswapped_compute(net, self, correct);
    return HOP_OK;
}

static bool in_first_group(const void *user, site at, const void *state)
{
    (void)user, (void)state;
    return at.group == 0;
}

static bool heads_first_group(const void *user, site at, const void *state)
{
    return in_first_group(user, at, state) && is_first_processor(user, at, state);
}

static hop_id root_of_first_group(const void *user, site at)
{
    return in_first_group(user, at, NULL) ? 0 : HOP_NO_NODE;
}

static void keep_worse(const void *user, void *into, const hop_word *received)
{
    (void)user;
    *(hop_word *)into = hop_max(*(hop_word *)into, *received);
}

/* The verdicts are swapped into the first groups, folded, spread, and swapped back. */
static hop_status agree_on_links(const biswapped *net)
{
    const size_t own = offsetof(root_node, verdict), all = offsetof(root_node, votes);
    HOP_TRY(biswapped_swap(
        net, &(phase){.from = own, .to = all, .words = 1, .sends = is_first_processor}));
    HOP_TRY(biswapped_fold(
        net,
        &(phase){.from = all, .words = 1, .root = root_of_first_group, .combine = keep_worse}));
    HOP_TRY(biswapped_spread(net, &(phase){.from = all, .words = 1, .sends = heads_first_group}));
    return biswapped_swap(net,
                          &(phase){.from = all, .to = own, .words = 1, .sends = in_first_group});
}

static hop_status test_for_end(hop_run *run, const biswapped *net, bool *ends)
{
    HOP_TRY(agree_on_links(net));
    hop_votes cast = {HOP_NO_NODE, HOP_NO_NODE};
    for (size_t index = hop_run_local_nodes(run); index-- > 0;) {
        const root_node *const me = biswapped_state(net, index);
        if (biswapped_local_site(net, index).processor == 0)
            *(me->verdict == MOVING ? &cast.goes_on : &cast.halts) = hop_run_local_node(run, index);
    }
    return hop_run_vote(run, cast, "after a stopping test", "node", ends);
}

static hop_status roots_run(hop_run *run, void *data)
{
    root_search *const self = data;
    const uint64_t most = hop_option_count(hop_run_options(run), "max-iterations");
    for (bool ends = false; !ends && self->iterations < most; self->iterations++) {
        HOP_TRY(iterate(self));
        if (self->iterations == 0)
            self->after_iteration = hop_run_cost(run);
        HOP_TRY(test_for_end(run, &self->net, &ends));
        if (self->iterations == 0)
            self->after_test = hop_run_cost(run);
    }
    return HOP_OK;
}

static int compare_roots(const void *left, const void *right)
{
    const double complex a = ((const found_root *)left)->value;
    const double complex b = ((const found_root *)right)->value;
    return creal(a) != creal(b) ? (creal(a) > creal(b)) - (creal(a) < creal(b))
                                : (cimag(a) > cimag(b)) - (cimag(a) < cimag(b));
}

/* Sorts the approximations, each with its error. The roots that are 0 come last, and have none. */
static hop_status list_roots(hop_scope *scope, root_search *self, const double complex *roots)
{
    const uint64_t degree = self->given.degree;
    double *const errors = hop_alloc(scope, degree, sizeof *errors);
    self->roots = hop_alloc(scope, degree, sizeof *self->roots);
    if (!errors || !self->roots)
        return HOP_NO_RESOURCE;
    HOP_TRY(polynomial_bound_errors(scope, &self->given, roots, errors));
    for (uint64_t i = 0; i < degree; i++)
        self->roots[i] = (found_root){roots[i], errors[i]};
    qsort(self->roots, degree, sizeof *self->roots, compare_roots);
    return HOP_OK;
}

static void warn_of_errors(hop_scope *scope, const root_search *self)
{
    const found_root *worst = NULL;
    for (const found_root *at = self->roots; at < self->roots + self->given.degree; at++)
        if (at->error > NOTABLE_ERROR * cabs(at->value) && (!worst || at->error > worst->error))
            worst = at;
    if (worst)
        hop_warn(scope,
                 "the root %g%+gi is sensitive to rounding, and may be off by up to %.2g; "
                 "result.error_bounds has a bound for each root",
                 creal(worst->value), cimag(worst->value), worst->error);
}

static hop_status record_roots(hop_run *run, const root_search *self)
{
    const uint64_t degree = self->given.degree;
    double *const parts = hop_alloc(hop_run_scope(run), degree, 3 * sizeof *parts);
    if (!parts)
        return HOP_NO_RESOURCE;
    double *const errors = parts + 2 * degree;
    for (uint64_t i = 0; i < degree; i++) {
        parts[2 * i] = creal(self->roots[i].value);
        parts[2 * i + 1] = cimag(self->roots[i].value);
        errors[i] = self->roots[i].error;
    }
    for (uint64_t i = 0; i < 2 * degree && hop_run_rank(run) == 0; i++)
        hop_run_digest(run, i, hop_word_of_real(parts[i]));
    hop_result_reals(run, "roots", parts, degree, 2);
    hop_result_reals(run, "error_bounds", errors, degree, 1);
    return HOP_OK;
}

static void record_cost(hop_run *run, const char *part, const hop_cost *from, const hop_cost *to)
{
    static const char *const fields[] = {"intra_steps", "inter_steps", "packets"};
    const uint64_t spent[] = {to->class_steps[HOP_INTRA] - from->class_steps[HOP_INTRA],
                              to->class_steps[HOP_INTER] - from->class_steps[HOP_INTER],
                              to->packets - from->packets};
    for (size_t i = 0; i < HOP_COUNT_OF(fields); i++) {
        char name[64];
        snprintf(name, sizeof name, "%s.%s", part, fields[i]);
        hop_result_count(run, name, spent[i]);
    }
}

static hop_status roots_check(hop_run *run, void *data)
{
    root_search *const self = data;
    hop_word *approximations, *verdicts;
    HOP_TRY(biswapped_gather(&self->net, OWN_COLUMN, offsetof(root_node, own), 2, &approximations));
    HOP_TRY(biswapped_gather(&self->net, OWN_COLUMN, offsetof(root_node, verdict), 1, &verdicts));
    const double complex *const roots = &((const number *)approximations)->value;
    const hop_word outcome = verdicts[0]; /* the nodes have agreed on it */
    hop_result_count(run, "degree", self->given.degree);
    hop_result_count(run, "iterations", self->iterations);
    record_cost(run, "iteration", &(hop_cost){0}, &self->after_iteration);
    record_cost(run, "stopping_test", &self->after_iteration, &self->after_test);
    hop_run_bounds(run, self->iterations * (4 * self->net.trees[0].height + 3), HOP_UNKNOWN);
    if (outcome == BROKEN) {
        hop_run_reject(run,
                       "no convergence: in iteration %" PRIu64
                       " two approximations met, or one overflowed",
                       self->iterations);
        return HOP_OK;
    }
    if (outcome == MOVING)
        hop_run_reject(run, "no convergence within --max-iterations %" PRIu64, self->iterations);
    hop_result_real(run, "residual", polynomial_check_roots(run, &self->given, roots));
    HOP_TRY(list_roots(hop_run_scope(run), self, roots));
    if (outcome == SETTLED)
        warn_of_errors(hop_run_scope(run), self);
    return record_roots(run, self);
}

static void print_roots(const void *user, FILE *out)
{
    const root_search *const self = user;
    for (const found_root *at = self->roots; at < self->roots + self->given.degree; at++) {
        const double fields[] = {creal(at->value), cimag(at->value), at->error};
        for (size_t i = 0; i < HOP_COUNT_OF(fields); i++) {
            hop_print_real(out, fields[i]);
            putc(i + 1 < HOP_COUNT_OF(fields) ? self->separator : '\n', out);
        }
    }
}

static hop_status roots_write(hop_run *run, void *data, const char *path)
{
    ((root_search *)data)->separator = hop_separator_for(path, ' ');
    return hop_run_write_whole(run, path, data, print_roots);
}

static const hop_option roots_options[] = {
    {.name = "input",
     .kind = HOP_INPUT_FILE,
     .value = "FILE",
     .help = "a row or a column of real coefficients, highest power first; random unless given"},
    {.name = "column",
     .kind = HOP_TEXT,
     .value = "NAME|N",
     .help = "the column of a table that has the coefficients"},
    {.name = "max-iterations",
     .kind = HOP_COUNT,
     .value = "N",
     .fallback = "2000",
     .help = "give up after this many",
     .least = 1},
    {0},
};

HOP_BUILTIN const hop_algorithm roots_algorithm = {
    .size = sizeof(hop_algorithm),
    .name = "roots",
    .summary = "on a biswapped network, find all roots of a polynomial (Durand-Kerner)",
    .help = "Each of the M groups improves one root, so the degree is at most M. A packet is one "
            "complex number of two words, or one verdict. On bsn-mot:N, for h = floor(log2 N), an "
            "iteration takes 4h intra steps and 1 inter step, and the test whether to stop 4h and "
            "2 more. --output writes a line for each root: its real and imaginary part, and a "
            "bound on its error.",
    .examples = (const char *const[]){"bsn-mot:2", "bsn:line:3", NULL},
    .options = roots_options,
    .needs_connected = true,
    .data_size = sizeof(root_search),
    .plan = roots_plan,
    .setup = roots_setup,
    .run = roots_run,
    .check = roots_check,
    .write = roots_write,
};
