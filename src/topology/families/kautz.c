/* The undirected Kautz graph. A word's id is its first letter, followed by a digit in base D for
 * each further one, which says which it is of the D letters that differ from the one before. */
#include <string.h>

#include <hopstep/bits.h>

#include "topology/families/parts.h"
#include "topology/families/plane.h"
#include "topology/families/sizes.h"

enum { MOST_DEGREE = 1 << 16, LONGEST_WORD = 62 };

typedef struct kautz {
    hop_port degree; /* D */
    unsigned length;
    hop_id tails; /* the words with one first letter */
} kautz;

static hop_status create(const hop_spec *spec, hop_shape *shape)
{
    uint64_t sizes[2] = {0};
    const unsigned count = spec_read_sizes(spec, sizes, HOP_COUNT_OF(sizes));
    const uint64_t degree = sizes[0], length = sizes[1];
    if (count != 2 || degree < 2 || degree > MOST_DEGREE || length > LONGEST_WORD)
        return spec_refuse(spec, "the size must be DxK, with D from 2 to %d and K from 1 to %d",
                           MOST_DEGREE, LONGEST_WORD);
    kautz *const self = hop_alloc(hop_spec_scope(spec), 1, sizeof *self);
    if (!self)
        return HOP_NO_RESOURCE;
    *self = (kautz){(hop_port)degree, (unsigned)length, .tails = 1};
    for (unsigned i = 1; i < length; i++)
        self->tails = count_product(self->tails, degree);
    const hop_id nodes = count_product(self->tails, degree + 1);
    /* A word of two alternating letters reaches its twin by either shift. */
    const uint64_t shifts = count_product(nodes, degree), twins = degree * (degree + 1) / 2;
    *shape =
        (hop_shape){self, nodes, shifts == HOP_UNKNOWN ? shifts : shifts - twins, 2 * self->degree};
    return HOP_OK;
}

static hop_id shift_left(const kautz *self, hop_id node, hop_id digit)
{
    const hop_id rest = node % self->tails * self->degree + digit;
    return index_past(node / self->tails, rest / self->tails) * self->tails + rest % self->tails;
}

static hop_id shift_right(const kautz *self, hop_id node, hop_id choice)
{
    const hop_id second = node / self->tails, first = index_past(second, choice);
    const hop_id rest = index_without(first, second) * self->tails + node % self->tails;
    return first * self->tails + rest / self->degree;
}

/* The port that shifts left from one node to another, or HOP_NO_PORT. */
static hop_port left_port(const kautz *self, hop_id from, hop_id to)
{
    const hop_id digit = self->length > 1 ? to % self->degree : index_without(from, to);
    return shift_left(self, from, digit) == to ? (hop_port)digit : HOP_NO_PORT;
}

static hop_id neighbor(const void *data, hop_id node, hop_port port)
{
    const kautz *const self = data;
    if (port < self->degree)
        return shift_left(self, node, port);
    const hop_id previous = shift_right(self, node, port - self->degree);
    return left_port(self, node, previous) == HOP_NO_PORT ? previous : HOP_NO_NODE;
}

static hop_port return_port(const void *data, hop_id node, hop_port port)
{
    const kautz *const self = data;
    const hop_id other = neighbor(self, node, port);
    const hop_port back = left_port(self, other, node);
    return back != HOP_NO_PORT
               ? back
               : self->degree + (hop_port)index_without(other / self->tails, node / self->tails);
}

static void spell(const kautz *self, hop_id node, hop_id *word)
{
    for (unsigned i = self->length; i-- > 1; node /= self->degree)
        word[i] = node % self->degree;
    word[0] = node;
    for (unsigned i = 1; i < self->length; i++)
        word[i] = index_past(word[i - 1], word[i]);
}

/* Shifts the target's letters in, after the longest end of `at` with which the target begins. */
static hop_port route(const void *data, hop_id at, hop_id to)
{
    const kautz *const self = data;
    hop_id word[LONGEST_WORD], goal[LONGEST_WORD];
    spell(self, at, word);
    spell(self, to, goal);
    unsigned overlap = self->length - 1;
    while (memcmp(word + self->length - overlap, goal, overlap * sizeof *goal) != 0)
        overlap--;
    return (hop_port)index_without(word[self->length - 1], goal[overlap]);
}

static void known_measures(const void *data, hop_formulas *known)
{
    const kautz *const self = data;
    known->min_degree = self->length > 1 ? 2 * self->degree - 1 : self->degree;
    known->max_degree = known->min_degree + (self->length > 2);
    known->diameter = self->length;
}

/* A shift moves an id's digits by one place. So the digits that follow the first occurrence of a
 * marker, 1 and some zeros, stay the same unless the marker is shifted out. They are the node's
 * cell; without a marker, the last digits are. Returns the ids that agree up to those digits. */
static cell_row row_of(const kautz *self, hop_id node, int parts)
{
    const hop_id degree = self->degree, digits = node % self->tails;
    hop_id cells = 1, marker = 1, span = self->tails;
    while (cells < self->tails && cells % (hop_id)parts != 0 && cells < 8 * (hop_id)parts)
        cells *= degree;
    /* A longer marker is shifted out less often, but more words lack it. */
    while (2 * marker * degree * degree <= self->length)
        marker *= degree;
    for (bool found = false; span > cells && !found;) {
        span /= degree;
        found = digits / span % (marker * degree) == marker;
    }
    return (cell_row){node - node % span, cells, span / cells};
}

static int part(const void *data, hop_id node, int parts)
{
    const cell_row row = row_of(data, node, parts);
    return part_of_cell((node - row.first) / row.cell_nodes, row.cells, parts);
}

/* In each of the earlier rows, all cells have the same size. */
static hop_id part_below(const void *data, int part, int parts, hop_id node)
{
    const cell_row row = row_of(data, node, parts), earlier = {0, row.cells, row.first / row.cells};
    return cell_row_below(earlier, part, parts, row.first) + cell_row_below(row, part, parts, node);
}

static void position(const void *data, hop_id node, double xy[2])
{
    const kautz *const self = data;
    circle_position(node, self->tails * (self->degree + 1), 1.4, xy);
}

static void label(const void *data, hop_id node, char *text, size_t size)
{
    const kautz *const self = data;
    hop_id word[LONGEST_WORD];
    spell(self, node, word);
    word_label(word, self->length, self->degree + 1, text, size);
}

static const hop_family_extras extras = {
    .connected = true,
    .scattered = true,
    .formulas = known_measures,
    .part = part,
    .part_below = part_below,
};

HOP_BUILTIN const hop_family kautz_family = {
    .size = sizeof(hop_family),
    .name = "kautz",
    .parameters = "DxK",
    .summary = "words of K letters from D+1, no letter twice in a row, joined by a shift",
    .numbering = "The words in alphabetical order. The first D ports shift a letter in from the "
                 "right, in ascending order, and the next D from the left.",
    .example = "kautz:2x3",
    .create = create,
    .neighbor = neighbor,
    .return_port = return_port,
    .route = route,
    .position = position,
    .label = label,
    .extras = &extras,
};
