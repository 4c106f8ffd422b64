/* Reading a family's size, and counting its nodes and edges without overflow. */
#ifndef TOPOLOGY_FAMILIES_SIZES_H
#define TOPOLOGY_FAMILIES_SIZES_H

#include "topology/topology.h"

/* Fails with "SPEC: PROBLEM, as in EXAMPLE". */
hop_status spec_refuse(const hop_spec *spec, const char *format, ...) HOP_PRINTF(2);

/* Reads "8x4x2", and returns how many numbers it has: 0 unless they are 1 to `most` whole
 * numbers from 1. One that is too large to count becomes HOP_UNKNOWN. */
unsigned spec_read_sizes(const hop_spec *spec, uint64_t *sizes, unsigned most);

/* For a family whose data is one number. */
hop_status spec_create_side(const hop_spec *spec, hop_id least, hop_id most, hop_shape *shape);
void describe_side(const void *data, hop_facts *facts);

/* For a family whose nodes are words over the letters 0..alphabet-1: "bca", or "1.30.0" where the
 * alphabet has more than 26. Digits alone could be taken for another node's id. */
void word_label(const hop_id *word, unsigned length, hop_id alphabet, char *text, size_t size);

static inline hop_id side_of(const void *data)
{
    return *(const hop_id *)data;
}

/* Counts end at 2^63-1, as in a record. Past that these give HOP_UNKNOWN, and keep it. */
static inline uint64_t count_sum(uint64_t a, uint64_t b)
{
    return a > INT64_MAX || b > INT64_MAX - a ? HOP_UNKNOWN : a + b;
}

static inline uint64_t count_product(uint64_t a, uint64_t b)
{
    return b > 0 && a > INT64_MAX / b ? HOP_UNKNOWN : a * b;
}

static inline uint64_t count_regular_edges(uint64_t nodes, uint64_t degree)
{
    return degree % 2 ? count_product(nodes / 2, degree) : count_product(nodes, degree / 2);
}

/* Numbers the members of 0..n-1 other than `own` as 0..n-2, and back. */
static inline hop_id index_without(hop_id own, hop_id member)
{
    return member - (member > own);
}

static inline hop_id index_past(hop_id own, hop_id index)
{
    return index + (index >= own);
}

#endif
