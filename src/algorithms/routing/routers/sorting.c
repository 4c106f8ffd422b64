/* Sorts the packets by their destinations: in a full permutation, that is where each ends up. */
#include <inttypes.h>

#include "algorithms/routing/router.h"
#include "algorithms/sorting/schedule.h"
#include "base/bits.h"
#include "engine/lockstep.h"
#include "engine/run.h"
#include "graph/search.h"

enum { DESTINATION, WORD, STATE_WORDS };

typedef struct sorter {
    hop_columns *columns;
    hop_normal sort;
} sorter;

static endpoints column_homes(const hop_topology *topology)
{
    return (endpoints){topology, topology, AT_COLUMNS, power_of_2(hop_columns_dimension(topology))};
}

static hop_status plan(hop_run *run, void *data)
{
    (void)data;
    hop_scope *const scope = hop_run_scope(run);
    const hop_topology *const topology = hop_run_topology(run);
    const endpoints usual = endpoints_at_terminals(topology);
    if (usual.count != topology->nodes)
        return hop_fail(
            scope, HOP_BAD_INPUT, "--router sorting needs a packet from every node, but %s has %s",
            topology->spec, usual.intact->nodes > topology->nodes ? "failed nodes" : "switches");
    if (!topology->extras->normal && !is_power_of_2(topology->nodes))
        return hop_fail(scope, HOP_BAD_INPUT,
                        "--router sorting needs a cube-like network, or a number of nodes that is "
                        "a power of 2, but %s has %" PRIu64,
                        topology->spec, topology->nodes);
    columns_expect_memory(run, STATE_WORDS);
    return topology_require_connected(scope, topology, "--router sorting");
}

static void compare(void *user, const hop_operation *operation, hop_id column, hop_word *state,
                    const hop_word *received)
{
    (void)user;
    if (sort_takes_received(operation, column, compare_u64(state, received))) {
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

static hop_status deliver(hop_run *run, void *data, const routed_program *program)
{
    sorter *const self = data;
    HOP_TRY(hop_run_normal(run, self->columns, &self->sort));
    const hop_word *state = hop_columns_states(self->columns);
    for (size_t i = 0; i < hop_columns_local(self->columns); i++, state += STATE_WORDS) {
        const hop_id at = column_home(hop_run_topology(run), hop_columns_id(self->columns, i));
        program->end(program->user,
                     &(journey_end){at, state[DESTINATION], state[WORD], .step = run_now(run)});
    }
    return HOP_OK;
}

static hop_time expected_steps(const hop_topology *topology)
{
    return sort_expected_steps(SORT_BITONIC, topology);
}

static const hop_router_extras extras = {
    .takes = FULL_PERMUTATIONS,
    .endpoints = column_homes,
    .deliver = deliver,
    .expected_steps = expected_steps,
};

HOP_BUILTIN const hop_router sorting_router = {
    .size = sizeof(hop_router),
    .name = "sorting",
    .summary = "a full permutation, by a bitonic sort on the destinations",
    .data_size = sizeof(sorter),
    .needs_batch = true,
    .plan = plan,
    .setup = setup,
    .extras = &extras,
};
