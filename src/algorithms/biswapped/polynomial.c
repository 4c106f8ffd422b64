#include "algorithms/biswapped/polynomial.h"

#include <math.h>

#include "algorithms/matrix.h"

#define MOST_RESIDUAL 1e-9
#define MOST_MISFIT 1e-2 /* loose, since multiple roots are known only roughly */

enum { PROBES = 5 };

/* Drops zeros in front, and divides by the first of the other coefficients. */
static hop_status make_monic(hop_scope *scope, const char *path, const double *given, size_t count,
                             polynomial *monic)
{
    for (; count > 0 && *given == 0; count--)
        given++;
    if (count < 2)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "%s: the polynomial is constant; give two or more coefficients, from the "
                        "highest power down",
                        path);
    *monic =
        (polynomial){.coefficients = hop_alloc(scope, count, sizeof(double)), .degree = count - 1};
    if (!monic->coefficients)
        return HOP_NO_RESOURCE;
    for (size_t i = 0; i < count; i++) {
        monic->coefficients[i] = given[i] / given[0];
        if (given[i] != 0 && !isnormal(monic->coefficients[i]))
            return hop_fail(scope, HOP_BAD_INPUT,
                            "%s: the ratio of the coefficients %g and %g does not fit a double",
                            path, given[i], given[0]);
        monic->zero_roots = given[i] == 0 ? monic->zero_roots + 1 : 0;
    }
    return HOP_OK;
}

hop_status polynomial_draw(hop_run *run, uint64_t degree, polynomial *drawn)
{
    double *const coefficients = hop_alloc(hop_run_scope(run), degree + 1, sizeof *coefficients);
    if (!coefficients)
        return HOP_NO_RESOURCE;
    coefficients[0] = 1;
    for (uint64_t i = 1; i <= degree; i++)
        coefficients[i] = 2 * hop_random_fraction(hop_run_stream(run, "coefficients"), 0, i) - 1;
    *drawn = (polynomial){.coefficients = coefficients, .degree = degree};
    return HOP_OK;
}

hop_status polynomial_read(hop_run *run, polynomial *read)
{
    const hop_options *const options = hop_run_options(run);
    const char *const path = hop_option_text(options, "input");
    matrix given;
    HOP_TRY(matrix_read(run, path, &given));
    if (given.rows > 1 && given.columns > 1)
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                        "%s: the coefficients must be one row or one column of reals; --column "
                        "picks one",
                        path);
    return make_monic(hop_run_scope(run), path, given.entries, given.rows * given.columns, read);
}

/* P(x), or outside the unit circle P(x) / x^degree, which cannot overflow. `terms` gets the same
 * for the terms' absolute values. */
static double complex evaluate(const polynomial *given, double complex x, double *terms)
{
    const bool outside = cabs(x) > 1;
    const double complex step = outside ? 1 / x : x;
    double complex value = 0;
    *terms = 0;
    for (uint64_t i = 0; i <= given->degree; i++) {
        const double coefficient = given->coefficients[outside ? given->degree - i : i];
        value = value * step + coefficient;
        *terms = *terms * cabs(step) + fabs(coefficient);
    }
    return value;
}

/* Small residuals would allow one root twice and another not at all. So P(x) / x^degree is
 * compared with the product of 1 - root / x, at a few points outside all the roots. */
static bool factors_fit(const polynomial *given, const double complex *roots)
{
    double radius = 0;
    for (uint64_t i = 0; i < given->degree; i++)
        radius = fmax(radius, 2 * cabs(roots[i]));
    for (int probe = 0; probe < PROBES; probe++) {
        const double complex x = (radius > 0 ? radius : 1) * cexp(I * (probe + 0.5));
        double complex product = 1, value = 0;
        for (uint64_t i = 0; i <= given->degree; i++) {
            product *= i < given->degree ? 1 - roots[i] / x : 1;
            value = value / x + given->coefficients[given->degree - i];
        }
        if (!(cabs(product - value) <= MOST_MISFIT * cabs(value)))
            return false;
    }
    return true;
}

double polynomial_check_roots(hop_run *run, const polynomial *given, const double complex *roots)
{
    double largest = 0;
    for (uint64_t i = 0; i < given->degree; i++) {
        double terms;
        const double value = cabs(evaluate(given, roots[i], &terms));
        const double residual = value == 0 ? 0 : value / terms;
        if (!(residual <= MOST_RESIDUAL))
            hop_run_reject(run, "%g%+gi is no root: its relative residual is %.2g", creal(roots[i]),
                           cimag(roots[i]), residual);
        largest = fmax(largest, residual);
    }
    if (!factors_fit(given, roots))
        hop_run_reject(run, "the roots do not multiply out to the polynomial: one is missing, or "
                            "they are too sensitive for doubles");
    return largest;
}
