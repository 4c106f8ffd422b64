/* A halo exchange on a grid of ranks: in each iteration a rank computes, and then exchanges a
 * message with each neighbour. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include <hopstep/bits.h>
#include <hopstep/node.h>
#include <hopstep/ranks.h>

#include "algorithms/workload/schedule.h"

static bool add_side(stencil *shape, hop_id side)
{
    if (side == 0 || side > MOST_RANKS / shape->ranks)
        return false;
    shape->ranks *= side;
    if (side > 1)
        shape->sides[shape->side_count++] = side;
    return true;
}

static bool add_written_sides(stencil *shape, const char *text)
{
    for (char *end = NULL;
         *text >= '0' && *text <= '9' && add_side(shape, strtoull(text, &end, 10)); text = end + 1)
        if (*end != 'x')
            return *end == '\0';
    return false;
}

/* Those of a mesh or a torus; else two that are as equal as the terminals allow. */
static bool add_usual_sides(stencil *shape, const hop_topology *topology)
{
    const hop_facts facts = hop_topology_facts(topology);
    const bool is_mesh = hop_topology_is(topology, "mesh") || hop_topology_is(topology, "line");
    if (facts.terminals > MOST_RANKS)
        return false;
    if (is_mesh || hop_topology_is(topology, "torus") || hop_topology_is(topology, "ring")) {
        shape->wraps = !is_mesh;
        for (unsigned i = 0; i < facts.side_count; i++)
            add_side(shape, facts.sides[i]);
        return true;
    }
    hop_id rows = (hop_id)sqrt((double)facts.terminals);
    while (facts.terminals % rows != 0)
        rows--;
    return add_side(shape, rows) && add_side(shape, facts.terminals / rows);
}

hop_status stencil_plan(hop_run *run, stencil *shape, double *operations)
{
    const hop_options *const options = hop_run_options(run);
    const char *const grid = hop_option_text(options, "grid");
    *shape = (stencil){.ranks = 1,
                       .wraps = true,
                       .iterations = hop_option_count(options, "iterations"),
                       .bytes = hop_option_count(options, "bytes"),
                       .compute = hop_run_steps(run, hop_option_quantity(options, "compute"))};
    if (!(grid ? add_written_sides(shape, grid) : add_usual_sides(shape, hop_run_topology(run))))
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                        "a stencil needs a --grid such as 16x16x8, of at most %d ranks",
                        MOST_RANKS);
    *operations = (double)shape->ranks * (double)shape->iterations * (1 + 4 * shape->side_count);
    return *operations <= MOST_OPERATIONS
               ? HOP_OK
               : hop_fail(hop_run_scope(run), HOP_NO_RESOURCE,
                          "the stencil has %.3g operations, but the limit is %d", *operations,
                          MOST_OPERATIONS);
}

/* Direction 2d goes down coordinate d, and 2d + 1 up. HOP_NO_NODE beyond a border. */
static hop_id neighbor(const stencil *shape, hop_id rank, unsigned direction)
{
    hop_id stride = 1;
    for (unsigned i = direction / 2 + 1; i < shape->side_count; i++)
        stride *= shape->sides[i];
    const hop_id side = shape->sides[direction / 2], at = rank / stride % side;
    const hop_id next = direction % 2 ? at + 1 : at - 1;
    if (next >= side && !shape->wraps)
        return HOP_NO_NODE;
    return rank - at * stride + (next + side) % side * stride;
}

static hop_status place_ranks(hop_run *run, const stencil *shape, schedule *self)
{
    hop_vector flows = {0};
    for (hop_id rank = hop_run_rank(run); rank < shape->ranks; rank += hop_run_rank_count(run))
        for (unsigned direction = 0; direction < 2 * shape->side_count; direction++) {
            const hop_id other = neighbor(shape, rank, direction);
            const hop_flow flow = {(uint32_t)rank, (uint32_t)other, 1};
            if (other != HOP_NO_NODE)
                HOP_TRY(hop_vector_append(hop_run_scope(run), &flows, &flow, sizeof flow));
        }
    HOP_TRY(hop_run_map_guests(run, shape->ranks, flows.items, flows.count, &self->node_of));
    hop_vector_free(hop_run_scope(run), &flows);
    return HOP_OK;
}

/* Appends an operation that requires those from `first` to before `end`. */
static hop_status add(hop_scope *scope, schedule *self, const operation *next, size_t first,
                      size_t end)
{
    for (size_t awaited = first; awaited < end; awaited++) {
        const dependency order = {(uint32_t)self->operations.count, awaited & INT32_MAX, false};
        HOP_TRY(hop_vector_append(scope, &self->dependencies, &order, sizeof order));
    }
    return hop_vector_append(scope, &self->operations, next, sizeof *next);
}

/* A message's tag is its direction, which tells the two of a side of 2 apart. */
static hop_status add_rank(hop_scope *scope, const stencil *shape, uint32_t rank, schedule *self)
{
    uint64_t line = 0;
    size_t previous = self->operations.count;
    for (uint64_t iteration = 0; iteration < shape->iterations; iteration++) {
        const size_t calc = self->operations.count;
        HOP_TRY(add(scope, self, &(operation){rank, CALC, .amount = shape->compute, .line = ++line},
                    previous, calc));
        for (unsigned direction = 0; direction < 2 * shape->side_count; direction++) {
            const hop_id other = neighbor(shape, rank, direction);
            if (other == HOP_NO_NODE)
                continue;
            HOP_TRY(
                add(scope, self,
                    &(operation){rank, RECEIVE, other, direction ^ 1, shape->bytes, .line = ++line},
                    calc, calc + 1));
            HOP_TRY(add(scope, self,
                        &(operation){rank, SEND, other, direction, shape->bytes, .line = ++line},
                        calc, calc + 1));
        }
        previous = calc;
    }
    return HOP_OK;
}

hop_status schedule_stencil(hop_run *run, const stencil *shape, schedule *self)
{
    hop_scope *const scope = hop_run_scope(run);
    *self = (schedule){.source = "the stencil", .has_receives = true, .ranks = shape->ranks};
    HOP_TRY(place_ranks(run, shape, self));
    hop_vector mine = {0}; /* of uint64_t: a local node's index, and a rank in the lower half */
    for (hop_id rank = 0; rank < shape->ranks; rank++) {
        const size_t index = hop_run_local_index(run, self->node_of[rank]);
        if (index != HOP_NOT_LOCAL)
            HOP_TRY(
                hop_vector_append(scope, &mine, &(uint64_t){index << 32 | rank}, sizeof(uint64_t)));
    }
    if (mine.count > 0)
        qsort(mine.items, mine.count, sizeof(uint64_t), hop_compare_words);
    for (size_t i = 0; i < mine.count; i++)
        HOP_TRY(add_rank(scope, shape, (uint32_t)((const uint64_t *)mine.items)[i], self));
    hop_vector_free(scope, &mine);
    return HOP_OK;
}
