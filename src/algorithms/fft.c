/* The fast Fourier transform by decimation in frequency. Point j starts at place j, the stages go
 * from the highest bit of the places to the lowest, and frequency k ends at k's bit reversal. */
#include <complex.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include <hopstep/bits.h>
#include <hopstep/normal.h>
#include <hopstep/output.h>
#include <hopstep/ranks.h>
#include <hopstep/table.h>

enum { MOST_BITS = 36, VALUE_WORDS = 2 };

/* The check makes as many direct sums as have so many terms together, but at least a few. */
enum { CHECKED_TERMS = 1 << 20, LEAST_SUMS = 4 };

#define MOST_VALUE 1e280 /* so that no sum overflows */
#define TOLERANCE 1e-11  /* of n times the largest value of the input */

typedef struct point {
    hop_id node; /* for hop_run_deal */
    uint64_t index;
    double complex value;
} point;

/* This rank's, by ascending index. */
typedef struct points {
    point *items;
    size_t count;
} points;

typedef struct fft {
    hop_columns *columns;
    unsigned bits, block_bits; /* of the number of points in all, and in a column */
    /* w^e, for w = exp(-2 pi i / n), is the product of the powers for the two halves of e. */
    double complex *low_powers, *high_powers;
    points input, output;
    uint64_t rows_read;
} fft;

/* C11's CMPLX, which the C library hides from Clang. */
static double complex complex_of(double real, double imaginary)
{
    return __builtin_complex(real, imaginary);
}

static double complex load(const hop_word *block, size_t place)
{
    return complex_of(hop_real_of_word(block[2 * place]), hop_real_of_word(block[2 * place + 1]));
}

static void store(hop_word *block, size_t place, double complex value)
{
    block[2 * place] = hop_word_of_real(creal(value));
    block[2 * place + 1] = hop_word_of_real(cimag(value));
}

/* The first 2^count powers of w^(2^shift). Halving angles needs only square roots, which unlike
 * sines have the same bits in every C library. */
static double complex *powers_of(hop_scope *scope, unsigned bits, unsigned shift, unsigned count)
{
    double complex roots[MOST_BITS + 1] = {1, -1,
                                           complex_of(0, -1)}; /* of the orders 1, 2, 4, ... */
    for (unsigned order = 3; order <= bits; order++) {
        const double cosine = sqrt((1 + creal(roots[order - 1])) / 2);
        roots[order] = complex_of(cosine, cimag(roots[order - 1]) / (2 * cosine));
    }
    double complex *const powers = hop_alloc(scope, hop_power_of_2(count), sizeof *powers);
    for (size_t e = 0; powers && e < hop_power_of_2(count); e++)
        powers[e] = e == 0 ? 1 : powers[e & (e - 1)] * roots[bits - shift - hop_lowest_bit(e)];
    return powers;
}

/* What the higher place of a pair across this bit gets; the lower gets the sum. */
static double complex twiddled(const fft *self, unsigned bit, uint64_t place,
                               double complex difference)
{
    const uint64_t e = (place & (hop_power_of_2(bit) - 1)) << (self->bits - 1 - bit);
    const unsigned half = self->bits / 2;
    return self->low_powers[e & (hop_power_of_2(half) - 1)] * self->high_powers[e >> half] *
           difference;
}

static void combine(void *user, const hop_operation *operation, hop_id column, hop_word *block,
                    const hop_word *other)
{
    const fft *const self = user;
    const unsigned bit = self->block_bits + operation->bit;
    for (size_t i = 0; i < hop_power_of_2(self->block_bits); i++) {
        const uint64_t place = column << self->block_bits | i;
        store(block, i,
              place >> bit & 1 ? twiddled(self, bit, place, load(other, i) - load(block, i))
                               : load(block, i) + load(other, i));
    }
}

static void transform_block(const fft *self, hop_word *block)
{
    for (unsigned bit = self->block_bits; bit-- > 0;)
        for (size_t pair = 0; pair < hop_power_of_2(self->block_bits - 1); pair++) {
            const size_t low = pair + (pair >> bit << bit), high = low + hop_power_of_2(bit);
            const double complex one = load(block, low), other = load(block, high);
            store(block, low, one + other);
            store(block, high, twiddled(self, bit, high, one - other));
        }
}

static void describe(const void *user, const hop_word *block, char *text, size_t size)
{
    snprintf(text, size, "%.3g%+.3gi%s", creal(load(block, 0)), cimag(load(block, 0)),
             ((const fft *)user)->block_bits > 0 ? " .." : "");
}

static hop_status transform(hop_run *run, void *data)
{
    fft *const self = data;
    const unsigned dimension = self->bits - self->block_bits;
    hop_operation stages[MOST_BITS];
    for (unsigned i = 0; i < dimension; i++)
        stages[i] = (hop_operation){.bit = dimension - 1 - i};
    const hop_normal normal = {sizeof normal,       self, stages, dimension, .combine = combine,
                               .describe = describe};
    HOP_TRY(hop_run_normal(run, self->columns, &normal));
    for (size_t i = 0; i < hop_columns_local(self->columns); i++)
        transform_block(self,
                        hop_columns_states(self->columns) + (VALUE_WORDS * i << self->block_bits));
    return HOP_OK;
}

static hop_status set_size(hop_run *run, fft *self, uint64_t block_points)
{
    self->block_bits = hop_floor_log2(block_points);
    self->bits = self->block_bits + hop_columns_dimension(hop_run_topology(run));
    if (self->bits > MOST_BITS)
        return hop_fail(hop_run_scope(run), HOP_NO_RESOURCE, "fft takes at most 2^%d points",
                        MOST_BITS);
    return HOP_OK;
}

static hop_status plan(hop_run *run, void *data)
{
    const char *const path = hop_option_text(hop_run_options(run), "input");
    const uint64_t drawn = hop_option_count(hop_run_options(run), "points-per-node");
    HOP_TRY(path ? hop_run_refuse_option(run, "points-per-node", "with --input")
                 : hop_run_refuse_option(run, "column", "without --input"));
    if (!hop_is_power_of_2(drawn))
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                        "--points-per-node must be a power of 2, not %" PRIu64, drawn);
    const double columns = ldexp(1, (int)hop_columns_dimension(hop_run_topology(run)));
    const double block = path ? fmax(hop_table_likely_rows(path) / columns, 1) : (double)drawn;
    hop_columns_place_freely(run);
    hop_columns_expect_memory(run, VALUE_WORDS * (size_t)block);
    hop_run_expect_memory(run, 2 * columns * block * sizeof(point), 0);
    return set_size(run, data, drawn);
}

static int compare_indices(const void *left, const void *right)
{
    return hop_compare_words(&((const point *)left)->index, &((const point *)right)->index);
}

static uint64_t place_of(const fft *self, size_t local)
{
    return hop_columns_id(self->columns, local >> self->block_bits) << self->block_bits |
           (local & (hop_power_of_2(self->block_bits) - 1));
}

static hop_status allocate_points(hop_run *run, const fft *self, points *list)
{
    list->count = hop_columns_local(self->columns) << self->block_bits;
    list->items = hop_alloc(hop_run_scope(run), list->count, sizeof(point));
    return hop_scope_status(hop_run_scope(run));
}

static hop_status create_columns(hop_run *run, fft *self)
{
    self->columns = hop_columns_create_on(run, (size_t)VALUE_WORDS << self->block_bits, HOP_ROW_0);
    return hop_scope_status(hop_run_scope(run));
}

static hop_status draw_input(hop_run *run, fft *self)
{
    HOP_TRY(create_columns(run, self));
    HOP_TRY(allocate_points(run, self, &self->input));
    const hop_stream stream = hop_run_stream(run, "points");
    for (size_t i = 0; i < self->input.count; i++) {
        const uint64_t index = place_of(self, i);
        self->input.items[i] =
            (point){.index = index,
                    .value = complex_of(2 * hop_random_fraction(stream, index, 0) - 1,
                                        2 * hop_random_fraction(stream, index, 1) - 1)};
    }
    return HOP_OK;
}

static hop_status read_point(void *user, const hop_table *in, void *item)
{
    double parts[2] = {0};
    for (size_t i = 0; i < 2 && hop_table_has(in, i); i++) {
        HOP_TRY(hop_table_real(in, i, &parts[i]));
        if (fabs(parts[i]) > MOST_VALUE)
            return hop_table_fail(in, "a value must be within %g of 0, not %g", MOST_VALUE,
                                  parts[i]);
    }
    *(point *)item = (point){0, ((fft *)user)->rows_read++, complex_of(parts[0], parts[1])};
    return HOP_OK;
}

static hop_status read_input(hop_run *run, fft *self, const char *path)
{
    const hop_input input = {.size = sizeof input,
                             .path = path,
                             .fields = (const char *const[]){"real re value sample *", NULL},
                             .optional_fields = (const char *const[]){"imaginary imag im", NULL},
                             .recipient = HOP_IN_TURN,
                             .item_size = sizeof(point),
                             .user = self,
                             .read_item = read_point};
    hop_items read;
    HOP_TRY(hop_run_read(run, &input, &read));
    const hop_id columns = hop_power_of_2(hop_columns_dimension(hop_run_topology(run)));
    if (!hop_is_power_of_2(read.rows) || read.rows < columns)
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                        "%s has %" PRIu64 " points, but fft needs a power of 2, and at least one "
                        "for each of this network's %" PRIu64 " columns",
                        path, read.rows, columns);
    HOP_TRY(set_size(run, self, read.rows / columns));
    HOP_TRY(create_columns(run, self));
    point *const items = read.items;
    for (size_t i = 0; i < read.count; i++)
        items[i].node = hop_columns_node(self->columns, items[i].index >> self->block_bits);
    void *dealt;
    HOP_TRY(hop_run_deal(run, items, read.count, sizeof(point), &dealt, &self->input.count));
    hop_free(hop_run_scope(run), items);
    self->input.items = dealt;
    qsort(dealt, self->input.count, sizeof(point), compare_indices);
    return HOP_OK;
}

static hop_status setup(hop_run *run, void *data)
{
    fft *const self = data;
    hop_scope *const scope = hop_run_scope(run);
    const char *const path = hop_option_text(hop_run_options(run), "input");
    HOP_TRY(path ? read_input(run, self, path) : draw_input(run, self));
    for (size_t i = 0; i < self->input.count; i++)
        store(hop_columns_states(self->columns), i, self->input.items[i].value);
    const unsigned half = self->bits / 2;
    self->low_powers = powers_of(scope, self->bits, 0, half);
    self->high_powers = powers_of(scope, self->bits, half, self->bits - half);
    return hop_scope_status(scope);
}

/* This rank's part of: the sum over j of terms_j exp(sign 2 pi i j k / n), less scale * sums_k. */
static double complex residual(points terms, double sign, uint64_t n, uint64_t k, points sums,
                               double scale)
{
    long double complex sum = 0;
    for (const point *term = terms.items; term < terms.items + terms.count; term++) {
        const double angle = sign * 2 * M_PI * (double)(term->index * k & (n - 1)) / (double)n;
        sum += term->value * complex_of(cos(angle), sin(angle));
    }
    const point *const own =
        bsearch(&(point){.index = k}, sums.items, sums.count, sizeof(point), compare_indices);
    return (double complex)(own ? sum - scale * own->value : sum);
}

/* A wrong frequency spoils every point of the inverse transform, and a lost point every frequency.
 * So where there are too many to compare them all, a few of each will tell. */
static hop_status compare_with_direct_sums(hop_run *run, const fft *self, double tolerance)
{
    const uint64_t n = hop_power_of_2(self->bits);
    const uint64_t forward = hop_min(hop_max(CHECKED_TERMS / n, LEAST_SUMS), n);
    const size_t count = forward < n ? 2 * forward : forward;
    const hop_stream stream = hop_run_stream(run, "fft check");
    double complex *const own = hop_alloc(hop_run_scope(run), count, sizeof *own);
    if (!own)
        return HOP_NO_RESOURCE;
    for (size_t i = 0; i < count; i++) {
        const uint64_t k = hop_random_permuted(stream, n, i);
        own[i] = i < forward ? residual(self->input, -1, n, k, self->output, 1)
                             : residual(self->output, 1, n, k, self->input, (double)n);
    }
    void *all;
    size_t total;
    HOP_TRY(hop_run_gather(run, own, count, sizeof *own, &all, &total));
    for (size_t i = 0; i < count; i++) {
        double complex error = 0;
        for (size_t part = i; part < total; part += count)
            error += ((const double complex *)all)[part];
        if (!(cabs(error) <= tolerance))
            hop_run_reject(run, "%s %" PRIu64 " differs from the direct sum",
                           i < forward ? "frequency" : "transformed back, point",
                           hop_random_permuted(stream, n, i));
    }
    return HOP_OK;
}

static uint64_t frequency_at(const fft *self, uint64_t place)
{
    uint64_t reversed = 0;
    for (unsigned bit = 0; bit < self->bits; bit++)
        reversed = 2 * reversed + (place >> bit & 1);
    return reversed;
}

static hop_status collect_output(hop_run *run, fft *self)
{
    HOP_TRY(allocate_points(run, self, &self->output));
    for (size_t i = 0; i < self->output.count; i++) {
        const uint64_t k = frequency_at(self, place_of(self, i));
        const double complex value = load(hop_columns_states(self->columns), i);
        self->output.items[i] = (point){.index = k, .value = value};
        hop_run_digest(run, 2 * k, hop_word_of_real(creal(value)));
        hop_run_digest(run, 2 * k + 1, hop_word_of_real(cimag(value)));
    }
    qsort(self->output.items, self->output.count, sizeof(point), compare_indices);
    return HOP_OK;
}

/* A network that crosses a bit only on its row needs a move before each stage. */
static hop_time expected_steps(const hop_topology *topology)
{
    const hop_crossing crossing = hop_columns_rows(topology).crossing;
    const hop_time d = hop_columns_dimension(topology);
    return crossing == HOP_CROSS_ROUTED            ? HOP_UNKNOWN
           : crossing == HOP_CROSS_ON_ROW && d > 1 ? 2 * d
                                                   : d;
}

static hop_status check(hop_run *run, void *data)
{
    fft *const self = data;
    hop_result_count(run, "points", hop_power_of_2(self->bits));
    hop_result_count(run, "block_points", hop_power_of_2(self->block_bits));
    hop_run_bounds(run, expected_steps(hop_run_topology(run)), HOP_UNKNOWN);
    HOP_TRY(collect_output(run, self));
    uint64_t largest = hop_word_of_real(DBL_MIN); /* positive reals compare as their bits do */
    for (size_t i = 0; i < self->input.count; i++)
        largest = hop_max(largest, hop_word_of_real(cabs(self->input.items[i].value)));
    HOP_TRY(hop_run_reduce(run, HOP_MAX, &largest, 1));
    return compare_with_direct_sums(run, self,
                                    ldexp(TOLERANCE, (int)self->bits) * hop_real_of_word(largest));
}

static uint64_t frequency_of(const void *items, size_t item)
{
    return ((const point *)items)[item].index;
}

static void print_point(const void *items, size_t item, FILE *out)
{
    const point *const own = (const point *)items + item;
    fprintf(out, "%" PRIu64 ",", own->index);
    hop_print_real(out, creal(own->value) + 0); /* -0 becomes 0 */
    putc(',', out);
    hop_print_real(out, cimag(own->value) + 0);
    putc('\n', out);
}

static hop_status write_output(hop_run *run, void *data, const char *path)
{
    const points output = ((const fft *)data)->output;
    return hop_run_write_text(run, path,
                              &(hop_indexed_text){"frequency,real,imaginary\n", output.count,
                                                  output.items, frequency_of, print_point});
}

static const hop_option options[] = {
    {"points-per-node", HOP_COUNT, "K", "1",
     .help = "random points in each column, a power of 2; without --input", .least = 1,
     .most = 1 << 30},
    {"input", HOP_INPUT_FILE, "FILE",
     .help = "the points: a list of reals, or a table with the columns real and imaginary"},
    {"column", HOP_TEXT, "NAME|N", .help = "the column of a table that has the real values"},
    {0},
};

HOP_BUILTIN const hop_algorithm fft_algorithm = {
    .size = sizeof(hop_algorithm),
    .name = "fft",
    .summary = "compute a discrete Fourier transform",
    .help = "The points lie in equal blocks on 2^D columns, which combine them across the bits D-1 "
            "down to 0. A packet is one block, of two words a point. On a butterfly the points "
            "start on row 0 and the frequencies end on row D, after D steps. --output writes them "
            "as CSV.",
    .examples = (const char *const[]){"butterfly:4", "hypercube:3 --points-per-node 4",
                                      "shuffle-exchange:3", "ring:6 --points-per-node 2", NULL},
    .options = options,
    .needs_connected = true,
    .data_size = sizeof(fft),
    .plan = plan,
    .setup = setup,
    .run = transform,
    .check = check,
    .write = write_output,
};
