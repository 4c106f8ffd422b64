/* Compiles a normal algorithm to the moves of its host. */
#include <hopstep/bits.h>

#include "engine/lockstep/executors.h"

typedef struct compiler {
    hop_scope *scope;
    const hop_topology *topology;
    const hop_normal_host *host; /* NULL where the operations are routed */
    hop_rows rows;
    unsigned dimension, row;
    bool wraps; /* may go from row D to row 1, and from row 0 to row D-1 */
    hop_vector moves;
} compiler;

static void emit(compiler *self, const hop_operation *operation)
{
    lockstep_move *const move = hop_vector_extend(self->scope, &self->moves, 1, sizeof *move);
    if (move)
        *move = (lockstep_move){self->host ? self->host->map(self->topology->data, self->row)
                                           : (hop_column_map){0},
                                operation};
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
    const hop_crossing style = self->rows.crossing;
    if (style == HOP_CROSS_ON_ROW)
        walk_to(self, row);
    if (style == HOP_CROSS_ON_THE_WAY) {
        /* From the nearer of the two rows. A tie goes downwards, where the lower bits follow,
         * unless the columns are already on their way up. */
        const bool climbs = moves_to(self, row) < moves_to(self, row - 1) || self->row == row + 1;
        walk_to(self, climbs ? row : row - 1);
        self->row = climbs ? row - 1 : row;
    }
    emit(self, operation);
}

static hop_status validate_program(const hop_columns *columns, const hop_normal *normal)
{
    if (normal->size != sizeof *normal || !normal->combine ||
        normal->sent_words > columns->state_words)
        return hop_fail(columns->network->scope, HOP_FAILED,
                        "a hop_normal needs the size sizeof(hop_normal), a combine function, and "
                        "no more sent_words than a state has");
    if (normal->bytes > LONGEST_MESSAGE)
        return hop_fail(columns->network->scope, HOP_FAILED,
                        "a hop_normal's packets have at most 2^40 bytes");
    if (normal->combine_pairs && normal->sent_words % columns->state_words != 0)
        return hop_fail(columns->network->scope, HOP_FAILED,
                        "a hop_normal with combine_pairs must send whole states");
    return HOP_OK;
}

static hop_status validate_operation(const compiler *self, const hop_operation *operation, size_t i)
{
    if (operation->bit >= self->dimension || operation->mask >> operation->bit & 1 ||
        operation->mask >> self->dimension || operation->match & ~operation->mask)
        return hop_fail(self->scope, HOP_FAILED,
                        "operation %zu must name one of the columns' %u bits, a mask of "
                        "others, and a match within the mask",
                        i, self->dimension);
    return HOP_OK;
}

static compiler compiler_for(const hop_columns *columns)
{
    const hop_topology *const topology = columns->network->topology;
    const hop_normal_host *const host = topology->extras->normal;
    return (compiler){
        .scope = columns->network->scope,
        .topology = topology,
        .host = host,
        .rows = hop_columns_rows(topology),
        .dimension = columns->dimension,
        .row = columns->row,
        /* With two rows, both ways round are the same edges. */
        .wraps = host && host->cyclic && columns->dimension > 2,
    };
}

/* On a cyclic host, row 0 is the home row by another name. */
static void prefer_home_row(compiler *self)
{
    if (self->row == 0 && self->rows.cyclic)
        self->row = self->dimension;
}

static hop_status execute(compiler *self, hop_run *run, hop_columns *columns,
                          const hop_normal *normal)
{
    HOP_TRY(self->scope->status);
    HOP_TRY(lockstep_run(run, columns, normal, self->moves.items, self->moves.count));
    columns->row = self->row;
    hop_vector_free(self->scope, &self->moves);
    return HOP_OK;
}

hop_status hop_run_normal(hop_run *run, hop_columns *columns, const hop_normal *normal)
{
    HOP_TRY(validate_program(columns, normal));
    compiler self = compiler_for(columns);
    for (size_t i = 0; i < normal->operation_count; i++) {
        HOP_TRY(validate_operation(&self, &normal->operations[i], i));
        compile(&self, &normal->operations[i]);
    }
    prefer_home_row(&self);
    walk_to(&self, normal->end_row == HOP_ROW_0 && !self.rows.cyclic ? 0 : self.dimension);
    return execute(&self, run, columns, normal);
}

static bool can_make(const compiler *self, const hop_move *move, int to)
{
    if (move->rows < -1 || move->rows > 1 || to < 0 || to > (int)self->dimension)
        return false;
    if (!move->operation)
        return true;
    const unsigned row = self->dimension - move->operation->bit;
    if (self->rows.crossing == HOP_CROSS_ON_ROW)
        return move->rows == 0 && self->row == row;
    if (self->rows.crossing == HOP_CROSS_ON_THE_WAY)
        return move->rows != 0 && hop_max(self->row, (unsigned)to) == row;
    return true;
}

hop_status hop_run_moves(hop_run *run, hop_columns *columns, const hop_normal *normal,
                         const hop_move *moves, size_t count)
{
    HOP_TRY(validate_program(columns, normal));
    compiler self = compiler_for(columns);
    for (size_t i = 0; i < count; i++) {
        if (moves[i].operation)
            HOP_TRY(validate_operation(&self, moves[i].operation, i));
        if (self.rows.cyclic && self.row == self.dimension && moves[i].rows > 0)
            self.row = 0;
        const int to = (int)self.row + moves[i].rows;
        if (!can_make(&self, &moves[i], to))
            return hop_fail(self.scope, HOP_FAILED, "%s cannot make move %zu from row %u",
                            self.topology->spec, i, self.row);
        self.row = (unsigned)to;
        emit(&self, moves[i].operation);
        prefer_home_row(&self);
    }
    return execute(&self, run, columns, normal);
}
