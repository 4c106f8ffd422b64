#include "algorithms/matrix.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

static hop_status read_entry(void *user, const hop_table *in, void *item)
{
    (void)user;
    HOP_TRY(hop_table_real(in, 0, item));
    return isfinite(*(double *)item) ? HOP_OK : hop_table_fail(in, "an entry must be finite");
}

hop_status matrix_read(hop_run *run, const char *path, matrix *read)
{
    const hop_input input = {.size = sizeof input,
                             .path = path,
                             .item_size = sizeof(double),
                             .most_items = MATRIX_MOST_ENTRIES,
                             .read_item = read_entry};
    hop_items entries;
    HOP_TRY(hop_run_read(run, &input, &entries));
    *read = (matrix){
        .rows = entries.rows, .columns = entries.count / entries.rows, .entries = entries.items};
    return HOP_OK;
}

hop_status integers_read(hop_run *run, const char *path, size_t most, hop_items *read)
{
    const hop_input input = {.size = sizeof input,
                             .path = path,
                             .fields = (const char *const[]){"value", NULL},
                             .item_size = sizeof(int64_t),
                             .most_items = most};
    return hop_run_read(run, &input, read);
}

static void turn_vector(hop_scope *scope, const char *path, matrix *line)
{
    *line = (matrix){.rows = line->columns, .columns = line->rows, .entries = line->entries};
    hop_warn(scope, "%s is taken as a %s vector", path, line->rows == 1 ? "row" : "column");
}

hop_status matrix_read_factors(hop_run *run, matrix *a, matrix *b)
{
    hop_scope *const scope = hop_run_scope(run);
    const hop_options *const options = hop_run_options(run);
    const char *const left = hop_option_nth(options, "input", 0);
    const char *const right = hop_option_nth(options, "input", 1);
    if (!right || hop_option_nth(options, "input", 2))
        return hop_fail(scope, HOP_BAD_INPUT,
                        "--input: matmul reads two files: --input A --input B");
    HOP_TRY(matrix_read(run, left, a));
    HOP_TRY(matrix_read(run, right, b));
    if (a->columns == b->rows)
        return HOP_OK;
    if (b->rows == 1 && b->columns == a->columns)
        turn_vector(scope, right, b);
    else if (a->columns == 1 && a->rows == b->rows)
        turn_vector(scope, left, a);
    else
        return hop_fail(scope, HOP_BAD_INPUT,
                        "%s has %" PRIu64 " columns, so %s must have as many rows, not %" PRIu64,
                        left, a->columns, right, b->rows);
    return HOP_OK;
}

void matrix_check_product(hop_run *run, const matrix *a, const matrix *b, uint64_t index,
                          double found, bool exact)
{
    const uint64_t row = index / b->columns, column = index % b->columns;
    double sum = 0, magnitude = 0;
    for (uint64_t k = 0; k < a->columns; k++) {
        const double term = matrix_entry(a, row, k) * matrix_entry(b, k, column);
        sum += term;
        magnitude += fabs(term);
    }
    if (!isfinite(exact ? sum : magnitude))
        hop_run_reject(run, "row %" PRIu64 ", column %" PRIu64 " of the product overflows a double",
                       row + 1, column + 1);
    else if (!(fabs(found - sum) <= (exact ? 0 : (double)a->columns * DBL_EPSILON * magnitude)))
        hop_run_reject(run,
                       "row %" PRIu64 ", column %" PRIu64 " of the product is %.17g, not %.17g",
                       row + 1, column + 1, found, sum);
}

static double draw_entry(const matrix *from, uint64_t row, uint64_t column)
{
    return (double)hop_random_below(from->stream, 0, row * from->columns + column, 19) - 9;
}

void matrix_draw_part(matrix *self, uint64_t top, uint64_t left)
{
    self->drawn.top = top;
    self->drawn.left = left;
    for (uint64_t i = 0; i < self->drawn.rows * self->drawn.columns; i++)
        self->drawn.entries[i] =
            draw_entry(self, top + i / self->drawn.columns, left + i % self->drawn.columns);
}

double matrix_entry(const matrix *from, uint64_t row, uint64_t column)
{
    if (row >= from->rows || column >= from->columns)
        return 0;
    if (from->entries)
        return from->entries[row * from->columns + column];
    const uint64_t down = row - from->drawn.top, across = column - from->drawn.left;
    return down < from->drawn.rows && across < from->drawn.columns
               ? from->drawn.entries[down * from->drawn.columns + across]
               : draw_entry(from, row, column);
}
