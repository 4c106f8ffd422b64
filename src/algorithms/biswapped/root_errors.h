/* How far approximations can be from the roots of a polynomial. */
#ifndef ALGORITHMS_BISWAPPED_ROOT_ERRORS_H
#define ALGORITHMS_BISWAPPED_ROOT_ERRORS_H

#include <complex.h>

#include <hopstep/base.h>

/* The true roots can be paired off with the `degree` approximations so that each is within
 * errors[i] of its partner. The coefficients run from the highest power, whose is 1, and each may
 * have been rounded twice. If two approximations coincide, the errors are infinite. */
hop_status bound_root_errors(hop_scope *scope, const double *coefficients, size_t degree,
                             const double complex *roots, double *errors);

#endif
