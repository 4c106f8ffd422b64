/* The two sorting networks as lists of operations, for whatever sorts columns: keys, packets by
 * their destinations, requests by their addresses. Both sort ascending by column. */
#ifndef ALGORITHMS_SORTING_SCHEDULE_H
#define ALGORITHMS_SORTING_SCHEDULE_H

#include <hopstep/normal.h>

typedef enum sort_method { SORT_BITONIC, SORT_BUTTERFLY } sort_method;

/* An operation's `kind`. In a swap each column takes its partner's state. */
enum { SORT_COMPARE, SORT_SWAP };

/* Sets `operations` and `operation_count`, in the scope's memory. */
hop_status sort_schedule(hop_scope *scope, sort_method method, unsigned dimension,
                         hop_normal *normal);

/* Whether a column leaves a comparison with the lesser of the two states. */
static inline bool sort_keeps_lesser(const hop_operation *operation, hop_id column)
{
    return (column >> operation->bit & 1) == ((column & operation->reverse) != 0);
}

/* The steps of the sort in the plain model; HOP_UNKNOWN on a network that is not cube-like. */
hop_time sort_expected_steps(sort_method method, const hop_topology *topology);

/* How far some key may have to travel, where a formula gives that; otherwise HOP_UNKNOWN. */
hop_time sort_lower_steps(const hop_topology *topology);

#endif
