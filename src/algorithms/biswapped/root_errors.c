/* With Q(z) the product of all z - z_j, Lagrange's formula gives P(z) / Q(z) = 1 + the sum of
 * W_j / (z - z_j), where W_j = P(z_j) / Q'(z_j). So by Rouché's theorem a curve on which that sum
 * is below 1 in size encloses as many roots of P as approximations z_j. */
#include <float.h>
#include <math.h>

#include "algorithms/biswapped/polynomial.h"

#define MARGIN 1.01  /* for the rounding of the bound's own arithmetic */
#define GROWTH 1.125 /* from one radius that is tried to the next */

/* The logarithm of an upper bound on |P(z)|. Outside the unit circle it works with the powers of
 * 1 / z, which cannot overflow. */
static long double log_of_value(const double *coefficients, size_t degree, long double complex z)
{
    const bool outside = cabsl(z) > 1;
    const long double complex step = outside ? 1 / z : z;
    const long double size = cabsl(step), n = (long double)degree;
    long double complex value = 0;
    long double terms = 0;
    for (size_t i = 0; i <= degree; i++) {
        const double coefficient = coefficients[outside ? degree - i : i];
        value = value * step + coefficient;
        terms = terms * size + fabs(coefficient);
    }
    const long double rounding = (DBL_EPSILON + 8 * n * LDBL_EPSILON) * terms;
    return logl(cabsl(value) + rounding) - (outside ? n * logl(size) : 0);
}

/* An upper bound on |W_i|. */
static double weight_of(const double *coefficients, size_t degree, const double complex *roots,
                        size_t i)
{
    long double logarithm = log_of_value(coefficients, degree, roots[i]);
    for (size_t j = 0; j < degree; j++)
        if (j != i)
            logarithm -= log(cabs(roots[i] - roots[j]));
    return fmax(MARGIN * (double)expl(logarithm), DBL_MIN);
}

static bool circle_is_clear(const double complex *roots, const double *weights, size_t degree,
                            double complex centre, double radius)
{
    double sum = 0;
    for (size_t j = 0; j < degree; j++) {
        const double distance = cabs(roots[j] - centre);
        const double gap = fabs(distance - radius) - 4 * DBL_EPSILON * distance;
        sum += gap > 0 ? weights[j] / gap : INFINITY;
    }
    return sum < 1;
}

hop_status polynomial_bound_errors(hop_scope *scope, const polynomial *given,
                                   const double complex *roots, double *errors)
{
    const size_t degree = given->degree - given->zero_roots;
    double *const weights = hop_alloc(scope, degree, sizeof *weights);
    if (!weights)
        return HOP_NO_RESOURCE;
    double total = 0;
    for (size_t i = 0; i < degree; i++)
        total += weights[i] = weight_of(given->coefficients, degree, roots, i);
    for (size_t i = 0; i < degree; i++) {
        double radius = isfinite(total) ? GROWTH * weights[i] : INFINITY;
        while (isfinite(radius) && !circle_is_clear(roots, weights, degree, roots[i], radius))
            radius *= GROWTH;
        errors[i] = radius + DBL_EPSILON * cabs(roots[i]); /* it is printed in decimal */
    }
    hop_free(scope, weights);
    return HOP_OK;
}
