/* The polynomial whose roots are sought, and the sequential check of those roots. */
#ifndef ALGORITHMS_BISWAPPED_POLYNOMIAL_H
#define ALGORITHMS_BISWAPPED_POLYNOMIAL_H

#include <complex.h>

#include <hopstep/algorithm.h>

typedef struct polynomial {
    double *coefficients; /* degree + 1 of them, from the highest power, whose is 1 */
    uint64_t degree;
    uint64_t zero_roots; /* the coefficients at the end that are 0 */
} polynomial;

/* Collective. Reads --input. */
hop_status polynomial_read(hop_run *run, polynomial *read);

/* Coefficients between -1 and 1. Not collective. */
hop_status polynomial_draw(hop_run *run, uint64_t degree, polynomial *drawn);

/* Calls hop_run_reject unless these are all the roots. Returns the largest relative residual:
 * by how much of itself each coefficient would have to change to make a root exact. */
double polynomial_check_roots(hop_run *run, const polynomial *given, const double complex *roots);

/* root_errors.c. The true roots that are not 0 can be paired off with as many approximations so
 * that each is within errors[i] of its partner. Each coefficient may have been rounded twice. If
 * two approximations coincide, the errors are infinite. */
hop_status polynomial_bound_errors(hop_scope *scope, const polynomial *given,
                                   const double complex *roots, double *errors);

#endif
