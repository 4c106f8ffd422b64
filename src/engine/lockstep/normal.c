/* Compiles a normal algorithm to the moves of its host. */
#include "engine/lockstep.h"

typedef struct compiler {
    hop_scope *scope;
    const hop_topology *topology;
    const normal_host *host; /* NULL where the operations are routed */
    unsigned dimension, row;
    bool wraps; /* may go from row D to row 1, and from row 0 to row D-1 */
    vector moves;
} compiler;

static void emit(compiler *self, const hop_operation *operation)
{
    lockstep_move *const move = vector_extend(self->scope, &self->moves, 1, sizeof *move);
    if (move)
        *move = (lockstep_move){
            self->host ? self->host->seat(self->topology->data, self->row) : (seat){0}, operation};
}

static unsigned rows_apart(unsigned one, unsigned other)
{
    return one > other ? one - other : other - one;
}

static unsigned moves_to(const compiler *self, unsigned row)
{
    const unsigned direct = rows_apart(self->row, row);
    return self->wraps && self->dimension - direct < direct ? self->dimension - direct : direct;
}

static void walk_straight(compiler *self, unsigned row)
{
    while (self->row != row) {
        self->row = self->row < row ? self->row + 1 : self->row - 1;
        emit(self, NULL);
    }
}

static void walk_to(compiler *self, unsigned row)
{
    if (moves_to(self, row) < rows_apart(self->row, row)) {
        walk_straight(self, self->row < row ? 0 : self->dimension);
        self->row = self->dimension - self->row; /* the same nodes, by their other name */
    }
    walk_straight(self, row);
}

static void compile(compiler *self, const hop_operation *operation)
{
    const unsigned row = self->dimension - operation->bit;
    const crossing_style style = self->host ? self->host->style : CROSS_ANY_BIT;
    if (style == CROSS_ON_ROW)
        walk_to(self, row);
    if (style == CROSS_ON_THE_WAY) {
        /* From the nearer of the two rows. A tie goes downwards, where the lower bits follow,
         * unless the columns are already on their way up. */
        const bool climbs = moves_to(self, row) < moves_to(self, row - 1) || self->row == row + 1;
        walk_to(self, climbs ? row : row - 1);
        self->row = climbs ? row - 1 : row;
    }
    emit(self, operation);
}

static hop_status validate(const hop_columns *columns, const hop_normal *normal)
{
    hop_scope *const scope = columns->network->scope;
    if (normal->size != sizeof *normal || !normal->combine ||
        normal->sent_words > columns->state_words)
        return hop_fail(scope, HOP_FAILED,
                        "a hop_normal needs the size sizeof(hop_normal), a combine function, and "
                        "no more sent_words than a state has");
    for (size_t i = 0; i < normal->operation_count; i++) {
        const hop_operation *const operation = &normal->operations[i];
        if (operation->bit >= columns->dimension || operation->mask >> operation->bit & 1 ||
            operation->mask >> columns->dimension || operation->match & ~operation->mask)
            return hop_fail(scope, HOP_FAILED,
                            "operation %zu must name one of the columns' %u bits, a mask of "
                            "others, and a match within the mask",
                            i, columns->dimension);
    }
    return HOP_OK;
}

hop_status hop_run_normal(hop_run *run, hop_columns *columns, const hop_normal *normal)
{
    HOP_TRY(validate(columns, normal));
    const hop_topology *const topology = hop_run_topology(run);
    const normal_host *const host = topology->extras->normal;
    compiler self = {
        .scope = hop_run_scope(run),
        .topology = topology,
        .host = host,
        .dimension = columns->dimension,
        .row = columns->dimension,
        /* With two rows, both ways round are the same edges. */
        .wraps = host && host->cyclic && columns->dimension > 2,
    };
    for (size_t i = 0; i < normal->operation_count; i++)
        compile(&self, &normal->operations[i]);
    if (self.row != 0 || !host || !host->cyclic) /* there, row 0 is the home row already */
        walk_to(&self, self.dimension);
    HOP_TRY(self.scope->status);
    HOP_TRY(lockstep_run(run, columns, normal, self.moves.items, self.moves.count));
    vector_free(self.scope, &self.moves);
    return HOP_OK;
}
