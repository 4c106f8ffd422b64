/* A lockstep program on a graph that is not cube-like, on the fast executor of routed programs.
 * The columns stay at home, and each operation is one run of that executor. */
#include "engine/routed.h"

#include <string.h>

#include <hopstep/names.h>

#include "engine/lockstep/executors.h"
#include "engine/routes.h"

typedef struct routed_move {
    const lockstep *program;
    const hop_operation *operation;
} routed_move;

static hop_id column_of(const hop_columns *columns, size_t index)
{
    return columns_at(columns, placement_node(&columns->network->placement, index));
}

static hop_word *state_of(const hop_columns *columns, size_t index)
{
    return columns->states + columns_slot(columns, index) * columns->state_words;
}

static hop_time first_due(void *user, size_t index)
{
    const routed_move *const self = user;
    const hop_columns *const columns = self->program->columns;
    const bool sends = columns_slot(columns, index) < columns->count &&
                       takes_part(self->operation, column_of(columns, index));
    return sends ? 0 : HOP_UNKNOWN;
}

static hop_time take(void *user, size_t index, hop_id *to, hop_word *words)
{
    const routed_move *const self = user;
    const hop_columns *const columns = self->program->columns;
    *to = columns_home(columns, column_of(columns, index) ^ hop_power_of_2(self->operation->bit));
    memcpy(words, state_of(columns, index), self->program->sent_words * sizeof *words);
    return HOP_UNKNOWN;
}

static void combine(void *user, const hop_outcome *outcomes, size_t count)
{
    const routed_move *const self = user;
    const hop_columns *const columns = self->program->columns;
    const hop_normal *const normal = self->program->normal;
    for (const hop_outcome *packet = outcomes; packet < outcomes + count; packet++) {
        const size_t index = placement_locate(&columns->network->placement, packet->at).index;
        if (packet->at == packet->to)
            normal->combine(normal->user, self->operation, columns_at(columns, packet->at),
                            state_of(columns, index), packet->words);
        else
            clock_fail(columns->network, packet->at, "no route leads to node %s",
                       hop_topology_name(columns->network->topology, packet->to).text);
    }
}

hop_status lockstep_route(const lockstep *program)
{
    network *const net = program->columns->network;
    routed_move self = {.program = program};
    const hop_routed routed = {.size = sizeof routed,
                               .user = &self,
                               .words = (uint32_t)program->sent_words,
                               .first_due = first_due,
                               .take = take,
                               .bytes = program->normal->bytes,
                               .end = combine};
    HOP_TRY(routes_prepare(net));
    routed_executor *const packets = routed_open(net, &routed);
    HOP_TRY(comm_agree(net->ranks));
    for (size_t i = 0; i < program->move_count; i++) {
        self.operation = program->moves[i].operation;
        HOP_TRY(routed_execute(packets));
    }
    routed_close(packets);
    return HOP_OK;
}
