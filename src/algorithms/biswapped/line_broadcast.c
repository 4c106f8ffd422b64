/* Row and column broadcast on bsn-mot. Seen as an n^2 x n^2 array of processors in blocks, each
 * part gets one value along each of its rows, or columns. So does the array of mmt and omult. */
#include <inttypes.h>

#include <hopstep/bits.h>
#include <hopstep/names.h>
#include <hopstep/output.h>

#include "algorithms/biswapped/array.h"
#include "algorithms/matrix.h"

enum { MOST_INPUT_VALUES = 1 << 24 };

typedef struct line_node {
    hop_word for_phases, value;
} line_node;

typedef struct line_broadcast {
    biswapped net;
    reach along;
    hop_items input; /* of hop_word; empty for random values */
    hop_stream stream;
    char separator; /* of the output */
} line_broadcast;

/* Which of a group's rows, or columns, a processor is in, and how far along it. */
static hop_id line_of(const line_broadcast *self, hop_id processor)
{
    return self->along == OWN_ROW ? processor / self->net.side : processor % self->net.side;
}

static bool heads_line(const line_broadcast *self, hop_id processor)
{
    return (self->along == OWN_ROW ? processor % self->net.side : processor / self->net.side) == 0;
}

static hop_id number_of(const line_broadcast *self, site at)
{
    if (self->net.layout != TWO_PARTS)
        return self->along == OWN_ROW ? at.group : at.processor;
    return line_of(self, at.group) * self->net.side + line_of(self, at.processor);
}

static hop_word value_due(const line_broadcast *self, site at)
{
    const hop_id number = number_of(self, at);
    if (self->input.count == 0)
        return hop_random(self->stream, 0, number);
    return number < self->input.count ? ((const hop_word *)self->input.items)[number] : 0;
}

static bool is_head(const void *user, site at, const void *state)
{
    (void)state;
    return heads_line(user, at.processor);
}

static bool in_head_group(const void *user, site at, const void *state)
{
    (void)state;
    return heads_line(user, at.group);
}

static bool is_source(const void *user, site at, const void *state)
{
    const line_broadcast *const self = user;
    if (self->net.layout != TWO_PARTS)
        return (self->along == OWN_ROW ? at.processor : at.group) == 0;
    return is_head(user, at, state) && in_head_group(user, at, state);
}

static hop_status line_plan(hop_run *run, void *data)
{
    line_broadcast *const self = data;
    const hop_options *const options = hop_run_options(run);
    HOP_TRY(biswapped_plan_or_array(run, hop_run_algorithm(run)->name, true, &self->net));
    biswapped_plan_memory(&self->net, sizeof(line_node), self->net.side, 1);
    self->along = *(const reach *)hop_run_user(run);
    self->stream = hop_run_stream(run, "values");
    const char *const path = hop_option_text(options, "input");
    if (!path)
        return hop_run_refuse_option(run, "column", "without --input");
    HOP_TRY(integers_read(run, path, MOST_INPUT_VALUES, &self->input));
    return biswapped_require_size(&self->net, "the number of values", self->input.count);
}

/* The other nodes start with a wrong value, so that the check sees who was not reached. */
static void place_value(const void *user, site at, void *state)
{
    const hop_word due = value_due(user, at);
    ((line_node *)state)->value = is_source(user, at, state) ? due : ~due;
}

static hop_status line_setup(hop_run *run, void *data)
{
    (void)run;
    line_broadcast *const self = data;
    HOP_TRY(biswapped_setup(&self->net));
    for (hop_id processor = 0; processor < self->net.size; processor++)
        if (heads_line(self, processor))
            HOP_TRY(biswapped_plan_tree(&self->net, processor));
    biswapped_compute(&self->net, self, place_value);
    return HOP_OK;
}

static hop_status line_run(hop_run *run, void *data)
{
    (void)run;
    const line_broadcast *const self = data;
    const size_t value = offsetof(line_node, value);
    if (self->net.layout != TWO_PARTS) {
        phase whole = {.user = self, .sends = is_source};
        whole.along[self->along] = value;
        return array_spread(&self->net, &whole);
    }
    phase step = {.user = self, .from = value, .to = value, .words = 1, .reach = self->along};
    step.sends = is_source;
    HOP_TRY(biswapped_spread(&self->net, &step));
    step.sends = in_head_group;
    HOP_TRY(biswapped_swap(&self->net, &step));
    step.sends = is_head;
    HOP_TRY(biswapped_spread(&self->net, &step));
    step.sends = NULL;
    return biswapped_swap(&self->net, &step);
}

static hop_word value_held(const line_broadcast *self, size_t index)
{
    return ((const line_node *)biswapped_state(&self->net, index))->value;
}

static hop_status line_check(hop_run *run, void *data)
{
    const line_broadcast *const self = data;
    for (size_t index = 0; index < hop_run_local_nodes(run); index++) {
        const hop_id node = hop_run_local_node(run, index);
        const site at = biswapped_site(&self->net, node);
        if (at.part == NO_PART)
            continue;
        if (value_held(self, index) != value_due(self, at))
            hop_run_reject(run, "node %s did not get the value of its %s",
                           hop_topology_name(hop_run_topology(run), node).text,
                           self->along == OWN_ROW ? "row" : "column");
        hop_run_digest(run, node, value_held(self, index));
    }
    hop_result_count(run, "values", self->input.count ? self->input.count : self->net.size);
    const hop_time crossings = self->net.layout == OMULT_ARRAY ? 1 : 2;
    hop_run_bounds(run, 2 * hop_floor_log2(self->net.side) + crossings, HOP_UNKNOWN);
    return HOP_OK;
}

static void print_node(const void *user, size_t index, FILE *out)
{
    const line_broadcast *const self = user;
    const hop_run *const run = self->net.run;
    if (biswapped_local_site(&self->net, index).part == NO_PART)
        return;
    hop_print_node(out, hop_run_topology(run), hop_run_local_node(run, index), self->separator);
    fprintf(out, "%c%" PRId64 "\n", self->separator, (int64_t)value_held(self, index));
}

static hop_status line_write(hop_run *run, void *data, const char *path)
{
    ((line_broadcast *)data)->separator = hop_separator_for(path, ' ');
    return hop_run_write_text(
        run, path,
        &(hop_indexed_text){.count = hop_run_local_nodes(run), .user = data, .print = print_node});
}

static const hop_option line_options[] = {
    {.name = "input",
     .kind = HOP_INPUT_FILE,
     .value = "FILE",
     .help = "up to N^2 integers (on omult N), padded with zeros; random ones unless given"},
    {.name = "column",
     .kind = HOP_TEXT,
     .value = "NAME|N",
     .help = "the column of a table that has the values"},
    {0},
};

#define ABOUT_COST                                                                                 \
    "It is spread along the line, swapped, spread and swapped: 2h intra and 2 inter steps, for "   \
    "h = floor(log2 N). A packet is one value. --output writes each node and its value. On mmt:N " \
    "and omult:N, value i goes along line i of an array, in 2h + 2 and 2h + 1 steps."

#define BROADCAST_ALONG(line)                                                                   \
    .size = sizeof(hop_algorithm),                                                              \
    .examples = (const char *const[]){"bsn-mot:3", "mmt:3", "omult:4", NULL},                   \
    .options = line_options, .data_size = sizeof(line_broadcast), .user = &(const reach){line}, \
    .plan = line_plan, .setup = line_setup, .run = line_run, .check = line_check,               \
    .write = line_write

HOP_BUILTIN const hop_algorithm row_broadcast_algorithm = {
    BROADCAST_ALONG(OWN_ROW),
    .name = "row-broadcast",
    .summary = "on bsn-mot, mmt or omult, a value along each row of processors",
    .help = "In both parts, value number aN + b goes from the head of row b, in the group that "
            "heads row a of the groups, to row b of all groups in row a. " ABOUT_COST,
};

HOP_BUILTIN const hop_algorithm column_broadcast_algorithm = {
    BROADCAST_ALONG(OWN_COLUMN),
    .name = "column-broadcast",
    .summary = "on bsn-mot, mmt or omult, a value along each column of processors",
    .help = "In both parts, value number aN + b goes from the head of column b, in the group that "
            "heads column a of the groups, to column b of all groups in column a. " ABOUT_COST,
};
