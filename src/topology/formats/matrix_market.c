/* Matrix Market: a square matrix, whose entries are the edges. A sparse one's entries count
 * whatever their values are, a dense one's unless they are zero. */
#include <inttypes.h>
#include <strings.h>

#include <hopstep/bits.h>

#include "base/number.h"
#include "base/text.h"
#include "topology/formats/format.h"
#include "topology/formats/words.h"

enum { COORDINATE, ARRAY };
enum { PATTERN, REAL, INTEGER, COMPLEX };
enum { GENERAL, SYMMETRIC, HERMITIAN, SKEW };

typedef struct matrix_reader {
    word_reader in;
    unsigned storage, field, symmetry;
    uint64_t size, entries;
    uint64_t row, column; /* of a dense matrix's next entry, from 0 */
} matrix_reader;

static hop_status read_keyword(word_reader *in, const char *const *words, unsigned *choice)
{
    const char *const word = words_take(in);
    for (*choice = 0; words[*choice]; ++*choice)
        if (strcasecmp(word, words[*choice]) == 0)
            return HOP_OK;
    return draft_fail(in->draft,
                      "'%s' does not fit a first line such as "
                      "'%%%%MatrixMarket matrix coordinate pattern symmetric'",
                      excerpt_of(word).text);
}

static hop_status read_banner(matrix_reader *matrix)
{
    typedef const char *const keywords[];
    word_reader *const in = &matrix->in;
    unsigned any = 0;
    HOP_TRY(words_next_line(in, "", true));
    if (!in->rest)
        return draft_fail(in->draft, "the file is empty");
    /* The Network Repository's files have a single percent sign. */
    HOP_TRY(read_keyword(in, (keywords){"%%MatrixMarket", "%MatrixMarket", NULL}, &any));
    HOP_TRY(read_keyword(in, (keywords){"matrix", NULL}, &any));
    HOP_TRY(read_keyword(in, (keywords){"coordinate", "array", NULL}, &matrix->storage));
    HOP_TRY(read_keyword(in, (keywords){"pattern", "real", "integer", "complex", NULL},
                         &matrix->field));
    HOP_TRY(read_keyword(in,
                         (keywords){"general", "symmetric", "hermitian", "skew-symmetric", NULL},
                         &matrix->symmetry));
    if (matrix->storage == ARRAY && matrix->field == PATTERN)
        return draft_fail(in->draft, "an array cannot be a pattern; it needs values");
    return HOP_OK;
}

/* A dense matrix comes by columns; a symmetric one leaves out what is above the diagonal. */
static uint64_t first_row(const matrix_reader *matrix, uint64_t column)
{
    return matrix->symmetry == GENERAL ? 0 : column + (matrix->symmetry == SKEW);
}

static hop_status read_size(matrix_reader *matrix)
{
    word_reader *const in = &matrix->in;
    uint64_t columns = 0;
    HOP_TRY(words_next_line(in, "%", true));
    HOP_TRY(words_number(in, "the number of rows", 0, UINT64_MAX, &matrix->size));
    HOP_TRY(words_number(in, "the number of columns", 0, UINT64_MAX, &columns));
    if (columns != matrix->size)
        return draft_fail(in->draft, "a graph needs a square matrix, not %" PRIu64 " by %" PRIu64,
                          matrix->size, columns);
    HOP_TRY(draft_require_fit(in->draft, matrix->size, 0));
    matrix->row = first_row(matrix, 0);
    const uint64_t tallest = columns - hop_min(matrix->row, columns);
    matrix->entries = matrix->symmetry == GENERAL ? columns * columns : tallest * (tallest + 1) / 2;
    if (matrix->storage == COORDINATE) {
        HOP_TRY(words_number(in, "the number of entries", 0, UINT64_MAX, &matrix->entries));
        HOP_TRY(draft_require_fit(in->draft, 0, matrix->entries));
    }
    return words_end(in, "the matrix's size");
}

static hop_status read_value(matrix_reader *matrix, bool *nonzero)
{
    const int parts = matrix->field == COMPLEX ? 2 : matrix->field != PATTERN;
    for (int part = 0; part < parts; part++) {
        const char *const word = words_take(&matrix->in);
        double value = 0;
        if (parse_real(word, &value) == NUMBER_MALFORMED)
            return draft_fail(matrix->in.draft, "the entry's value is %s",
                              *word ? "not a number" : "missing");
        *nonzero |= value != 0;
    }
    return words_end(&matrix->in, "the entry");
}

static hop_status read_entry(matrix_reader *matrix)
{
    uint64_t row = matrix->row + 1, column = matrix->column + 1;
    bool is_edge = matrix->storage == COORDINATE;
    if (matrix->storage == COORDINATE) {
        HOP_TRY(words_number(&matrix->in, "the row", 1, matrix->size, &row));
        HOP_TRY(words_number(&matrix->in, "the column", 1, matrix->size, &column));
    } else if (++matrix->row == matrix->size)
        matrix->row = first_row(matrix, ++matrix->column);
    const char *const weight = matrix->field == PATTERN ? "" : matrix->in.rest;
    HOP_TRY(read_value(matrix, &is_edge));
    return is_edge ? draft_weighted_edge_add(matrix->in.draft, (uint32_t)row - 1,
                                             (uint32_t)column - 1, weight)
                   : HOP_OK;
}

static hop_status read_matrix(graph_draft *draft)
{
    matrix_reader matrix = {.in = words_begin(draft)};
    HOP_TRY(read_banner(&matrix));
    HOP_TRY(read_size(&matrix));
    for (uint64_t entry = 0; entry < matrix.entries; entry++) {
        HOP_TRY(words_next_line(&matrix.in, "%", true));
        if (!matrix.in.rest)
            return draft_fail(draft,
                              "the file ends after %" PRIu64 " of the header's %" PRIu64 " entries",
                              entry, matrix.entries);
        HOP_TRY(read_entry(&matrix));
    }
    HOP_TRY(words_next_line(&matrix.in, "%", true));
    if (matrix.in.rest)
        return draft_fail(draft, "more entries than the header's %" PRIu64, matrix.entries);
    return draft_number_nodes(draft, 1, (uint32_t)matrix.size);
}

static hop_status write_matrix(hop_scope *scope, const link_timing *network, FILE *out)
{
    const hop_topology *const topology = network->topology;
    fputs("%%MatrixMarket matrix coordinate pattern symmetric\n", out);
    fprintf(out, "%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", topology->nodes, topology->nodes,
            topology->edges);
    for (edge_walk edge = {.topology = topology}; graph_writes_edge(&edge);)
        fprintf(out, "%" PRIu64 " %" PRIu64 "\n", edge.to + 1, edge.from + 1);
    return scope->status;
}

static bool has_banner(const char *text)
{
    return starts_with(text + strspn(text, "%"), "MatrixMarket ") && *text == '%';
}

HOP_BUILTIN const graph_format matrix_market_format = {
    .name = "mtx",
    .extensions = ".mtx .mm .matrix-market",
    .summary = "Matrix Market: a square matrix, sparse or dense",
    .bare = true,
    .recognises = has_banner,
    .read = read_matrix,
    .write = write_matrix,
};
