#include "topology/families/field.h"

uint32_t prime_of_power(uint32_t number)
{
    uint32_t prime = 2;
    while (number % prime != 0)
        prime++;
    while (number % prime == 0)
        number /= prime;
    return number == 1 ? prime : 0;
}

uint32_t field_add_multiple(const field *self, uint32_t a, uint32_t times, uint32_t b)
{
    const uint32_t prime = self->prime;
    if (prime == self->order)
        return (a + times * b) % prime;
    uint32_t sum = 0;
    for (uint32_t weight = 1; a || b; weight *= prime, a /= prime, b /= prime)
        sum += (a + times * b) % prime * weight;
    return sum;
}

/* Lists the powers of x, given that x^k = `rest`. True if they are all elements but 0. */
static bool generates(field *self, uint32_t rest)
{
    const uint32_t top = self->order / self->prime, count = self->order - 1;
    uint32_t power = 1, exponent = 0;
    do {
        self->powers[exponent] = self->powers[exponent + count] = power;
        self->logarithms[power] = exponent++;
        power = field_add_multiple(self, power % top * self->prime, power / top, rest);
    } while (power != 1 && exponent < count);
    return power == 1 && exponent == count;
}

hop_status field_create(hop_scope *scope, uint32_t order, field *self)
{
    *self = (field){order, prime_of_power(order),
                    hop_alloc(scope, 2 * (size_t)order, sizeof *self->powers),
                    hop_alloc(scope, order, sizeof *self->logarithms)};
    if (!self->powers || !self->logarithms)
        return HOP_NO_RESOURCE;
    for (uint32_t rest = 1; !generates(self, rest); rest++)
        continue;
    return HOP_OK;
}
