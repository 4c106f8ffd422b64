/* Sorts the packets by their destinations: in a full permutation, that is where each ends up. */
#include <inttypes.h>

#include <hopstep/bits.h>
#include <hopstep/graph.h>
#include <hopstep/normal.h>
#include <hopstep/routed.h>

#include "algorithms/sorting/schedule.h"

enum { DESTINATION, WORD, STATE_WORDS };

typedef struct sorter {
    const hop_topology *topology;
    hop_columns *columns;
    hop_normal sort;
} sorter;

static hop_status plan(hop_run *run, void *data)
{
    hop_scope *const scope = hop_run_scope(run);
    const hop_topology *const topology = hop_run_topology(run);
    const hop_facts facts = hop_topology_facts(topology), intact = hop_topology_facts(facts.intact);
    ((sorter *)data)->topology = topology;
    if (intact.terminals != facts.terminals)
        return hop_fail(
            scope, HOP_BAD_INPUT,
            "--router sorting needs a packet from every terminal, but %s has failed nodes",
            facts.spec);
    if (hop_columns_rows(topology).crossing == HOP_CROSS_ROUTED &&
        !hop_is_power_of_2(facts.terminals))
        return hop_fail(scope, HOP_BAD_INPUT,
                        "--router sorting needs a cube-like network, or a number of %s that is "
                        "a power of 2, but %s has %" PRIu64,
                        facts.terminals < facts.nodes ? "terminals" : "nodes", facts.spec,
                        facts.terminals);
    hop_columns_expect_memory(run, STATE_WORDS);
    return hop_topology_require_connected(scope, topology, "--router sorting");
}

static void compare(void *user, const hop_operation *operation, hop_id column, hop_word *state,
                    const hop_word *received)
{
    (void)user;
    const int order = hop_compare_words(state, received);
    if (sort_keeps_lesser(operation, column) ? order > 0 : order < 0) {
        state[DESTINATION] = received[DESTINATION];
        state[WORD] = received[WORD];
    }
}

/* There is one parcel for each column, and both are in the order of their nodes. */
static hop_status setup(hop_run *run, void *data, const hop_parcel *parcels, size_t count)
{
    sorter *const self = data;
    self->columns = hop_columns_create(run, STATE_WORDS);
    if (!self->columns)
        return HOP_NO_RESOURCE;
    hop_word *const states = hop_columns_states(self->columns);
    for (size_t i = 0; i < count; i++) {
        states[i * STATE_WORDS + DESTINATION] = parcels[i].to;
        states[i * STATE_WORDS + WORD] = parcels[i].word;
    }
    self->sort = (hop_normal){.size = sizeof(hop_normal), .combine = compare};
    return sort_schedule(hop_run_scope(run), SORT_BITONIC,
                         hop_columns_dimension(hop_run_topology(run)), &self->sort);
}

static hop_status deliver(hop_run *run, void *data, const hop_routed *program)
{
    sorter *const self = data;
    HOP_TRY(hop_run_normal(run, self->columns, &self->sort));
    const hop_word *state = hop_columns_states(self->columns);
    for (size_t i = 0; i < hop_columns_local(self->columns); i++, state += STATE_WORDS) {
        const hop_id at = hop_column_home(hop_run_topology(run), hop_columns_id(self->columns, i));
        const hop_outcome outcome = {at, state[DESTINATION], hop_run_now(run),
                                     .words = &state[WORD]};
        program->end(program->user, &outcome, 1);
    }
    return HOP_OK;
}

static hop_time expected_steps(const void *data)
{
    return sort_expected_steps(SORT_BITONIC, ((const sorter *)data)->topology);
}

HOP_BUILTIN const hop_router sorting_router = {
    .size = sizeof(hop_router),
    .name = "sorting",
    .summary = "a full permutation, by a bitonic sort on the destinations",
    .data_size = sizeof(sorter),
    .needs_batch = true,
    .plan = plan,
    .setup = setup,
    .takes = HOP_FULL_PERMUTATION,
    .between_columns = true,
    .expected_steps = expected_steps,
    .deliver = deliver,
};
