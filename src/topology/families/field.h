/* The finite field of q = p^k elements. An element is a polynomial of degree below k, written as
 * the number whose digits in base p are its coefficients. */
#ifndef TOPOLOGY_FAMILIES_FIELD_H
#define TOPOLOGY_FAMILIES_FIELD_H

#include <hopstep/base.h>

enum { MOST_FIELD_ORDER = 1 << 16 };

typedef struct field {
    uint32_t order, prime;
    uint32_t *powers;     /* of a primitive element, for the exponents below 2(q-1) */
    uint32_t *logarithms; /* of the elements but 0 */
} field;

/* The p of p^k, or 0 if the number is no power of a prime. It is at least 2. */
uint32_t prime_of_power(uint32_t number);

hop_status field_create(hop_scope *scope, uint32_t order, field *self);

/* a + times * b, where `times` is below p. */
uint32_t field_add_multiple(const field *self, uint32_t a, uint32_t times, uint32_t b);

static inline uint32_t field_sum(const field *self, uint32_t a, uint32_t b)
{
    return field_add_multiple(self, a, 1, b);
}

static inline uint32_t field_difference(const field *self, uint32_t a, uint32_t b)
{
    return field_add_multiple(self, a, self->prime - 1, b);
}

static inline uint32_t field_product(const field *self, uint32_t a, uint32_t b)
{
    return a && b ? self->powers[self->logarithms[a] + self->logarithms[b]] : 0;
}

/* `b` is not 0. */
static inline uint32_t field_quotient(const field *self, uint32_t a, uint32_t b)
{
    return a ? self->powers[self->logarithms[a] + self->order - 1 - self->logarithms[b]] : 0;
}

#endif
