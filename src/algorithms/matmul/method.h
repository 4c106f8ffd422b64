/* What `matmul` asks of a way to multiply. */
#ifndef ALGORITHMS_MATMUL_METHOD_H
#define ALGORITHMS_MATMUL_METHOD_H

#include <hopstep/vector.h>

#include "algorithms/matrix.h"

typedef struct product_entry {
    uint64_t index; /* row by row; first, for hop_compare_words */
    double value;
} product_entry;

typedef struct product {
    matrix a, b;
    hop_vector entries; /* of product_entry: this rank's, from the check on */
    void *work;         /* the method's: `work_size` zeroed bytes */
    hop_time expected_steps;
} product;

/* As an algorithm's stages. */
typedef struct product_method {
    const char *name;
    size_t work_size;
    bool adds_in_order; /* as a sequential product does, so that they must be equal */
    /* Refuses a network, or gives the side of the matrices that have an entry for each cell. */
    hop_status (*choose_side)(hop_run *run, product *self, uint64_t *side);
    hop_status (*plan)(hop_run *run, product *self);
    hop_status (*setup)(hop_run *run, product *self);
    hop_status (*run)(hop_run *run, product *self);
    /* Calls product_report for what this rank's node `index` has computed. */
    void (*report)(hop_run *run, product *self, size_t index);
    /* Adds that node's entries of both factors, or of the product. */
    void (*list_blocks)(product *self, hop_id node, size_t index, bool answer, hop_blocks *blocks);
} product_method;

extern const product_method gather_method, cannon_method;

/* Padding is left out. A failed allocation shows later. */
void product_report(hop_run *run, product *self, uint64_t row, uint64_t column, double value);

#endif
