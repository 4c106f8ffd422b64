/* --method biswapped of broadcast and reduce. The root is (i,g,p), and its swap link leads to the
 * mirror (1-i,p,g). */
#include "algorithms/collectives/collective.h"

#include <hopstep/bits.h>

#include "algorithms/biswapped/phases.h"

typedef struct value_node {
    hop_word for_phases;
    hop_word value[];
} value_node;

typedef struct rooted {
    biswapped net;
    site root;
    const collective *call;
} rooted;

static bool in_root_group(const void *user, site at, const void *state)
{
    (void)state;
    const rooted *const self = user;
    return at.part == self->root.part && at.group == self->root.group;
}

/* In the root's part the trees are those of processor p, and in the other of processor g. */
static hop_id gateway(const void *user, site at)
{
    const rooted *const self = user;
    return at.part == self->root.part ? self->root.processor : self->root.group;
}

static bool is_gateway(const void *user, site at, const void *state)
{
    (void)state;
    return at.processor == gateway(user, at);
}

static bool is_root(const void *user, site at, const void *state)
{
    return in_root_group(user, at, state) && is_gateway(user, at, state);
}

static bool is_far_gateway(const void *user, site at, const void *state)
{
    return at.part != ((const rooted *)user)->root.part && is_gateway(user, at, state);
}

static bool faces_uninformed(const void *user, site at, const void *state)
{
    return at.part != ((const rooted *)user)->root.part && !is_gateway(user, at, state);
}

static bool is_mirror(const void *user, site at, const void *state)
{
    return is_far_gateway(user, at, state) && at.group == ((const rooted *)user)->root.processor;
}

/* Only the groups of the root and of the mirror have got totals. */
static hop_id gateway_of_totals(const void *user, site at)
{
    const rooted *const self = user;
    const hop_id group = at.part == self->root.part ? self->root.group : self->root.processor;
    return at.group == group ? gateway(user, at) : HOP_NO_NODE;
}

static void combine(const void *user, void *into, const hop_word *received)
{
    collective_combine(((const rooted *)user)->call, into, into, received);
}

static hop_status broadcast(const biswapped *net, phase step)
{
    step.sends = is_root;
    HOP_TRY(biswapped_spread(net, &step));
    step.sends = in_root_group;
    HOP_TRY(biswapped_swap(net, &step));
    step.sends = is_far_gateway;
    HOP_TRY(biswapped_spread(net, &step));
    step.sends = faces_uninformed;
    return biswapped_swap(net, &step);
}

/* Folds every group, swaps the totals into two groups, folds those, and joins the two. */
static hop_status reduce(const biswapped *net, phase step)
{
    phase merge = step;
    merge.combine = combine;
    merge.root = gateway;
    HOP_TRY(biswapped_fold(net, &merge));
    step.sends = is_gateway;
    HOP_TRY(biswapped_swap(net, &step));
    merge.root = gateway_of_totals;
    HOP_TRY(biswapped_fold(net, &merge));
    merge.sends = is_mirror;
    return biswapped_swap(net, &merge);
}

static bool applies(const hop_topology *topology)
{
    return hop_topology_is(topology, "bsn");
}

static hop_status plan(const collective *call)
{
    biswapped *const net = &((rooted *)call->plan)->net;
    HOP_TRY(biswapped_plan(call->run, "--method biswapped", net));
    biswapped_plan_memory(net, sizeof(value_node) + call->words * sizeof(hop_word), 2, call->words);
    return HOP_OK;
}

static hop_status setup(collective *call)
{
    rooted *const self = call->plan;
    biswapped *const net = &self->net;
    self->root = biswapped_site(net, call->root);
    self->call = call;
    HOP_TRY(biswapped_setup(net));
    HOP_TRY(biswapped_plan_tree(net, self->root.group));
    HOP_TRY(biswapped_plan_tree(net, self->root.processor));
    const hop_time one = net->trees[self->root.group].height;
    const hop_time other = net->trees[self->root.processor].height;
    call->schedule = "biswapped";
    call->lower_steps = one + other + 2; /* the root's eccentricity */
    call->expected_steps = call->kind->dual ? 2 * hop_max(one, other) + 2 : call->lower_steps;
    return HOP_OK;
}

static hop_status run(collective *call)
{
    const rooted *const self = call->plan;
    const size_t nodes = hop_run_local_nodes(call->run), at = offsetof(value_node, value);
    for (size_t index = 0; index < nodes; index++) {
        const hop_word *const input = collective_buffers(call, index).input;
        if (input)
            collective_copy(call, ((value_node *)biswapped_state(&self->net, index))->value, input);
    }
    const phase step = {.user = self,
                        .from = at,
                        .to = at,
                        .words = call->words,
                        .bytes = value_message(call, call->values.outputs).bytes};
    HOP_TRY(call->kind->dual ? reduce(&self->net, step) : broadcast(&self->net, step));
    /* Wiping the states keeps a repetition from passing on an earlier one's values. */
    for (size_t index = 0; index < nodes; index++) {
        value_node *const state = biswapped_state(&self->net, index);
        collective_copy(call, collective_buffers(call, index).output, state->value);
        memset(state, 0, self->net.state_size);
    }
    return HOP_OK;
}

const collective_method biswapped_method = {
    .applies = applies, .plan_size = sizeof(rooted), .plan = plan, .setup = setup, .run = run};
