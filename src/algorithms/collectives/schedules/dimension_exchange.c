/* Allreduce and scan as normal algorithms. A column's state is the total of its subcube, which it
 * sends, and in a scan also its prefix within that subcube. */
#include <hopstep/bits.h>
#include <hopstep/normal.h>

#include "algorithms/collectives/collective.h"

/* Whether column x of a normal algorithm rests on node x, and there are no other nodes. */
static bool is_all_columns(const hop_topology *topology)
{
    return hop_columns_rows(topology).crossing != HOP_CROSS_ROUTED &&
           hop_topology_nodes(topology) == hop_power_of_2(hop_columns_dimension(topology));
}

static size_t state_words(const collective *self)
{
    return (size_t)self->words * (self->kind->combines == COMBINES_PREFIX ? 2 : 1);
}

static void combine(void *user, const hop_operation *operation, hop_id column, hop_word *state,
                    const hop_word *received)
{
    const collective *const self = user;
    collective_combine(self, state, state, received);
    if (self->kind->combines == COMBINES_PREFIX && (column >> operation->bit & 1))
        collective_combine(self, state + self->words, state + self->words, received);
}

static hop_status plan(const collective *self)
{
    if (!is_all_columns(self->topology))
        return hop_fail(self->scope, HOP_BAD_INPUT,
                        "--method dimension-exchange needs a hypercube, de Bruijn or "
                        "shuffle-exchange network, not %s",
                        self->facts.spec);
    hop_columns_expect_memory(self->run, state_words(self));
    return HOP_OK;
}

static hop_status setup(collective *self)
{
    self->plan = hop_columns_create(self->run, state_words(self));
    self->schedule = "dimension-exchange";
    self->lower_steps = self->facts.diameter;
    if (hop_columns_rows(self->topology).crossing != HOP_CROSS_ON_ROW)
        self->expected_steps = hop_columns_dimension(self->topology);
    return self->plan ? HOP_OK : HOP_NO_RESOURCE;
}

static hop_status run(collective *self)
{
    hop_columns *const columns = self->plan;
    const size_t count = hop_columns_local(columns), words = self->words;
    const size_t stride = state_words(self), answer_at = stride - words;
    hop_word *states = hop_columns_states(columns);
    for (size_t index = 0; index < count; index++)
        for (size_t at = 0; at < stride; at += words)
            collective_copy(self, states + index * stride + at,
                            self->values.inputs + index * words);
    hop_operation operations[64];
    const unsigned dimension = hop_columns_dimension(self->topology);
    for (unsigned bit = 0; bit < dimension; bit++)
        operations[bit] = (hop_operation){.bit = bit};
    const hop_normal normal = {
        .size = sizeof normal,
        .user = self,
        .operations = operations,
        .operation_count = dimension,
        .sent_words = words,
        .bytes = value_message(self, states).bytes,
        .combine = combine,
    };
    HOP_TRY(hop_run_normal(self->run, columns, &normal));
    states = hop_columns_states(columns);
    for (size_t index = 0; index < count; index++)
        collective_copy(self, self->values.outputs + index * words,
                        states + index * stride + answer_at);
    return HOP_OK;
}

const collective_method dimension_exchange_method = {
    .applies = is_all_columns, .plan = plan, .setup = setup, .run = run};
