/* Packets follow the switches of a Benes network. Every rank computes all settings. */
#include <inttypes.h>

#include <hopstep/bits.h>
#include <hopstep/output.h>

#include "algorithms/routing/looping.h"
#include "algorithms/routing/router.h"

typedef struct benes {
    hop_run *run;
    const hop_topology *topology;
    unsigned dimension;
    bool *crosses; /* see benes_set_switches */
} benes;

static hop_status plan(hop_run *run, void *data)
{
    HOP_TRY(router_require_family(run, "benes", "benes"));
    benes *const self = data;
    *self = (benes){run, hop_run_topology(run),
                    hop_floor_log2(switching_inputs(hop_run_topology(run))), NULL};
    if (self->dimension > BENES_MOST_DIMENSIONS)
        return hop_fail(hop_run_scope(run), HOP_NO_RESOURCE,
                        "--router benes sets the switches of at most benes:%d",
                        BENES_MOST_DIMENSIONS);
    const double columns = (double)hop_power_of_2(self->dimension);
    hop_run_expect_memory(
        run, 0, (double)hop_topology_nodes(self->topology) + columns * sizeof(hop_parcel));
    return HOP_OK;
}

static hop_status setup(hop_run *run, void *data, const hop_parcel *parcels, size_t count)
{
    benes *const self = data;
    hop_scope *const scope = hop_run_scope(run);
    void *all;
    HOP_TRY(hop_run_gather(run, parcels, count, sizeof *parcels, &all, &count));
    self->crosses = hop_alloc(scope, hop_topology_nodes(self->topology), sizeof *self->crosses);
    if (!self->crosses)
        return HOP_NO_RESOURCE;
    HOP_TRY(benes_set_switches(scope, self->dimension, all, count, self->crosses));
    hop_free(scope, all);
    return HOP_OK;
}

static hop_port choose(const void *data, const hop_junction *junction, hop_id to, hop_tag *tag)
{
    (void)to, (void)tag;
    const benes *const self = data;
    const hop_id at = hop_junction_node(junction), row = at >> self->dimension;
    if (row == 2 * (hop_id)self->dimension)
        return HOP_NO_PORT;
    const hop_id below = at + hop_power_of_2(self->dimension);
    return hop_topology_port_to(self->topology, at,
                                self->crosses[at] ? below ^ benes_bit_below(self->dimension, row)
                                                  : below);
}

/* The graph has the middle stage twice; the network's one switch does what both do. */
static void print_switch(const void *user, size_t index, FILE *out)
{
    const benes *const self = user;
    const hop_id node = hop_run_local_node(self->run, index),
                 columns = hop_power_of_2(self->dimension);
    const hop_id row = node / columns, column = node % columns, middle = self->dimension;
    if (row == middle || row == 2 * middle || column & benes_bit_below(self->dimension, row))
        return;
    const bool crossed =
        self->crosses[node] != (row + 1 == middle && self->crosses[node + columns]);
    fprintf(out, "%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%s\n", row - (row > middle), column,
            column | benes_bit_below(self->dimension, row), crossed ? "cross" : "straight");
}

static hop_status write_switches(hop_run *run, const void *data, const char *path)
{
    const hop_indexed_text switches = {.heading = "stage,upper,lower,setting\n",
                                       .count = hop_run_local_nodes(run),
                                       .user = data,
                                       .print = print_switch};
    return hop_run_write_text(run, path, &switches);
}

static hop_id inputs(const void *data)
{
    return hop_power_of_2(((const benes *)data)->dimension);
}

static hop_time expected_steps(const void *data)
{
    return 2 * (hop_time)((const benes *)data)->dimension;
}

HOP_BUILTIN const hop_router benes_router = {
    .size = sizeof(hop_router),
    .name = "benes",
    .summary = "a permutation from the first row of benes:D to its last, on paths that never meet",
    .data_size = sizeof(benes),
    .oblivious = true,
    .needs_batch = true,
    .plan = plan,
    .setup = setup,
    .choose = choose,
    .takes = HOP_PERMUTATION,
    .inputs = inputs,
    .expected_steps = expected_steps,
    .write = write_switches,
};
